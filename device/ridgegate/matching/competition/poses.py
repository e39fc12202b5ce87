"""Where a mark may lie on a print, judged by ridges alone: first their flow, then their crests."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from ridgegate.arrays import TAU, Array, cell_centres
from ridgegate.matching.competition.ridge_warp import RidgeWarp, grid_over
from ridgegate.ridges.maps import FLOW_STEP_PX
from ridgegate.ridges.template import Ridges, Template

TURNS = 30
FLOW_CELL_PX = 12.0
CREST_CELL_PX = 2.0
CREST_REACH_CELLS = 7
MAX_RADIUS_PX = 96.0  # a rigid pose holds no further
FLOW_AGREEMENT = 0.8  # the cosine of twice the angle at which an overlap begins to count against
POSES = 4


@dataclass(frozen=True, eq=False)
class PoseSearch:
    """What is worked out once for a mark."""

    mark: Template

    def poses(self, reference: Template) -> Iterator[RidgeWarp]:
        """The best place for each of the best turns."""
        side = self._turned_flows.shape[1]
        extent = [round(n * FLOW_STEP_PX / FLOW_CELL_PX) + side for n in reference.cells.shape[:2]]
        at = cell_centres(tuple(extent), FLOW_CELL_PX) - side // 2 * FLOW_CELL_PX * (1 + 1j)
        flow = _flow(reference.ridges_at(at), 1)
        patches = np.lib.stride_tricks.sliding_window_view(flow, (side, side, 3))[:, :, 0]
        fits = self._turned_flows.reshape(TURNS, -1) @ patches.reshape(-1, side * side * 3).T
        best = fits.max(1)
        peaks = np.flatnonzero((best >= np.roll(best, 1)) & (best >= np.roll(best, -1)))
        for turn in peaks[np.argsort(-best[peaks])][:POSES]:
            row, column = divmod(int(fits[turn].argmax()), patches.shape[1])
            target = complex(at[row + side // 2, column + side // 2])
            yield self._on_crests(reference, target, complex(_MOTIONS[turn]))

    def _on_crests(self, reference: Template, target_px: complex, motion: complex) -> RidgeWarp:
        warp = RidgeWarp(0j, motion, np.zeros_like(grid_over(self.mark)))
        warp = replace(warp, shift_px=target_px - motion * self._centre_px)
        overlay = warp.overlay(self.mark, reference)
        motion *= complex(np.exp(1j * np.angle((overlay.weight * overlay.flow_ratio).sum())))
        around = _square(len(self._crests) + 2 * CREST_REACH_CELLS, CREST_CELL_PX)
        theirs = _crests(reference.ridges_at(target_px + motion * around))
        fits = np.abs(cv2.matchTemplate(theirs, self._crests, cv2.TM_CCORR))
        row, column = np.subtract(divmod(int(fits.argmax()), len(fits)), CREST_REACH_CELLS)
        moved = complex(column, row) * CREST_CELL_PX - self._centre_px
        return replace(warp, shift_px=target_px + motion * moved, motion=motion)

    @cached_property
    def _centre_px(self) -> complex:
        weight = self.mark.cells[..., 3] + 1e-6
        return complex(np.average(cell_centres(weight.shape, FLOW_STEP_PX), weights=weight))

    @cached_property
    def _radius_px(self) -> float:
        return min(MAX_RADIUS_PX, max(self.mark.cells.shape[:2]) * FLOW_STEP_PX / 2)

    @cached_property
    def _turned_flows(self) -> Array:
        around = _square(2 * int(self._radius_px / FLOW_CELL_PX) + 1, FLOW_CELL_PX)
        flows = [_flow(self.mark.ridges_at(self._centre_px + around / m), m) for m in _MOTIONS]
        result: Array = np.stack(flows) * np.array([1, 1, -FLOW_AGREEMENT], np.float32)
        return result

    @cached_property
    def _crests(self) -> Array:
        around = _square(2 * int(self._radius_px / CREST_CELL_PX) + 1, CREST_CELL_PX)
        return _crests(self.mark.ridges_at(self._centre_px + around))


_MOTIONS = np.exp(1j * TAU * np.arange(TURNS) / TURNS).tolist()


def _square(side: int, step_px: float) -> Array:
    cells = cell_centres((side, side), 1) - (side - 1) * (0.5 + 0.5j)
    return cells * np.float32(step_px)


def _flow(ridges: Ridges, motion: complex) -> Array:
    doubled = (ridges.normal * motion) ** 2 * ridges.quality
    return np.stack([doubled.real, doubled.imag, ridges.quality], -1)


def _crests(ridges: Ridges) -> Array:
    result: Array = ridges.quality * np.cos(ridges.phase_rad)
    return result
