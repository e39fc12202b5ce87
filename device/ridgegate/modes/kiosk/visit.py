"""One child's turn at the kiosk: both feet in memory, then one write."""

import logging
import time
from dataclasses import dataclass, replace

from ridgegate.errors import StoreError, UnknownSubjectError
from ridgegate.lookup import Lookup, threshold_for
from ridgegate.modes.kiosk.children import child_of
from ridgegate.modes.kiosk.pages import Shift
from ridgegate.modes.kiosk.sitting import FEET, IMPRESSIONS_OF_A_FOOT, Sitting
from ridgegate.modes.outcome import Outcome
from ridgegate.pipeline import Analysis, compare
from ridgegate.positions import Position
from ridgegate.store.captures import Receipt
from ridgegate.store.subjects import Consent

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class SavedFoot:
    foot: Position
    added: int
    held: int
    poor: bool


@dataclass(frozen=True)
class _Judged:
    analysis: Analysis
    foot: Position
    lookup: Lookup | None  # None where there is nothing of that foot to compare it with


class Visit:
    def __init__(self, shift: Shift, subject: str) -> None:
        self._shift = shift
        self.subject = subject
        self.since = time.time()
        self.known = subject in shift.gallery
        self.consent: Consent | None = None  # if it was given on this visit
        self.feet = {foot: Sitting(foot, IMPRESSIONS_OF_A_FOOT, self.since) for foot in FEET}

    @property
    def has_takes(self) -> bool:
        return any(sitting.takes for sitting in self.feet.values())

    def take(self, foot: Position, analysis: Analysis) -> None:
        """The first foot is often still in view when the second is asked for."""
        other = self.feet[other_foot(foot)].best
        if other and compare(analysis, other.analysis).score >= threshold_for(1):
            side = other_foot(foot).replace("-", " ")
            self.feet[foot].remark(f"That is the {side} again. Show the other.")
        else:
            self.feet[foot].keep(analysis)

    def verify(self, analysis: Analysis, foot: Position | None, tries: int) -> Lookup:
        """Most newborns' prints are poor, so the gate is not asked. The threshold guards."""
        shift = self._shift
        return shift.gallery.verify(
            self.subject, analysis, position=foot, force=True, tries=tries, by=shift.staff
        )

    def may_be_duplicate(self) -> bool:
        takes = (take for each in self.feet.values() for take in (each.best, *each.odd) if take)
        return any(self._shift.gallery.duplicates(self.subject, take.analysis) for take in takes)

    def save(self) -> list[SavedFoot]:
        """What does not verify is held apart. A foot that is new to the record is taken on the
        word of the other, or if the child has no prints yet; but not its odd takes."""
        gallery = self._shift.gallery
        enrolled = child_of(gallery, self.subject).feet if self.known else []
        judged = [
            _Judged(a, foot, self.verify(a, foot, len(sitting.takes)) if foot in enrolled else None)
            for foot, sitting in self.feet.items()
            for a in (take.analysis for take in sitting.takes)
        ]
        vouched = not enrolled or any(j.lookup and j.lookup.decision == "match" for j in judged)
        odd = [take.analysis for sitting in self.feet.values() for take in sitting.odd]
        added = [
            j
            for j in judged
            if (j.lookup.decision == "match" if j.lookup else vouched and j.analysis not in odd)
        ]
        held = [j for j in judged if j not in added]
        gallery.enroll_together(
            self.subject,
            [(j.analysis, j.foot) for j in added],
            held=[(j.analysis, j.foot) for j in held],
            consent=self.consent,
            new=not self.known,
            by=self._shift.staff,
        )
        for j in judged:
            log_score(self._shift, j.analysis, j.lookup)
        return [
            SavedFoot(
                foot,
                added=sum(j.foot == foot for j in added),
                held=sum(j.foot == foot for j in held),
                poor=not any(j.foot == foot and j.analysis.accepted for j in added),
            )
            for foot in FEET
        ]


def other_foot(foot: Position) -> Position:
    return FEET[foot == FEET[0]]


def log_score(shift: Shift, analysis: Analysis, lookup: Lookup | None) -> None:
    """A score that cannot be logged must not make saved work look lost."""
    try:
        outcome = Outcome("", analysis, lookup)
        matched = outcome.subject and shift.gallery.subject(outcome.subject).reference
        shift.unit.log_outcomes([replace(outcome, receipt=Receipt(subject_ref=matched))])
    except (StoreError, UnknownSubjectError) as error:
        logger.warning("a score was not logged: %s", error)
