"""One foot before the camera. Its pictures are here, in memory, and nowhere else until saved."""

import time
from dataclasses import dataclass, field

from ridgegate.arrays import Array
from ridgegate.modes.kiosk.pictures import thumbnail
from ridgegate.pipeline import Analysis, compare
from ridgegate.positions import Position

FEET: tuple[Position, Position] = ("left-foot", "right-foot")
IMPRESSIONS_OF_A_FOOT = 6
SAME_FOOT_SCORE = 25.0
REMARK_S = 4.0  # long enough to read, before the live hints take over again

PLACE_THE_FOOT = "Put the ball of the foot in the ring."
NOT_ALL_ONE_FOOT = "These may not all be one foot. Redo it if unsure."


@dataclass(frozen=True, eq=False)
class Take:
    analysis: Analysis
    thumbnail: str
    agrees_with: tuple["Take", ...]  # among the earlier ones


@dataclass(eq=False)
class Sitting:
    foot: Position | None  # None where either will do
    limit: int
    since: float  # when this child's turn began, by the wall clock, as files are dated
    takes: list[Take] = field(default_factory=list)
    picture: Array | None = None
    hint: str = PLACE_THE_FOOT
    _remark: str = ""
    _remark_until: float = 0.0

    @property
    def room(self) -> int:
        return self.limit - len(self.takes)

    @property
    def best(self) -> Take | None:
        odd = self.odd
        kept = (take for take in self.takes if take not in odd)
        return max(kept, key=lambda take: take.analysis.ev, default=None)

    @property
    def odd(self) -> list[Take]:
        """Good takes outside the one largest group: a twin's foot, or the nurse's finger.

        A poor take that matches nothing is no sign of that, and newborns give many.
        """
        groups: list[set[Take]] = []
        for take in self.takes:
            joined = [group for group in groups if not group.isdisjoint(take.agrees_with)]
            groups = [group for group in groups if group not in joined] + [{take}.union(*joined)]
        weights = [(len(group), any(t.analysis.accepted for t in group)) for group in groups]
        largest = [g for g, weight in zip(groups, weights, strict=True) if weight == max(weights)]
        main = largest[0] if len(largest) == 1 else set()
        return [take for take in self.takes if take not in main and take.analysis.accepted]

    @property
    def advice(self) -> str:
        if self.foot and self.odd and not self.room:
            return NOT_ALL_ONE_FOOT
        if self.best and not self.room:
            good = self.best.analysis.accepted
            return "This foot is done." if good else "All are poor. Redo this foot, or go on."
        return self._remark if time.monotonic() < self._remark_until else self.hint

    def remark(self, words: str) -> None:
        self._remark, self._remark_until = words, time.monotonic() + REMARK_S

    def keep(self, analysis: Analysis) -> None:
        alike = (t for t in self.takes if compare(analysis, t.analysis).score >= SAME_FOOT_SCORE)
        self.takes.append(Take(analysis, thumbnail(analysis.picture.grey), tuple(alike)))
        if self.foot and self.odd:
            self.remark(NOT_ALL_ONE_FOOT)
        else:
            self.remark("Good. Keep the foot there." if analysis.accepted else analysis.advice[0])

    def start_again(self) -> None:
        self.takes, self.picture, self._remark_until = [], None, 0.0
