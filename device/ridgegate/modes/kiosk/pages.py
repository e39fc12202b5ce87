"""A page is what the screen shows, with all that may be done from there.

It alone holds the child whom it is about, so to leave it is to forget them. A request can only
choose among its actions, so nobody reaches a step, or a supervisor's tool, by another way.
"""

from __future__ import annotations

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

from ridgegate.modes.kiosk.sitting import Sitting
from ridgegate.pipeline import Analysis

if TYPE_CHECKING:
    from ridgegate.modes.kiosk.records import Records
    from ridgegate.modes.unit import Unit
    from ridgegate.store.gallery import Gallery
    from ridgegate.store.staff import Staff

Form: TypeAlias = Mapping[str, str]
Action: TypeAlias = Callable[[Form], "Page"]


@dataclass(frozen=True)
class Camera:
    """The page wants pictures. `on_print` may answer with the next page."""

    sitting: Sitting
    on_print: Callable[[Analysis], Page | None]


@dataclass(frozen=True, eq=False)
class Page:
    name: str  # of its template
    values: Mapping[str, object] = field(default_factory=dict)
    actions: Mapping[str, Action] = field(default_factory=dict)
    camera: Camera | None = None
    token: str = field(default_factory=lambda: secrets.token_hex(8))


@dataclass(frozen=True)
class Shift:
    """Who is signed in, and what they work with."""

    staff: Staff
    gallery: Gallery
    records: Records
    unit: Unit


def done(headline: str, *lines: str, then: Callable[[], Page] | None = None) -> Page:
    values = {"headline": headline, "lines": lines, "back": "back" if then else "home"}
    return Page("done", values, {"back": lambda _: then()} if then else {})


def question(
    text: str, consequence: str, yes: str, agree: Callable[[], Page], back: Callable[[], Page]
) -> Page:
    """What cannot be undone is asked first."""
    return Page(
        "supervisor/question",
        {"question": text, "consequence": consequence, "yes": yes},
        {"agree": lambda _: agree(), "back": lambda _: back()},
    )
