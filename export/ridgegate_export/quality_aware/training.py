"""Trains the three networks on the comparisons that the matcher's training made."""

import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ridgegate.arrays import Array
from ridgegate.quality.features import RIDGE_FEATURES
from ridgegate.quality.mappings import paired
from ridgegate_export.packaging import write_classifier
from ridgegate_export.quality_aware.networks import as_log_odds, balanced, best_network
from ridgegate_export.quality_aware.targets import Comparisons, confidences, d_primes
from ridgegate_export.samples.measuring import feature_matrix
from ridgegate_export.training.calibration import calibration

VALIDATING_SHARE = 0.3
_EXAMPLES = 2000  # for the parity check
_SOURCE = (
    " A scikit-learn MLP after Zuo et al., model-labelled by the matcher's scores among NIST"
    " MINEX III prints, simulated captures of them and synthetic prints."
)


def write_mappings(
    qualities: Sequence[Mapping[str, float]],
    persons: Sequence[str],
    comparisons: Comparisons,
    out: Path,
) -> None:
    validating = np.array([zlib.crc32(p.encode()) % 100 < 100 * VALIDATING_SHARE for p in persons])
    _write_sample_quality(qualities, comparisons, validating, out)
    ends = zip(comparisons.probe, comparisons.reference, strict=True)
    pairs = [paired(qualities[probe], qualities[reference]) for probe, reference in ends]
    names = list(pairs[0])
    inputs, validating = feature_matrix(pairs, names), validating[comparisons.probe]
    _write_confidence(inputs, names, comparisons, validating, out)
    _write_decision(inputs, names, comparisons, validating, out)


def _write_sample_quality(
    qualities: Sequence[Mapping[str, float]], comparisons: Comparisons, validating: Array, out: Path
) -> None:
    targets = d_primes(comparisons, len(qualities))
    known = np.isfinite(targets)
    inputs = feature_matrix(qualities, RIDGE_FEATURES)[known]
    network = best_network(inputs, targets[known], np.ones(len(inputs)), validating[known])
    training = f"Predicts a sample's d-prime, from {len(inputs)} samples." + _SOURCE
    write_classifier(
        out,
        "sample_quality",
        network,
        RIDGE_FEATURES,
        inputs[:_EXAMPLES],
        thresholds={},
        training=training,
    )


def _write_confidence(
    inputs: Array, names: list[str], comparisons: Comparisons, validating: Array, out: Path
) -> None:
    targets = confidences(comparisons)
    network = best_network(inputs, targets, balanced(comparisons.mated), validating)
    training = f"Predicts the confidence in a score, from {len(inputs)} comparisons." + _SOURCE
    write_classifier(
        out,
        "score_confidence",
        network,
        names,
        inputs[:_EXAMPLES],
        thresholds={},
        training=training,
    )


def _write_decision(
    inputs: Array, names: list[str], comparisons: Comparisons, validating: Array, out: Path
) -> None:
    inputs, mated = np.c_[inputs, comparisons.score].astype(np.float32), comparisons.mated
    network = as_log_odds(best_network(inputs, mated, balanced(mated), validating))
    strangers = validating & ~mated
    thresholds = calibration([(network.predict(inputs[strangers]), comparisons.weight[strangers])])
    training = (
        f"Tells mates by the score and both qualities, from {len(inputs)} comparisons; calibrated"
        f" on {strangers.sum()} non-mates of other people's probes." + _SOURCE
    )
    write_classifier(
        out,
        "enhanced_decision",
        network,
        [*names, "score"],
        inputs[:_EXAMPLES],
        thresholds=thresholds,
        training=training,
    )
