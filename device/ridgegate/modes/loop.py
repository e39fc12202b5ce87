"""The capture loop: take a frame, handle it, show the result, tell the watchdog."""

import logging
from collections.abc import Callable, Iterable

from ridgegate.errors import ImageError, RidgegateError
from ridgegate.hardware.displays import Display
from ridgegate.hardware.frames import Frame
from ridgegate.hardware.screen import Screen
from ridgegate.hardware.watchdog import Watchdog
from ridgegate.modes import screens

logger = logging.getLogger(__name__)


class CaptureLoop:
    def __init__(self, display: Display, watchdog: Watchdog) -> None:
        self._display = display
        self._watchdog = watchdog
        self._shown: Screen | None = None
        self._display_works = True

    def run(
        self,
        frames: Iterable[Frame | None],
        handle: Callable[[Frame], Screen],
        unreadable: Callable[[str, ImageError], None],
    ) -> None:
        """Until the frames end. A bad picture costs only itself; a failing camera or store ends
        the run, for systemd to start it afresh."""
        try:
            for frame in frames:
                if frame is not None:
                    try:
                        screen = handle(frame)
                    except ImageError as error:
                        unreadable(frame.name, error)
                        screen = screens.UNREADABLE
                    if frame.chosen or screen != self._shown:
                        self.show(screen)
                self._watchdog.progressed()
        except RidgegateError as error:
            self.show(screens.fault(error))
            raise

    def show(self, screen: Screen) -> None:
        """A display that fails is reported once, and never stops capture."""
        try:
            self._display.show(screen)
        except OSError as error:
            if self._display_works:
                logger.warning("the display has failed: %s", error)
            self._shown, self._display_works = None, False
        else:
            self._shown, self._display_works = screen, True
