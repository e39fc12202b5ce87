"""Signs of life in the event log, which tell a covered lens from a quiet day."""

import time
from contextlib import suppress
from pathlib import Path

from ridgegate.hardware import health
from ridgegate.imaging.glance import Glance
from ridgegate.modes.shutter import fault_of
from ridgegate.store.score_log import ScoreLog

FIRST_BEAT_S = 10.0  # by then the exposure has settled
CLOCK_JUMP_S = 2.0
_VIEWS = {None: "clear", "too_dark": "dark", "empty": "blank"}


class Heartbeat:
    """Timed on the monotonic clock, so that it neither races nor stops when the date jumps."""

    def __init__(self, log: ScoreLog, data_folder: Path, period_s: float) -> None:
        self.log = log
        self.glance: Glance | None = None  # the latest; a folder gives none
        self._data_folder, self._period_s = data_folder, period_s
        self._due_s = time.monotonic() + min(FIRST_BEAT_S, period_s)
        self._offset_s = time.time() - time.monotonic()

    def tick(self) -> None:
        now_s = time.monotonic()
        before_s, self._offset_s = self._offset_s, time.time() - now_s
        if abs(self._offset_s - before_s) > CLOCK_JUMP_S:
            self.log.event("clock_jumped", by_s=round(self._offset_s - before_s))
        if now_s >= self._due_s:
            self._due_s = now_s + self._period_s
            self.log.event("heartbeat", **self._view(), **self._board())

    def _view(self) -> dict[str, object]:
        if self.glance is None:
            return {"view": None, "brightness": None, "focus": None}
        fault = fault_of(self.glance)
        return {
            "view": _VIEWS.get(fault, fault),
            "brightness": round(self.glance.brightness),
            "focus": round(self.glance.sharpness, 1),
        }

    def _board(self) -> dict[str, object]:
        free_mb = None
        with suppress(OSError):
            free_mb = health.free_megabytes(self._data_folder)
        return {
            "disk_free_mb": free_mb,
            "temperature_c": health.temperature_c(),
            "cma_free_mb": health.cma_free_megabytes(),
        }
