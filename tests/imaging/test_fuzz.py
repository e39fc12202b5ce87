"""Seeded. FUZZ_ROUNDS=100 runs a hundred times as many cases."""

import io
import os
import re
import struct
from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image
from studio import demo_print

from ridgegate.errors import ImageError
from ridgegate.imaging import ansi_nist, wsq
from ridgegate.imaging.reading import Picture, pixel_count, prints_of, read_picture
from ridgegate.imaging.writing import file_bytes

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "1"))
GREY = demo_print("first")[150:246, 100:196]
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")
needs_wsq = pytest.mark.skipif(not find_spec("wsq"), reason="needs the wsq package")


def saved(grey, form, **options):
    file = io.BytesIO()
    Image.fromarray(grey).save(file, form, **options)
    return file.getvalue()


def card():
    small = GREY[:6, :5]
    fields = {2: b"1", 6: b"5", 7: b"6", 8: b"1", 9: b"500", 10: b"500", 12: b"8", 13: b"2"}
    type_4 = struct.pack(">IBBB5xBHHB", 18 + small.size, 1, 0, 2, 0, 5, 6, 0) + small.tobytes()
    records = [
        ansi_nist.tagged_record(2, {2: b"0", 18: b"text"}),
        ansi_nist.Record(4, type_4),
        ansi_nist.tagged_record(13, fields | {11: b"NONE", 999: small.tobytes()}),
        ansi_nist.tagged_record(14, fields | {11: b"PNG", 999: saved(small, "PNG")}),
    ]
    return ansi_nist.file_of({2: b"0500", 11: b"19.69", 12: b"19.69"}, records)


def mutants(content, count, seed, head=None):
    """Changed bytes and digits, and pieces lost or repeated; within `head` bytes, if given."""
    rng = np.random.default_rng(seed)
    digits = [found.start() for found in re.finditer(rb"\d", content[:head])] or [0]
    for _ in range(count * ROUNDS):
        mutant = bytearray(content)
        for _ in range(rng.integers(1, 4)):
            at, length = rng.integers(len(mutant[:head])), rng.integers(1, 12)
            match rng.integers(6):
                case 0:
                    del mutant[at : at + length]
                case 1:
                    mutant[at:at] = mutant[at : at + length]
                case 2:
                    mutant[at] = rng.choice(list(b"\0\xff\x1c\x1d\x1e\x1f:.-"))
                case 3:
                    mutant[min(rng.choice(digits), len(mutant) - 1)] = rng.choice(list(b"0149"))
                case _:
                    mutant[at] = rng.integers(256)
        yield bytes(mutant)


def outcomes(contents):
    """Anything but a picture or an `ImageError` fails the test."""
    for content in contents:
        try:
            for source in prints_of(content):
                if pixel_count(source) < 10**6:  # larger ones are legal, and only slow
                    grey = read_picture(source).grey
                    assert grey.dtype == np.uint8 and grey.ndim == 2 and grey.size
            yield "read"
        except ImageError as error:
            assert "\n" not in str(error)
            yield "refused"


def test_the_ansi_nist_parser_raises_nothing_but_its_own_error():
    """Apart from `read_picture`, which would turn a slip of ours into a damaged file."""
    seen = set()
    for content in mutants(card(), 3000, 1):
        try:
            records = ansi_nist.records_of(content)
            for record in ansi_nist.print_records(records):
                ansi_nist.stored_print(records[0], record)
                alone = ansi_nist.file_of({2: b"0500"}, [record])
                assert ansi_nist.records_of(alone)[1] == record
            seen.add("read")
        except ImageError:
            seen.add("refused")
    assert seen == {"read", "refused"}


@needs_wsq
def test_the_wsq_header_parser_raises_nothing_but_its_own_error():
    sizes = set()
    for content in mutants(wsq.encoded(GREY), 3000, 2, head=700):
        try:
            sizes.add(wsq.header_of(content).width)
        except ImageError:
            sizes.add(None)
    assert {None, 96} < sizes


@needs_wsq
def test_damaged_wsq_files():
    assert "refused" in set(outcomes(mutants(wsq.encoded(GREY), 40, 3)))


def test_damaged_ansi_nist_files():
    assert set(outcomes(mutants(card(), 500, 4))) == {"read", "refused"}


@pytest.mark.parametrize("form", ["PNG", "JPEG", "TIFF", "BMP", "PPM", "JPEG2000"])
def test_damaged_headers_of_other_formats(form):
    content = saved(GREY[:24, :24], form, dpi=(500, 500))
    assert "refused" in set(outcomes(mutants(content, 100, 5, head=200)))


def test_any_picture_survives_a_lossless_file():
    rng = np.random.default_rng(6)
    for _ in range(60 * ROUNDS):
        grey = rng.integers(0, 256, rng.integers(1, 70, 2), np.uint8)
        ppi, form = int(rng.integers(100, 4000)), rng.choice(["PNG", "TIFF", "BMP"])
        for content in saved(grey, form, dpi=(ppi, ppi)), file_bytes(Picture(grey, ppi)):
            picture = read_picture(content)
            assert np.array_equal(picture.grey, grey) and picture.tagged_ppi == ppi
