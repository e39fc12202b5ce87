"""Comparing two templates: pair, warp, overlay, score."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, repeat

import numpy as np

from ridgegate.arrays import Array
from ridgegate.matching.features import MATCH_FEATURES, match_features
from ridgegate.matching.overlay import overlaid
from ridgegate.matching.pairing import likeness_of, seeds
from ridgegate.matching.warp import Alignment, aligned
from ridgegate.models import Model
from ridgegate.ridges.template import Template

MAX_ALIGNMENTS = 8
MINUTIAE_PER_ALIGNMENT = 100  # few minutiae mislead more often, so they get more tries
RIVAL_SHARE = 0.2
CONCLUSIVE_SCORE = 70.0
PROMISING_SCORE = 15.0
MIN_MINUTIAE = 2
MIN_AREA_CELLS = 40


@dataclass(frozen=True, eq=False)
class Attempt:
    """One way to lay the smaller print, perhaps mirrored, over the larger."""

    moved: Template
    fixed: Template
    swapped: bool  # the second print is the one that moved
    mirrored: bool
    alignment: Alignment
    values: Array  # of MATCH_FEATURES


@dataclass(frozen=True)
class Comparison:
    score: float  # -10 log10 of the false match rate
    attempt: Attempt | None = field(default=None, repr=False, compare=False)

    @property
    def paired_minutiae(self) -> int:
        return len(self.attempt.alignment.pairs.probe) if self.attempt else 0

    @property
    def mirrored(self) -> bool:
        return self.attempt is not None and self.attempt.mirrored

    @property
    def features(self) -> dict[str, float]:
        values = self.attempt.values if self.attempt else np.zeros(len(MATCH_FEATURES))
        return dict(zip(MATCH_FEATURES, values.tolist(), strict=True))


def compared(
    first: Template, second: Template, matcher: Model, *, briefly: bool = False
) -> Comparison:
    """`briefly` gives up if the first alignment shows no promise: few mates need another."""
    best = Comparison(0.0)
    for attempt in attempts(first, second):
        score = score_of(attempt, matcher)
        if score > best.score or best.attempt is None:
            best = Comparison(score, attempt)
        if score >= CONCLUSIVE_SCORE or (briefly and best.score < PROMISING_SCORE):
            break
    return best


def comparable(template: Template) -> bool:
    return len(template.minutiae) >= MIN_MINUTIAE and template.area_cells >= MIN_AREA_CELLS


def attempts(first: Template, second: Template) -> Iterator[Attempt]:
    """The best supported alignment, and its close rivals. The order of the two does not matter."""
    swapped = second.area_cells < first.area_cells
    return laid_over(second, first, swapped) if swapped else laid_over(first, second)


def laid_over(smaller: Template, fixed: Template, swapped: bool = False) -> Iterator[Attempt]:
    if not (comparable(smaller) and comparable(fixed)):
        return
    either_way = smaller.maybe_mirrored or fixed.maybe_mirrored
    tries = -(-MINUTIAE_PER_ALIGNMENT * (1 + either_way) // (2 * len(smaller.minutiae)))
    tries = min(tries + either_way, MAX_ALIGNMENTS)
    ways = []
    for moved in (smaller, smaller.mirrored) if either_way else (smaller,):
        likeness = likeness_of(moved, fixed)
        ways.append(zip(seeds(moved, fixed, likeness), repeat(moved), repeat(likeness)))
    starts, most = heapq.merge(*ways, key=lambda start: -start[0].support), 0.0
    for seed, moved, likeness in islice(starts, tries):
        if seed.support < RIVAL_SHARE * (most := max(most, seed.support)):
            break
        alignment = aligned(moved.minutiae, fixed.minutiae, likeness, seed.pairs)
        overlay = overlaid(moved, fixed, alignment.warp)
        values = match_features(moved, fixed, likeness, seed.support, alignment, overlay)
        yield Attempt(moved, fixed, swapped, moved is not smaller, alignment, values)


def score_of(attempt: Attempt, matcher: Model) -> float:
    chance = matcher.predict(dict(zip(MATCH_FEATURES, attempt.values.tolist(), strict=True)))
    return float(
        calibrated(log_odds(chance), matcher.thresholds["log_odds"], matcher.thresholds["scores"])
    )


def log_odds(chance: float | Array) -> Array:
    bounded = np.clip(np.asarray(chance, np.float64), 1e-7, 1 - 1e-7)
    return np.log(bounded / (1 - bounded))


def calibrated(odds: Array, knots: list[float], scores: list[float]) -> Array:
    result: Array = np.interp(odds, knots, scores)
    return result
