"""Keeping one child's files, in a watched folder, from being taken for the next child's."""

import hashlib
import os
import time
from pathlib import Path

from ridgegate.store.disk import store_errors, write_whole


class Leftovers:
    """A file counts only if it arrives during a child's turn. But what a folder holds when the
    unit first uses it is a recording, which plays once, as a video would."""

    def __init__(self, data_folder: Path, source: Path) -> None:
        name = hashlib.sha256(os.fsencode(source.resolve())).hexdigest()[:16]
        self._played = data_folder / f"played-{name}"
        self._recorded_until = 0.0 if self._played.exists() else time.time()

    def includes(self, file: Path, turn_began_at: float) -> bool:
        with store_errors(self._played):
            if not self._played.exists():
                write_whole(self._played, b"")
        return file.exists() and self._recorded_until < file.stat().st_ctime < turn_began_at
