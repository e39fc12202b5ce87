import numpy as np
import pytest

from ridgegate.arrays import resized
from ridgegate.ridges.minutiae import find_spirals
from ridgegate_export.synthetic.impression import DISTORTIONS, Touch, impress
from ridgegate_export.synthetic.placement import ALTERATIONS, Placement
from ridgegate_export.synthetic.skin import grow_ballprint, grow_finger
from ridgegate_export.training.corpus import positions_at


def impression_of(skin, seed=0, angle_rad=0.8, **options):
    placement = Placement((320, 320), skin.centre_px, angle_rad, strain=1.5)
    touch = Touch(placement, skin.centre_px, 130 + 140j, **{"medium": "ink", "wear": 0} | options)
    return impress(skin, touch, np.random.default_rng(seed))


@pytest.fixture(scope="module", params=[grow_finger, grow_ballprint])
def skin(request):
    return request.param(np.random.default_rng(1))


@pytest.mark.parametrize(
    "options", [{}, {"inverted": True}, *({"alteration": a} for a in ALTERATIONS)]
)
def test_the_truth_is_what_the_picture_shows(skin, options):
    impression = impression_of(skin, **options)
    wave = impression.truth.wave[..., 0]
    inside = resized(impression.truth.flow[..., 3], wave.shape) > 0.99
    assert np.corrcoef(wave[inside], resized(impression.grey, wave.shape)[inside])[0, 1] < -0.6


def test_two_impressions_show_the_same_minutiae_of_the_skin(skin):
    on_skin = []
    for seed, angle_rad in (1, 0), (2, 2):
        impression = impression_of(skin, seed, angle_rad)
        spirals = find_spirals(impression.truth)
        at = positions_at(impression.skin_px, spirals.at_px[None], 2)[0]
        on_skin.append(at[spirals.quality > 0.7])
    first, second = on_skin
    first = first[np.abs(first - skin.centre_px) < 90]
    assert len(first) > 5
    assert np.median(np.abs(first[:, None] - second).min(1)) < 1.5


def test_smears_and_twists_leave_less_to_read(skin):
    legible = {d: impression_of(skin, distortion=d).truth.quality.sum() for d in DISTORTIONS}
    assert max(legible["smeared"], legible["strong_twist"]) < 0.7 * legible["normal"]


def test_a_seed_gives_one_picture(skin):
    assert np.array_equal(*(impression_of(skin, medium="powder", wear=0.5).grey for _ in range(2)))
