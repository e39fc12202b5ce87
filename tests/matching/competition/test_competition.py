from dataclasses import replace

import cv2
import numpy as np
import pytest
from studio import demo_print

from ridgegate import analyze
from ridgegate.arrays import cell_centres
from ridgegate.evidence.cohorts import synthetic_cohort
from ridgegate.matching.competition.chance import chance_among, chance_of
from ridgegate.matching.competition.entries import Contest
from ridgegate.matching.competition.rewards import rewards_of
from ridgegate.matching.competition.ridge_warp import RidgeWarp
from ridgegate.matching.competition.standing import standing_of

SIDE_PX = 160


def cut_from_first(degrees, mirrored=False, inverted=False):
    """A mark, and the true map from its picture to the print's."""
    turn, centre = np.exp(1j * np.radians(degrees)), (SIDE_PX - 1) * (0.5 + 0.5j)

    def truth(at):
        return 160 + 190j + turn * ((at - centre).conj() if mirrored else at - centre)

    at = truth(cell_centres((SIDE_PX, SIDE_PX), 1)).astype(np.complex64)
    grey = cv2.remap(demo_print("first"), at.real.copy(), at.imag.copy(), cv2.INTER_CUBIC)
    return analyze(255 - grey if inverted else grey, 500, "mark"), truth


def without_minutiae(template):
    return replace(template, minutiae=template.minutiae[:0], descriptors=template.descriptors[:0])


@pytest.mark.parametrize("by_ridges", [False, True])
@pytest.mark.parametrize(
    ("degrees", "mirrored", "inverted"), [(35, False, False), (200, True, False), (98, False, True)]
)
def test_the_warp_puts_each_point_on_its_own_ridge(
    degrees, mirrored, inverted, by_ridges, demo_prints
):
    mark, truth = cut_from_first(degrees, mirrored, inverted)
    known = demo_prints["first"]
    template = without_minutiae(mark.template) if by_ridges else mark.template
    entry = Contest(template, mark.models["matcher"]).entry(known.template)
    at = cell_centres((10, 10), 10) + (20 + 20j)
    error = known.crop.in_picture(entry.to_print(at)) - truth(mark.crop.in_picture(at))
    assert np.median(np.abs(error)) < 2.5
    assert (entry.attempt is None, entry.mirrored, entry.inverted) == (
        by_ridges,
        mirrored,
        inverted,
    )
    assert np.abs(entry.to_mark(entry.to_print(at)) - at).max() < 0.2


def test_a_mark_without_minutiae_still_finds_its_mate_in_another_impression(demo_prints):
    mark, _ = cut_from_first(70)
    contest = Contest(without_minutiae(mark.template), mark.models["matcher"])
    cohort = [contest.entry(m.template) for m in synthetic_cohort(mark.models).members[:20]]
    mate, stranger = (
        standing_of(contest.entry(demo_prints[name].template), cohort, contest.weights)
        for name in ("second", "stranger")
    )
    assert mate.rank == 1 and mate.reward > max(0.75, stranger.reward)
    entry = contest.entry(demo_prints["second"].template)
    assert standing_of(entry, cohort, contest.weights, synthetic=True).p > mate.p


def test_no_warp_folds_however_wild_its_targets():
    rng = np.random.default_rng(1)
    for _ in range(30):
        shape = tuple(rng.integers(2, 30, 2))
        noise = rng.normal(0, rng.uniform(0, 15), (*shape, 2)) @ [1, 1j]
        lands = (cell_centres(shape, 8) + noise) * np.exp(1j * rng.uniform(0, 7))
        warp = RidgeWarp.through(lands.astype(np.complex64))
        at = rng.uniform(-40, 280, (20, 20, 2)) @ [1, 1j]
        assert np.abs(warp.backward(warp.forward(at)) - at).max() < 0.3


def test_a_reward_is_the_share_of_other_competitors_beaten():
    misses = np.random.default_rng(2).integers(0, 4, (9, 30)) / 3
    rewards = rewards_of(misses, slice(1, 6))
    for row, own in enumerate(misses):
        rivals = misses[[n for n in range(1, 6) if n != row]]
        assert np.allclose(rewards[row], ((rivals > own) + (rivals == own) / 2).mean(0))


@pytest.mark.parametrize("draw", ["standard_normal", "standard_exponential", "gumbel"])
def test_p_is_honest_alone_and_for_the_best_of_a_thousand(draw):
    rng = np.random.default_rng(3)
    alone, best = [], []
    for _ in range(3000):
        values = getattr(rng, draw)(size=1060) * rng.uniform(0.5, 1.3)
        alone.append(chance_of(values[60], values[:60]))
        best.append(chance_among(chance_of(values[60:].max(), values[:60]), 1000))
    assert 0.02 < np.mean(np.array(alone) < 0.05) < 0.07
    assert np.mean(np.array(best) < 0.05) < 0.07


def test_p_falls_as_the_evidence_grows():
    non_mates = np.random.default_rng(4).gumbel(size=50)
    ps = [chance_of(evidence, non_mates) for evidence in np.linspace(-5, 40, 300)]
    assert ps == sorted(ps, reverse=True) and ps[0] == 1 and 0 < ps[-1] < 1e-5
    assert chance_among(1, 10) == 1 and chance_among(0.1, 2) == pytest.approx(0.19)
