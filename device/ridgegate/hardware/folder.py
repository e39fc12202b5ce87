"""Frames from the pictures in a folder."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ridgegate.folders import pictures_in
from ridgegate.hardware.frames import Frame

POLL_S = 0.5

Stamp = tuple[int, int]  # a file's size and its time of change


class FolderSource:
    def __init__(self, folder: Path, *, once: bool) -> None:
        self._folder = folder
        self._once = once

    def frames(self) -> Iterator[Frame | None]:
        for path in pictures_in(self._folder) if self._once else self._arrivals():
            yield None if path is None else Frame(str(path), path, chosen=True)

    def close(self) -> None:
        """A folder holds nothing open."""

    def _arrivals(self) -> Iterator[Path | None]:
        """Each new or changed file, once it has stayed the same between two polls."""
        earlier: dict[Path, Stamp] = {}
        taken: dict[Path, Stamp] = {}
        while True:
            present = self._stamps()
            taken = {path: stamp for path, stamp in taken.items() if path in present}
            for path, stamp in present.items():
                if stamp == earlier.get(path) and stamp != taken.get(path):
                    taken[path] = stamp
                    yield path
            earlier = present
            yield None
            time.sleep(POLL_S)

    def _stamps(self) -> dict[Path, Stamp]:
        stamps = {}
        for path in pictures_in(self._folder):
            with suppress(FileNotFoundError):  # moved away since the listing
                status = path.stat()
                stamps[path] = status.st_size, status.st_mtime_ns
        return stamps
