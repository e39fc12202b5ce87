"""The score log and the unit's events: plain text, with nothing that names anyone."""

import logging
import time
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from ridgegate.configuration import LogSettings
from ridgegate.errors import StoreError
from ridgegate.hardware.health import boot_id, clock_is_set
from ridgegate.store.disk import store_errors
from ridgegate.store.identity import unit_identity
from ridgegate.store.journal import Journal, records_in
from ridgegate.text import timestamp

EVENTS_SHARE = 0.1  # of the cap

logger = logging.getLogger(__name__)


class ScoreLog:
    def __init__(self, data_folder: Path, max_megabytes: float = LogSettings.max_megabytes) -> None:
        self._data_folder = data_folder
        self.scores = Journal(data_folder / "log", max_megabytes * 1e6 * (1 - EVENTS_SHARE))
        self.events = Journal(data_folder / "events", max_megabytes * 1e6 * EVENTS_SHARE)

    @cached_property
    def unit(self) -> str:
        return unit_identity(self._data_folder).unit

    def append(self, *records: Mapping[str, object]) -> None:
        """The records are on the card when this returns."""
        self._keep_within_cap(self.scores)
        stamp = self._stamp()
        self.scores.append([{**stamp, **record} for record in records])

    def event(self, event: str, **fields: object) -> None:
        """A card that cannot take an event is reported, and stops nothing."""
        try:
            self._keep_within_cap(self.events)
            self.events.append([{**self._stamp(), "event": event, **fields}])
        except StoreError as error:
            logger.warning("the %s event is not logged: %s", event, error)

    def _keep_within_cap(self, journal: Journal) -> None:
        with store_errors(journal.folder):
            for segment in journal.surplus():
                records = [(record["seq"], record["time"]) for record in records_in(segment)]
                if records:  # said first, so that a power cut leaves no gap unexplained
                    (first, since), (last, until) = records[0], records[-1]
                    what = {"log": journal.folder.name, "first_seq": first, "last_seq": last}
                    when = {"first_time": since, "last_time": until}
                    self.events.append([{**self._stamp(), "event": "dropped", **what, **when}])
                segment.unlink(missing_ok=True)

    def _stamp(self) -> dict[str, object]:
        return {
            "unit": self.unit,
            "time": timestamp(),
            "clock_set": clock_is_set(),
            "boot": boot_id(),
            "uptime_s": round(time.monotonic(), 1),
        }
