"""The button, the lamp, the LED and the buzzer, through gpiozero."""

import logging
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, Literal

from ridgegate.configuration import PinSettings

Signal = Literal["kept", "match", "retake", "fault"]

HOLD_S = 5.0
BOUNCE_S = 0.02
# Seconds on, and how many times: the rhythm tells them apart.
RHYTHMS: dict[Signal, tuple[float, int]] = {
    "kept": (0.1, 1),
    "match": (0.1, 2),
    "retake": (0.6, 1),
    "fault": (0.1, 6),
}
GAP_S = 0.1

logger = logging.getLogger(__name__)


class Pins:
    """A part that does not open is reported, and capture goes on without it."""

    def __init__(
        self, settings: PinSettings, on_press: Callable[[], None], on_hold: Callable[[], None]
    ) -> None:
        self._parts = ExitStack()
        self._on_press, self._on_hold = on_press, on_hold
        self._held = False
        self._open("LED", settings.lamp, initial_value=True)
        signallers = self._open("LED", settings.led), self._open("Buzzer", settings.buzzer)
        self._signallers = [part for part in signallers if part]
        if button := self._open("Button", settings.button, bounce_time=BOUNCE_S, hold_time=HOLD_S):
            button.when_held = self._hold
            button.when_released = self._release  # by then the finger no longer shakes the unit

    def signal(self, signal: Signal) -> None:
        on_s, times = RHYTHMS[signal]
        for part in self._signallers:
            part.blink(on_s, GAP_S, times)

    def close(self) -> None:
        self._parts.close()

    def _hold(self) -> None:
        self._held = True
        self._on_hold()

    def _release(self) -> None:
        held, self._held = self._held, False
        if not held:
            self._on_press()

    def _open(self, part: str, pin: int | None, **settings: object) -> Any:
        if pin is None:
            return None
        try:
            import gpiozero

            return self._parts.enter_context(getattr(gpiozero, part)(pin, **settings))
        except Exception as error:  # gpiozero and the libraries under it share no base class
            logger.warning("capture goes on without GPIO %d: %s", pin, error)
            return None
