"""The score log: one JSON object a line, in plain text, with nothing that names anyone."""

import json
import logging
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ridgegate.store.disk import locked, make_folder, store_errors, sync_folder
from ridgegate.text import timestamp

FORMAT_VERSION = 1
SEGMENT_BYTES = 4_000_000
_SEGMENT_DIGITS = 6

logger = logging.getLogger(__name__)


class ScoreLog:
    """Its files are numbered, not dated, because a Pi's clock jumps."""

    def __init__(self, data_folder: Path) -> None:
        self.folder = data_folder / "log"

    def append(self, fields: Mapping[str, object]) -> None:
        """The record is on the card when this returns."""
        record = {"format": FORMAT_VERSION, "time": timestamp(), **fields}
        line = json.dumps(record, allow_nan=False).encode() + b"\n"
        with store_errors(self.folder):
            make_folder(self.folder)
            with locked(self.folder), self._open_segment().open("a+b") as file:
                size = file.tell()
                torn = size > 0 and os.pread(file.fileno(), 1, size - 1) != b"\n"
                file.write(b"\n" + line if torn else line)
                file.flush()
                os.fsync(file.fileno())
            if size == 0:
                sync_folder(self.folder)

    def records(self) -> Iterator[dict[str, Any]]:
        """Oldest first. A line that a power cut tore costs only itself, and a warning."""
        for segment in self._segments():
            with store_errors(segment):
                lines = segment.read_bytes().splitlines()
            for number, line in enumerate(lines, 1):
                if record := _parsed(line):
                    yield record
                else:
                    logger.warning("%s: skipped line %d, which is damaged", segment, number)

    def _segments(self) -> list[Path]:
        return sorted(self.folder.glob("[0-9]" * _SEGMENT_DIGITS + ".jsonl"))

    def _open_segment(self) -> Path:
        segments = self._segments()
        if segments and segments[-1].stat().st_size < SEGMENT_BYTES:
            return segments[-1]
        number = int(segments[-1].stem) + 1 if segments else 1
        return self.folder / f"{number:0{_SEGMENT_DIGITS}}.jsonl"


def _parsed(line: bytes) -> dict[str, Any] | None:
    try:
        record = json.loads(line)
    except ValueError:
        return None
    return record if isinstance(record, dict) and "format" in record else None
