from dataclasses import replace

import numpy as np
import pytest

from ridgegate.matching.shortlist import Shortlist, sketch


@pytest.fixture
def crowd(demo_prints):
    """More than survive the first stage: a stranger's layout under shuffled descriptors."""
    rng, stranger, shortlist = (
        np.random.default_rng(0),
        demo_prints["stranger"].template,
        Shortlist(),
    )
    for n in range(500):
        shortlist.add(
            n, sketch(replace(stranger, descriptors=rng.permutation(stranger.descriptors)))
        )
    return shortlist


def test_the_mate_heads_the_list_until_it_is_removed(crowd, demo_prints):
    probe = demo_prints["second"].template
    crowd.add(777, sketch(demo_prints["first"].template))
    crowd.remove([3, 200, 12345])
    assert crowd.best(probe, 5)[0].impression == 777
    crowd.remove([777])
    listed = [entry.impression for entry in crowd.best(probe, 1000)]
    assert sorted(listed) == sorted(set(range(500)) - {3, 200})


@pytest.mark.parametrize("which", ["probe", "reference"])
def test_a_mirrored_mark_is_found_on_either_side(crowd, demo_prints, which):
    both = {"probe": demo_prints["second"].template, "reference": demo_prints["first"].template}
    both[which] = replace(both[which].mirrored, maybe_mirrored=True)
    crowd.add(777, sketch(both["reference"]))
    first, second = crowd.best(both["probe"], 2)
    assert first.impression == 777
    assert first.support > 2 * second.support


def test_minutiae_that_many_prints_share_do_not_bury_the_mate(crowd, demo_prints):
    probe, mate = demo_prints["second"].template, demo_prints["first"].template
    scar = np.argsort(probe.minutiae["at_px"].real)[: len(probe.minutiae) // 2]
    scarred = replace(probe, minutiae=probe.minutiae[scar], descriptors=probe.descriptors[scar])
    for n in range(1000, 1100):
        crowd.add(n, sketch(scarred))
    crowd.add(777, sketch(mate))
    assert crowd.best(probe, 5)[0].impression == 777


@pytest.mark.parametrize("copies", [25, 300])
def test_a_finger_is_found_however_often_it_is_enrolled(crowd, demo_prints, copies):
    for n in range(1000, 1000 + copies):
        crowd.add(n, sketch(demo_prints["first"].template))
    assert crowd.best(demo_prints["second"].template, 5)[0].impression >= 1000
