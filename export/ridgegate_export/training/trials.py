"""Comparisons among the samples: mates, look-alikes from the shortlist, and random non-mates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ridgegate.arrays import Array
from ridgegate.matching.comparison import Attempt, attempts, comparable
from ridgegate.matching.features import MATCH_FEATURES
from ridgegate.matching.shortlist import Shortlist, sketch
from ridgegate_export.training.corpus import Sample
from ridgegate_export.training.parallel import mapped

MATES = 3
# Non-mates are drawn from bands of the shortlist's ranking: the few at its head one and all.
RANK_BANDS = ((0, 2, 2), (2, 12, 2), (12, 100, 1), (100, None, 1))
RIGHT_WITHIN_PX = 14.0


@dataclass(frozen=True, eq=False)
class Trial:
    probe: int
    reference: int
    mated: bool
    weight: float  # how many non-mated comparisons it stands for
    values: Array  # a row of features for each attempt
    right: Array  # for each attempt, whether it laid the same skin over itself


def run_trials(samples: Sequence[Sample]) -> list[Trial]:
    fingers = np.array([sample.finger for sample in samples])
    usable = [n for n, sample in enumerate(samples) if comparable(sample.template)]
    # Real skin has look-alikes that synthetic skin lacks, so the fingers searched are real.
    scenes = {"print": ("scan", "flat"), "ballprint": ("ballprint",)}
    galleries = {
        kind: [
            n for n in usable if samples[n].scene in names and (samples[n].real or kind != "print")
        ]
        for kind, names in scenes.items()
    }
    shortlists = {kind: Shortlist() for kind in galleries}
    for kind, members in galleries.items():
        for n in members:
            shortlists[kind].add(n, sketch(samples[n].template))

    def of_probe(place: int) -> list[Trial]:
        n, rng = usable[place], np.random.default_rng([4, place])
        probe = samples[n]
        kind = "ballprint" if probe.kind == "ballprint" else "print"
        mates = [
            m
            for m in np.flatnonzero(fingers == probe.finger).tolist()
            if _is_fair_mate(probe, samples[m])
        ]
        ranked = [entry.impression for entry in shortlists[kind].best(probe.template, 100)]
        listed = set(ranked)
        ranked += [m for m in galleries[kind] if m not in listed]
        strangers = np.array(ranked)[fingers[ranked] != probe.finger]
        chosen = [(int(m), 1.0) for m in rng.permutation(mates)[:MATES]]
        for start, end, count in RANK_BANDS:
            band = strangers[start:end]
            chosen += [(int(m), max(1, len(band) / count)) for m in rng.permutation(band)[:count]]
        return [_trial(samples, n, m, weight) for m, weight in chosen]

    return [trial for part in mapped(of_probe, len(usable), "trials") for trial in part]


def _is_fair_mate(probe: Sample, other: Sample) -> bool:
    apart = other.source != probe.source if probe.real else other is not probe
    return apart and other.scene in ("scan", "flat", "unscaled", "ballprint")


def _trial(samples: Sequence[Sample], probe: int, reference: int, weight: float) -> Trial:
    first, second = samples[probe], samples[reference]
    mated = first.finger == second.finger
    made = list(attempts(first.template, second.template))
    values = np.array([attempt.values for attempt in made], np.float32).reshape(
        -1, len(MATCH_FEATURES)
    )
    right = np.array([mated and _is_right(attempt, first, second) for attempt in made], bool)
    return Trial(probe, reference, mated, weight, values, right)


def _is_right(attempt: Attempt, first: Sample, second: Sample) -> bool:
    moved, fixed = (second, first) if attempt.swapped else (first, second)
    pairs = attempt.alignment.pairs
    apart = np.abs(moved.on_skin_px[pairs.probe, 0] - fixed.on_skin_px[pairs.reference, 0])
    return not attempt.mirrored and bool(np.mean(apart < RIGHT_WITHIN_PX) >= 0.6)
