"""The pictures in a folder, now or as they arrive."""

import os
import time
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path

from ridgegate.folders import pictures_in
from ridgegate.hardware.frames import Shot

POLL_S = 0.25
SETTLE_S = 1.0
LISTING_SHARE = 0.1  # of the time; a large folder is listed less often


class FolderSource:
    waits = True

    def __init__(self, folder: Path, *, once: bool) -> None:
        self._folder = folder
        self._once = once

    def frames(self) -> Generator[Shot | None, None, None]:
        if self._once:
            yield from (_shot(path, version) for version, path in self._listing().items())
        else:
            yield from self._arrivals()

    def close(self) -> None:
        """A folder holds nothing open."""

    def _arrivals(self) -> Generator[Shot | None, None, None]:
        """Each new or changed file, once it has stayed the same for `SETTLE_S`."""
        since_s: dict[bytes, float] = {}
        taken: set[bytes] = set()
        while True:
            now_s = time.monotonic()
            present = self._listing()
            polls = 1 + int((time.monotonic() - now_s) / LISTING_SHARE / max(POLL_S, 0.1))
            taken &= present.keys()
            since_s = {version: since_s.get(version, now_s) for version in present.keys() - taken}
            for version, path in present.items():
                settled = version not in taken and now_s - since_s[version] >= SETTLE_S
                if settled and self._version(path) == version:  # the listing may be old by now
                    taken.add(version)
                    yield _shot(path, version)
            for _ in range(polls):
                yield None
                time.sleep(POLL_S)

    def _listing(self) -> dict[bytes, Path]:
        paths = pictures_in(self._folder)
        return {version: path for path in paths if (version := self._version(path))}

    def _version(self, path: Path) -> bytes | None:
        """The same wherever the folder is mounted. None for a file that has gone."""
        name = os.fsencode(path.relative_to(self._folder))
        with suppress(OSError):
            status = path.stat()
            return b"%d %d %s" % (status.st_size, status.st_mtime_ns, name)
        return name if os.path.lexists(path) else None  # reading it will name the cause


def _shot(path: Path, version: bytes) -> Shot:
    return Shot(str(path), path, chosen=True, version=version)
