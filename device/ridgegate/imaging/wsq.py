"""WSQ files. The codec is C that trusts its input, so a damaged file may cost only a child."""

import re
import struct
import subprocess
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ridgegate.arrays import Array
from ridgegate.errors import ImageError

START = b"\xff\xa0"
MIN_SIDE_PX = 81  # smaller pictures are padded, for the wavelet's five levels
MAX_ENCODED_PIXELS = 16_000_000  # the encoder sums them in 32 bits
_END, _FRAME, _BLOCK, _COMMENT = b"\xff\xa1", b"\xff\xa2", b"\xff\xa3", b"\xff\xa8"
_MAX_HEADER_SEGMENTS = 1000
_CHILD = Path(__file__).with_name("wsq_child.py")
_START_UP_S = 5.0
_SLOWEST_PIXELS_PER_S = 200_000


@dataclass(frozen=True)
class Header:
    width: int
    height: int
    ppi: int | None


def header_of(content: bytes) -> Header:
    at, ppi = len(START), None
    for _ in range(_MAX_HEADER_SEGMENTS):
        if at + 10 > len(content):
            raise ImageError("the WSQ file is cut off")
        marker, length, height, width = struct.unpack_from(">2sH2xHH", content, at)
        if marker == _FRAME:
            return Header(width, height, ppi)
        if not _BLOCK <= marker <= _COMMENT:
            break
        if tag := re.match(
            rb"(?s)NIST_COM .*?\nPPI (\d{1,5})\b", content[at + 4 : at + 2 + length]
        ):
            ppi = int(tag[1])
        at += 2 + length
    raise ImageError("the WSQ file is damaged: it has no frame header")


def decoded(content: bytes, header: Header) -> Array:
    if content.rfind(_END) <= content.rfind(_BLOCK):
        raise ImageError("the WSQ file is cut off")
    pixels = _in_child(content, header.width * header.height)
    if len(pixels) != header.width * header.height:
        raise ImageError("the WSQ file is damaged: it cannot be decoded")
    return np.frombuffer(bytearray(pixels), np.uint8).reshape(header.height, header.width)


def encoded(grey: Array, remark: str | None = None) -> bytes:
    """At 500 ppi; or, with a remark on its scale, at no stated resolution."""
    if grey.size > MAX_ENCODED_PIXELS:
        raise ImageError(f"WSQ is written up to {MAX_ENCODED_PIXELS // 10**6} megapixels; use .an2")
    padded = np.pad(grey, [(0, max(0, MIN_SIDE_PX - n)) for n in grey.shape], constant_values=255)
    content = _in_child(padded.tobytes(), padded.size, *padded.shape)
    if not content.startswith(START + _COMMENT):
        raise ImageError("the picture cannot be encoded as WSQ")
    if remark is None:
        return content
    end = 4 + int.from_bytes(content[4:6], "big")
    comments = content[6:end].replace(b"\nPPI 500\n", b"\nPPI -1\n"), remark.encode("ascii")
    segments = (_COMMENT + struct.pack(">H", len(text) + 2) + text for text in comments)
    return START + b"".join(segments) + content[end:]


def _in_child(content: bytes, pixels: int, *shape: int) -> bytes:
    """Nothing if the codec refuses, crashes or hangs."""
    library = find_spec("_wsq")
    if library is None or library.origin is None:
        raise ImageError("WSQ needs the wsq package; on Arm: CC=$PWD/systemd/cc.sh pip install wsq")
    folder = Path(library.origin).parent
    try:
        child = subprocess.run(
            [sys.executable, "-I", "-S", _CHILD, folder, *map(str, shape)],
            input=content,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=_START_UP_S + pixels / _SLOWEST_PIXELS_PER_S,
        )
    except subprocess.TimeoutExpired:
        return b""
    return child.stdout if child.returncode == 0 else b""
