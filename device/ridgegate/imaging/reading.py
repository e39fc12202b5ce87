"""The one image loader: a file, its bytes or an array becomes an upright 8-bit grey picture."""

from __future__ import annotations

import io
import math
import os
import re
import stat
import warnings
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from ridgegate.errors import ImageError

MAX_PIXELS = 210_000_000  # a 200-megapixel phone photo fits
MAX_FILE_BYTES = 900_000_000
MAX_PIXEL_ASPECT = 4  # beyond this the tag is wrong, not the pixels

# Pillow's own limit is below a phone's largest photo; `_check_size` refuses what it warns of.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)

_FORMATS = ("PNG", "JPEG", "BMP", "PPM", "TIFF", "JPEG2000")
_READABLE = "PNG, JPEG, TIFF, BMP, PGM, JPEG 2000 or WSQ"
_UNSUPPORTED = {
    "HEIC": rb".{4}ftyp(hei|hev|mif|msf)",
    "AVIF": rb".{4}ftypavi",
    "WebP": rb"RIFF.{4}WEBP",
    "GIF": rb"GIF8",
    "PDF": rb"%PDF",
    "ANSI/NIST-ITL": rb"1\.0+1:",
}
_WSQ_START, _WSQ_BLOCK, _WSQ_END = b"\xff\xa0", b"\xff\xa3", b"\xff\xa1"


@dataclass(frozen=True, eq=False)
class Picture:
    """Upright grey pixels, square, in the polarity that they came in."""

    grey: NDArray[np.uint8] = field(repr=False)
    tagged_ppi: float | None = None  # what the file claims, credible or not
    original: bytes | None = field(default=None, repr=False)  # the untouched file


PictureSource: TypeAlias = str | os.PathLike[str] | bytes | NDArray[Any] | Picture


def read_picture(source: PictureSource) -> Picture:
    """Read a path, a file's bytes or an array (grey, RGB or RGBA). Raises `ImageError`."""
    if isinstance(source, Picture):
        return source
    if isinstance(source, np.ndarray):
        return Picture(_grey_of_array(source))
    if isinstance(source, bytes):
        return _decode(source)
    if not isinstance(source, str | os.PathLike):
        raise ImageError(f"expected a path, bytes or an array, not {type(source).__name__}")
    try:
        return _decode(_file_bytes(Path(source)))
    except ImageError as error:
        raise ImageError(f"{os.fspath(source)}: {error}") from error


def _file_bytes(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise ImageError("a folder, not a picture" if path.is_dir() else "not a regular file")
        if status.st_size > MAX_FILE_BYTES:
            raise ImageError(f"the file is over the limit of {MAX_FILE_BYTES // 10**6} MB")
        return path.read_bytes()
    except OSError as error:
        raise ImageError(error.strerror) from error


def _decode(original: bytes) -> Picture:
    if not original:
        raise ImageError("the file is empty")
    try:
        with _open(original) as image:
            _check_size(*image.size)
            ppi = _tagged_ppi(image)
            image.draft("L", None)  # a colour JPEG then decodes its luminance alone
            ImageOps.exif_transpose(image, in_place=True)
            grey = _grey_of_image(image)
    except ImageError:
        raise
    except UnidentifiedImageError as error:
        raise ImageError(_why_unidentified(original)) from error
    except Image.DecompressionBombError as error:
        raise ImageError(f"over the limit of {MAX_PIXELS // 10**6} megapixels") from error
    except MemoryError as error:
        raise ImageError("not enough memory to decode the picture") from error
    except Exception as error:  # decoders raise many types, WSQ's a bare Exception
        raise ImageError(f"the file is damaged or cut off ({error})") from error
    if ppi is None:
        return Picture(grey, None, original)
    return Picture(_with_square_pixels(grey, *ppi), max(ppi), original)


def _open(original: bytes) -> Image.Image:
    """Read the header only. The format is told by content, never by name."""
    if not original.startswith(_WSQ_START):
        return Image.open(io.BytesIO(original), formats=_FORMATS)
    if original.rfind(_WSQ_END) <= original.rfind(_WSQ_BLOCK):
        raise ImageError("the WSQ file is cut off")
    import_module("wsq")  # registers itself with Pillow
    image = Image.open(io.BytesIO(original), formats=["WSQ"])
    if comment := re.search(rb"NIST_COM [^\xff]*?\nPPI (\d+)", original):
        image.info["dpi"] = (int(comment[1]), int(comment[1]))
    return image


def _why_unidentified(original: bytes) -> str:
    for name, signature in _UNSUPPORTED.items():
        if re.match(signature, original, re.DOTALL):
            return f"{name} is not supported; save it as {_READABLE}"
    return f"not a readable {_READABLE} picture"


def _check_size(width: int, height: int) -> None:
    if width * height == 0:
        raise ImageError("the picture has no pixels")
    if width * height > MAX_PIXELS:
        raise ImageError(f"{width}x{height} is over the limit of {MAX_PIXELS // 10**6} megapixels")


def _tagged_ppi(image: Image.Image) -> tuple[float, float] | None:
    """Across and down, as the picture will stand once it is upright."""
    # PNG and BMP count whole pixels a metre, so 500 reads back as 499.999.
    across, down = (round(float(ppi), 1) for ppi in image.info.get("dpi", (0, 0)))
    if not (1 < across < math.inf and 1 < down < math.inf):  # Pillow gives an untagged TIFF 1
        return None
    if max(across, down) > MAX_PIXEL_ASPECT * min(across, down):
        return None
    if image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8):
        return down, across
    return across, down


def _with_square_pixels(grey: NDArray[np.uint8], across: float, down: float) -> NDArray[np.uint8]:
    finer = max(across, down)
    height, width = round(grey.shape[0] * finer / down), round(grey.shape[1] * finer / across)
    if (height, width) == grey.shape:
        return grey
    _check_size(width, height)
    return np.array(Image.fromarray(grey).resize((width, height), Image.Resampling.BICUBIC))


def _grey_of_image(image: Image.Image) -> NDArray[np.uint8]:
    if image.mode.startswith(("I", "F")):  # Pillow would clip these to white
        return _eight_bit(np.asarray(image))
    if image.has_transparency_data:
        return _flattened(image.convert("RGBA").convert("LA"))
    return np.array(image if image.mode == "L" else image.convert("L"))


def _flattened(image: Image.Image) -> NDArray[np.uint8]:
    """Lay the picture on white; on black if it is white ink, which would vanish."""
    ink, alpha = image.split()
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
    _check_size(array.shape[1], array.shape[0])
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
