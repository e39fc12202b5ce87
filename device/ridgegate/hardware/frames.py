"""What every source of frames gives to the capture loop."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from ridgegate.arrays import Array


@dataclass(frozen=True, eq=False)
class Frame:
    name: str
    content: Path | Array = field(repr=False)  # a file not yet read, or grey pixels
    chosen: bool = False  # somebody meant this very picture, so it is recorded whatever it shows
    own_camera: bool = False  # the unit's calibration holds for it


class FrameSource(Protocol):
    def frames(self) -> Iterator[Frame | None]:
        """None says "alive, but nothing to look at", and comes at least once a second."""

    def close(self) -> None: ...
