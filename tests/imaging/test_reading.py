import io
import os
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

from ridgegate.errors import ImageError
from ridgegate.imaging import wsq
from ridgegate.imaging.reading import Picture, read_picture
from ridgegate.imaging.writing import file_bytes

Y, X = np.mgrid[:200, :240]
GREY = (128 + 90 * np.sin(np.hypot(X - 70, Y - 50) / 1.6) + X / 8).astype(np.uint8)
IMAGE = Image.fromarray(GREY)


def saved(image, form, **options):
    if form == "WSQ":
        pytest.importorskip("wsq")
        return wsq.encoded(np.asarray(image))
    file = io.BytesIO()
    image.save(file, form, **options)
    return file.getvalue()


def error_of(picture):
    return np.abs(picture.grey.astype(int) - GREY).mean()


@pytest.mark.parametrize("form", ["PNG", "TIFF", "BMP", "PPM", "JPEG2000", "JPEG", "WSQ"])
def test_each_format_is_told_by_content_and_kept_untouched(form, tmp_path):
    file = tmp_path / "misnamed é.gif"
    file.write_bytes(saved(IMAGE, form))
    picture = read_picture(file)
    assert error_of(picture) <= (8 if form in ("JPEG", "WSQ") else 0)
    assert file_bytes(picture) == file.read_bytes()


@pytest.mark.parametrize("form", ["PNG", "TIFF", "BMP", "PPM", "JPEG2000", "JPEG", "WSQ"])
def test_a_cut_off_file_is_refused(form):
    whole = saved(IMAGE, form)
    with pytest.raises(ImageError):
        read_picture(whole[: len(whole) // 2])


@pytest.mark.parametrize("bits", [12, 16])
def test_deep_pictures_do_not_turn_white(bits):
    deep = Image.fromarray(GREY.astype(np.uint16) << (bits - 8))
    assert error_of(read_picture(saved(deep, "PNG"))) == 0


def test_a_palette_gives_brightness_not_indices():
    assert error_of(read_picture(saved(IMAGE.convert("RGB").quantize(64), "PNG"))) < 5


def test_black_ink_on_a_clear_sheet_is_laid_on_white():
    clear = Image.new("RGBA", IMAGE.size)
    clear.putalpha(ImageOps.invert(IMAGE))
    assert error_of(read_picture(saved(clear, "PNG"))) < 1


@pytest.mark.parametrize(
    ("orientation", "stored"),
    list(
        enumerate(
            [
                GREY,
                GREY[:, ::-1],
                GREY[::-1, ::-1],
                GREY[::-1],
                GREY.T,
                np.rot90(GREY),
                GREY[::-1, ::-1].T,
                np.rot90(GREY, -1),
            ],
            1,
        )
    ),
)
@pytest.mark.parametrize("form", ["JPEG", "TIFF"])
def test_every_exif_orientation_comes_out_upright(orientation, stored, form):
    exif = Image.Exif()
    exif[0x0112] = orientation
    assert error_of(read_picture(saved(Image.fromarray(stored.copy()), form, exif=exif))) < 8


@pytest.mark.parametrize("form", ["PNG", "TIFF", "BMP", "JPEG", "WSQ"])
def test_the_tag_reads_back_as_written(form):
    assert read_picture(saved(IMAGE, form, dpi=(500, 500))).tagged_ppi == 500


def test_oblong_pixels_are_made_square():
    picture = read_picture(saved(IMAGE, "PNG", dpi=(500, 250)))
    assert (picture.grey.shape, picture.tagged_ppi) == ((400, 240), 500)


@pytest.mark.parametrize(
    "array", [GREY / 255, GREY.astype(float), GREY.astype(int), np.dstack([GREY] * 3)]
)
def test_arrays_of_any_type(array):
    assert error_of(read_picture(array)) == 0


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"", "empty"),
        (b"some text", "not a readable PNG"),
        (b"\0\0\0\x18ftypheic" + bytes(20), "HEIC is not supported"),
        (np.zeros(9), "shape"),
        (np.zeros((0, 4)), "no pixels"),
        (np.full((4, 4), np.nan), "not finite"),
        (None, "expected a path"),
    ],
)
def test_the_cause_is_named(source, cause):
    with pytest.raises(ImageError, match=cause):
        read_picture(source)


def test_what_is_no_file_is_named_and_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, cause in ("pipe", "not a regular file"), ("gone", "No such file"), ("", "a folder"):
        with pytest.raises(ImageError, match=f"{name}: {cause}"):
            read_picture(tmp_path / name)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_a_huge_picture_is_refused_by_its_header():
    png = saved(IMAGE, "PNG")
    header = b"IHDR" + struct.pack(">II", 16_000, 16_000) + png[24:29]
    with pytest.raises(ImageError, match="over the limit of 210 megapixels"):
        read_picture(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])


def test_a_picture_that_was_no_file_is_written_losslessly():
    again = read_picture(file_bytes(Picture(GREY, 1000)))
    assert (error_of(again), again.tagged_ppi) == (0, 1000)
