"""Deciding whose print it is: shortlist, compare, combine each finger's impressions, threshold."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Literal

from ridgegate.matching.comparison import compared
from ridgegate.matching.shortlist import Shortlist, sketch
from ridgegate.models import Model
from ridgegate.pipeline import Analysis
from ridgegate.ridges.template import Template

__all__ = [
    "Candidate",
    "Decision",
    "Lookup",
    "Reference",
    "Shortlist",
    "identify",
    "sketch",
    "verify",
]

Decision = Literal["match", "no_match", "inconclusive", "unusable"]

LISTED = 5
COMPARED = 6
COMPARED_IN_VAIN = 48
LARGE_GALLERY = 3000
MAX_COMPARED = 96
SCARRED = 0.2
STRANGER_MATCH_RATE = 1e-3
CALIBRATION_MARGIN = 3.0  # other sensors may give twice the false matches of the calibration
MIN_THRESHOLD = 40.0
LEAD_FACTOR = 1.5
DOUBT_BELOW_THRESHOLD = 6.0
PAIR_OF_IMPRESSIONS_WEIGHT = 0.6


@dataclass(frozen=True)
class Reference:
    impression: int
    subject: str
    position: str | None
    template: Template


@dataclass(frozen=True)
class Candidate:
    subject: str
    score: float
    impression: int  # the subject's best
    position: str | None


@dataclass(frozen=True)
class Lookup:
    decision: Decision
    candidates: tuple[Candidate, ...]
    threshold: float


def identify(
    probe: Analysis,
    shortlist: Shortlist,
    fetch: Callable[[Sequence[int]], Sequence[Reference]],
    *,
    force: bool = False,
) -> Lookup:
    threshold = threshold_for(len(shortlist))
    if not _searchable(probe, force):
        return Lookup("unusable", (), threshold)
    candidates = search(probe.template, shortlist, fetch, probe.models["matcher"])
    return Lookup(decide(candidates, threshold), candidates, threshold)


def verify(probe: Analysis, references: Sequence[Reference], *, force: bool = False) -> Lookup:
    threshold = threshold_for(len(references))
    if not _searchable(probe, force):
        return Lookup("unusable", (), threshold)
    candidates = _by_subject(_scored(probe.template, references, probe.models["matcher"]))
    return Lookup(
        decide(candidates, threshold) if references else "inconclusive", candidates, threshold
    )


def threshold_for(impressions: int) -> float:
    """The score that at most one stranger in 1,000 reaches against any of that many."""
    needed = 10 * math.log10(max(impressions, 1) / STRANGER_MATCH_RATE) + CALIBRATION_MARGIN
    return round(max(needed, MIN_THRESHOLD), 1)


def search(
    probe: Template,
    shortlist: Shortlist,
    fetch: Callable[[Sequence[int]], Sequence[Reference]],
    matcher: Model,
) -> tuple[Candidate, ...]:
    """Goes on down the shortlist while it has found nobody, or too few subjects to list."""
    threshold = threshold_for(len(shortlist))
    # A probe that is tried both ways round costs twice as much, and few look-alikes precede
    # its mate in a small gallery.
    shallow = probe.maybe_mirrored and len(shortlist) < LARGE_GALLERY
    depth = COMPARED_IN_VAIN // 2 if shallow else COMPARED_IN_VAIN
    unscarred = depth // 4 if probe.scarring >= SCARRED else 0
    ranked = _likeliest(probe, shortlist, depth, unscarred)
    scored: list[Candidate] = []
    while batch := list(islice(ranked, COMPARED)):
        scored += _scored(probe, fetch(batch), matcher, briefly=bool(scored))
        found = any(candidate.score >= threshold for candidate in scored)
        subjects = {candidate.subject for candidate in scored}
        if len(subjects) >= LISTED and (found or len(scored) >= depth + unscarred):
            break
    return _by_subject(scored)


def decide(candidates: Sequence[Candidate], threshold: float) -> Decision:
    best, runner_up = [*(candidate.score for candidate in candidates), 0.0, 0.0][:2]
    if best >= threshold and best > LEAD_FACTOR * runner_up:
        return "match"
    return "inconclusive" if best >= threshold - DOUBT_BELOW_THRESHOLD else "no_match"


def fused(scores: Iterable[float]) -> float:
    """Two impressions that both resemble the probe say more than either, but not twice as much."""
    best, second = [*sorted(scores, reverse=True), 0.0][:2]
    return max(best, PAIR_OF_IMPRESSIONS_WEIGHT * (best + second))


def _likeliest(probe: Template, shortlist: Shortlist, depth: int, unscarred: int) -> Iterator[int]:
    """After the first `depth`, so many more by a ranking that leaves out the probe's scars."""
    ranked = [entry.impression for entry in shortlist.best(probe, MAX_COMPARED)]
    head, rest = ranked[:depth], ranked[depth:]
    yield from head
    again = shortlist.best(probe.without_crowds, MAX_COMPARED) if rest and unscarred else []
    more = [entry.impression for entry in again if entry.impression not in head][:unscarred]
    yield from dict.fromkeys(more + rest)


def _searchable(probe: Analysis, force: bool) -> bool:
    return probe.found and (probe.accepted or force)


def _scored(
    probe: Template, references: Iterable[Reference], matcher: Model, briefly: bool = False
) -> list[Candidate]:
    compare = partial(compared, probe, matcher=matcher, briefly=briefly)
    return [
        Candidate(r.subject, compare(r.template).score, r.impression, r.position)
        for r in references
    ]


def _by_subject(scored: Iterable[Candidate]) -> tuple[Candidate, ...]:
    impressions = defaultdict(list)
    for candidate in sorted(scored, key=lambda c: -c.score):
        impressions[candidate.subject].append(candidate)
    combined = []
    for best, *others in impressions.values():
        same_skin = (
            o.score
            for o in others
            if None in (o.position, best.position) or o.position == best.position
        )
        combined.append(
            Candidate(best.subject, fused([best.score, *same_skin]), best.impression, best.position)
        )
    return tuple(sorted(combined, key=lambda c: -c.score)[:LISTED])
