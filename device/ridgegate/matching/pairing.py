"""First guesses at which minutiae are the same, from their descriptors and their layout."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ridgegate.arrays import Array, squared_length
from ridgegate.ridges.template import DESCRIPTOR_UNIT, Template

CANDIDATE_PAIRS = 48
SLACK_PX = 5.0
SLACK_PER_PX = 0.11  # skin stretches, and a minutia's direction is only so exact
FRAME_SLACK = 0.25
NEIGHBOURHOOD_PX = 70.0
LIKENESS_SHARPNESS = 4.0


class Pairs(NamedTuple):
    """Indices of minutiae, in the probe and in the reference."""

    probe: Array
    reference: Array


class Seed(NamedTuple):
    pairs: Pairs
    support: float


def likeness_of(probe: Template, reference: Template) -> Array:
    """The cosine between each minutia's descriptor and each other's."""
    rows = probe.descriptors * np.float32(DESCRIPTOR_UNIT**-2)
    result: Array = rows @ reference.descriptors.astype(np.float32).T
    return result


def seeds(probe: Template, reference: Template, likeness: Array) -> Iterator[Seed]:
    """Sets of pairs that agree among themselves; the best supported first."""
    count = min(CANDIDATE_PAIRS, likeness.size)
    # A minutia that resembles many says little.
    distinct = likeness - 0.35 * (likeness.max(0) + likeness.max(1)[:, None])
    best = np.argpartition(distinct.ravel(), -count)[-count:]
    rows, columns = np.divmod(best, likeness.shape[1])
    agreement, support = consensus(
        probe.minutiae[rows], reference.minutiae[columns], likeness.take(best)
    )
    while support.max() > 0:
        leader = int(support.argmax())
        backing = agreement[leader] * np.sqrt(support)
        chosen, free = [leader], agreement[leader] > 0.1
        for pair in np.argsort(-backing)[: np.count_nonzero(free)].tolist():
            if free[pair] and backing[pair] > 0.15 * backing.max():
                chosen.append(pair)
                free &= agreement[pair] > 0
        yield Seed(Pairs(rows[chosen], columns[chosen]), float(support[leader]))
        support = np.where(agreement[chosen].max(0) > 0.3, 0, support)
        support[chosen] = 0


def consensus(
    ours: Array, theirs: Array, likeness: Array, reach_px: float = NEIGHBOURHOOD_PX
) -> tuple[Array, Array]:
    """How well each two candidate pairs agree, 0 to 1, and the support that each pair gathers.

    Each pair implies a turn and a scale of its own. Leading axes hold separate comparisons.
    """
    motion = theirs["frame_px"] / ours["frame_px"]
    before, after = _differences(ours["at_px"]), _differences(theirs["at_px"])
    half = 0.5 * motion
    span = squared_length(before)
    miss = squared_length(after - before * (half[..., None] + half[..., None, :]))
    miss /= SLACK_PX**2 + SLACK_PER_PX**2 * span
    miss += squared_length(_differences(motion)) / (FRAME_SLACK**2 + span * (1 / 700**2))
    agreement = np.maximum(1 - miss * (1 / 7), 0) ** 2
    agreement *= (span > 0) & (after != 0)  # a minutia has one partner
    near = agreement / (1 + span * (1 / reach_px**2))
    own = np.exp(LIKENESS_SHARPNESS * (likeness - 0.6))[..., None]
    support = own
    for _ in range(2):
        support = np.sqrt(own) * (0.1 + near @ np.sqrt(own * support))
    return agreement, support[..., 0]


def _differences(values: Array) -> Array:
    result: Array = values[..., None] - values[..., None, :]
    return result
