"""ANSI/NIST-ITL files in the traditional encoding: their records, and the prints in them.

Records are cut by their stated lengths and kept byte for byte, so that one print can be lifted
out of a file untouched, and nothing else in the file has to be understood.
"""

import re
import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ridgegate.errors import ImageError
from ridgegate.positions import POSITIONS, Position

START = re.compile(rb"1\.0*1:\d")
FS, GS, RS, US = b"\x1c", b"\x1d", b"\x1e", b"\x1f"
IMAGE_FIELD = 999
MAX_RECORDS = 1000  # the standard's own limit
FINGER_CODES: dict[Position, int] = {p: n for n, p in enumerate(POSITIONS[:10], 1)}

_POSITION_OF = {n: p for p, n in FINGER_CODES.items()} | {11: POSITIONS[0], 12: POSITIONS[5]}
_BINARY_TYPES = range(3, 9)
_TYPE_4 = struct.Struct(">4x2xB5x?HHB")  # position, at native resolution, width, height, codec
_TAG = re.compile(rb"(\d{1,2})\.(\d{1,9}):")
_LENGTH = re.compile(rb"(\d{1,2})\.0{0,8}1:(\d{1,12})")
_PPI_PER_UNIT = {1: 1.0, 2: 2.54}  # 0 means that there is no scale


@dataclass(frozen=True)
class Record:
    type: int
    content: bytes = field(repr=False)


@dataclass(frozen=True)
class StoredPrint:
    data: bytes = field(repr=False)
    width: int
    height: int
    raw_bits: int | None  # None if `data` is a picture file of its own
    ppi: tuple[float, float] | None  # across and down
    position: Position | None


def records_of(content: bytes) -> list[Record]:
    records = [_record_at(content, 0, 1)]
    listed = fields_of(records[0]).get(3, b"").split(RS, MAX_RECORDS)[1:]
    if len(listed) >= MAX_RECORDS:
        raise _damaged(f"it lists more than {MAX_RECORDS} records")
    at = len(records[0].content)
    for entry in listed:
        records.append(_record_at(content, at, int(_number(entry, "a record's type"))))
        at += len(records[-1].content)
    if content[at:].strip(b"\0\r\n\x1a "):  # padding by a transfer is harmless
        raise _damaged("it holds more than its list of contents names")
    return records


def fields_of(record: Record) -> dict[int, bytes]:
    content, at = record.content, 0
    fields: dict[int, bytes] = {}
    while at < len(content) and len(fields) <= IMAGE_FIELD:
        if not (tag := _TAG.match(content, at)) or int(tag[1]) != record.type:
            raise _damaged(f"a field of a type-{record.type} record has no tag")
        end = -1 if int(tag[2]) == IMAGE_FIELD else content.find(GS, at)
        if int(tag[2]) in fields:
            raise _damaged(f"field {record.type}.{int(tag[2]):03} is there twice")
        fields[int(tag[2])] = content[tag.end() : end]
        at = end + 1 or len(content)
    return fields


def print_records(records: Sequence[Record]) -> list[Record]:
    """Types 4, 13 and 14; but not those that stand for a missing finger, and have no image."""
    found = [
        r for r in records if r.type == 4 or (r.type in (13, 14) and fields_of(r).get(IMAGE_FIELD))
    ]
    if not found:
        types = ", ".join(map(str, sorted({record.type for record in records})))
        raise ImageError(f"the ANSI/NIST file holds no print, only records of type {types}")
    return found


def stored_print(header: Record, record: Record) -> StoredPrint:
    if record.type == 4:
        return _type_4(header, record)
    fields = fields_of(record)

    def number(tag: int) -> float:
        return _number(fields.get(tag, b""), f"field {record.type}.{tag:03}")

    unit = _PPI_PER_UNIT.get(int(number(8)))
    fingers = fields.get(13, b"")  # several, if the sender was unsure
    return StoredPrint(
        fields[IMAGE_FIELD],
        int(number(6)),
        int(number(7)),
        int(number(12)) if fields.get(11, b"").strip().upper() == b"NONE" else None,
        (round(number(9) * unit), round(number(10) * unit)) if unit else None,
        _POSITION_OF.get(int(fingers)) if re.fullmatch(rb"\d{1,2}", fingers) else None,
    )


def tagged_record(type: int, fields: Mapping[int, bytes]) -> Record:
    """Its first field, the length, is worked out here."""
    rest = b"".join(
        b"%s%d.%03d:%s" % (GS, type, tag, fields[tag]) for tag in sorted(fields) if tag != 1
    )
    bare = len(b"%d.001:" % type) + len(rest) + len(FS)
    length = bare + len(str(bare + len(str(bare))))  # it counts its own digits
    return Record(type, b"%d.001:%d%s%s" % (type, length, rest, FS))


def rows(values: Iterable[Iterable[object]]) -> bytes:
    """A field of subfields, each of items."""
    return RS.join(US.join(str(item).encode("ascii") for item in row) for row in values)


def file_of(header: Mapping[int, bytes], records: Sequence[Record]) -> bytes:
    """`header` is the type-1 record's fields; its list of contents is worked out here."""
    contents = rows([(1, len(records)), *((r.type, f"{_image_number(r):02}") for r in records)])
    return b"".join(r.content for r in (tagged_record(1, {**header, 3: contents}), *records))


def _record_at(content: bytes, at: int, type: int) -> Record:
    if at + 5 > len(content):
        raise ImageError("the ANSI/NIST file is cut off")
    if type in _BINARY_TYPES:
        length = int.from_bytes(content[at : at + 4], "big")
    elif (first := _LENGTH.match(content, at)) and int(first[1]) == type:
        length = int(first[2])
    else:
        raise _damaged(f"a type-{type} record is not where its list of contents says")
    if at + length > len(content):
        raise ImageError("the ANSI/NIST file is cut off")
    record = Record(type, content[at : at + length])
    if length < 5 or not (type in _BINARY_TYPES or record.content.endswith(FS)):
        raise _damaged(f"a type-{type} record has the wrong length")
    return record


def _type_4(header: Record, record: Record) -> StoredPrint:
    if len(record.content) <= _TYPE_4.size:
        raise _damaged("a type-4 record has no image")
    finger, native, width, height, codec = _TYPE_4.unpack_from(record.content)
    fields = fields_of(header)
    # The image is at the transmitting resolution; some senders fill in only the native one.
    stated = [_number(fields.get(tag, b"0"), f"field 1.{tag:03}") for tag in (12, 11)]
    ppi = round(25.4 * (stated[0] or (stated[1] if native else 19.69)))
    data = record.content[_TYPE_4.size :]
    return StoredPrint(
        data, width, height, None if codec else 8, (ppi, ppi), _POSITION_OF.get(finger)
    )


def _image_number(record: Record) -> int:
    if record.type in _BINARY_TYPES:
        return record.content[4]
    return int(_number(fields_of(record).get(2, b""), f"field {record.type}.002"))


def _number(value: bytes, what: str) -> float:
    if not (found := re.match(rb" *(\d{1,9}(\.\d{1,9})?) *(\x1f|$)", value)):
        raise _damaged(f"{what} is not a number")
    return float(found[1])


def _damaged(how: str) -> ImageError:
    return ImageError(f"the ANSI/NIST file is damaged: {how}")
