"""Trains the shipped EV model. Its labels come from the matcher, not from examiners."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ridgegate.arrays import Array
from ridgegate.lookup import LEAD_FACTOR
from ridgegate.models import Model
from ridgegate.quality.features import RIDGE_FEATURES
from ridgegate_export.packaging import write_classifier
from ridgegate_export.training.corpus import Sample
from ridgegate_export.training.trials import Trial


def write_ev(samples: Sequence[Sample], trials: Sequence[Trial], scores: Array, out: Path) -> Model:
    rival: dict[int, float] = defaultdict(float)
    for trial, score in zip(trials, scores, strict=True):
        if not trial.mated:
            rival[trial.probe] = max(rival[trial.probe], score)
    rows = [
        (t.probe, s > LEAD_FACTOR * rival[t.probe])
        for t, s in zip(trials, scores, strict=True)
        if t.mated
    ]
    values = np.array([[samples[n].features[name] for name in RIDGE_FEATURES] for n, _ in rows])
    estimator = make_pipeline(StandardScaler(), LogisticRegression(max_iter=500))
    estimator.fit(values, [label for _, label in rows])
    return write_classifier(
        out,
        "ev",
        estimator,
        RIDGE_FEATURES,
        values[::20],
        thresholds={"accept": 0.25},
        training="Model-labelled.",
    )
