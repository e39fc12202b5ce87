from dataclasses import replace

import numpy as np
import pytest

from ridgegate import analyze
from ridgegate.lookup import (
    Candidate,
    Reference,
    Shortlist,
    decide,
    fused,
    identify,
    search,
    sketch,
    threshold_for,
)
from ridgegate.matching.comparison import compared
from ridgegate.matching.shortlist import Ranked


@pytest.mark.parametrize("size", [1, 10, 1_000, 100_000])
def test_the_threshold_keeps_strangers_within_one_search_in_1000(size):
    assert size * 10 ** (-threshold_for(size) / 10) <= 1e-3


@pytest.mark.parametrize(
    ("scores", "decision"),
    [
        ([], "no_match"),
        ([20, 5], "no_match"),
        ([47, 5], "inconclusive"),
        ([50], "match"),
        ([90, 59], "match"),
        ([90, 61], "inconclusive"),
    ],
)
def test_a_match_needs_the_threshold_and_a_clear_lead(scores, decision):
    assert decide([Candidate(str(s), s, 0, None) for s in scores], 50) == decision


def test_a_second_impression_can_raise_a_score_but_never_lower_it():
    assert fused([50]) == fused([50, 3]) == 50
    assert 50 < fused([48, 50]) < 70


def test_a_second_subject_with_the_same_finger_is_seen_behind_many_impressions(demo_prints):
    names = dict.fromkeys(range(30), ("many", "second")) | {30: ("other", "first")}
    references = {
        n: Reference(n, who, None, demo_prints[p].template) for n, (who, p) in names.items()
    }
    shortlist = Shortlist()
    for n, reference in references.items():
        shortlist.add(n, sketch(reference.template))
    result = identify(demo_prints["second"], shortlist, lambda ns: [references[n] for n in ns])
    assert [candidate.subject for candidate in result.candidates] == ["many", "other"]


def test_a_scarred_probe_is_ranked_again_without_its_scars(demo_prints):
    probe, mate, stranger = (demo_prints[n].template for n in ("second", "first", "stranger"))
    minutiae = probe.minutiae.copy()
    row = len(minutiae) // 3
    minutiae["at_px"][-row:] = 20j + 6 * np.arange(row)
    scarred = replace(probe, minutiae=minutiae)

    class Swamped(Shortlist):
        def best(self, template, count):
            order = range(1, count + 1) if template.scarring else range(count)
            return [Ranked(n, 1.0) for n in order]

    def fetch(impressions):
        return [Reference(n, str(n), None, stranger if n else mate) for n in impressions]

    best, *_ = search(scarred, Swamped(), fetch, demo_prints["first"].models["matcher"])
    assert best.subject == "0" and best.score >= 40


def test_a_brief_comparison_gives_a_promising_pair_its_full_score(demo_prints):
    mark = analyze(demo_prints["second"].picture.grey[100:260, 80:240], 500, "mark")
    pair = mark.template, demo_prints["first"].template, mark.models["matcher"]
    assert compared(*pair, briefly=True).score == compared(*pair).score >= 30
