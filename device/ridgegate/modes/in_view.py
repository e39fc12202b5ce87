"""Which prints of a live scene are recorded already."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from ridgegate.imaging.locating import Box
from ridgegate.matching.comparison import compared
from ridgegate.ridges.template import Template
from ridgegate.scene import FoundPrint

SAME_PRINT_SCORE = 35.0
SAME_PLACE_OVERLAP = 0.5

Note = TypeVar("Note")


@dataclass(frozen=True, eq=False)
class Seen(Generic[Note]):
    template: Template
    box: Box
    accepted: bool
    note: Note

    @classmethod
    def of(cls, found: FoundPrint, note: Note) -> "Seen[Note]":
        return cls(found.analysis.template, found.box, found.analysis.accepted, note)


def same_print(found: FoundPrint, earlier: Sequence[Seen[Note]]) -> Seen[Note] | None:
    """Known by its ridges, wherever it has moved."""
    template, matcher = found.analysis.template, found.analysis.models["matcher"]
    nearest_first = sorted(earlier, key=lambda seen: -seen.box.overlap(found.box))
    for seen in nearest_first:
        if compared(template, seen.template, matcher).score >= SAME_PRINT_SCORE:
            return seen
    return None


def recorded_already(found: FoundPrint, in_view: Sequence[Seen[Note]]) -> Seen[Note] | None:
    """A good picture after a poor one is new. A poor one may be too poor to know by its ridges."""
    if found.analysis.accepted:
        return same_print(found, [seen for seen in in_view if seen.accepted])
    in_place = (seen for seen in in_view if seen.box.overlap(found.box) > SAME_PLACE_OVERLAP)
    return next(in_place, None) or same_print(found, in_view)
