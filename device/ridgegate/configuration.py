"""A unit's settings: one TOML file, with one table for each dataclass here."""

import math
import re
import tomllib
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from types import NoneType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from ridgegate.errors import UsageError
from ridgegate.kinds import Kind, ResolutionMethod

ModeName = Literal["field", "kiosk", "headless"]
DisplayDriver = Literal["none", "terminal", "png", "ssd1306", "sh1106", "st7789"]


def _check_range(name: str, value: float | None, low: float, high: float) -> None:
    if value is not None and not low <= value <= high:
        raise UsageError(f"{name} must be from {low} to {high}, not {value:g}")


@dataclass(frozen=True)
class CaptureSettings:
    kind: Kind | None = None  # None, here and below, leaves the choice to the mode
    keep_images: bool | None = None
    resolution: ResolutionMethod = "auto"
    repeat_s: float | None = None  # None records a print that stays in view once


@dataclass(frozen=True)
class CameraSettings:
    calibration_ppi: float | None = None
    focus_dioptres: float | None = None
    timeout_s: float = 5.0

    def __post_init__(self) -> None:
        _check_range("camera.calibration_ppi", self.calibration_ppi, 100, 20_000)


@dataclass(frozen=True)
class DisplaySettings:
    driver: DisplayDriver | None = None
    quarter_turns: Literal[0, 1, 2, 3] = 0
    i2c_address: int = 0x3C
    png_file: Path = Path("screen.png")
    font_file: Path | None = None

    def __post_init__(self) -> None:
        _check_range("display.i2c_address", self.i2c_address, 0x08, 0x77)


@dataclass(frozen=True)
class PinSettings:
    """BCM numbers; None where nothing is wired."""

    button: int | None = None
    lamp: int | None = None
    led: int | None = None
    buzzer: int | None = None

    def __post_init__(self) -> None:
        wired = {name: pin for name, pin in vars(self).items() if pin is not None}
        for name, pin in wired.items():
            _check_range(f"pins.{name}", pin, 2, 27)
            if len(sharing := [other for other in wired if wired[other] == pin]) > 1:
                raise UsageError(f"pins {' and '.join(sharing)} are both on GPIO {pin}")


@dataclass(frozen=True)
class LogSettings:
    max_megabytes: float = 500.0
    heartbeat_s: float = 3600.0

    def __post_init__(self) -> None:
        _check_range("log.max_megabytes", self.max_megabytes, 0.1, 100_000)


@dataclass(frozen=True)
class UsbSettings:
    folder: Path = Path("/media/ridgegate")


@dataclass(frozen=True)
class KioskSettings:
    port: int = 8517  # 0 takes any that is free
    idle_lock_s: float = 120.0

    def __post_init__(self) -> None:
        _check_range("kiosk.port", self.port, 0, 65535)


@dataclass(frozen=True)
class Configuration:
    capture: CaptureSettings = CaptureSettings()
    camera: CameraSettings = CameraSettings()
    display: DisplaySettings = DisplaySettings()
    pins: PinSettings = PinSettings()
    log: LogSettings = LogSettings()
    usb: UsbSettings = UsbSettings()
    kiosk: KioskSettings = KioskSettings()


def load_configuration(path: Path | None) -> Configuration:
    """The defaults where there is no path. Unknown keys and wrong values raise `UsageError`."""
    if path is None:
        return Configuration()
    try:
        tables = _parsed(path.read_text("utf-8-sig"))
        configuration: Configuration = _checked(tables, Configuration, "")
    except UnicodeDecodeError as error:
        raise UsageError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from error
    return configuration


def _parsed(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        # Its message names no cause. Spelt out, a curly quote or a no-break space shows itself.
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1 if place else -1].partition("#")[0].rstrip(" ")
        hint = 'write [table] or name = value, with true, false or "straight quotes"'
        raise UsageError(f"{error}: {line!a}; {hint}") from error


def _checked(value: Any, wanted: Any, name: str) -> Any:
    """A TOML value as the type that its field is annotated with."""
    if NoneType in get_args(wanted):
        wanted = get_args(wanted)[0]
    if is_dataclass(wanted):
        return _checked_table(value, wanted, name)
    if get_origin(wanted) is Literal:
        choices = get_args(wanted)
        if type(value) is not type(choices[0]) or value not in choices:
            raise UsageError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}")
        return value
    written_as, in_words = _WRITTEN_AS[wanted]
    if type(value) not in written_as or (wanted is float and not 0 < wanted(value) < math.inf):
        raise UsageError(f"{name} must be {in_words}, not {value!r}")
    return Path(value).expanduser() if wanted is Path else wanted(value)


def _checked_table(table: object, wanted: Any, name: str) -> Any:
    if not isinstance(table, dict):
        raise UsageError(f"{name} must be a table, headed [{name}]")
    types, prefix = get_type_hints(wanted), f"{name}." if name else ""
    if unknown := sorted(table.keys() - types.keys()):
        for home, settings in get_type_hints(Configuration).items():
            if unknown[0] in get_type_hints(settings):
                raise UsageError(f"{unknown[0]} belongs under [{home}]")
        raise UsageError(f"unknown setting {prefix}{unknown[0]}; known are {', '.join(types)}")
    return wanted(**{key: _checked(table[key], types[key], prefix + key) for key in table})


_WRITTEN_AS: dict[Any, tuple[tuple[type, ...], str]] = {
    bool: ((bool,), "true or false"),
    int: ((int,), "a whole number"),
    float: ((int, float), "a number above 0"),
    Path: ((str,), "a path in quotes"),
}
