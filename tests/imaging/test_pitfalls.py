"""What went wrong for users of similar software. Depth, alpha, palettes and EXIF are in
test_reading.py, and a wrong resolution in test_resolution.py."""

import struct

import cv2
import numpy as np
import pytest
from studio import demo_print

from ridgegate import Gallery, analyze, compare
from ridgegate.errors import ImageError
from ridgegate.imaging import wsq
from ridgegate.imaging.reading import read_picture
from ridgegate.imaging.resolution import rescaled

SECOND = demo_print("second")
MATE_SCORE = 50


def test_prints_from_scanners_of_different_resolution_match(demo_prints):
    for ppi in 1000, None:
        other = analyze(rescaled(SECOND, 2), ppi)
        assert compare(other, demo_prints["first"]).score > MATE_SCORE
        assert other.ppi_source == ("given" if ppi else "rlaps")


def test_a_bmp_that_opencv_wrote_without_a_resolution_is_taken(demo_prints):
    analysis = analyze(cv2.imencode(".bmp", SECOND)[1].tobytes())
    assert analysis.ppi_source == "rlaps"
    assert compare(analysis, demo_prints["first"]).score > MATE_SCORE


@pytest.mark.parametrize("side_px", [1, 8, 20])
def test_a_small_patch_is_unusable_with_advice_and_no_error_code_for_a_score(
    side_px, demo_prints, tmp_path
):
    patch = analyze(SECOND[190 : 190 + side_px, 160 : 160 + side_px], 500)
    assert (patch.ev, patch.accepted, bool(patch.advice)) == (0, False, True)
    with Gallery(tmp_path) as gallery:
        gallery.enroll("A", demo_prints["first"])
        assert gallery.identify(patch, force=True).decision == "unusable"


def test_wsq_with_a_long_comment_or_padding_decodes_to_exactly_its_size():
    pytest.importorskip("wsq")
    plain = wsq.encoded(SECOND[:301, :203])
    comment = b"\xff\xa8" + struct.pack(">H", 5002) + b"scanned from paper. " * 250
    for content in plain[:2] + comment + plain[2:], plain + bytes(296):
        picture = read_picture(content)
        assert (picture.grey.shape, picture.tagged_ppi) == ((301, 203), 500)
        assert np.array_equal(picture.grey, read_picture(plain).grey)


def test_raw_pixels_under_a_picture_name_are_refused(tmp_path):
    (tmp_path / "print.wsq").write_bytes(b"288".ljust(296, b"\0") + SECOND.tobytes())
    with pytest.raises(ImageError, match="not a readable"):
        read_picture(tmp_path / "print.wsq")


def test_an_inverted_mirror_image_matches_as_a_photo_and_says_so(demo_prints):
    comparison = compare(analyze(255 - SECOND[:, ::-1], kind="photo"), demo_prints["first"])
    assert comparison.score > MATE_SCORE and comparison.mirrored
