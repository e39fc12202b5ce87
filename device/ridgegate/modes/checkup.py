"""Examining each part of a unit. A fault stops it working; a warning does not."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ridgegate.configuration import Configuration, ModeName, load_configuration
from ridgegate.errors import HardwareError, PassphraseError, RidgegateError
from ridgegate.hardware import health
from ridgegate.modes.profile import profile_of
from ridgegate.text import counted

# Each check imports its own libraries, so that a broken one is a finding and not a traceback.
if TYPE_CHECKING:
    from ridgegate.models import Models

MATE_SCORE = 40.0
SLOW_S = 10.0
LOW_MEGABYTES = 1000
THROTTLING_C = 80.0
DARK_GREY = 20
SETTLING_FRAMES = 5  # for the exposure
SWAPS = Path("/proc/swaps")
UNDERVOLTAGE_ALARMS = Path("/sys/class/hwmon"), "*/in0_lcrit_alarm"
REINSTALL = "run the installer again"


@dataclass(frozen=True)
class Finding:
    status: Literal["ok", "warning", "fault"]
    detail: str
    remedy: str | None = None


@dataclass
class Checkup:
    mode: ModeName
    source: str
    configuration_file: Path | None
    data_folder: Path | None
    key_file: Path | None
    models_folder: Path | None
    sample_prints: Path

    def __post_init__(self) -> None:
        self._settings = Configuration()
        self._frame_size_px: tuple[int, ...] | None = None

    def findings(self) -> Iterator[tuple[str, Finding]]:
        # With each, the remedy for an error that it raises. A check that does not apply gives None.
        checks: dict[str, tuple[Callable[[], Finding | None], str]] = {
            "settings": (self._configuration, "correct it; the checks below use the defaults"),
            "camera": (self._camera, "reseat its cable with the power off; stop what else uses it"),
            "calibration": (self._calibration, "run `ridgegate calibrate`"),
            "display": (self._display, "check its wiring, and [display] in the settings"),
            "pins": (self._pins, "check [pins] in the settings, and that nothing else uses them"),
            "models": (self._models, f"{REINSTALL}, or copy the retrained models again"),
            "pipeline": (self._pipeline, "mend the models first"),
            "key": (self._key, "use this gallery's own key, or restore a backup"),
            "clock": (_clock, ""),
            "disk": (self._disk, "check the data folder's path and owner"),
            "swap": (_swap, ""),
            "temperature": (_temperature, ""),
            "power": (_power, ""),
        }
        for name, (check, remedy) in checks.items():
            try:
                finding = check()
            except (RidgegateError, OSError) as error:
                finding = Finding("fault", str(error), remedy)
            except Exception as error:
                finding = Finding("fault", f"{type(error).__name__}: {error}", REINSTALL)
            if finding:
                yield name, finding

    def _configuration(self) -> Finding:
        self._settings = load_configuration(self.configuration_file)
        return Finding("ok", f"{self.mode}; {self.configuration_file or 'the defaults'}")

    def _camera(self) -> Finding:
        from ridgegate.hardware.camera import CameraSource
        from ridgegate.hardware.sources import open_source

        if self.source != "camera":
            try:
                open_source(self.source, self._settings.camera, once=True).close()
                if Path(self.source).is_dir():
                    next(Path(self.source).iterdir(), None)
            except (RidgegateError, OSError) as error:
                return Finding("fault", str(error), "check that it exists, and who may read it")
            return Finding("ok", f"none: frames come from {self.source}")
        try:
            camera = CameraSource(self._settings.camera)
        except HardwareError as error:
            if not isinstance(error.__cause__, ImportError | ValueError):
                raise
            remedy = "use the installer, which gives picamera2 the system's own numpy"
            return Finding("fault", str(error), remedy)
        with closing(camera), closing(camera.frames()) as frames:
            grey = next(islice(frames, SETTLING_FRAMES, None)).full()
        self._frame_size_px = width, height = grey.shape[::-1]
        if grey.mean() < DARK_GREY:
            return Finding(
                "warning", f"{width} x {height}, but dark", "uncover the lens; add light"
            )
        return Finding("ok", f"{width} x {height}")

    def _calibration(self) -> Finding | None:
        from ridgegate.imaging.calibration import load_calibration

        if self.source != "camera" or self.data_folder is None:
            return None
        if ppi := self._settings.camera.calibration_ppi:
            return Finding("ok", f"{ppi:.0f} ppi, from the settings")
        remedy = "run `ridgegate calibrate`"
        if (calibration := load_calibration(self.data_folder)) is None:
            return Finding("warning", "none, so that resolution is only estimated", remedy)
        if self._frame_size_px not in (None, calibration.size_px):
            return Finding("warning", "it is another camera's, and is not used", remedy)
        return Finding("ok", f"{calibration.ppi:.0f} ppi")

    def _display(self) -> Finding:
        from ridgegate.hardware.displays import open_display
        from ridgegate.hardware.screen import Screen

        driver = profile_of(self.mode, self._settings).display
        if driver in ("none", "terminal"):
            if self.mode == "field":
                remedy = "set `driver` under [display] in the settings"
                return Finding("warning", "a handheld with no panel shows no verdict", remedy)
            return Finding("ok", "no panel is set")
        open_display(driver, self._settings.display).show(Screen("DOCTOR", ("The display works.",)))
        return Finding("ok", f"{driver} took a test screen")

    def _pins(self) -> Finding | None:
        pins = {name: pin for name, pin in vars(self._settings.pins).items() if pin is not None}
        for name, pin in pins.items():
            try:
                import gpiozero

                gpiozero.GPIODevice(pin).close()
            except Exception as error:  # gpiozero and the libraries under it share no base class
                raise OSError(f"the {name} on GPIO {pin} does not open: {error}") from error
        if self.mode == "field" and "button" not in pins:
            remedy = "set `button` under [pins] in the settings"
            return Finding("warning", "a handheld with no button cannot be switched off", remedy)
        wired = ", ".join(f"{name} on GPIO {pin}" for name, pin in pins.items())
        return Finding("ok", wired) if pins else None

    @cached_property
    def _loaded_models(self) -> "Models":
        from ridgegate.models import load_models

        return load_models(self.models_folder)

    def _models(self) -> Finding:
        return Finding("ok", f"version {self._loaded_models.version}; checksums agree")

    def _pipeline(self) -> Finding:
        from ridgegate.pipeline import analyze, compare

        first, stranger = (
            analyze(self.sample_prints / f"{name}.png", models=self._loaded_models)
            for name in ("first", "stranger")
        )
        stranger_score = compare(stranger, first).score  # and the models are now warm
        started_s = time.perf_counter()
        second = analyze(self.sample_prints / "second.png", models=self._loaded_models)
        analysed_s = time.perf_counter()
        mate_score = compare(second, first).score
        analysis_s, comparison_s = analysed_s - started_s, time.perf_counter() - analysed_s
        if not stranger_score < MATE_SCORE <= mate_score:
            scores = f"one finger scores {mate_score:.0f}, and two score {stranger_score:.0f}"
            return Finding("fault", f"on the sample prints {scores}", f"{REINSTALL}, or retrain")
        times = f"{analysis_s * 1000:.0f} ms to score a print, {comparison_s * 1000:.0f} to compare"
        if analysis_s > SLOW_S:
            return Finding("warning", times, "stop other programs; see temperature and power")
        return Finding("ok", times)

    def _key(self) -> Finding:
        from ridgegate.store import keys, owner
        from ridgegate.store.database import has_gallery
        from ridgegate.store.gallery import Gallery
        from ridgegate.store.sealed import SealedCaptures

        if (folder := self.data_folder) is None:
            return Finding("ok", "not checked, since no --data is given")
        if not (has_gallery(folder) or owner.has_owner(folder)):
            if self.mode == "headless" and not self._settings.capture.keep_images:
                return Finding("ok", "none is needed to log scores")
            remedy = "install with --key-stick, or run `ridgegate key create --data DIR`"
            return Finding("warning", "there is no gallery yet", remedy)
        if not (path := keys.key_path(self.key_file)).exists():
            waiting = counted(len(SealedCaptures(folder)), "sealed capture")
            detail = f"lookup off: there is no {path}; {waiting} to take in"
            return Finding("warning", detail, "plug in the key stick, or give --key")
        try:
            key = keys.read_key(path)
        except PassphraseError:
            return Finding("ok", "behind its passphrase, so that the gallery was not opened")
        with Gallery(folder, key, create=False) as gallery:
            subjects = counted(len(gallery.subjects()), "subject")
        return Finding("ok", f"it opens the gallery of {subjects}")

    def _disk(self) -> Finding:
        from ridgegate.store.disk import obstacle

        folder = (self.data_folder or Path()).absolute()
        folder = next(place for place in (folder, *folder.parents) if place.exists())
        free = f"{(megabytes := health.free_megabytes(folder)):,} MB free"
        remedy = "export and erase finished cases, or move to a larger card"
        if cause := obstacle(folder):
            if "full" not in cause:
                remedy = "check the folder's owner; a card that turned read-only is worn out"
            return Finding("fault", f"{folder}: {cause}", remedy)
        return (
            Finding("warning", free, remedy) if megabytes < LOW_MEGABYTES else Finding("ok", free)
        )


def _clock() -> Finding:
    now = time.strftime("%Y-%m-%d %H:%M %Z")
    if health.clock_is_set():
        return Finding("ok", now)
    detail = f"{now}, set by neither a network nor a clock with a battery"
    return Finding("warning", detail, "fit such a clock, and join a network once to set it")


def _swap() -> Finding | None:
    areas = (
        [line.split()[0] for line in SWAPS.read_text().splitlines()[1:]] if SWAPS.exists() else []
    )
    if on_disk := [area for area in areas if not area.startswith("/dev/zram")]:
        detail = f"{', '.join(on_disk)} can put the key and prints on the card"
        return Finding("warning", detail, "reboot after installing, or take it out of /etc/fstab")
    return None


def _temperature() -> Finding:
    if (degrees := health.temperature_c()) is None:
        return Finding("ok", "this machine has no sensor")
    if degrees >= THROTTLING_C:
        remedy = "fit a heat sink or a fan, and keep the unit out of the sun"
        return Finding("warning", f"{degrees:.0f} C, at which the processor slows down", remedy)
    return Finding("ok", f"{degrees:.0f} C")


def _power() -> Finding | None:
    folder, pattern = UNDERVOLTAGE_ALARMS
    if any(alarm.read_text().strip() == "1" for alarm in folder.glob(pattern)):
        remedy = "use a stronger supply or a shorter cable"
        return Finding(
            "warning", "the voltage is too low, which can damage the card's data", remedy
        )
    return None
