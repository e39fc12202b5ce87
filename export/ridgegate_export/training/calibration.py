"""From a matcher's log odds to a score that is -10 log10 of the false match rate."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ridgegate.arrays import Array

MIN_TAIL_COUNT = 12  # fewer non-mates than this above a point do not measure its rate
SCORE_STEP = 2.0
TAIL_FIT_SCORES = 20.0
MAX_LOG_ODDS = 16.0
_SMOOTHING = np.array([1, 2, 3, 2, 1]) / 9  # one heavily weighted non-mate would make a step


def calibration(groups: Sequence[tuple[Array, Array]]) -> dict[str, Any]:
    """The matcher's thresholds, from non-mates' log odds and weights, a pair for each group.

    At each point the worst group sets the score. Past `measured_to` the tail is extrapolated.
    """
    curves = [_curve(odds, weights) for odds, weights in groups]
    scores = np.arange(0, max(s[-1] for _, s in curves) + 2 * SCORE_STEP, SCORE_STEP)
    knots = np.max([_extended(odds, measured, scores) for odds, measured in curves], 0)
    knots = np.convolve(np.pad(knots, 2, "reflect", reflect_type="odd"), _SMOOTHING, "valid")
    knots = np.maximum.accumulate(knots) + 1e-4 * np.arange(len(knots))
    slope = min(_tail_slope(*curve) for curve in curves)
    top = max(MAX_LOG_ODDS, knots[-1] + 1)
    return {
        "log_odds": [*knots.round(4).tolist(), float(top)],
        "scores": [*scores.tolist(), round(float(scores[-1] + slope * (top - knots[-1])), 1)],
        "measured_to": round(float(min(s[-1] for _, s in curves)), 1),
    }


def _curve(odds: Array, weights: Array) -> tuple[Array, Array]:
    order = np.argsort(odds)
    rate = np.cumsum(weights[order][::-1])[::-1] / weights.sum()
    kept = max(2, len(order) - MIN_TAIL_COUNT)
    return odds[order][:kept], -10 * np.log10(rate[:kept])


def _tail_slope(odds: Array, scores: Array) -> float:
    start = max(scores[-1] - TAIL_FIT_SCORES, scores[-1] / 2)
    return float((scores[-1] - start) / max(odds[-1] - np.interp(start, scores, odds), 1e-3))


def _extended(odds: Array, measured: Array, scores: Array) -> Array:
    beyond = np.maximum(scores - measured[-1], 0) / _tail_slope(odds, measured)
    result: Array = np.interp(scores, measured, odds) + beyond
    return result
