"""Putting a unit together from its configuration, and running it."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from ridgegate.configuration import Configuration, ModeName
from ridgegate.errors import ImageError
from ridgegate.hardware.displays import open_display
from ridgegate.hardware.sources import open_source
from ridgegate.hardware.watchdog import Watchdog
from ridgegate.models import Models
from ridgegate.modes import screens
from ridgegate.modes.loop import CaptureLoop
from ridgegate.modes.mode import configured_mode
from ridgegate.modes.station import Outcome, Station
from ridgegate.store.database import has_gallery
from ridgegate.store.gallery import Gallery
from ridgegate.store.score_log import ScoreLog


@dataclass(frozen=True)
class Unit:
    mode: ModeName
    configuration: Configuration
    models: Models
    data_folder: Path
    key_file: Path | None = None
    source: str = "camera"
    once: bool = False
    ppi: float | None = None

    def run(
        self, on_record: Callable[[Outcome], None], unreadable: Callable[[str, ImageError], None]
    ) -> None:
        configuration, watchdog = self.configuration, Watchdog()
        mode = configured_mode(self.mode, configuration)
        loop = CaptureLoop(open_display(mode.display, configuration.display), watchdog)
        with ExitStack() as stack:
            source = open_source(self.source, configuration, once=self.once)
            stack.enter_context(closing(source))
            gallery = None  # scoring alone needs no key
            if mode.keeps_images or (mode.searches and has_gallery(self.data_folder)):
                gallery = Gallery(self.data_folder, self.key_file, models=self.models)
                stack.enter_context(gallery)
            watchdog.ready()
            if gallery:
                gallery.rebuild_templates(after_each=watchdog.progressed)
            log = ScoreLog(self.data_folder)
            station = Station(mode, configuration, self.models, log, gallery, self.ppi, on_record)
            loop.show(screens.READY)
            loop.run(source.frames(), station.handle, unreadable)
