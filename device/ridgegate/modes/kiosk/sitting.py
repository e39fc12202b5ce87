"""One foot before the camera. Its pictures are here, in memory, and nowhere else until saved."""

import time
from dataclasses import dataclass, field

from ridgegate.arrays import Array
from ridgegate.modes.kiosk.pictures import thumbnail
from ridgegate.pipeline import Analysis
from ridgegate.positions import Position

FEET: tuple[Position, Position] = ("left-foot", "right-foot")
IMPRESSIONS_OF_A_FOOT = 6
REMARK_S = 4.0  # long enough to read, before the live hints take over again

PLACE_THE_FOOT = "Put the ball of the foot in the ring."


@dataclass(frozen=True, eq=False)
class Take:
    analysis: Analysis
    thumbnail: str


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
        return max(self.takes, key=lambda take: take.analysis.ev, default=None)

    @property
    def advice(self) -> str:
        if self.best and not self.room:
            good = self.best.analysis.accepted
            return "This foot is done." if good else "All are poor. Redo this foot, or go on."
        return self._remark if time.monotonic() < self._remark_until else self.hint

    def remark(self, words: str) -> None:
        self._remark, self._remark_until = words, time.monotonic() + REMARK_S

    def keep(self, analysis: Analysis) -> None:
        self.takes.append(Take(analysis, thumbnail(analysis.picture.grey)))
        self.remark("Good. Keep the foot there." if analysis.accepted else analysis.advice[0])

    def start_again(self) -> None:
        self.takes, self.picture, self._remark_until = [], None, 0.0
