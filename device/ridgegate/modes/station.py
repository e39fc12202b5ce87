"""The headless unit: each print is looked up, kept and logged once. The handheld builds on it."""

import logging
import math
from collections.abc import Sequence
from dataclasses import astuple, replace
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from ridgegate.errors import StoreError
from ridgegate.hardware.frames import Shot
from ridgegate.hardware.health import clock_is_set
from ridgegate.hardware.pins import Signal
from ridgegate.hardware.screen import Screen
from ridgegate.imaging.writing import file_bytes
from ridgegate.lookup import Lookup
from ridgegate.modes import screens
from ridgegate.modes.in_view import Seen, recorded_already
from ridgegate.modes.keeper import Keeper
from ridgegate.modes.outcome import Outcome
from ridgegate.modes.shutter import Preview
from ridgegate.pipeline import Analysis
from ridgegate.scene import FoundPrint
from ridgegate.store.captures import Label, Receipt
from ridgegate.store.logged_files import LoggedFiles

if TYPE_CHECKING:
    from ridgegate.modes.unit import Unit

VERDICT_S = 6.0  # before live advice may replace it
HINT_S = 0.5
GONE_S = 0.25  # an empty view for this long, and the prints have left

logger = logging.getLogger(__name__)


class Station:
    keeps_frames = False  # as well as the prints cut from them

    def __init__(self, unit: "Unit", keeper: Keeper) -> None:
        self.unit, self.keeper = unit, keeper
        self.label: Label | None = None
        self.now_s = 0.0  # the latest frame's time
        self._in_view: list[Seen[Screen]] = []
        self._resting: Screen | None = None  # the verdict on what is in view
        self._held_until_s, self._filled_s, self._repeat_s = -math.inf, 0.0, math.inf
        self._notes: tuple[str, ...] | None = () if unit.once else None
        self._last: tuple[str, ...] = ()  # for whoever looked away
        self._sealed_taken_in = False

    def preview(self, preview: Preview) -> Screen | None:
        self.now_s = preview.at_s
        if preview.hint != "empty":
            self._filled_s = self.now_s
        elif self.now_s - self._filled_s >= GONE_S:
            self.forget_view()
        if self.now_s < self._held_until_s:
            return None
        self._held_until_s = self.now_s + HINT_S
        if self._resting and preview.hint not in ("moving", "steady"):
            return self._resting
        return screens.live(preview.hint, *self.notes(), *self._last)

    def capture(self, shot: Shot) -> Screen | None:
        if shot.version is None:
            return self.examine(shot, None)
        patiently = self.unit.loop.patiently
        logged_files = patiently(lambda: self._logged_files)
        file_ref = logged_files.reference(shot.version)
        if patiently(lambda: file_ref in logged_files):
            self.unit.logged_before += 1
            return None
        screen = self.examine(shot, file_ref)
        patiently(partial(logged_files.add, file_ref))
        return screen

    def idle(self) -> Screen | None:
        self.keeper.poll()
        self._take_in_sealed()
        before, self._notes = self._notes, self.notes()
        changed = before != self._notes and self.now_s >= self._held_until_s
        return screens.live("empty", *self._notes) if changed else None

    def notes(self) -> tuple[str, ...]:
        """What every screen says."""
        return (screens.LOOKUP_OFF,) if self.keeper.why_off else ()

    def examine(self, shot: Shot, file_ref: str | None) -> Screen | None:
        return self.record(shot, self.unit.prints(shot), file_ref)

    def record(
        self, shot: Shot, prints: Sequence[FoundPrint], file_ref: str | None
    ) -> Screen | None:
        new = self._not_yet_recorded(shot, prints)
        if not new:
            self._resting = self._in_view[0].note if self._in_view else None
            return self._resting
        loop = self.unit.loop
        outcomes = [
            Outcome(shot.name, p.analysis, loop.patiently(partial(self.look_up, p.analysis)))
            for p in new
        ]
        if self.keeps_frames and not shot.version:  # which takes longer than the verdict did
            loop.show(screens.with_notes(self.verdict(outcomes), "Saving..."))
        # The gallery first, so that the log never refers to what a power cut has lost.
        outcomes = self._kept(shot, new, outcomes)
        loop.patiently(partial(self.unit.log_outcomes, outcomes, file_ref))
        self.unit.signal(_signal(outcomes))
        screen = self.verdict(outcomes)
        self._last = (f"Last: {screen.headline}",)
        for found in new:
            self.remember(found, screen)
        self._repeat_s = self.now_s + (self.unit.configuration.capture.repeat_s or math.inf)
        return self.hold(screen)

    def look_up(self, analysis: Analysis) -> Lookup | None:
        self.keeper.poll()
        case = self.label.case if self.label else None
        return self.keeper.gallery.identify(analysis, case=case) if self.keeper.gallery else None

    def keep(self, found: FoundPrint, outcome: Outcome, frame: bytes | None) -> Receipt:
        return self.store(found, outcome, frame, self.label)

    def store(
        self,
        found: FoundPrint,
        outcome: Outcome,
        frame: bytes | None,
        label: Label | None,
        *,
        retake_of: str | None = None,
        elimination: bool = False,
    ) -> Receipt:
        captures = self.keeper.captures()
        if captures is None:
            return Receipt()
        return captures.add(
            outcome.name,
            outcome.analysis,
            decision=outcome.decision,
            subject=outcome.subject,
            score=outcome.score,
            keep_image=self.unit.profile.keeps_images,
            label=label,
            frame=frame,
            details={
                "box": astuple(found.box),
                "changes": found.analysis.picture.changes,
                "clock_set": clock_is_set(),
            },
            retake_of=retake_of,
            elimination=elimination,
        )

    def verdict(self, outcomes: Sequence[Outcome]) -> Screen:
        return screens.with_notes(screens.verdicts(outcomes), *self.notes())

    def remember(self, found: FoundPrint, screen: Screen) -> None:
        self._in_view.append(Seen.of(found, screen))

    def forget_view(self) -> None:
        self._in_view, self._resting = [], None

    def hold(self, screen: Screen) -> Screen:
        """Keep it up long enough to be read, and for as long as the scene rests."""
        self._resting, self._held_until_s = screen, self.now_s + VERDICT_S
        return screen

    @cached_property
    def _logged_files(self) -> LoggedFiles:
        return LoggedFiles(self.unit.data_folder, self.unit.log)

    def _not_yet_recorded(self, shot: Shot, prints: Sequence[FoundPrint]) -> list[FoundPrint]:
        earlier = [] if shot.chosen or self.now_s >= self._repeat_s else self._in_view
        known = [(found, recorded_already(found, earlier)) for found in prints]
        self._in_view = [replace(seen, box=found.box) for found, seen in known if seen]
        return [found for found, seen in known if seen is None]

    def _kept(
        self, shot: Shot, prints: Sequence[FoundPrint], outcomes: Sequence[Outcome]
    ) -> list[Outcome]:
        originals = self.unit.profile.keeps_images and (self.keeps_frames or shot.chosen)
        encoded = cache(file_bytes)
        kept = []
        for found, outcome in zip(prints, outcomes, strict=True):
            cropped = found.picture is not found.analysis.picture
            frame = encoded(found.picture) if originals and cropped else None
            receipt = self.unit.loop.patiently(partial(self.keep, found, outcome, frame))
            kept.append(replace(outcome, receipt=receipt))
        return kept

    def _take_in_sealed(self) -> None:
        gallery = self.keeper.gallery
        if gallery is None or self._sealed_taken_in:
            return
        self._sealed_taken_in = True
        if len(self.keeper.sealed):
            self.unit.loop.show(screens.OPENING_SEALED)
            self._notes, self._held_until_s = None, -math.inf  # so that the screen is drawn again
            try:
                self.unit.log.event(
                    "unsealed", captures=self.unit.loop.lengthy(gallery.take_in_sealed)
                )
            except StoreError as error:
                logger.warning("some captures stay sealed until the next start: %s", error)


def _signal(outcomes: Sequence[Outcome]) -> Signal:
    if any(outcome.subject for outcome in outcomes):
        return "match"
    return "kept" if any(outcome.analysis.accepted for outcome in outcomes) else "retake"
