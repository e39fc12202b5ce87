"""A warp that follows the ridges, and can be undone.

It bends the mark, then turns and shifts it. No bend may change faster than the ground beneath it,
so no two points land together, and iterating finds the way back.
"""

from dataclasses import dataclass, replace
from typing import cast

import cv2
import numpy as np

from ridgegate.arrays import TAU, Array, blurred, cell_centres
from ridgegate.matching.overlay import FIRST_PX, STEP_PX, Overlay, overlaid
from ridgegate.matching.warp import Warp
from ridgegate.ridges.template import Template

MAX_STRAIN = 0.5  # along each axis, which keeps the whole gradient below 0.71
INVERSE_ROUNDS = 30
FOLLOWING_SIGMAS_PX = (32.0, 24.0, 18.0, 14.0)
PULL_DAMPING = 0.05


@dataclass(frozen=True, eq=False)
class RidgeWarp:
    shift_px: complex
    motion: complex  # the turn and the scale
    bends_px: Array  # on `grid_over` the mark

    @classmethod
    def through(cls, lands_px: Array) -> "RidgeWarp":
        """The warp that takes the grid as near to these places as it can without folding."""
        grid = _grid(lands_px.shape)
        before, after = grid - grid.mean(), lands_px - lands_px.mean()
        motion = complex(np.vdot(before, after) / np.vdot(before, before))
        shift = complex(lands_px.mean() - motion * grid.mean())
        return cls(shift, motion, _unfolded((lands_px - shift) / motion - grid))

    def forward(self, at_px: Array) -> Array:
        """Where a 2-D array of the mark's points lands on the reference."""
        result: Array = self.shift_px + self.motion * (at_px + self._bends_at(at_px))
        return result

    def backward(self, at_px: Array) -> Array:
        bent = guess = (at_px - self.shift_px) / self.motion
        for _ in range(INVERSE_ROUNDS):
            guess = bent - self._bends_at(guess)
        return guess

    def on_grid(self, x_px: Array, y_px: Array) -> Array:
        return self.forward(x_px + np.complex64(1j) * y_px[:, None])

    def overlay(self, mark: Template, reference: Template) -> Overlay:
        return overlaid(mark, reference, cast(Warp, self))  # it asks only for `on_grid`

    def _bends_at(self, at_px: Array) -> Array:
        cells = _pairs((at_px - FIRST_PX * (1 + 1j)) / STEP_PX)
        bends = cv2.remap(
            _pairs(self.bends_px), cells, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
        return _points(bends)


def grid_over(mark: Template) -> Array:
    """The overlay's cells, with one more row and column."""
    return _grid(tuple((n + 1) // 2 + 1 for n in mark.cells.shape[:2]))


def following_ridges(mark: Template, reference: Template, warp: RidgeWarp) -> RidgeWarp:
    """Slides each part of the mark across the ridges, until crest lies on crest."""
    polarity = None
    for sigma_px in FOLLOWING_SIGMAS_PX:
        overlay = warp.overlay(mark, reference)
        # Powder may show ridges light or dark.
        polarity = polarity or np.copysign(1.0, overlay.difference[..., 0].sum())
        around = blurred(overlay.difference, sigma_px / STEP_PX)
        reach_px = float(polarity / TAU) * overlay.probe.period_px
        pulls = _points(around[..., 1:3]) * (reach_px / (around[..., 3] + PULL_DAMPING))
        pulls = _points(cv2.copyMakeBorder(_pairs(pulls), 0, 1, 0, 1, cv2.BORDER_REPLICATE))
        warp = replace(warp, bends_px=warp.bends_px + pulls)
    return replace(warp, bends_px=_unfolded(warp.bends_px))


def _unfolded(bends_px: Array) -> Array:
    while max(np.abs(np.diff(bends_px, axis=a)).max() for a in (0, 1)) > MAX_STRAIN * STEP_PX:
        bends_px = np.float32(0.97) * _points(blurred(_pairs(bends_px), 1.5))
    return bends_px


def _grid(shape: tuple[int, ...]) -> Array:
    return cell_centres(shape, STEP_PX) + (FIRST_PX - (STEP_PX - 1) / 2) * (1 + 1j)


def _pairs(points: Array) -> Array:
    return np.ascontiguousarray(points, np.complex64).view(np.float32).reshape(*points.shape, 2)


def _points(pairs: Array) -> Array:
    return np.ascontiguousarray(pairs).view(np.complex64)[..., 0]
