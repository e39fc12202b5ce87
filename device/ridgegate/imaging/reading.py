"""The one image loader: a file, its bytes or an array becomes an upright 8-bit grey picture."""

from __future__ import annotations

import io
import math
import os
import re
import stat
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from ridgegate.errors import ImageError
from ridgegate.imaging import ansi_nist, wsq
from ridgegate.imaging.limits import MAX_PIXELS, limits
from ridgegate.positions import Position

MAX_PIXEL_ASPECT = 4  # beyond this the tag is wrong, not the pixels

# Pillow's own limit is below a phone's largest photo; `check_size` refuses what it warns of.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", category=UserWarning, module="PIL")  # of damaged metadata

_FORMATS = ("PNG", "JPEG", "BMP", "PPM", "TIFF", "JPEG2000")
_READABLE = "PNG, JPEG, TIFF, BMP, PGM, JPEG 2000, WSQ or ANSI/NIST"
_UNSUPPORTED = {
    "HEIC": rb".{4}ftyp(hei|hev|mif|msf)",
    "AVIF": rb".{4}ftypavi",
    "WebP": rb"RIFF.{4}WEBP",
    "GIF": rb"GIF8",
    "PDF": rb"%PDF",
    "A minutiae record, which holds no picture,": rb"FMR\0",
    "ANSI/NIST in XML": rb".*NISTBiometricInformationExchangePackage",
}
_HEAD_BYTES = 2048
_RAW_TYPES = {8: ("u1", 1), 16: (">u2", 1), 24: ("u1", 3)}  # by bits for each pixel

Ppi: TypeAlias = tuple[float, float]  # across and down


@dataclass(frozen=True, eq=False)
class Picture:
    """Upright grey pixels, square, in the polarity that they came in."""

    grey: NDArray[np.uint8] = field(repr=False)
    tagged_ppi: float | None = None  # what the file claims, credible or not
    original: bytes | None = field(default=None, repr=False)  # the untouched file
    record: int | None = None  # which of its file's several prints it is, from 1
    position: Position | None = None  # if the file says
    changes: tuple[str, ...] = ()  # what reading did to the file's pixels, in words


@dataclass(frozen=True)
class Part:
    """One of the several prints of an ANSI/NIST file, as a file of that untouched record alone."""

    content: bytes = field(repr=False)
    record: int


PictureSource: TypeAlias = str | os.PathLike[str] | bytes | NDArray[Any] | Part | Picture


def read_picture(source: PictureSource) -> Picture:
    """Read a path, a file's bytes or an array (grey, RGB or RGBA). Raises `ImageError`."""
    if isinstance(source, Picture):
        return source
    if isinstance(source, np.ndarray):
        return Picture(_grey_of_array(source))
    with _opened(source) as file:
        _pixel_count(file)  # refuses by the header, before a large file is read
        original = _content(file)
        picture = _with_square_pixels(*_decoded(original))
    record = source.record if isinstance(source, Part) else None
    return replace(picture, original=original, record=record)


def prints_of(source: PictureSource) -> list[PictureSource]:
    """The source itself; or, if it is a file of several prints, a source for each."""
    if isinstance(source, Picture | np.ndarray):
        return [source]
    with _opened(source) as file:
        if not ansi_nist.START.match(_content(file, _HEAD_BYTES)):
            return [source]
        header, *records = ansi_nist.records_of(_content(file))
        prints = ansi_nist.print_records([header, *records])
        if len(prints) == 1:
            return [source]
        # Only what reading needs is repeated, however much the sender's header holds.
        fields = {n: value[:100] for n, value in ansi_nist.fields_of(header).items() if n <= 12}
        return [Part(ansi_nist.file_of(fields, [r]), n) for n, r in enumerate(prints, 1)]


def pixel_count(source: PictureSource) -> int:
    """Told without decoding. Raises `ImageError` beyond the limits."""
    if isinstance(source, Picture | np.ndarray):
        return read_picture(source).grey.size
    with _opened(source) as file:
        return _pixel_count(file)


@contextmanager
def _opened(source: str | os.PathLike[str] | bytes | Part) -> Iterator[BinaryIO]:
    """Whatever goes wrong inside becomes an `ImageError` that names the file and the cause."""
    if not isinstance(source, str | os.PathLike | bytes | Part):
        raise ImageError(f"expected a path, bytes or an array, not {type(source).__name__}")
    try:
        with _file(source) as file, _decoding(file):
            limits().check_file(file.seek(0, os.SEEK_END))
            yield file
    except ImageError as error:
        if isinstance(source, bytes | Part):
            raise
        raise ImageError(f"{os.fspath(source)}: {error}") from error


def _file(source: str | os.PathLike[str] | bytes | Part) -> BinaryIO:
    if isinstance(source, bytes | Part):
        return io.BytesIO(source.content if isinstance(source, Part) else source)
    path = Path(source)
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise ImageError("a folder, not a picture" if path.is_dir() else "not a regular file")
        return path.open("rb")
    except OSError as error:
        raise ImageError(error.strerror) from error


@contextmanager
def _decoding(file: BinaryIO) -> Iterator[None]:
    try:
        yield
    except ImageError:
        raise
    except UnidentifiedImageError as error:
        raise ImageError(_why_unidentified(_content(file, _HEAD_BYTES))) from error
    except Image.DecompressionBombError as error:
        raise ImageError(f"over {limits().pixels_text}") from error
    except MemoryError as error:
        raise ImageError("not enough memory to decode the picture") from error
    except Exception as error:  # Pillow's decoders raise many types
        raise ImageError(f"the file is damaged or cut off ({error})") from error


def _content(file: BinaryIO, size: int = -1) -> bytes:
    file.seek(0)
    return file.read(size)


def _pixel_count(file: BinaryIO) -> int:
    """The format is told by content, never by name."""
    head = _content(file, _HEAD_BYTES)
    if ansi_nist.START.match(head):
        stored = _only_print(_content(file))
        size = (stored.width, stored.height) if stored.raw_bits else _size(io.BytesIO(stored.data))
    else:
        size = _size(file)
    limits().check_size(*size)
    return size[0] * size[1]


def _size(file: BinaryIO) -> tuple[int, int]:
    if _content(file, len(wsq.START)) == wsq.START:
        header = wsq.header_of(_content(file, 2**20))
        return header.width, header.height
    with Image.open(file, formats=_FORMATS) as image:
        return image.size


def _decoded(content: bytes) -> tuple[Picture, Ppi | None]:
    if not ansi_nist.START.match(content):
        return _decoded_picture(content)
    stored = _only_print(content)
    picture = _decoded_picture(stored.data)[0] if stored.raw_bits is None else _raw(stored)
    return replace(picture, position=stored.position), stored.ppi


def _decoded_picture(content: bytes) -> tuple[Picture, Ppi | None]:
    if content.startswith(wsq.START):
        header = wsq.header_of(content)
        ppi = (header.ppi, header.ppi) if header.ppi else None
        return Picture(wsq.decoded(content, header)), ppi
    with Image.open(io.BytesIO(content), formats=_FORMATS) as image:
        changes = [] if image.mode == "L" else [f"reduced from {image.mode} to 8-bit grey"]
        image.draft("L", None)  # a colour JPEG then decodes its luminance alone
        # PNG and BMP count whole pixels a metre, so 500 reads back as 499.999.
        across, down = (round(float(ppi), 1) for ppi in image.info.get("dpi", (0, 0)))
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
        if orientation in range(2, 9):
            how = "mirrored and turned" if orientation in (2, 4, 5, 7) else "turned"
            changes.append(f"{how} upright, as its EXIF orientation ({orientation}) asks")
        ImageOps.exif_transpose(image, in_place=True)
        picture = Picture(_grey_of_image(image), changes=tuple(changes))
    return picture, (down, across) if orientation in (5, 6, 7, 8) else (across, down)


def _only_print(content: bytes) -> ansi_nist.StoredPrint:
    records = ansi_nist.records_of(content)
    prints = ansi_nist.print_records(records)
    if len(prints) > 1:
        raise ImageError(f"it holds {len(prints)} prints: take each from ridgegate.prints_of()")
    return ansi_nist.stored_print(records[0], prints[0])


def _raw(stored: ansi_nist.StoredPrint) -> Picture:
    if stored.raw_bits not in _RAW_TYPES:
        raise ImageError(f"uncompressed pixels of {stored.raw_bits} bits are not supported")
    if len(stored.data) * 8 != stored.width * stored.height * stored.raw_bits:
        raise ImageError(f"the record does not hold its {stored.width}x{stored.height} pixels")
    dtype, channels = _RAW_TYPES[stored.raw_bits]
    shape = stored.height, stored.width, channels
    changes = () if stored.raw_bits == 8 else (f"reduced from {stored.raw_bits} bits to 8",)
    grey = _grey_of_array(np.frombuffer(stored.data, dtype).reshape(shape))
    return Picture(grey, changes=changes)


def _why_unidentified(head: bytes) -> str:
    if ansi_nist.START.match(head):
        return "the record's image is damaged, or its compression is not supported"
    for name, signature in _UNSUPPORTED.items():
        if re.match(signature, head, re.DOTALL):
            return f"{name} is not supported; use {_READABLE}"
    return f"not a readable {_READABLE} picture"


def _with_square_pixels(picture: Picture, ppi: Ppi | None) -> Picture:
    if ppi is None or not all(1 < n < math.inf for n in ppi):  # Pillow gives an untagged TIFF 1
        return picture
    (across, down), finer, grey = ppi, max(ppi), picture.grey
    if finer > MAX_PIXEL_ASPECT * min(ppi):
        return picture
    height, width = round(grey.shape[0] * finer / down), round(grey.shape[1] * finer / across)
    if (height, width) == grey.shape:
        return replace(picture, tagged_ppi=finer)
    limits().check_size(width, height)
    grey = np.array(Image.fromarray(grey).resize((width, height), Image.Resampling.BICUBIC))
    change = f"stretched from {across:g} by {down:g} ppi to square pixels"
    return replace(picture, grey=grey, tagged_ppi=finer, changes=(*picture.changes, change))


def _grey_of_image(image: Image.Image) -> NDArray[np.uint8]:
    if image.mode.startswith(("I", "F")):  # Pillow would clip these to white
        return _eight_bit(np.asarray(image))
    if image.has_transparency_data:
        return _flattened(image if image.mode == "RGBA" else image.convert("RGBA"))
    return np.array(image if image.mode == "L" else image.convert("L"))


def _flattened(image: Image.Image) -> NDArray[np.uint8]:
    """Lay the picture on white; on black if it is white ink, which would vanish."""
    ink, alpha = image.convert("L"), image.getchannel("A")
    for paper in 255, 0:
        sheet = Image.new("L", image.size, paper)
        sheet.paste(ink, mask=alpha)
        grey = np.array(sheet)
        if grey.min() < 250:
            break
    return grey


def _grey_of_array(array: NDArray[Any]) -> NDArray[np.uint8]:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (2, 3, 4))):
        raise ImageError(f"expected a grey, RGB or RGBA array, not one of shape {array.shape}")
    if array.dtype.kind not in "buif":
        raise ImageError(f"expected an array of real numbers, not of {array.dtype}")
    limits().check_size(array.shape[1], array.shape[0])
    levels = _eight_bit(array)
    return levels if levels.ndim == 2 else _grey_of_image(Image.fromarray(levels))


def _eight_bit(array: NDArray[Any]) -> NDArray[np.uint8]:
    """A copy scaled by the range in use, since 12-bit sensors fill little of a 16-bit file."""
    if array.dtype != np.uint8:
        low, high = float(array.min()), float(array.max())
        if not math.isfinite(high - low):
            raise ImageError("the picture holds values that are not finite numbers")
        if low >= 0 and high <= 1:
            array = np.rint(array * np.float32(255))
        elif low >= 0 and array.dtype.kind in "ui":
            array = array >> max(0, int(array.max()).bit_length() - 8)
        elif low >= 0 and high <= 255:
            array = np.rint(array)
        else:
            array = np.rint((array.astype(np.float64) - low) * (255 / (high - low or 1)))
    return np.array(array, dtype=np.uint8, order="C")
