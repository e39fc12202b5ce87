"""Where a candidate stands among the known non-mates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ridgegate.arrays import Array
from ridgegate.matching.competition.chance import chance_of, standardised
from ridgegate.matching.competition.entries import Entry
from ridgegate.matching.competition.rewards import rewards_of

COMPETITORS = 50  # the cohort's first; the rest only show what chance can do against them
SCORE_WEIGHT = math.log(10) / 10  # a score then counts in natural logarithms of its rarity
REWARD_WEIGHT = 0.6
# Real strangers outdo synthetic ones. On training marks this makes p twice as large as it need be.
SYNTHETIC_HANDICAP = 1.0


@dataclass(frozen=True, eq=False)
class Standing:
    z: float  # the atypicality index: robust standard deviations above the median non-mate
    p: float  # how often a non-mate does as well
    reward: float  # the share of competitors beaten, averaged over the mark
    evidence: float
    non_mates: Array = field(repr=False)  # the evidence of each
    rewards: Array = field(repr=False)  # on the overlay's grid

    @property
    def rank(self) -> int:
        """1 if it beats every non-mate."""
        return 1 + int((self.non_mates >= self.evidence).sum())

    @property
    def extrapolated(self) -> bool:
        """Whether p is smaller than the cohort alone could show."""
        return self.p < 1 / (1 + len(self.non_mates))


def standing_of(
    candidate: Entry, non_mates: Sequence[Entry], weights: Array, *, synthetic: bool = False
) -> Standing:
    entries = [candidate, *non_mates]
    misses = np.stack([entry.misses.ravel() for entry in entries])
    rewards = rewards_of(misses, slice(1, 1 + COMPETITORS))
    totals = rewards @ weights.ravel() / weights.sum()
    scores = np.array([entry.score for entry in entries])
    stretched = -np.log(1.01 - totals)  # the last few percent are the hardest to win
    evidence = SCORE_WEIGHT * scores + REWARD_WEIGHT * standardised(stretched)
    return Standing(
        float(standardised(evidence)[0]),
        chance_of(float(evidence[0]) - SYNTHETIC_HANDICAP * synthetic, evidence[1:]),
        float(totals[0]),
        float(evidence[0]),
        evidence[1:],
        rewards[0].reshape(weights.shape),
    )
