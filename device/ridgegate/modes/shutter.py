"""When to take a full frame: the sharpest of a steady scene, once, or when somebody presses."""

import math
import threading
from dataclasses import dataclass, field
from typing import Literal

import cv2
import numpy as np

from ridgegate.arrays import Array
from ridgegate.hardware.frames import Frame, Shot
from ridgegate.imaging.glance import Glance, changed_tiles, glance_at

__all__ = ["Hint", "Preview", "Shot", "Shutter"]

Hint = Literal["empty", "too_dark", "glare", "moving", "out_of_focus", "steady", "taken"]

STEADY_S = 0.29
PATIENCE_S = 1.5  # with a poor or still sharpening picture; then the best so far is taken
SHARPER = 1.04
REFOCUSED = 1.5
MOVED_TILES = 2
# A place that has moved for this share of the last seconds, like a fan, no longer counts.
RESTLESS_S, RESTLESS_SHARE = 6.0, 0.4
LOOK_AGAIN_S = (1.0, 30.0)  # at a scene without prints: first, and at the longest

DARK_HIGHLIGHTS = 45
GLARE_SHARE = (0.01, 0.5)  # more than that is a white ground
SOFT_SHARPNESS = 1.8
SOFT_SHARPNESS_FOR_CONTRAST = 0.15  # a faint scene has little fine detail, however sharp


@dataclass(frozen=True, eq=False)
class Preview:
    glance: Glance = field(repr=False)
    hint: Hint
    at_s: float

    @property
    def grey(self) -> Array:
        return self.glance.preview


@dataclass(eq=False)
class _Candidate:
    """The sharpest frame since the scene came to rest."""

    since_s: float
    shot: Shot | None = None
    glance: Glance | None = None
    improved_s: float = 0.0

    def consider(self, frame: Frame, glance: Glance, chosen: bool) -> None:
        if self.glance is None or glance.sharpness > SHARPER * self.glance.sharpness:
            self.shot = None  # one full frame in memory at a time
            self.shot = Shot(frame.name, frame.full(), chosen, frame.own_camera)
            self.glance, self.improved_s = glance, frame.at_s


class Shutter:
    """`pause`, `resume` and `press` may be called from any thread."""

    def __init__(self, repeat_s: float | None = None) -> None:
        self._lock = threading.Lock()
        self._presses = 0
        self._candidate: _Candidate | None = None
        self._taken: Glance | None = None
        self._previous: tuple[Glance, float] | None = None
        self._restless: Array = np.zeros(())
        self._look_again_s = LOOK_AGAIN_S[0]
        self.resume(repeat_s)

    @property
    def wants_frames(self) -> bool:
        return not self._paused or self._presses > 0

    def pause(self) -> None:
        with self._lock:
            self._paused, self._presses, self._candidate = True, 0, None

    def resume(self, repeat_s: float | None = None) -> None:
        """With `repeat_s`, a scene that stays is taken again that often."""
        with self._lock:
            self._paused, self._repeat_s = False, repeat_s or math.inf
            self._candidate = self._taken = None
            self._taken_s, self._again_s = 0.0, math.inf

    def press(self) -> None:
        with self._lock:
            if not self._presses:
                self._candidate = None
            self._presses += 1

    def took_file(self) -> None:
        with self._lock:
            self._presses = max(0, self._presses - 1)

    def found_nothing(self) -> None:
        """A faint mark may not show in the small stream, so look again, ever less often."""
        with self._lock:
            self._again_s = min(self._again_s, self._taken_s + self._look_again_s)
            self._look_again_s = min(2 * self._look_again_s, LOOK_AGAIN_S[1])

    def look(self, frame: Frame) -> tuple[Preview, Shot | None]:
        glance = glance_at(frame.small)
        with self._lock:
            moving = self._moving(glance, frame.at_s)
            hint: Hint = fault_of(glance) or "steady"
            shot = None
            if self._presses:
                shot = self._best(frame, glance, patience_s=STEADY_S)
            elif moving:
                self._candidate = None
                hint = "too_dark" if hint == "too_dark" else "moving"
            elif not self._is_new(glance, frame.at_s):
                hint = "taken" if hint == "steady" else hint
            elif not self._paused:
                shot = self._best(frame, glance, PATIENCE_S, hint in ("steady", "empty"))
            return Preview(glance, hint, frame.at_s), shot

    def _best(
        self, frame: Frame, glance: Glance, patience_s: float, sound: bool = False
    ) -> Shot | None:
        best = self._candidate = self._candidate or _Candidate(frame.at_s)
        best.consider(frame, glance, chosen=self._presses > 0)
        waited_s = frame.at_s - best.since_s
        settled = sound and waited_s >= STEADY_S and frame.at_s > best.improved_s
        if not (settled or waited_s >= patience_s):
            return None
        self._presses = max(0, self._presses - 1)
        self._candidate, self._taken = None, best.glance
        self._taken_s, self._again_s = frame.at_s, frame.at_s + self._repeat_s
        return best.shot

    def _moving(self, glance: Glance, at_s: float) -> bool:
        before, before_s = self._previous or (glance, at_s)
        self._previous = glance, at_s
        changed = changed_tiles(glance, before)
        if self._restless.shape != changed.shape:
            self._restless = np.zeros(changed.shape)
        self._restless += min(abs(at_s - before_s), 0.5) / RESTLESS_S * (changed - self._restless)
        return self._counts(changed)

    def _is_new(self, glance: Glance, at_s: float) -> bool:
        taken = self._taken
        if taken is None or self._counts(changed_tiles(glance, taken)):
            self._taken, self._look_again_s = None, LOOK_AGAIN_S[0]
            return True
        return at_s >= self._again_s or glance.sharpness > REFOCUSED * taken.sharpness + 0.2

    def _counts(self, changed: Array) -> bool:
        calm = cv2.dilate(self._restless, np.ones((3, 3))) < RESTLESS_SHARE
        return int(np.count_nonzero(changed & calm)) >= MOVED_TILES


def fault_of(glance: Glance) -> Hint | None:
    if glance.highlights < DARK_HIGHLIGHTS:
        return "too_dark"
    if glance.blank:
        return "empty"
    if GLARE_SHARE[0] < glance.burnt_share < GLARE_SHARE[1]:
        return "glare"
    soft = min(SOFT_SHARPNESS, SOFT_SHARPNESS_FOR_CONTRAST * glance.contrast)
    return "out_of_focus" if glance.sharpness < soft else None
