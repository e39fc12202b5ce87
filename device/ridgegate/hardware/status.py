"""A display that can be slow, absent or stuck without holding up capture."""

import logging
import threading

from ridgegate.configuration import DisplayDriver, DisplaySettings
from ridgegate.hardware.displays import Display, open_display
from ridgegate.hardware.screen import Screen

PAGE_S = 2.0  # also how often a failed display is tried again
CLOSE_TIMEOUT_S = 2.0

logger = logging.getLogger(__name__)


class StatusDisplay:
    """A panel is drawn on a thread of its own, and only ever with the latest screen."""

    def __init__(self, driver: DisplayDriver, settings: DisplaySettings) -> None:
        self._driver, self._settings = driver, settings
        self._display: Display | None = None
        self._failed = False
        self._screen = Screen("")
        self._closing = False
        self._news = threading.Event()
        self._thread = None
        if driver not in ("none", "terminal"):
            self._thread = threading.Thread(target=self._keep_drawn, name="display", daemon=True)
            self._thread.start()

    def show(self, screen: Screen) -> None:
        self._screen = screen
        if self._thread:
            self._news.set()
        else:
            self._draw(0)

    def close(self) -> None:
        self._closing = True
        self._news.set()
        if self._thread:
            self._thread.join(CLOSE_TIMEOUT_S)

    def _keep_drawn(self) -> None:
        turn, closing = 0, False
        while not closing:
            turn += 1
            if self._news.wait(PAGE_S):
                self._news.clear()
                turn = 0
            closing = self._closing
            self._draw(turn)

    def _draw(self, turn: int) -> None:
        try:
            # Opened afresh after a failure: a panel that lost power has lost its settings.
            self._display = self._display or open_display(self._driver, self._settings)
            self._display.show(self._screen, turn)
        except OSError as error:
            if not self._failed:
                logger.warning("capture goes on without the display: %s", error)
            self._display, self._failed = None, True
        else:
            self._failed = False
