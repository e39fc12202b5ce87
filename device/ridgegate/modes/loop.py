"""The capture loop: look at a frame, hand on the best, show the result, tell the watchdog."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from typing import Protocol, TypeVar

from ridgegate.errors import ImageError, StoreError
from ridgegate.hardware.frames import Frame, FrameSource, Shot
from ridgegate.hardware.screen import Screen
from ridgegate.hardware.watchdog import Watchdog
from ridgegate.modes import screens
from ridgegate.modes.heartbeat import Heartbeat
from ridgegate.modes.shutter import Preview, Shutter

__all__ = ["Behaviour", "CaptureLoop", "Preview", "Shot"]

PAUSED_STEP_S = 0.05
RETRY_S = 2.0
MAX_LENGTHY_S = 3600

Result = TypeVar("Result")
logger = logging.getLogger(__name__)


class Behaviour(Protocol):
    """A mode. Each call is made on the loop's thread, and gives a new screen or None."""

    def preview(self, preview: Preview) -> Screen | None: ...

    def capture(self, shot: Shot) -> Screen | None: ...

    def idle(self) -> Screen | None:
        """Between frames, at least once a second."""


class CaptureLoop:
    def __init__(
        self,
        shutter: Shutter,
        heartbeat: Heartbeat,
        display: Callable[[Screen], None],
        stopping: threading.Event,
        *,
        patient: bool,
    ) -> None:
        self.watchdog = Watchdog()
        self._shutter, self._heartbeat = shutter, heartbeat
        self._display, self._stopping, self._patient = display, stopping, patient
        self._shown: Screen | None = None

    def run(
        self,
        source: FrameSource,
        behaviour: Behaviour,
        unreadable: Callable[[str, ImageError], None],
    ) -> None:
        """Until stopped or used up. A bad picture costs only itself; a failing camera ends the
        run, since only a new process gets it back."""
        with closing(source.frames()) as frames:
            while not self._stopping.is_set():
                if source.waits and not self._shutter.wants_frames:
                    time.sleep(PAUSED_STEP_S)
                elif (frame := next(frames, False)) is False:
                    return
                elif isinstance(frame, Frame | Shot):
                    self._take(frame, behaviour, unreadable)
                self.show(behaviour.idle())
                self._heartbeat.tick()
                self.watchdog.progressed()

    def show(self, screen: Screen | None, *, again: bool = False) -> None:
        if screen and (again or screen != self._shown):
            self._shown = screen
            self._display(screen)

    def patiently(self, write: Callable[[], Result]) -> Result:
        """While the card is full or read-only, say so, hold on to the capture and try again."""
        cause = None
        while True:
            try:
                result = write()
            except StoreError as error:
                if not self._patient or self._stopping.is_set():
                    raise
                if cause != (cause := str(error)):
                    logger.warning("waiting, with a capture that is not saved: %s", cause)
                self.show(screens.not_saved(error))
                self.watchdog.progressed()
                self._stopping.wait(RETRY_S)
            else:
                if cause:
                    self._heartbeat.log.event("recovered", cause=cause)
                return result

    def lengthy(self, work: Callable[[], Result]) -> Result:
        """For work that may outlast the watchdog's period, such as filling a USB stick."""
        with ThreadPoolExecutor(1) as worker:
            job = worker.submit(work)
            for _ in range(MAX_LENGTHY_S):
                if wait([job], timeout=1).done:
                    break
                self.watchdog.progressed()
        return job.result()

    def _take(
        self,
        frame: Frame | Shot,
        behaviour: Behaviour,
        unreadable: Callable[[str, ImageError], None],
    ) -> None:
        if isinstance(frame, Shot):
            self._shutter.took_file()
            shot: Shot | None = frame
        else:
            preview, shot = self._shutter.look(frame)
            self._heartbeat.glance = preview.glance
            self.show(behaviour.preview(preview))
        if shot:
            try:
                self.show(behaviour.capture(shot), again=shot.chosen)
            except ImageError as error:
                self._heartbeat.log.event("unreadable")
                unreadable(shot.name, error)
                self.show(screens.UNREADABLE)
