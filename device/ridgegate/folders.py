"""Finding the pictures in a folder."""

import os
import re
from pathlib import Path
from typing import NoReturn

from ridgegate.errors import ImageError

_READABLE = "an2 bmp ebts eft j2k jp2 jpeg jpg lffs nist nst pbm pgm png pnm ppm tif tiff wsq"
_REFUSED_BY_NAME = "avif gif heic heif webp"  # listed so that nobody's photo is skipped in silence
PICTURE_SUFFIXES = frozenset(f".{name}" for name in f"{_READABLE} {_REFUSED_BY_NAME}".split())


def pictures_in(folder: Path) -> list[Path]:
    """Subfolders included, hidden names left out, and 2.png before 10.png."""
    found = []
    for parent, subfolders, names in os.walk(folder, onerror=_refuse):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted((p for p in found if p.suffix.lower() in PICTURE_SUFFIXES), key=_natural_order)


def _refuse(error: OSError) -> NoReturn:
    raise ImageError(f"{error.filename}: {error.strerror}") from error


def _natural_order(path: Path) -> tuple[str, Path]:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), str(path)), path
