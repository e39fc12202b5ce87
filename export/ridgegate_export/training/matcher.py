"""Trains the score model on the trials, and calibrates it on people that it has not seen."""

import warnings
import zlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ridgegate.arrays import Array
from ridgegate.matching.comparison import calibrated, log_odds
from ridgegate.matching.features import MATCH_FEATURES
from ridgegate.models import Model
from ridgegate_export.packaging import write_classifier
from ridgegate_export.quality_aware.targets import Comparisons
from ridgegate_export.training.calibration import calibration
from ridgegate_export.training.corpus import Sample
from ridgegate_export.training.trials import Trial

HELD_OUT_SHARE = 0.35
# At 0 the model learns that what the shortlist likes is a non-mate; at 1 it ignores look-alikes.
WEIGHT_POWER = 0.4
ALTERED_EMPHASIS = 4.0  # few mates are in pieces
TEMPERING = 8  # divides the log odds, which single precision would cut off at about 16
_NO_ATTEMPT = -16.0


def write_matcher(samples: Sequence[Sample], trials: Sequence[Trial], out: Path) -> Model:
    learning = [t for t in trials if not is_held_out(samples[t.probe])]
    rows = [t.values[t.right] if t.mated else t.values for t in learning]
    values, counts = np.concatenate(rows), list(map(len, rows))
    mated = np.repeat([t.mated for t in learning], counts)
    emphasis = np.repeat([_emphasis(t, samples[t.probe]) for t in learning], counts)
    estimator = fitted(values, mated, emphasis / emphasis.mean())
    strangers = [t for t in trials if not t.mated and is_held_out(samples[t.probe])]
    odds = _best_odds(strangers, estimator.predict_proba(_rows(strangers))[:, 1])
    weights, groups = np.array([t.weight for t in strangers]), defaultdict(list)
    for n, trial in enumerate(strangers):
        groups[group_of(samples[trial.probe])].append(n)
    thresholds = calibration([(odds[members], weights[members]) for members in groups.values()])
    training = (
        f"A scikit-learn MLP, fitted on {mated.sum()} mated and {(~mated).sum()} non-mated"
        " alignments among NIST MINEX III prints, simulated captures of them and synthetic prints."
        f" Calibrated on {len(strangers)} non-mated comparisons of other people's probes,"
        " look-alikes among them; the worst kind of probe sets the score."
    )
    examples = values[:: max(1, len(values) // 2000)]
    return write_classifier(
        out,
        "matcher",
        estimator,
        MATCH_FEATURES,
        examples,
        thresholds=thresholds,
        training=training,
    )


def _emphasis(trial: Trial, probe: Sample) -> float:
    altered = trial.mated and probe.scene == "altered"
    return ALTERED_EMPHASIS if altered else float(trial.weight**WEIGHT_POWER)


def fitted(values: Array, mated: Array, weights: Array) -> Any:
    network = MLPClassifier(
        (48,), alpha=0.4, batch_size=512, learning_rate_init=3e-3, max_iter=30, random_state=0
    )
    estimator = make_pipeline(StandardScaler(), network)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # it is stopped early on purpose
        estimator.fit(values, mated, mlpclassifier__sample_weight=weights)
        network.set_params(warm_start=True, learning_rate_init=3e-4, max_iter=8)
        estimator.fit(values, mated, mlpclassifier__sample_weight=weights)
    network.coefs_[-1] /= TEMPERING
    network.intercepts_[-1] /= TEMPERING
    return estimator


def scored(trials: Sequence[Trial], matcher: Model) -> Comparisons:
    odds = _best_odds(trials, matcher.run(_rows(trials))[-1][:, -1])
    scores = calibrated(odds, matcher.thresholds["log_odds"], matcher.thresholds["scores"])
    probe, reference, mated, weight = (
        np.array([getattr(trial, name) for trial in trials])
        for name in ("probe", "reference", "mated", "weight")
    )
    return Comparisons(probe, reference, mated, scores, weight)


def is_held_out(sample: Sample) -> bool:
    return zlib.crc32(sample.person.encode()) % 100 < 100 * HELD_OUT_SHARE


def group_of(sample: Sample) -> str:
    return sample.kind if sample.kind != "print" or sample.template.to_scale else "unscaled print"


def _rows(trials: Sequence[Trial]) -> Array:
    return np.concatenate([trial.values for trial in trials])


def _best_odds(trials: Sequence[Trial], chances: Array) -> Array:
    best = np.full(len(trials), _NO_ATTEMPT)
    owners = np.repeat(np.arange(len(trials)), [len(trial.values) for trial in trials])
    np.maximum.at(best, owners, log_odds(chances))
    return best
