"""Putting a unit together from its configuration, and running it."""

import fcntl
import logging
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from ridgegate.arrays import Array
from ridgegate.configuration import Configuration, ModeName
from ridgegate.errors import ImageError, RidgegateError, StoreError
from ridgegate.hardware.frames import FrameSource, Shot
from ridgegate.hardware.pins import Pins, Signal
from ridgegate.hardware.sources import open_source
from ridgegate.hardware.status import StatusDisplay
from ridgegate.imaging.calibration import Calibration, load_calibration
from ridgegate.imaging.plane import MM_PER_INCH, Plane
from ridgegate.imaging.reading import Picture, prints_of, read_picture
from ridgegate.imaging.resolution import stated_resolution
from ridgegate.kinds import Kind
from ridgegate.models import Models
from ridgegate.modes import screens
from ridgegate.modes.handheld import Handheld
from ridgegate.modes.heartbeat import Heartbeat
from ridgegate.modes.keeper import Keeper
from ridgegate.modes.loop import Behaviour, CaptureLoop
from ridgegate.modes.outcome import Outcome
from ridgegate.modes.profile import profile_of
from ridgegate.modes.shutter import Shutter
from ridgegate.modes.station import Station
from ridgegate.scene import ONE_PRINT_PIXELS, FoundPrint, find_prints
from ridgegate.store.disk import make_folder, store_errors
from ridgegate.store.score_log import ScoreLog

logger = logging.getLogger(__name__)


def _report_unreadable(_name: str, error: ImageError) -> None:
    logger.warning("%s", error)


@dataclass(eq=False)
class Unit:
    mode: ModeName
    configuration: Configuration
    models: Models
    data_folder: Path
    key_file: Path | None = None
    source: str | FrameSource = "camera"
    once: bool = False
    ppi: float | None = None
    on_record: Callable[[Outcome], None] = lambda _: None
    on_unreadable: Callable[[str, ImageError], None] = _report_unreadable

    def __post_init__(self) -> None:
        configuration = self.configuration
        stated_resolution("auto", self.ppi, None, None)  # a wrong ppi is refused before any frame
        self.profile = profile_of(self.mode, configuration)
        self.log = ScoreLog(self.data_folder, configuration.log.max_megabytes)
        self.shutter = Shutter(configuration.capture.repeat_s)
        self.signal: Callable[[Signal], None] = lambda _: None
        self.logged_before = 0  # files that were passed over, as the log has them already
        self.powering_off = False
        self._calibration: Calibration | None = None
        self._stopping = threading.Event()

    def run(self) -> None:
        """Until `stop`, or with `once` until the source is used up."""
        display = StatusDisplay(self.profile.display, self.configuration.display)
        heartbeat = Heartbeat(self.log, self.data_folder, self.configuration.log.heartbeat_s)
        self.loop = CaptureLoop(
            self.shutter, heartbeat, display.show, self._stopping, patient=not self.once
        )
        with closing(display), ExitStack() as stack:
            pins = Pins(self.configuration.pins, self.shutter.press, self._power_off)
            self.signal = stack.enter_context(closing(pins)).signal
            try:
                stack.enter_context(_sole_user(self.data_folder))
                self._run_to_the_end()
            except RidgegateError as error:
                self.loop.show(screens.fault(error))
                if not self.powering_off:
                    raise
                logger.warning("powering off after a fault: %s", error)
            else:
                if not self.once:
                    self.loop.show(screens.OFF if self.powering_off else screens.NOT_RUNNING)

    def stop(self) -> None:
        """From any thread or a signal handler. A capture under way is finished first."""
        self._stopping.set()

    def pictures(self, shot: Shot) -> list[Picture]:
        if isinstance(shot.content, Path):
            return [read_picture(source) for source in prints_of(shot.content)]
        return [Picture(shot.content)]

    def prints(self, shot: Shot) -> list[FoundPrint]:
        """Best first. A chosen shot always gives one; another, only those that it really shows."""
        return self.prints_in(self.pictures(shot), shot)

    def prints_in(
        self,
        pictures: Sequence[Picture],
        shot: Shot,
        kind: Kind | None = None,
        ruled_out_px: Sequence[Array] = (),
    ) -> list[FoundPrint]:
        prints = []
        for picture in pictures:
            find = partial(
                find_prints,
                picture,
                self.ppi,
                kind or self.profile.kind,
                calibration=self._plane(picture) if shot.own_camera else None,
                resolution=self.configuration.capture.resolution,
                models=self.models,
                ruled_out_px=ruled_out_px,
            )
            # On a small Pi, one huge file could outlast the watchdog at every start.
            huge = shot.version and picture.grey.size > ONE_PRINT_PIXELS
            prints += self.loop.lengthy(find) if huge else find()
            self.loop.watchdog.progressed()
        prints = [found for found in prints if shot.chosen or found.evident]
        if not prints:
            self.shutter.found_nothing()
        return prints

    def log_outcomes(self, outcomes: Sequence[Outcome], file_ref: str | None = None) -> None:
        self.log.append(
            *({"mode": self.mode, **o.log_fields(), "file_ref": file_ref} for o in outcomes)
        )
        for outcome in outcomes:
            self.on_record(outcome)

    def _run_to_the_end(self) -> None:
        self.log.event("start", mode=self.mode, models=self.models.version)
        try:
            with closing(self._opened_source()) as source, self._behaviour() as behaviour:
                self.loop.watchdog.ready()
                self.loop.show(behaviour.idle())
                self.loop.run(source, behaviour, self.on_unreadable)
        except RidgegateError as error:
            # Of the rest, the message may hold a file's name.
            cause = str(error) if isinstance(error, OSError) else type(error).__name__
            self.log.event("fault", cause=cause)
            raise
        self.log.event("stop")

    def _opened_source(self) -> FrameSource:
        camera = self.configuration.camera
        if camera.calibration_ppi is None:
            self._calibration = load_calibration(self.data_folder)
        if self._calibration and self._calibration.focus_dioptres is not None:
            camera = replace(camera, focus_dioptres=self._calibration.focus_dioptres)
        if isinstance(self.source, str):
            return open_source(self.source, camera, once=self.once)
        return self.source

    def _behaviour(self) -> AbstractContextManager[Behaviour]:
        if self.mode != "kiosk":
            return self._station()
        from ridgegate.modes.kiosk import open_kiosk  # only the kiosk pays for a web framework

        return open_kiosk(self)

    @contextmanager
    def _station(self) -> Iterator[Station]:
        keeps_images = self.profile.keeps_images
        keeper = Keeper(
            self.data_folder, self.key_file, self.models, self.log, keeps_images=keeps_images
        )
        with closing(keeper):
            keeper.poll()
            yield (Handheld if self.mode == "field" else Station)(self, keeper)

    def _plane(self, picture: Picture) -> Plane | None:
        if ppi := self.configuration.camera.calibration_ppi:
            return Plane(np.diag([MM_PER_INCH / ppi, MM_PER_INCH / ppi, 1]))
        if self._calibration and self._calibration.size_px != picture.grey.shape[::-1]:
            logger.warning("the calibration is another camera's, and is not used: calibrate again")
            self._calibration = None
        return self._calibration.plane if self._calibration else None

    def _power_off(self) -> None:
        self.powering_off = True
        self.stop()


@contextmanager
def _sole_user(data_folder: Path) -> Iterator[None]:
    """Two units on one folder would each log the same files."""
    with store_errors(data_folder):
        make_folder(data_folder)
        # For reading, or the card could not be remounted.
        lock = os.fdopen(os.open(data_folder / "run.lock", os.O_RDONLY | os.O_CREAT, 0o600))
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise StoreError(f"{data_folder}: a unit is running on this folder already") from error
        yield
