"""Each fault is caused on a good synthetic print, and must be named."""

import cv2
import numpy as np
import pytest

from ridgegate import analyze
from ridgegate.imaging.resolution import rescaled
from ridgegate_export.synthetic.impression import Touch, impress
from ridgegate_export.synthetic.placement import Placement
from ridgegate_export.synthetic.skin import grow_finger

Y, X = np.mgrid[-224:224, -224:224]


@pytest.fixture(scope="module", params=range(3))
def good(request):
    rng = np.random.default_rng(request.param)
    skin = grow_finger(rng)
    touch = Touch(Placement(X.shape, skin.centre_px), skin.centre_px, 110 + 140j, "ink", 0.0)
    return impress(skin, touch, rng).grey * np.float32(0.8)


def moved(image):
    path = np.zeros((41, 41), np.float32)
    cv2.line(path, (2, 8), (38, 32), 1, 3)
    return cv2.filter2D(image, -1, path / path.sum())


def pressed(image):
    inked = (image < 0.7 * np.median(image)).astype(np.uint8)
    flooded = cv2.GaussianBlur(cv2.dilate(inked, np.ones((7, 7))).astype(np.float32), (0, 0), 0.8)
    return 200 - 160 * flooded


FAULTS = {
    "out_of_focus": lambda image: cv2.GaussianBlur(image, (0, 0), 5.5),
    "moved": moved,
    "too_dark": lambda image: image / 120,
    "glare": lambda image: image + 900 * np.exp(-((np.hypot(X / 130, Y / 160)) ** 6)),
    "too_far": lambda image: rescaled(image, 0.2),
    "too_little_area": lambda image: np.where(
        np.hypot(X - 50, Y + 70) < 26, image, np.median(image)
    ),
    "pressed_too_hard": pressed,
    "no_print": lambda image: np.full_like(image, 170),
}


def photographed(image, ppi=500):
    noisy = image + np.random.default_rng(0).normal(0, 2, image.shape)
    return analyze(noisy.clip(0, 255).astype(np.uint8), ppi, "mark")


@pytest.mark.parametrize("cause", FAULTS)
def test_the_cause_is_named_first(good, cause):
    analysis = photographed(FAULTS[cause](good), 100 if cause == "too_far" else 500)
    assert not analysis.accepted or cause == "moved"  # ridges along the motion stay clear
    assert analysis.causes[0] == cause


def test_a_good_print_needs_no_advice(good):
    analysis = photographed(good)
    assert analysis.accepted
    assert analysis.advice == ()
