"""What the networks learn to predict, from comparisons whose truth is known."""

from dataclasses import dataclass

import numpy as np

from ridgegate.arrays import Array

MIN_MATES = 2
LEAST_DEVIATION = 10.0  # of scores: two or three mates can agree by chance
GENUINE_QUANTILE, IMPOSTOR_QUANTILE = 0.3, 0.9


@dataclass(frozen=True)
class Comparisons:
    probe: Array  # the samples' numbers
    reference: Array
    mated: Array
    score: Array
    weight: Array  # how many comparisons each stands for


def d_primes(comparisons: Comparisons, samples: int) -> Array:
    """Each probe's d-prime; NaN where it has too few comparisons."""
    means, variances, counts = [], [], []
    for side in comparisons.mated, ~comparisons.mated:
        probe, score = comparisons.probe[side], comparisons.score[side]
        total, first, second = (
            np.bincount(probe, comparisons.weight[side] * score**power, samples)
            for power in range(3)
        )
        mean, square = (moment / np.maximum(total, 1e-9) for moment in (first, second))
        means.append(mean)
        variances.append(np.maximum(square - mean**2, LEAST_DEVIATION**2))
        counts.append(np.bincount(probe, minlength=samples))
    separation = np.abs(means[0] - means[1]) / np.sqrt(np.mean(variances, 0))
    return np.where(np.min(counts, 0) >= MIN_MATES, separation, np.nan)


def confidences(comparisons: Comparisons) -> Array:
    """1 for a score well on its own side of the overlap, 0 for one among the other side's."""
    mated, score = comparisons.mated, comparisons.score
    genuine = np.quantile(score[mated], GENUINE_QUANTILE)
    order = np.argsort(score[~mated])
    below = np.cumsum(comparisons.weight[~mated][order])
    impostor = score[~mated][order][np.searchsorted(below, IMPOSTOR_QUANTILE * below[-1])]
    position = np.clip((score - impostor) / max(genuine - impostor, LEAST_DEVIATION), 0, 1)
    result: Array = np.where(mated, position, 1 - position)
    return result
