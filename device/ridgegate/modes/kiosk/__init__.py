"""The newborn kiosk: a touch page, served by the unit, on top of the capture loop."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ridgegate.modes.kiosk.desk import Desk
from ridgegate.modes.kiosk.server import serving
from ridgegate.modes.loop import Behaviour, Preview, Shot
from ridgegate.modes.outcome import Outcome

if TYPE_CHECKING:
    from ridgegate.modes.unit import Unit


@contextmanager
def open_kiosk(unit: Unit) -> Iterator[Behaviour]:
    if unit.once:
        yield Unattended(unit)
        return
    with closing(Desk(unit)) as desk, serving(desk, unit.configuration.kiosk.port) as address:
        print(f"The kiosk's page is at {address}", file=sys.stderr)
        yield desk


@dataclass(frozen=True)
class Unattended:
    """A run that ends with its source waits for no nurse, so it has no consent: it only scores."""

    unit: Unit

    def capture(self, shot: Shot) -> None:
        if prints := self.unit.prints(shot):
            self.unit.log_outcomes([Outcome(shot.name, found.analysis, None) for found in prints])

    def preview(self, preview: Preview) -> None:
        """There is no page to show it on."""

    def idle(self) -> None:
        """There is nobody to sign out."""
