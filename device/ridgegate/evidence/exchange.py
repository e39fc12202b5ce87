"""Prints as the standard files that other systems read: ANSI/NIST, ISO/IEC 19794-2 and WSQ."""

import math
import secrets
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime

from ridgegate import __version__
from ridgegate.errors import ImageError
from ridgegate.imaging import ansi_nist, wsq
from ridgegate.imaging.ansi_nist import FINGER_CODES, Record, rows, tagged_record
from ridgegate.imaging.limits import limits
from ridgegate.imaging.reading import Picture
from ridgegate.imaging.resolution import STANDARD_PPI, rescaled
from ridgegate.imaging.writing import file_bytes
from ridgegate.pipeline import Analysis
from ridgegate.ridges.minutiae import Minutia

UNSTATED = "000000000"  # where an agency's identifier is mandatory, and none was given
MAX_PRINTS = 99  # an image's number has two digits
_UNMEASURED = ("rlaps", "assumed", "unknown")
_LATENT_IMPRESSION, _LATENT_PHOTO, _UNKNOWN_SOLE = 4, 6, 60
_HUNDREDTHS_MM_PER_INCH = 2540
_MAX_MINUTIAE = 255
_FMR_MAX_PX = 2**14
_FMR_REMARK = 0x5247  # with neither byte zero, an extension is the vendor's own


@dataclass(frozen=True)
class Transaction:
    """What an ANSI/NIST file says of itself."""

    origin: str = UNSTATED
    destination: str = UNSTATED
    captured: date | None = None


@dataclass(frozen=True)
class Scale:
    ppi: float
    remark: str | None = None  # unless the resolution was measured

    @property
    def one_to_one(self) -> bool:
        return self.remark is None


def scale_of(analysis: Analysis) -> Scale:
    contradicted = "resolution_contradicted" in analysis.causes
    if analysis.ppi and analysis.ppi_source not in _UNMEASURED and not contradicted:
        return Scale(analysis.ppi)
    if analysis.ppi and analysis.ppi_source == "rlaps":
        return Scale(analysis.ppi, f"not 1:1: {analysis.ppi:.0f} ppi is estimated from the ridges")
    ppi = STANDARD_PPI / analysis.crop.factor
    return Scale(ppi, f"not 1:1: the resolution is unknown, and {ppi:.0f} ppi only nominal")


def an2_bytes(analyses: Sequence[Analysis], transaction: Transaction) -> bytes:
    """For each print, a type-9 record of its minutiae and a type-13 record of its picture."""
    if len(analyses) > MAX_PRINTS:
        raise ImageError(f"one ANSI/NIST file takes at most {MAX_PRINTS} prints")
    today = datetime.now(UTC).date()
    header = {
        2: "0500",
        4: "LFFS",  # a search by a latent's features
        5: f"{today:%Y%m%d}",
        7: transaction.destination,
        8: transaction.origin,
        9: secrets.token_hex(8).upper(),
        11: "00.00",
        12: "00.00",
    }
    numbered = list(enumerate(analyses, 1))
    records = [
        tagged_record(2, {2: b"00"}),
        *(_type_9(*each) for each in numbered),
        *(_type_13(*each, transaction.origin, transaction.captured or today) for each in numbered),
    ]
    return ansi_nist.file_of(_encoded(header), records)


def fmr_bytes(analysis: Analysis) -> bytes:
    """ISO/IEC 19794-2:2005, in the pixels of the picture."""
    if not analysis.found:
        raise ImageError("there are no usable ridges, and so no minutiae to write")
    height, width = analysis.picture.grey.shape
    scale, minutiae = scale_of(analysis), _listed(analysis)
    shrink = math.ceil(max(height, width) / _FMR_MAX_PX)  # coordinates have 14 bits
    impression = 2 if analysis.kind == "mark" else 0  # plain: not live, or live
    body = bytes([_finger(analysis), impression, round(100 * analysis.ev), len(minutiae)])
    for minutia in minutiae:
        x, y = (round(n) // shrink for n in _inside(minutia, analysis.picture))
        kind = 1 if minutia.type == "ending" else 2
        quality = max(1, round(100 * minutia.quality))  # 0 would mean "not reported"
        body += struct.pack(">HHBB", kind << 14 | x, y, _direction(minutia, 256), quality)
    remark = (scale.remark or "").encode("ascii")
    extension = struct.pack(">HH", _FMR_REMARK, len(remark) + 4) + remark if remark else b""
    body += struct.pack(">H", len(extension)) + extension
    per_cm = round(scale.ppi / shrink / 2.54)
    sizes = -(-width // shrink), -(-height // shrink), per_cm, per_cm
    return struct.pack(">8sI2x4HBx", b"FMR\0 20\0", 24 + len(body), *sizes, 1) + body


def wsq_bytes(analysis: Analysis) -> bytes:
    """At 500 ppi, the only resolution that WSQ is meant for."""
    scale = scale_of(analysis)
    factor = STANDARD_PPI / scale.ppi
    limits().check_size(*(max(1, round(n * factor)) for n in analysis.picture.grey.shape[::-1]))
    return wsq.encoded(rescaled(analysis.picture.grey, factor), scale.remark)


def _type_13(number: int, analysis: Analysis, origin: str, captured: date) -> Record:
    scale, (height, width) = scale_of(analysis), analysis.picture.grey.shape
    fields = {
        2: f"{number:02}",
        3: _impression(analysis),
        4: origin,
        5: f"{captured:%Y%m%d}",
        6: width,
        7: height,
        8: 1 if scale.one_to_one else 0,  # pixels an inch, or no scale
        9: round(scale.ppi),
        10: round(scale.ppi),
        11: "PNG",
        12: 8,
        13: _position(analysis),
        20: scale.remark or f"resolution: {analysis.ppi_source}",
    }
    image = file_bytes(Picture(analysis.picture.grey, scale.ppi if scale.one_to_one else None))
    return tagged_record(13, _encoded(fields) | {ansi_nist.IMAGE_FIELD: image})


def _type_9(number: int, analysis: Analysis) -> Record:
    """The Extended Feature Set, whose region of interest is the whole picture."""
    scale, (height, width) = scale_of(analysis), analysis.picture.grey.shape
    unit = _HUNDREDTHS_MM_PER_INCH / round(scale.ppi)
    remark = f"minutiae by Ridgegate {__version__}, not checked by an examiner"
    fields = _encoded({2: f"{number:02}", 3: _impression(analysis), 4: "U"})
    fields[300] = rows([(round(width * unit), round(height * unit), 0, 0)])
    fields[302] = rows([(_position(analysis),)])
    fields[351] = "; ".join(filter(None, [remark, scale.remark])).encode("ascii")
    if analysis.minutiae:
        fields[331] = rows(
            (
                *(round(n * unit) for n in _inside(minutia, analysis.picture)),
                _direction(minutia, 360),
                "E" if minutia.type == "ending" else "B",
            )
            for minutia in _listed(analysis)
        )
    return tagged_record(9, fields)


def _listed(analysis: Analysis) -> list[Minutia]:
    """From left to right: some BOZORTH3 builds assume it, and otherwise score a third as much."""
    return sorted(analysis.minutiae[:_MAX_MINUTIAE], key=lambda minutia: minutia.x)


def _direction(minutia: Minutia, steps: int) -> int:
    """Both standards count anticlockwise as seen; our y points down."""
    return round(-minutia.angle_rad / math.tau * steps) % steps


def _inside(minutia: Minutia, picture: Picture) -> tuple[float, float]:
    height, width = picture.grey.shape
    return min(max(minutia.x, 0), width - 1), min(max(minutia.y, 0), height - 1)


def _impression(analysis: Analysis) -> int:
    return _LATENT_PHOTO if analysis.kind == "photo" else _LATENT_IMPRESSION


def _position(analysis: Analysis) -> int:
    return _UNKNOWN_SOLE if analysis.kind == "ballprint" else _finger(analysis)


def _finger(analysis: Analysis) -> int:
    position = analysis.picture.position
    return FINGER_CODES.get(position, 0) if position else 0


def _encoded(fields: Mapping[int, object]) -> dict[int, bytes]:
    return {tag: str(value).encode("ascii") for tag, value in fields.items()}
