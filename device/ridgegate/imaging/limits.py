"""How large a picture may be: above what users bring, unless this machine's memory is less."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ridgegate.errors import ImageError

MAX_PIXELS = 210_000_000  # a 200-megapixel phone photo fits
MAX_FILE_BYTES = 900_000_000
MAX_SIDE_PX = 65_535
MEMORY_PER_PIXEL = 20  # bytes: the costliest decoders' peak, and room for the rest of the program
MEMORY_PER_FILE_BYTE = 6


@dataclass(frozen=True)
class Limits:
    pixels: int
    file_bytes: int

    @classmethod
    def for_memory(cls, memory_bytes: int) -> "Limits":
        return cls(
            min(MAX_PIXELS, memory_bytes // MEMORY_PER_PIXEL),
            min(MAX_FILE_BYTES, memory_bytes // MEMORY_PER_FILE_BYTE),
        )

    @property
    def pixels_text(self) -> str:
        reason = "" if self.pixels == MAX_PIXELS else " that this machine's memory sets"
        return f"the limit of {self.pixels // 10**6} megapixels{reason}"

    def check_size(self, width: int, height: int) -> None:
        if width * height == 0:
            raise ImageError("the picture has no pixels")
        if width * height > self.pixels:
            raise ImageError(f"{width}x{height} is over {self.pixels_text}")
        if max(width, height) > MAX_SIDE_PX:
            raise ImageError(f"{width}x{height} is over the limit of {MAX_SIDE_PX} pixels a side")

    def check_file(self, size_bytes: int) -> None:
        if size_bytes == 0:
            raise ImageError("the file is empty")
        if size_bytes > self.file_bytes:
            raise ImageError(f"the file is over the limit of {self.file_bytes // 10**6} MB")


@cache
def limits() -> Limits:
    return Limits.for_memory(memory_bytes())


def memory_bytes(root: Path = Path("/")) -> int:
    """The machine's memory, or less if a control group (systemd's MemoryMax) allows less."""
    sizes = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    with suppress(OSError):
        group = Path((root / "proc/self/cgroup").read_text().rpartition("::/")[2].strip())
        for level in group, *group.parents:
            with suppress(OSError, ValueError):  # no such controller, or "max"
                sizes.append(int((root / "sys/fs/cgroup" / level / "memory.max").read_text()))
    return min(sizes)
