"""Rank 1 and strangers' false matches as the gallery grows; and several impressions together."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ridgegate import lookup
from ridgegate.arrays import Array
from ridgegate.kinds import Kind
from ridgegate.matching.comparison import compared
from ridgegate.matching.shortlist import Ranked
from ridgegate.models import load_models
from ridgegate.pipeline import analyze
from ridgegate.ridges.description import described, framed_minutiae
from ridgegate.ridges.maps import NOMINAL_PERIOD_PX
from ridgegate.ridges.template import Template, encoded
from ridgegate_export.evaluation.metrics import ErrorCurve
from ridgegate_export.evaluation.page import Section, Table, percent, write_page
from ridgegate_export.samples.folders import read_samples
from ridgegate_export.synthetic.impression import Touch, impress
from ridgegate_export.synthetic.placement import Placement
from ridgegate_export.synthetic.scenes import KIND_OF, Scene, touch_for
from ridgegate_export.synthetic.skin import grow_ballprint, grow_finger
from ridgegate_export.training.parallel import mapped

SIZES = (100, 1_000, 10_000, 100_000)
PROBES = 150
SCENES: tuple[Scene, ...] = ("flat", "mark", "photo", "ballprint")
FILLER_SHAPE = (352, 288)
ENROLLED_TOGETHER = 3


class Outcome(NamedTuple):
    first: bool
    matched: bool
    stranger_matched: bool
    stranger_score: float


class _Ranking(lookup.Shortlist):
    """Keeps a shortlist's answers, so that the search without the mate shares their cost."""

    def __init__(self, shortlist: lookup.Shortlist) -> None:
        self._best, self._size, self.with_mate = cache(shortlist.best), len(shortlist), True

    def __len__(self) -> int:
        return self._size

    def best(self, probe: Template, count: int) -> list[Ranked]:
        return [each for each in self._best(probe, count) if self.with_mate or each.impression >= 0]


def study_gallery(
    data: Path, out: Path, sizes: Sequence[int] = SIZES, probes: int = PROBES
) -> None:
    sections = [_growing(sizes, probes), _together(data)]
    print(write_page(out, "Lookups in a large gallery", sections))


def _growing(sizes: Sequence[int], probes: int) -> Section:
    filler = mapped(_filler, max(sizes) - 1, "filler")
    pairs = {scene: mapped(lambda n, s=scene: _pair(s, n), probes, scene) for scene in SCENES}  # type: ignore[misc]
    shortlist, results = lookup.Shortlist(), []
    for size in sizes:
        for n in range(len(shortlist), size - 1):
            shortlist.add(n, lookup.sketch(filler[n]))
        for scene, its_pairs in pairs.items():
            outcomes = np.array(_searches(its_pairs, shortlist, filler, f"{scene} in {size:,}"))
            first, matched, strangers, _ = outcomes.T
            results.append(
                {
                    "gallery": size,
                    "kind": KIND_OF[scene],
                    "rank_1": first.mean(),
                    "matched": matched.mean(),
                    "strangers_matched": int(strangers.sum()),
                    "highest_stranger": outcomes[:, -1].max(),
                    "threshold": lookup.threshold_for(size),
                }
            )
    header = "Kind", "Gallery", "Rank 1", "Match", "Strangers matched", "Their highest", "Threshold"
    rows = [
        (
            r["kind"],
            f"{r['gallery']:,}",
            percent(r["rank_1"]),
            percent(r["matched"]),
            f"{r['strangers_matched']} of {probes}",
            f"{r['highest_stranger']:.0f}",
            r["threshold"],
        )
        for r in sorted(results, key=lambda r: str(r["kind"]))
    ]
    text = (
        "All simulated. Probes and their mates are rendered pictures of synthetic skin, searched"
        " whatever the gate says. The filler is distinct templates made straight from the"
        " generator's ground truth, without pictures; one in four is a ballprint. A stranger is the"
        " same probe, searched again without its mate."
    )
    return Section("As the gallery grows", text, [Table("", header, rows)], {"galleries": results})


def _filler(number: int) -> Template:
    template = _true_template(number)
    descriptors = described(template.cells, template.minutiae, load_models()["descriptor"])
    return replace(template, descriptors=descriptors)


def _true_template(number: int) -> Template:
    grow = grow_finger if number % 4 else grow_ballprint
    maps = grow(np.random.default_rng([6, number]), FILLER_SHAPE).maps
    minutiae = framed_minutiae(maps, NOMINAL_PERIOD_PX)
    return Template(encoded(maps), minutiae, np.empty(0), bool(number % 4), False)


def _pair(scene: Scene, number: int) -> tuple[Template, Template]:
    """A probe as that scene gives it, and its mate as a careful enrolment would."""
    rng = np.random.default_rng([7, SCENES.index(scene), number])
    skin = (grow_ballprint if scene == "ballprint" else grow_finger)(rng)
    careful = Touch(Placement((416, 352), skin.centre_px, strain=0.4), skin.centre_px, 165 + 200j)
    kind = KIND_OF[scene]
    mate_kind: Kind = "ballprint" if kind == "ballprint" else "print"
    probe = impress(skin, touch_for(scene, skin, rng), rng).grey
    return (
        analyze(probe, None if kind == "photo" else 500, kind).template,
        analyze(impress(skin, careful, rng).grey, 500, mate_kind).template,
    )


def _searches(
    pairs: Sequence[tuple[Template, Template]],
    shortlist: lookup.Shortlist,
    filler: Sequence[Template],
    name: str,
) -> list[Outcome]:
    def search(number: int) -> Outcome:
        probe, mate = pairs[number]

        def fetch(impressions: Sequence[int]) -> list[lookup.Reference]:
            return [
                lookup.Reference(n, str(n), None, filler[n] if n >= 0 else mate)
                for n in impressions
            ]

        shortlist.add(-1, lookup.sketch(mate))
        ranking, matcher = _Ranking(shortlist), load_models()["matcher"]
        candidates = lookup.search(probe, ranking, fetch, matcher)
        ranking.with_mate = False
        others = lookup.search(probe, ranking, fetch, matcher)
        threshold = lookup.threshold_for(len(shortlist))
        first = bool(candidates) and candidates[0].impression < 0
        return Outcome(
            first,
            first and lookup.decide(candidates, threshold) == "match",
            lookup.decide(others, threshold) == "match",
            others[0].score if others else 0.0,
        )

    return mapped(search, len(pairs), name)


def _together(data: Path) -> Section:
    samples = read_samples(data)

    def seen(n: int) -> tuple[float, Template]:
        analysis = analyze(samples[n].path)
        return analysis.ev, analysis.template

    prints, fingers = mapped(seen, len(samples), "prints"), defaultdict(list)
    for sample, one in zip(samples, prints, strict=True):
        fingers[sample.subfolder, sample.finger].append(one)
    trials = [
        (probe, sorted(enrolled[:ENROLLED_TOGETHER], key=lambda p: -p[0]), ours == theirs)
        for ours, own in fingers.items()
        for _, probe in own[ENROLLED_TOGETHER:]
        for theirs, enrolled in fingers.items()
        if ours[0] == theirs[0] and len(enrolled) >= ENROLLED_TOGETHER
    ]
    mated = np.array([trial[2] for trial in trials], bool)
    if mated.all():
        return Section("Several impressions", "That needs two fingers with four impressions each.")

    def scores_of(n: int) -> list[float]:
        probe, enrolled, _ = trials[n]
        return [
            compared(probe, template, load_models()["matcher"]).score for _, template in enrolled
        ]

    scores = np.array(mapped(scores_of, len(trials), "comparisons"))
    rules = {
        "the best by EV, alone": scores[:, 0],
        "the highest score": scores.max(1),
        "fused, as lookups do": np.array([lookup.fused(row) for row in scores]),
    }
    results = {name: _errors(values, mated) for name, values in rules.items()}
    rows = [
        (name, *(percent(rate, 2) for rate in rates.values())) for name, rates in results.items()
    ]
    text = (
        f"Each finger's first {ENROLLED_TOGETHER} impressions are enrolled, and the others searched"
        f" in their own subfolder: {mated.sum()} mated and {(~mated).sum()} non-mated trials."
    )
    header = "Rule", "EER", "Mates below 40", "Mates below 70", "Non-mates from 30"
    return Section("Several impressions", text, [Table("", header, rows)], {"impressions": results})


def _errors(scores: Array, mated: Array) -> dict[str, float]:
    return {
        "eer": ErrorCurve.of_labels(scores, mated).eer,
        "mates_below_40": float(np.mean(scores[mated] < 40)),
        "mates_below_70": float(np.mean(scores[mated] < 70)),
        "non_mates_from_30": float(np.mean(scores[~mated] >= 30)),
    }
