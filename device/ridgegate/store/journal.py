"""Numbered records, one JSON object a line, in files that are only appended to."""

import json
import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ridgegate.store.disk import locked, make_folder, store_errors, sync_folder

Record = dict[str, Any]

FORMAT_VERSION = 1
MAX_SEGMENT_BYTES = 4_000_000
MIN_SEGMENTS = 8
_SEGMENT_DIGITS = 6
_TAIL_BYTES = 4096

logger = logging.getLogger(__name__)


class Journal:
    """Its files are numbered, not dated, because a Pi's clock jumps."""

    def __init__(self, folder: Path, max_bytes: float) -> None:
        self.folder = folder
        self._max_bytes = max_bytes
        self._segment_bytes = min(MAX_SEGMENT_BYTES, max_bytes // MIN_SEGMENTS)

    def append(self, records: Sequence[Mapping[str, object]]) -> None:
        """All are on the card when this returns, and none if it raises."""
        with store_errors(self.folder):
            make_folder(self.folder)
            with locked(self.folder):
                first = (self.last() or {"seq": 0})["seq"] + 1
                numbered = (
                    {"format": FORMAT_VERSION, "seq": seq, **record}
                    for seq, record in enumerate(records, first)
                )
                lines = "".join(json.dumps(record, allow_nan=False) + "\n" for record in numbered)
                self._write(self._segment_with_room(len(lines)), lines.encode())

    def last(self) -> Record | None:
        for segment in reversed(self._segments()):
            for start in max(0, segment.stat().st_size - _TAIL_BYTES), 0:
                for line in reversed(_bytes_from(segment, start).splitlines()):
                    if record := _parsed(line):
                        return record
        return None

    def surplus(self) -> list[Path]:
        """The oldest files, which must go for the newest to fill up within the cap."""
        older = self._segments()[:-1]
        total = self._segment_bytes
        while older and (total := total + older[-1].stat().st_size) <= self._max_bytes:
            older.pop()
        return older

    def records(self) -> Iterator[Record]:
        """Oldest first."""
        for segment in self._segments():
            yield from records_in(segment)

    def follow(self) -> Iterator[Record | None]:
        """All records and then each new one, for ever. None says that there is no more yet."""
        current, offset = self.folder, 0
        while True:
            for segment in self._segments():
                if segment >= current:
                    offset = offset if segment == current else 0
                    whole, newline, _ = _bytes_from(segment, offset).rpartition(b"\n")
                    current, offset = segment, offset + len(whole + newline)
                    yield from _sound_records(whole, segment)
            yield None

    def _segments(self) -> list[Path]:
        return sorted(self.folder.glob("[0-9]" * _SEGMENT_DIGITS + ".jsonl"))

    def _segment_with_room(self, for_bytes: int) -> Path:
        segments = self._segments()
        size = segments[-1].stat().st_size if segments else None
        if size == 0 or (size and size + for_bytes <= self._segment_bytes):
            return segments[-1]
        number = int(segments[-1].stem) + 1 if segments else 1
        return self.folder / f"{number:0{_SEGMENT_DIGITS}}.jsonl"

    def _write(self, segment: Path, lines: bytes) -> None:
        with segment.open("a+b", buffering=0) as file:
            size = file.tell()
            if size and os.pread(file.fileno(), 1, size - 1) != b"\n":  # torn by a power cut
                lines = b"\n" + lines
            try:
                while lines:
                    lines = lines[file.write(lines) :]
                os.fsync(file.fileno())
                if size == 0:
                    sync_folder(self.folder)
            except OSError:
                file.truncate(size)  # so that trying again repeats nothing
                raise


def records_in(segment: Path) -> Iterator[Record]:
    return _sound_records(_bytes_from(segment, 0), segment)


def _sound_records(lines: bytes, segment: Path) -> Iterator[Record]:
    """A line that a power cut tore costs only itself, and a warning."""
    for line in lines.splitlines():
        if record := _parsed(line):
            yield record
        elif line:
            logger.warning("%s: skipped a damaged line", segment)


def _bytes_from(segment: Path, offset: int) -> bytes:
    with store_errors(segment):
        try:
            with segment.open("rb") as file:
                file.seek(offset)
                return file.read()
        except FileNotFoundError:  # the cap dropped it since the listing
            return b""


def _parsed(line: bytes) -> Record | None:
    try:
        record = json.loads(line)
    except ValueError:
        return None
    return record if isinstance(record, dict) and isinstance(record.get("seq"), int) else None
