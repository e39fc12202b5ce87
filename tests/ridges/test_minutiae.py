import numpy as np
import pytest

from ridgegate import analyze
from ridgegate.arrays import TAU, cell_centres, turn, wrapped
from ridgegate.ridges.maps import RidgeMaps, flow_of, wave_of
from ridgegate.ridges.minutiae import find_spirals, is_ending
from ridgegate_export.synthetic.impression import Touch, impress
from ridgegate_export.synthetic.placement import Placement
from ridgegate_export.synthetic.skin import grow_finger


def one_spiral(at_px, normal_rad, winding, shift=0.0):
    offset = (cell_centres((48, 48), 2) - at_px) * np.exp(-1j * normal_rad)
    phase = TAU * offset.real / 9 + winding * np.angle(offset) + shift
    length = np.minimum(np.abs(offset) / 3, 1)
    normal, ones = np.full((48, 48), normal_rad, np.float32), np.ones((24, 24))
    wave = wave_of(turn(phase) * length, normal).astype(np.float32)
    return RidgeMaps(wave, flow_of(normal[::2, ::2], 9 * ones, ones))


@pytest.mark.parametrize("normal_rad", [0, 0.7, np.pi / 2, 2.5])
@pytest.mark.parametrize("winding", [1, -1])
def test_a_spiral_is_found_where_it_is_and_points_at_the_extra_ridge(normal_rad, winding):
    (at,), (angle,), _ = find_spirals(one_spiral(45.3 + 50.6j, normal_rad, winding))
    assert abs(at - (45.3 + 50.6j)) < 1
    assert abs(wrapped(angle - (normal_rad - winding * np.pi / 2))) < 0.01


def test_inverting_the_ridges_swaps_endings_and_bifurcations():
    at, frame = np.array([48 + 48j]), np.array([-9j])
    types = [
        is_ending(one_spiral(48 + 48j, 0, 1, s), at, frame)[0] for s in (np.pi / 2, -np.pi / 2)
    ]
    assert types == [True, False]


@pytest.mark.parametrize("scale", [1, 1.6])
def test_minutiae_are_reported_where_the_truth_has_them(scale):
    rng = np.random.default_rng(3)
    skin = grow_finger(rng)
    placement = Placement((640, 640), skin.centre_px + 20j, 0.5, scale)
    impression = impress(skin, Touch(placement, skin.centre_px, 120 + 150j, "ink", 0.05), rng)
    truth = find_spirals(impression.truth)
    found = [m for m in analyze(impression.grey, 500 * scale).minutiae if m.quality > 0.7]
    right = [
        np.any(
            (np.abs(truth.at_px - complex(m.x, m.y)) < 6 * scale)
            & (np.cos(truth.angle_rad - m.angle_rad) > 0.8)
        )
        for m in found
    ]
    assert len(found) > 15
    assert np.mean(right) > 0.8
