"""Error rates, as fractions. A score at or above the threshold is accepted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np

from ridgegate.arrays import Array

Group = TypeVar("Group")

BOOTSTRAP_ROUNDS = 300
DISCARD_LIMIT = 0.2


@dataclass(frozen=True)
class ErrorCurve:
    """Both errors at each threshold, from accepting everything to accepting nothing."""

    thresholds: Array
    false_accepts: Array
    false_rejects: Array

    @classmethod
    def of(cls, positive: Array, negative: Array) -> Self:
        # Halfway between two scores, a threshold survives the rounding of an exported model.
        scores = np.unique(np.concatenate([positive, negative])).astype(float)
        between = (scores[:-1] + scores[1:]) / 2
        thresholds = np.array([scores[0], *between, np.nextafter(scores[-1], np.inf)])
        accepted = 1 - np.searchsorted(np.sort(negative), thresholds) / len(negative)
        rejected = np.searchsorted(np.sort(positive), thresholds) / len(positive)
        return cls(thresholds, accepted, rejected)

    @classmethod
    def of_labels(cls, scores: Array, positive: Array) -> Self:
        return cls.of(scores[positive], scores[~positive])

    @property
    def eer(self) -> float:
        return float(np.interp(0, self.false_rejects - self.false_accepts, self.false_rejects))

    @property
    def auc(self) -> float:
        """The area under the ROC."""
        heights = 1 - (self.false_rejects[:-1] + self.false_rejects[1:]) / 2
        return float(-np.diff(self.false_accepts) @ heights)

    def threshold(self, false_accepts: float | None = None) -> float:
        """The lowest that keeps to the given false accept rate; without one, at the EER."""
        if false_accepts is None:
            return float(self.thresholds[np.abs(self.false_accepts - self.false_rejects).argmin()])
        return float(self.thresholds[self._first_within(np.asarray(false_accepts))])

    def false_rejects_at(self, false_accepts: Array) -> Array:
        rates: Array = self.false_rejects[self._first_within(false_accepts)]
        return rates

    def _first_within(self, false_accepts: Array) -> Array:
        index: Array = np.searchsorted(-self.false_accepts, -false_accepts - 1e-12)
        return index


def interval(groups: Sequence[Group], statistic: Callable[[list[Group]], Array]) -> Array:
    """The 95 % bounds, low then high, from resampling whole groups: one finger's scores go
    together, since they are not independent."""
    draws = np.random.default_rng(0).integers(len(groups), size=(BOOTSTRAP_ROUNDS, len(groups)))
    values = [statistic([groups[index] for index in draw]) for draw in draws]
    bounds: Array = np.quantile(values, (0.025, 0.975), axis=0)
    return bounds


def rate_after_discard(quality: Array, outcome: Array, discarded: Array) -> Array:
    """The share of true outcomes left, once up to each fraction of the poorest is discarded.

    Samples of equal quality go together or not at all.
    """
    order = np.argsort(quality)
    ranked = quality[order]
    wanted = np.minimum((discarded * len(order) + 1e-9).astype(int), len(order) - 1)
    gone = np.searchsorted(ranked, ranked[wanted])
    rates: Array = np.cumsum(outcome[order][::-1])[::-1][gone] / (len(order) - gone)
    return rates


def errors_left(quality: Array, missed: Array) -> float:
    """The area under error versus discard, above the ideal: 1 is chance and 0 is perfect."""
    discarded = np.linspace(0, DISCARD_LIMIT, 101)
    area = rate_after_discard(quality, missed, discarded).mean()
    ideal = ideal_after_discard(missed, discarded).mean()
    return float((area - ideal) / (missed.mean() - ideal))


def ideal_after_discard(missed: Array, discarded: Array) -> Array:
    """The error left if the misses themselves were discarded first."""
    rates: Array = np.maximum(missed.mean() - discarded, 0) / (1 - discarded)
    return rates


def share(outcomes: Sequence[bool] | Array) -> float | None:
    """The fraction that is true, or None of nothing."""
    return float(np.mean(outcomes)) if len(outcomes) else None
