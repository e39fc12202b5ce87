"""What sets the three modes apart."""

from dataclasses import dataclass, replace

from ridgegate.configuration import Configuration, DisplayDriver, ModeName
from ridgegate.kinds import Kind


@dataclass(frozen=True)
class Mode:
    name: ModeName
    kind: Kind
    searches: bool
    keeps_images: bool
    display: DisplayDriver


_MODES = (
    Mode("field", "mark", searches=True, keeps_images=True, display="terminal"),
    # Nobody has given consent yet, so the kiosk neither keeps a child's print nor searches by it.
    Mode("kiosk", "ballprint", searches=False, keeps_images=False, display="terminal"),
    # Under systemd the terminal is the journal, where no ID belongs.
    Mode("headless", "print", searches=True, keeps_images=False, display="none"),
)


def configured_mode(name: ModeName, configuration: Configuration) -> Mode:
    mode = next(mode for mode in _MODES if mode.name == name)
    keep_images = configuration.capture.keep_images
    return replace(
        mode,
        kind=configuration.capture.kind or mode.kind,
        keeps_images=mode.keeps_images if keep_images is None else keep_images,
        display=configuration.display.driver or mode.display,
    )
