"""What every source of frames gives to the capture loop."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from ridgegate.arrays import Array

SMALL_STREAM_WIDTH_PX = 1280  # at a quarter of a 12-megapixel frame, ridges still show


@dataclass(frozen=True, eq=False)
class Frame:
    """One exposure of a camera or a video."""

    name: str
    small: Array = field(repr=False)
    full: Callable[[], Array] = field(repr=False)  # a copy; callable until the next frame
    at_s: float  # on a clock that never jumps
    own_camera: bool = False  # the unit's calibration holds for it


@dataclass(frozen=True, eq=False)
class Shot:
    """A full picture, to be analysed."""

    name: str
    content: Path | Array = field(repr=False)  # a file not yet read, or grey pixels
    chosen: bool = False  # somebody meant this very picture, so it is recorded whatever it shows
    own_camera: bool = False
    version: bytes | None = None  # tells a watched file from every other, and from itself changed


class FrameSource(Protocol):
    waits: bool  # whether nothing is missed while nobody asks for frames

    def frames(self) -> Generator[Frame | Shot | None, None, None]:
        """None says "alive, but nothing to look at", and comes at least once a second."""

    def close(self) -> None: ...


def small_stream_divisor(width_px: int) -> int:
    divisor = 1
    while width_px > divisor * SMALL_STREAM_WIDTH_PX:
        divisor *= 2
    return divisor
