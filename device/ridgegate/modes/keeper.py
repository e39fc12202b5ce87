"""The gallery while its key is there, and sealed captures while it is not."""

import logging
import math
import time
from pathlib import Path

from ridgegate.errors import StoreError
from ridgegate.models import Models
from ridgegate.store.captures import Captures
from ridgegate.store.database import had_gallery, has_gallery
from ridgegate.store.gallery import Gallery
from ridgegate.store.keys import KeySource
from ridgegate.store.score_log import ScoreLog
from ridgegate.store.sealed import SealedCaptures

POLL_S = 2.0

logger = logging.getLogger(__name__)


def units_gallery(folder: Path, key: KeySource, models: Models) -> Gallery:
    """Never an empty one in place of one that has gone: it would answer "not found" to all."""
    return Gallery(folder, key, models=models, create=not had_gallery(folder))


class Keeper:
    def __init__(
        self,
        data_folder: Path,
        key_file: Path | None,
        models: Models,
        log: ScoreLog,
        *,
        keeps_images: bool,
    ) -> None:
        self.gallery: Gallery | None = None
        self.sealed = SealedCaptures(data_folder)
        self.why_off: str | None = None  # None also where there is no gallery, and no need of one
        self._folder, self._key_file, self._models = data_folder, key_file, models
        self._log, self._keeps_images = log, keeps_images
        self._due_s = -math.inf

    def poll(self) -> None:
        """Open the gallery as soon as it and its key are there."""
        if self.gallery or time.monotonic() < self._due_s:
            return
        self._due_s = time.monotonic() + POLL_S
        try:
            if self._keeps_images or has_gallery(self._folder) or had_gallery(self._folder):
                self.gallery = units_gallery(self._folder, self._key_file, self._models)
                self.gallery.start_rebuild()
        except StoreError as error:
            if str(error) != self.why_off:
                logger.warning("lookup off: %s", error)
                self._log.event("lookup_off", cause=str(error))
            self.why_off = str(error)
        else:
            if self.why_off:
                self._log.event("lookup_on")
            self.why_off = None

    def captures(self) -> Captures | SealedCaptures | None:
        """Where a capture goes; None if its score is all that is kept."""
        self.poll()
        if self.gallery:
            return self.gallery.captures
        return self.sealed if self._keeps_images else None

    def close(self) -> None:
        if self.gallery:
            self.gallery.close()
