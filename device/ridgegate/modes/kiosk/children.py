"""What the gallery holds of one child, as the page tells it."""

from dataclasses import dataclass

from ridgegate.modes.kiosk.sitting import FEET
from ridgegate.positions import Position
from ridgegate.store.gallery import Gallery
from ridgegate.store.impressions import Impression
from ridgegate.store.subjects import Consent, subject_id


@dataclass(frozen=True)
class Child:
    enrolled_at: str
    consents: tuple[Consent, ...]
    impressions: tuple[Impression, ...]

    @property
    def comparable(self) -> list[Impression]:
        return [i for i in self.impressions if i.kind == "ballprint" and not i.held]

    @property
    def counts(self) -> dict[Position, int]:
        return {foot: sum(i.position == foot for i in self.comparable) for foot in FEET}

    @property
    def feet(self) -> list[Position]:
        """Those that can be verified. An impression enrolled without its side may be either."""
        return [foot for foot in FEET if any(i.position in (foot, None) for i in self.comparable)]


def child_of(gallery: Gallery, subject: str) -> Child:
    record = gallery.subject(subject)
    return Child(record.enrolled_at, tuple(record.consents), tuple(gallery.impressions(subject)))


def wristband_id(gallery: Gallery, typed: str) -> str:
    """The enrolled spelling if only capitals differ: Caps Lock must not make a second child."""
    subject = subject_id(typed)
    if subject in gallery:
        return subject
    alike = [other for other in gallery.subjects() if other.casefold() == subject.casefold()]
    return alike[0] if len(alike) == 1 else subject
