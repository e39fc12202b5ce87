"""How often a non-mate resembles the mark this much: a hierarchical model of chance similarity.

Within the cohort's range, p is a plain rank. Above its best fifth, the excess of a non-mate's
evidence is exponential, at a rate of this mark's own; and over marks, that rate follows a gamma
distribution. The cohort updates the gamma, and what doubt remains makes the tail heavier.
"""

import math

import numpy as np

from ridgegate.arrays import Array

TAIL_SHARE = 0.2
# The gamma over marks: wider than training marks ask for, as `study atypicality` shows
PRIOR_EXCESSES = 6.0
PRIOR_MEAN_EXCESS = 1.0
MIN_P = 1e-9
MIN_SPREAD = 0.01


def standardised(values: Array) -> Array:
    """By the median and the median absolute deviation, which one true mate cannot move."""
    apart = values - np.median(values)
    result: Array = apart / max(1.4826 * float(np.median(np.abs(apart))), MIN_SPREAD)
    return result


def tail_of(non_mates: Array) -> tuple[float, Array]:
    """Where the tail begins, and by how much each non-mate in it exceeds that."""
    ranked = np.sort(non_mates)[::-1]
    count = round(TAIL_SHARE * len(ranked))
    return float(ranked[count]), ranked[:count] - ranked[count]


def chance_of(evidence: float, non_mates: Array) -> float:
    start, excesses = tail_of(non_mates)
    if evidence <= start:
        return (1 + int((non_mates >= evidence).sum())) / (1 + len(non_mates))
    in_tail = (1 + len(excesses)) / (1 + len(non_mates))
    total = PRIOR_EXCESSES * PRIOR_MEAN_EXCESS + float(excesses.sum())
    beyond = math.pow(1 + (evidence - start) / total, -(PRIOR_EXCESSES + len(excesses)))
    return max(in_tail * beyond, MIN_P)


def chance_among(p: float, searched: int) -> float:
    """That the best of so many non-mates does as well."""
    return -math.expm1(max(searched, 1) * math.log1p(-p)) if p < 1 else 1.0
