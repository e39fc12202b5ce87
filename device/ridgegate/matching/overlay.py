"""Two prints' ridges, laid over each other.

For mates the difference in phase varies slowly, however inexact the warp. For others it
spirals around every minutia that only one of them has.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from ridgegate.arrays import Array, squared_length
from ridgegate.matching.warp import Warp
from ridgegate.ridges.maps import FLOW_STEP_PX
from ridgegate.ridges.template import Ridges, Template, decoded

STEP_PX = 2 * FLOW_STEP_PX
FIRST_PX = (FLOW_STEP_PX - 1) / 2


@dataclass(frozen=True, eq=False)
class Overlay:
    """Maps on a grid over the probe, of about one cell for each ridge."""

    probe: Ridges
    lands_px: Array  # where each cell lies in the reference
    weight: Array  # both qualities together: the agreement to be expected of mates
    difference: Array  # of phase, weighted, in the seamless form of a ridge wave; and the weight
    flow_ratio: Array  # the reference's wave vector over the probe's; 1 where they agree

    def coherence(self, sigma_px: float) -> tuple[Array, Array]:
        """How steady the difference is around each cell, and how well the cell itself follows."""
        sigma = sigma_px / STEP_PX
        size = (2 * int(2 * sigma + 0.5) + 1,) * 2
        around = cv2.GaussianBlur(self.difference, size, sigma, borderType=cv2.BORDER_CONSTANT)
        length = np.sqrt((around * around) @ _WAVE) + np.float32(1e-6)
        return length / (around[..., 3] + np.float32(1e-3)), (
            around * self.difference
        ) @ _WAVE / length


_WAVE = np.array([1, 1, 1, 0], np.float32)


def overlaid(probe: Template, reference: Template, warp: Warp) -> Overlay:
    ours = decoded(probe.cells[::2, ::2])
    y, x = (FIRST_PX + STEP_PX * np.arange(n + 1, dtype=np.float32) for n in ours.quality.shape)
    grid = warp.on_grid(x, y)
    lands = grid[:-1, :-1]
    theirs = reference.ridges_at(lands)
    # The reference's wave vector as the probe sees it, in units of the probe's own.
    back = theirs.normal.conj() * (ours.period_px / (STEP_PX * theirs.period_px))
    ratio = np.empty_like(back)
    ratio.real, ratio.imag = (
        ((grid[:-1, 1:] - lands) * back).real,
        ((grid[1:, :-1] - lands) * back).real,
    )
    ratio *= ours.normal.conj()
    sense = np.copysign(np.float32(1), ratio.real)
    shift = ours.phase_rad - sense * theirs.phase_rad
    weight = ours.quality * theirs.quality
    sine = weight * np.sin(shift)
    channels = [weight * np.cos(shift), sine * ours.normal.real, sine * ours.normal.imag, weight]
    return Overlay(ours, lands, weight, cv2.merge(channels), ratio * sense)


def flow_misfit(overlay: Overlay) -> Array:
    return np.minimum(squared_length(overlay.flow_ratio - 1), 0.25)
