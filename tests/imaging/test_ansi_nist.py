"""Reading ANSI/NIST files that another implementation wrote."""

import io
import struct

import nistitl
import numpy as np
import pytest
from PIL import Image
from studio import demo_print

from ridgegate.errors import ImageError
from ridgegate.imaging.ansi_nist import fields_of, records_of, tagged_record
from ridgegate.imaging.reading import prints_of, read_picture
from ridgegate.imaging.writing import file_bytes

GREY = demo_print("first")[100:220, 100:200].copy()
GREY[0, :8] = list(b"\x1c\x1d14.001")  # pixels that look like the end of a record


def packed(form):
    file = io.BytesIO()
    Image.fromarray(GREY).save(file, form)
    return file.getvalue()


def tagged(type=14, **changes):
    record = nistitl.AsciiRecord(type)
    fields = {"IDC": 1, "HLL": 100, "VLL": 120, "SLC": 1, "THPS": 500, "TVPS": 500, "BPX": 8}
    for name, value in (
        fields | {"CGA": "NONE", "FGP": 7, "DATA": GREY.tobytes()} | changes
    ).items():
        if value is not None:
            setattr(record, name, str(value) if isinstance(value, int) else value)
    return record


def binary(native=0):
    record = nistitl.BinaryRecord(4)
    record.value = struct.pack(">BB5xBHHB", 0, 2, native, 100, 120, 0) + GREY.tobytes()
    return record


def transaction(*records, per_mm="00.00"):
    message, names = nistitl.Message(), nistitl.AsciiRecord(2)
    message[0].NSR = message[0].NTR = per_mm
    names._18 = "SURNAME, NAME"
    for record in names, *records:
        message += record
    return message.NIST


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("type-4-slaps", [(1608, 1000), (412, 1000), (392, 1000), (1572, 1000)]),
        ("type-13-tip-eji-wsq", [(344, 370), (678, 1426), *[(399, 1460)] * 3]),
        ("type-14-amp-nqm-utf8", [(804, 1000), (1572, 1000), (1608, 1000)]),
    ],
)
def test_every_print_of_nists_reference_files(shared_data, name, sizes):
    pictures = [read_picture(each) for each in prints_of(shared_data / "formats" / f"{name}.an2")]
    assert [picture.grey.shape[::-1] for picture in pictures] == sizes
    assert [picture.record for picture in pictures] == list(range(1, len(sizes) + 1))
    assert all(picture.tagged_ppi == 500 and picture.grey.std() > 20 for picture in pictures)


def test_a_file_without_a_print_says_so(shared_data):
    with pytest.raises(ImageError, match="holds no print, only records of type 1, 2, 8"):
        prints_of(shared_data / "formats" / "type-8-sig.an2")


@pytest.mark.parametrize(
    ("changes", "ppi"),
    [
        ({}, 500),
        ({"type": 13}, 500),
        ({"SLC": 2, "THPS": 197, "TVPS": 197}, 500),
        ({"SLC": 0, "THPS": 500, "TVPS": 500}, None),
        ({"CGA": "PNG", "DATA": packed("PNG")}, 500),
        ({"CGA": "JP2L", "DATA": packed("JPEG2000")}, 500),
        ({"BPX": 16, "DATA": (GREY.astype(int) << 8).astype(">u2").tobytes()}, 500),
        ({"BPX": 24, "DATA": GREY.repeat(3).tobytes()}, 500),
    ],
)
def test_tagged_records(changes, ppi):
    content = transaction(tagged(**changes))
    picture = read_picture(content + b"\r\n")
    assert np.array_equal(picture.grey, GREY)
    assert (picture.tagged_ppi, picture.position, picture.record) == (ppi, "left-index", None)


@pytest.mark.parametrize(("native", "per_mm", "ppi"), [(0, "00.00", 500), (1, "39.37", 1000)])
def test_type_4_takes_its_resolution_from_the_header(native, per_mm, ppi):
    picture = read_picture(transaction(binary(native), per_mm=per_mm))
    assert np.array_equal(picture.grey, GREY)
    assert (picture.tagged_ppi, picture.position) == (ppi, "right-index")


def test_a_print_is_lifted_out_untouched_and_without_the_name():
    records = binary(), tagged(DATA=None), tagged(13, IDC=3)
    content = transaction(*records)
    first, second = (file_bytes(read_picture(each)) for each in prints_of(content))
    assert first.endswith(records[0].NIST) and second.endswith(records[2].NIST)
    assert b"SURNAME" in content and b"SURNAME" not in first + second
    nistitl.Message().parse(second)
    with pytest.raises(ImageError, match="holds 2 prints"):
        read_picture(content)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"HLL": 101}, "does not hold its 101x120 pixels"),
        ({"HLL": 60_000, "VLL": 60_000}, "over the limit"),
        ({"HLL": "wide"}, "14.006 is not a number"),
        ({"BPX": 3}, "3 bits"),
        ({"CGA": "JPEGL"}, "compression is not supported"),
        ({"CGA": "PNG", "DATA": transaction(tagged())}, "compression is not supported"),
    ],
)
def test_the_cause_is_named(changes, cause):
    with pytest.raises(ImageError, match=cause):
        read_picture(transaction(tagged(**changes)))


def test_a_record_of_any_length_counts_its_own_digits():
    for size in *range(70, 100), *range(970, 1000):
        record = tagged_record(2, {2: b"00", 3: b"x" * size})
        assert int(fields_of(record)[1]) == len(record.content)


def test_no_cut_off_file_passes():
    content = transaction(tagged(HLL=2, VLL=2, DATA=b"1234"), tagged(13, DATA=b"1234"))
    assert len(records_of(content)) == 4
    for length in range(len(content)):
        with pytest.raises(ImageError):
            records_of(content[:length])
