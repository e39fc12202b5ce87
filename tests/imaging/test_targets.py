"""On simulated photographs, whose true geometry is known."""

import re

import cv2
import numpy as np
import pytest
from studio import photographed, scene, tilted

from ridgegate.errors import ImageError, StoreError
from ridgegate.imaging import printouts
from ridgegate.imaging.calibration import Calibration, load_calibration
from ridgegate.imaging.plane import Plane, mapped
from ridgegate.imaging.qr import qr_codes
from ridgegate.imaging.targets import find_scale_card, measure_target

PAGE_PPI = 508
SHAPE = (1296, 2304)
CARD = np.array(printouts.scale_card()), PAGE_PPI


@pytest.fixture(scope="module")
def page():
    return np.array(printouts.target_page())


def true_ppi(view, at_px, surface_ppi):
    square = mapped(np.linalg.inv(view), at_px + np.array([[0, 0], [9, 0], [9, 9], [0, 9]]))
    return surface_ppi * 9 / np.sqrt(cv2.contourArea(square.astype(np.float32)))


@pytest.mark.parametrize(("tilt", "turn"), [(0, 0), (25, 10), (-15, 180)])
def test_the_target_gives_ppi_and_tilt_from_any_part_of_it(page, tilt, turn):
    picture, view = tilted(page[900 : 900 + SHAPE[0], 800 : 800 + SHAPE[1]], tilt, 1700, turn)
    plane, _ = measure_target(photographed(picture, 1.2, 4))
    for at_px in np.array([[1152, 648], [500, 300], [1800, 1000]]):
        assert plane.ppi_at(at_px) == pytest.approx(true_ppi(view, at_px, PAGE_PPI), rel=0.003)
    assert plane.tilt_deg_at(np.array([1152, 648])) == pytest.approx(abs(tilt), abs=2)


def test_a_printer_that_shrinks_the_page_is_allowed_for(page):
    plane, _ = measure_target(page[900:2000, 800:2400], printed_scale=0.96)
    assert plane.ppi_at(np.zeros(2)) == pytest.approx(PAGE_PPI / 0.96, rel=0.002)


def test_a_missing_or_buckled_target_is_refused(page):
    with pytest.raises(ImageError, match="not in view"):
        measure_target(scene(("first", 600, 360)))
    y, x = np.mgrid[900:2000, 800:2400].astype(np.float32)
    with pytest.raises(ImageError, match="does not lie flat"):
        measure_target(cv2.remap(page, x, y + 15 * np.sin(x / 250), cv2.INTER_LINEAR))


def test_the_pdf_has_the_size_of_paper():
    box = re.search(
        rb"MediaBox \[ 0 0 (\S+) (\S+)", printouts.pdf_bytes(printouts.qr_page("a", []))
    )
    assert [float(points) / 72 * 25.4 for points in box.groups()] == pytest.approx([210, 279])


@pytest.mark.parametrize(("ppi", "tilt", "turn"), [(450, 0, 0), (550, 25, 30), (500, -30, 200)])
def test_the_scale_card_gives_the_ppi_between_its_arms(ppi, tilt, turn):
    picture, view = tilted(scene((CARD, 1152, 648), shape=SHAPE, ppi=ppi), tilt, 1700, turn)
    card = find_scale_card(photographed(picture, 1.0, 3))
    at_px = card.between_arms_px.mean(axis=0)
    assert card.plane.ppi_at(at_px) == pytest.approx(true_ppi(view, at_px, ppi), rel=0.01)


def test_half_a_card_or_the_target_gives_no_scale(page):
    picture = scene((CARD, 1152, 648), shape=SHAPE)
    picture[450:] = 190
    assert find_scale_card(picture) is None
    assert find_scale_card(page[600:2800, 500:3700]) is None


def test_a_qr_code_is_read_from_a_tilted_page():
    code = printouts.qr_code("ridgegate:case=7", 400), 500
    picture, _ = tilted(scene((code, 600, 360)), 20, 1000, 30)
    assert [code.text for code in qr_codes(photographed(picture))] == ["ridgegate:case=7"]


def test_a_calibration_reads_back_and_a_damaged_one_is_named(tmp_path):
    assert load_calibration(tmp_path) is None
    content = Calibration(Plane(np.diag([0.0254, 0.0254, 1])), (40, 30), 11.5).file_bytes()
    (tmp_path / "calibration.json").write_bytes(content)
    loaded = load_calibration(tmp_path)
    assert (round(loaded.ppi), loaded.size_px, loaded.focus_dioptres) == (1000, (40, 30), 11.5)
    (tmp_path / "calibration.json").write_bytes(content[:30])
    with pytest.raises(StoreError, match="calibrate again"):
        load_calibration(tmp_path)
