"""What sets the three modes apart, before any of them runs."""

from dataclasses import dataclass, replace

from ridgegate.configuration import Configuration, DisplayDriver, ModeName
from ridgegate.kinds import Kind


@dataclass(frozen=True)
class Profile:
    kind: Kind
    keeps_images: bool
    display: DisplayDriver


_DEFAULTS: dict[ModeName, Profile] = {
    "field": Profile("mark", keeps_images=True, display="terminal"),
    "kiosk": Profile("ballprint", keeps_images=False, display="none"),
    "headless": Profile("print", keeps_images=False, display="none"),
}


def profile_of(mode: ModeName, configuration: Configuration) -> Profile:
    default, keep_images = _DEFAULTS[mode], configuration.capture.keep_images
    return replace(
        default,
        kind=configuration.capture.kind or default.kind,
        keeps_images=default.keeps_images if keep_images is None else keep_images,
        display=configuration.display.driver or default.display,
    )
