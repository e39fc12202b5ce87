"""A mark, enrolled against a cohort; and how far a print's likeness to it stands out."""

from dataclasses import dataclass, field

import numpy as np

from ridgegate.errors import UsageError
from ridgegate.evidence.cohorts import MIN_COHORT_SIZE, Cohort, Member
from ridgegate.matching.comparison import MIN_AREA_CELLS, compared
from ridgegate.matching.competition.chance import chance_among
from ridgegate.matching.competition.entries import Contest, Entry
from ridgegate.matching.competition.standing import Standing, standing_of
from ridgegate.pipeline import Analysis
from ridgegate.ridges.template import Template

SUSPECT_SCORE = 25.0  # against the mark: such a member may be no stranger to the candidate
SAME_FINGER_SCORE = 50.0


@dataclass(frozen=True, eq=False)
class Atypicality:
    standing: Standing
    entry: Entry = field(repr=False)
    cohort: Cohort

    def p_among(self, searched: int) -> float:
        """For a candidate that was picked as the best of so many prints."""
        return chance_among(self.standing.p, searched)


def has_ridges(analysis: Analysis) -> bool:
    """Enough to be laid on another print, with minutiae or without."""
    return analysis.template.area_cells >= MIN_AREA_CELLS


class EnrolledMark:
    def __init__(self, mark: Analysis, cohort: Cohort) -> None:
        if not has_ridges(mark):
            raise UsageError("the mark has no usable ridges")
        self.cohort = cohort
        self.contest = Contest(mark.template, mark.models["matcher"])
        self._entries = [
            (member, self.contest.entry(member.template))
            for member in cohort.members
            if not np.array_equal(member.template.cells, mark.template.cells)
        ]

    def atypicality(self, reference: Template, subject: str | None = None) -> Atypicality:
        """The cohort's own prints of that finger, or of `subject`, are left out."""
        non_mates = [
            entry
            for member, entry in self._entries
            if not self._same_finger(member, entry, reference, subject)
        ]
        if len(non_mates) < MIN_COHORT_SIZE // 2:
            raise UsageError(f"{self.cohort.name}: most of the cohort is of the print's own finger")
        entry = self.contest.entry(reference)
        weights, synthetic = self.contest.weights, self.cohort.synthetic
        standing = standing_of(entry, non_mates, weights, synthetic=synthetic)
        return Atypicality(standing, entry, self.cohort)

    def _same_finger(
        self, member: Member, entry: Entry, reference: Template, subject: str | None
    ) -> bool:
        if subject is not None and member.subject == subject:
            return True
        if np.array_equal(member.template.cells, reference.cells):
            return True
        return (
            entry.score >= SUSPECT_SCORE
            and compared(member.template, reference, self.contest.matcher).score
            >= SAME_FINGER_SCORE
        )
