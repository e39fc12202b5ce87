"""The kiosk's gallery: locked until there is a key, and kept within the retention period."""

import logging
import time
from pathlib import Path

from ridgegate.errors import ClockError, PassphraseError, StoreError
from ridgegate.models import Models
from ridgegate.modes.keeper import units_gallery
from ridgegate.store.gallery import Gallery
from ridgegate.store.keys import Key, read_key

SWEEP_S = 3600.0

logger = logging.getLogger(__name__)


class Records:
    def __init__(self, folder: Path, key_file: Path | None, models: Models) -> None:
        self._folder, self._key_file, self._models = folder, key_file, models
        self._sweep_at = 0.0
        self.gallery: Gallery | None = None
        self.needs_passphrase = False
        self.fault = ""  # why they are locked, if not for want of the passphrase
        self.overdue = False  # some are so far past their time that the clock is in doubt

    def look_for_key(self) -> None:
        """The key may come at any time, on a stick."""
        if self.gallery is not None:
            return
        try:
            self._open(self._key_file)
        except StoreError as error:
            self.needs_passphrase, self.fault = isinstance(error, PassphraseError), str(error)

    def unlock(self, passphrase: str) -> None:
        if self.gallery is None:
            self._open(read_key(self._key_file, passphrase))

    def sweep_when_due(self) -> None:
        if self.gallery is None or time.monotonic() < self._sweep_at:
            return
        self._sweep_at = time.monotonic() + SWEEP_S
        try:
            self.gallery.retention.erase_expired()
            self.overdue = False
        except (ClockError, StoreError) as error:
            logger.warning("records past their retention period were not erased: %s", error)
            self.overdue = True

    def close(self) -> None:
        if self.gallery is not None:
            self.gallery.close()

    def _open(self, key: Path | Key | None) -> None:
        self.gallery = units_gallery(self._folder, key, self._models)
        self.sweep_when_due()
        self.gallery.start_rebuild()
