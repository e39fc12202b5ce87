"""Laying a mark on any print with the same effort, and how far its ridges then miss."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ridgegate.arrays import Array
from ridgegate.matching.comparison import Attempt, laid_over, score_of
from ridgegate.matching.competition.poses import PoseSearch
from ridgegate.matching.competition.ridge_warp import RidgeWarp, following_ridges, grid_over
from ridgegate.matching.overlay import flow_misfit
from ridgegate.models import Model
from ridgegate.ridges.maps import FLOW_STEP_PX
from ridgegate.ridges.template import Template

FEW_MINUTIAE = 6  # with fewer, the ridges alone are tried as well
COHERENCE_SIGMA_PX = 8.0
MIN_QUALITY = 0.1  # of a cell that counts as covered


@dataclass(frozen=True, eq=False)
class Entry:
    """One print in the competition for one mark. Its maps are on the overlay's grid."""

    score: float  # the matcher's, 0 if there were no minutiae to align by
    attempt: Attempt | None = field(repr=False)  # None if the ridges alone aligned it
    mirrored: bool
    inverted: bool  # the mark's light lines lie on the print's dark ones
    reference: Template = field(repr=False)
    warp: RidgeWarp = field(repr=False)  # onto the reference, flipped top to bottom if `mirrored`
    misses: Array = field(repr=False)  # 0 where ridge lies on ridge, 1 at worst or if uncovered
    covered: Array = field(repr=False)

    def to_print(self, at_px: Array) -> Array:
        return self._flipped(self.warp.forward(at_px))

    def to_mark(self, at_px: Array) -> Array:
        return self.warp.backward(self._flipped(at_px))

    def to_print_unbent(self, at_px: Array) -> Array:
        """By the turn, the scale and the mirror alone."""
        return self._flipped(self.warp.shift_px + self.warp.motion * at_px)

    def to_mark_unbent(self, at_px: Array) -> Array:
        result: Array = (self._flipped(at_px) - self.warp.shift_px) / self.warp.motion
        return result

    def _flipped(self, at_px: Array) -> Array:
        return _flipped(at_px, self.reference) if self.mirrored else at_px


@dataclass(frozen=True, eq=False)
class Contest:
    mark: Template
    matcher: Model

    @cached_property
    def weights(self) -> Array:
        """What each cell of the mark is worth."""
        result: Array = (self.mark.cells[::2, ::2, 3] / np.float32(255)) ** 2
        return result

    def entry(self, reference: Template) -> Entry:
        scored = [(score_of(a, self.matcher), a) for a in laid_over(self.mark, reference)]
        score, attempt = max(scored, key=lambda pair: pair[0], default=(0.0, None))
        starts: list[tuple[Attempt | None, bool, RidgeWarp]]
        starts = [(attempt, attempt.mirrored, self._start(attempt))] if attempt else []
        if len(self.mark.minutiae) < FEW_MINUTIAE or not starts:
            either_way = self.mark.maybe_mirrored or reference.maybe_mirrored
            for mirrored in (False, True) if either_way else (False,):
                poses = self._poses.poses(reference.mirrored if mirrored else reference)
                starts += [(None, mirrored, pose) for pose in poses]
        entries = (self._entry(score, reference, *start) for start in starts)
        return min(entries, key=lambda entry: float((entry.misses * self.weights).sum()))

    @cached_property
    def _poses(self) -> PoseSearch:
        return PoseSearch(self.mark)

    def _start(self, attempt: Attempt) -> RidgeWarp:
        """The matcher flips the mark; here all entries share its grid, so the print is flipped."""
        grid = grid_over(self.mark)
        x, y = grid[0].real, grid[:, 0].imag
        if not attempt.mirrored:
            return RidgeWarp.through(attempt.alignment.warp.on_grid(x, y))
        lands = attempt.alignment.warp.on_grid(x, _flipped(grid[:, 0], self.mark).imag)
        return RidgeWarp.through(_flipped(lands, attempt.fixed))

    def _entry(
        self,
        score: float,
        reference: Template,
        attempt: Attempt | None,
        mirrored: bool,
        start: RidgeWarp,
    ) -> Entry:
        fixed = reference.mirrored if mirrored else reference
        warp = following_ridges(self.mark, fixed, start)
        overlay = warp.overlay(self.mark, fixed)
        steady, _ = overlay.coherence(COHERENCE_SIGMA_PX)
        covered = overlay.weight > MIN_QUALITY * overlay.probe.quality
        misses = np.where(covered, np.minimum(1 - steady + flow_misfit(overlay), 1), 1)
        inverted = bool(overlay.difference[..., 0].sum() < 0)
        return Entry(score, attempt, mirrored, inverted, reference, warp, misses, covered)


def _flipped(at_px: Array, template: Template) -> Array:
    result: Array = at_px.conj() + 1j * (len(template.cells) * FLOW_STEP_PX - 1)
    return result
