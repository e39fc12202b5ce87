import cv2
import numpy as np
import pytest
from studio import FULL, demo_print, photographed, scene, tilted

from ridgegate import analyze, compare
from ridgegate.imaging.plane import Plane
from ridgegate.imaging.printouts import scale_card
from ridgegate.imaging.reading import Picture
from ridgegate.imaging.writing import file_bytes
from ridgegate.scene import analyze_picture, find_prints

CARD = np.array(scale_card()), 508
MATE_SCORE = 50


def texture(across_px, down_px, shape=(1296, 2304)):
    noise = np.random.default_rng(0).normal(size=shape).astype(np.float32)
    smooth = cv2.GaussianBlur(noise, (0, 0), across_px, sigmaY=down_px)
    return np.clip(150 + 20 * smooth / smooth.std(), 0, 255).astype(np.uint8)


def type_on_paper():
    page = np.full((1296, 2304), 200, np.uint8)
    for y in range(30, 1296, 35):
        cv2.putText(page, "Pack my box with five dozen jugs 1234 " * 4, (5, y), 0, 1, 30, 2)
    return page


def mates(prints, reference):
    return [found for found in prints if compare(reference, found.analysis).score > MATE_SCORE]


@pytest.mark.parametrize("given", [900, None])
def test_each_print_of_a_full_frame_is_found_and_cropped(demo_prints, given):
    frame = scene(("second", 500, 600), ("stranger", 3900, 2000), shape=FULL, ppi=900)
    prints = find_prints(Picture(photographed(frame)), given)
    (mate,) = mates(prints, demo_prints["first"])
    assert len(prints) == 2 and all(found.analysis.accepted for found in prints)
    assert mate.box.left < 500 < mate.box.right and mate.box.top < 600 < mate.box.bottom
    assert mate.analysis.picture.grey.size < frame.size / 10


def test_prints_side_by_side_are_told_apart(demo_prints):
    frame = scene(("second", 400, 360), ("stranger", 790, 360))
    prints = find_prints(Picture(photographed(frame)), 500)
    assert len(prints) == 2 and len(mates(prints, demo_prints["first"])) == 1


@pytest.mark.parametrize("ground", [(2, 50), (2, 2)], ids=["wood", "rough"])
def test_a_print_is_found_on_a_busy_surface(demo_prints, ground):
    frame = scene(("second", 400, 400), shape=(1296, 2304), ground=texture(*ground))
    assert len(mates(find_prints(Picture(frame), 500, "mark"), demo_prints["first"])) == 1


@pytest.mark.parametrize(
    "surface",
    [scene, lambda: texture(2, 50), lambda: texture(2, 2), type_on_paper, lambda: scene()[:1, :1]],
    ids=["blank", "wood", "rough", "type", "one pixel"],
)
def test_a_bare_surface_holds_no_print(surface):
    (nearest,) = find_prints(Picture(photographed(surface())), 500, "mark")
    assert not nearest.evident


@pytest.fixture(scope="module")
def tilted_photo():
    surface = scene((CARD, 1152, 648), ("second", 1290, 790), shape=(1296, 2304), ppi=560)
    return photographed(tilted(surface, 35, 1700, 15)[0])


def test_a_scale_card_gives_the_ppi_and_undoes_the_tilt(demo_prints, tilted_photo):
    analysis, flat = analyze_picture(tilted_photo), demo_prints["second"]
    assert (analysis.ppi_source, analysis.accepted) == ("scale", True)
    for feature in "ridge_area", "ridge_period":  # at 35 degrees the area would shrink by 18 %
        assert analysis.features[feature] == pytest.approx(flat.features[feature], rel=0.06)
    assert compare(flat, analysis).score > MATE_SCORE
    assert analyze(file_bytes(analysis.picture), analysis.ppi).ev == analysis.ev


def test_the_order_is_given_then_card_then_calibration(tilted_photo):
    def source(grey, ppi):
        plane = Plane(np.diag([25.4 / 520, 25.4 / 520, 1]))
        return find_prints(Picture(grey), ppi, calibration=plane)[0].analysis.ppi_source

    assert source(tilted_photo, 520) == "given"
    assert source(tilted_photo, None) == "scale"
    assert source(demo_print("first"), None) == "calibration"


def test_the_card_itself_is_no_print():
    (nearest,) = find_prints(Picture(photographed(scene((CARD, 1152, 648), shape=(1296, 2304)))))
    assert not nearest.evident
