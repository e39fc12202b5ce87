"""The handheld: labels from QR cards, linked retakes, elimination prints and USB sticks."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING

from ridgegate.cards import Card, parsed_card
from ridgegate.errors import EnrolmentError, UsageError
from ridgegate.hardware.frames import Shot
from ridgegate.hardware.screen import Screen
from ridgegate.imaging.qr import qr_codes
from ridgegate.modes import screens
from ridgegate.modes.in_view import SAME_PLACE_OVERLAP, Seen, same_print
from ridgegate.modes.keeper import Keeper
from ridgegate.modes.outcome import Outcome
from ridgegate.modes.shutter import Preview
from ridgegate.modes.station import Station
from ridgegate.modes.transfers import Transfers
from ridgegate.scene import FoundPrint
from ridgegate.store.captures import Label, Receipt
from ridgegate.store.gallery import Gallery

if TYPE_CHECKING:
    from ridgegate.modes.unit import Unit

EXAMINERS_PPI = 1000
PPI_TOLERANCE = 0.99  # of a measured resolution
REMEMBERED_TAKES = 12
RETAKE_WITHIN_S = 60.0
ELIMINATION_S = 60.0


class Handheld(Station):
    keeps_frames = True
    label: Label

    def __init__(self, unit: "Unit", keeper: Keeper) -> None:
        super().__init__(unit, keeper)
        self.label = Label()
        self._transfers = Transfers(unit, keeper)
        self._takes: deque[Seen[str]] = deque(maxlen=REMEMBERED_TAKES)  # noted: the first take
        self._this_frames_takes: list[Seen[str]] = []
        self._retake_until_s = -math.inf
        self._keeping_a_finger = False
        self._eliminating: str | None = None
        self._eliminating_until_s = 0.0

    def preview(self, preview: Preview) -> Screen | None:
        if preview.at_s > self._eliminating_until_s:
            self._eliminating = None
        return super().preview(preview)

    def idle(self) -> Screen | None:
        screen, copied = super().idle(), self._transfers.poll()
        return self.hold(copied) if copied else screen

    def notes(self) -> tuple[str, ...]:
        label = self.label
        job = ", ".join(part for part in (label.case, label.exhibit) if part)
        finger = f"Next: the finger of {self._eliminating}" if self._eliminating else ""
        return tuple(note for note in (finger, *super().notes(), job) if note)

    def examine(self, shot: Shot, file_ref: str | None) -> Screen | None:
        pictures = self.unit.pictures(shot)
        codes = qr_codes(pictures[0].grey)
        said = self._obey([code.text for code in codes])
        prints = self.unit.prints_in(
            pictures,
            shot,
            kind="photo" if self._eliminating else None,
            ruled_out_px=[code.outline_px for code in codes],
        )
        pressed = shot.chosen and not shot.version
        if said and not pressed and not any(found.evident for found in prints):
            self.forget_view()
            return self.hold(said)
        if said and said.tone == "bad" and not shot.chosen:  # not under labels known to be wrong
            return self.hold(said)
        if not (self._eliminating and prints):
            return self.record(shot, prints, file_ref)
        screen = self._eliminate(self._eliminating, prints[0])
        if shot.chosen:  # kept too; as a match, it is erased with them
            self._keeping_a_finger = True
            try:
                self.record(shot, prints, file_ref)
            finally:
                self._keeping_a_finger = False
        self.remember(prints[0], screen)
        return self.hold(screen)

    def record(
        self, shot: Shot, prints: Sequence[FoundPrint], file_ref: str | None
    ) -> Screen | None:
        if shot.version:  # the next file is no nearer, in time or place, than any other
            self._retake_until_s = -math.inf
        screen = super().record(shot, prints, file_ref)
        if self._this_frames_takes:  # only now: neighbours in one frame are not retakes
            self._takes.extend(self._this_frames_takes)
            self._this_frames_takes, self._retake_until_s = [], self.now_s + RETAKE_WITHIN_S
        return screen

    def keep(self, found: FoundPrint, outcome: Outcome, frame: bytes | None) -> Receipt:
        if self._keeping_a_finger:
            label = replace(self.label, exhibit=None)
            return self.store(found, outcome, frame, label, elimination=True)
        first_take = self._first_take(found)
        receipt = self.store(found, outcome, frame, self.label, retake_of=first_take)
        if receipt.capture_ref:
            self._this_frames_takes.append(Seen.of(found, first_take or receipt.capture_ref))
        return receipt

    def verdict(self, outcomes: Sequence[Outcome]) -> Screen:
        ppis = [outcome.analysis.ppi for outcome in outcomes if outcome.analysis.ppi]
        notes = []
        if any(self._is_elimination(outcome.subject) for outcome in outcomes):
            notes.append("An elimination print")
        if ppis and min(ppis) < PPI_TOLERANCE * EXAMINERS_PPI:
            notes.append(f"Under {EXAMINERS_PPI} ppi")
        if numbers := [str(o.receipt.number) for o in outcomes if o.receipt.number]:
            notes.append(f"Saved as no. {', '.join(numbers)}")
        return screens.with_notes(screens.verdicts(outcomes), *notes, *self.notes())

    def _first_take(self, found: FoundPrint) -> str | None:
        """By its ridges; or, after a picture too poor for that, by being the very next."""
        first = same_print(found, self._takes)
        if first is None and self._takes and self.now_s <= self._retake_until_s:
            last = self._takes[-1]
            in_place = last.box.overlap(found.box) > SAME_PLACE_OVERLAP
            first = last if in_place and not last.accepted else None
        return first.note if first else None

    def _obey(self, texts: Sequence[str]) -> Screen | None:
        try:
            cards = [card for text in texts if (card := parsed_card(text))]
            for card in sorted(cards, key=lambda card: card.case is None):
                self._apply(card)
        except UsageError as error:
            self.unit.signal("fault")
            return screens.refused("Card refused", error)
        if not cards:
            return None
        self.unit.signal("kept")
        return screens.card(self.label, self._eliminating)

    def _apply(self, card: Card) -> None:
        label = self.label
        if card.case is not None and card.case != label.case:
            label = replace(label, exhibit=None)
        label = replace(
            label, **{n: card.given[n] or None for n in asdict(label) if n in card.given}
        )
        if label != self.label:
            self._takes.clear()
            self.forget_view()  # a mark that lies there is recorded again, under its new label
        self.label, self._eliminating = label, None
        if card.eliminate:
            # Even if the card is refused: the finger that may follow is still no mark.
            self._eliminating = card.eliminate
            self._eliminating_until_s = self.now_s + ELIMINATION_S
            self._elimination_gallery()

    def _elimination_gallery(self) -> Gallery:
        if not self.label.case:
            raise UsageError("show the case's card first")
        if self.keeper.gallery is None:
            raise UsageError("elimination prints need the key")
        return self.keeper.gallery

    def _eliminate(self, name: str, found: FoundPrint) -> Screen:
        """One card, one print: a forgotten card must not turn the scene's marks into somebody's."""
        analysis, subject = found.analysis, self._elimination_id(name)
        try:
            enroll = self._elimination_gallery().enroll
            self.unit.loop.patiently(partial(enroll, subject, analysis, case=self.label.case))
        except (EnrolmentError, UsageError) as error:
            if isinstance(error, UsageError):  # another picture would not help
                self._eliminating = None
            self.unit.signal("retake")
            return screens.refused("Not enrolled", error)
        self._eliminating = None
        self.unit.signal("kept")
        return screens.with_notes(screens.enrolled(name, analysis), "For this case only")

    def _elimination_id(self, name: str) -> str:
        return f"{name} ({self.label.case})"

    def _is_elimination(self, subject: str | None) -> bool:
        return bool(subject and self.label.case and subject.endswith(self._elimination_id("")))
