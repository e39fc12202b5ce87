"""Trains the shipped EV model. Its labels come from the matcher, not from examiners."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from ridgegate.arrays import Array
from ridgegate.lookup import LEAD_FACTOR, MIN_THRESHOLD
from ridgegate.models import Model
from ridgegate_export.ev.candidates import scaled
from ridgegate_export.packaging import write_classifier
from ridgegate_export.quality_aware.targets import Comparisons
from ridgegate_export.samples.measuring import feature_matrix
from ridgegate_export.training.corpus import Sample

# With all the features, the model learns what only this matcher and these simulations forgive.
INPUTS = ("good_minutiae", "inner_quality")
MARKS_KEPT = 0.97  # of those that were identified


def write_ev(samples: Sequence[Sample], comparisons: Comparisons, out: Path) -> Model:
    # A matcher that has seen few prints scores low.
    needed = min(MIN_THRESHOLD, float(np.median(comparisons.score[comparisons.mated])))
    probes, identified = _identifications(comparisons, needed)
    values = feature_matrix([sample.features for sample in samples], INPUTS)[probes]
    estimator = scaled(LogisticRegression()).fit(values, identified)
    marks = np.array([sample.kind == "mark" for sample in samples])[probes]
    chances = estimator.predict_proba(values[marks & identified])[:, 1]
    training = (
        f"A scikit-learn logistic regression on {len(probes)} searches with prints, marks, photos"
        " and ballprints: NIST MINEX III prints, simulated captures of them and synthetic prints."
        f" Model-labelled: whether the matcher gave the mate {needed:.0f} or more, and"
        f" {LEAD_FACTOR} times any look-alike. The gate keeps {MARKS_KEPT:.0%} of such marks."
    )
    thresholds = {"accept": round(float(np.quantile(chances, 1 - MARKS_KEPT)), 3)}
    return write_classifier(
        out, "ev", estimator, INPUTS, values[::20], thresholds=thresholds, training=training
    )


def _identifications(comparisons: Comparisons, needed: float) -> tuple[Array, Array]:
    """For each mated trial, its probe and whether the mate was found correctly and confidently."""
    probes, mated, scores = comparisons.probe, comparisons.mated, comparisons.score
    rivals = np.zeros(probes.max() + 1)
    np.maximum.at(rivals, probes[~mated], scores[~mated])
    identified = (scores >= needed) & (scores > LEAD_FACTOR * rivals[probes])
    return probes[mated], identified[mated]
