"""Minutiae, found as the points that the ridge phase spirals around."""

from typing import Literal, NamedTuple

import cv2
import numpy as np

from ridgegate.arrays import TAU, Array, resized, wrapped
from ridgegate.ridges.maps import FLOW_STEP_PX, WAVE_STEP_PX, RidgeMaps, phasor

MIN_QUALITY = 0.25
CANCEL_WITHIN_PERIODS = 0.7


class Minutia(NamedTuple):
    """In the pixels of the picture as given. It points to the side that has one ridge more."""

    x: float
    y: float
    angle_rad: float
    type: Literal["ending", "bifurcation"]
    quality: float


class Spirals(NamedTuple):
    at_px: Array
    angle_rad: Array
    quality: Array

    def take(self, index: Array) -> "Spirals":
        return Spirals(*(column[index] for column in self))


def find_spirals(maps: RidgeMaps) -> Spirals:
    """Every 2x2 cell of the wave around which the phase winds once."""
    row, column = _cells_near_a_zero(maps)
    coarse = row // 2, column // 2
    normal_rad = maps.normal_rad[coarse]
    corners = maps.wave[np.add.outer(row, [0, 0, 1, 1]), np.add.outer(column, [0, 1, 1, 0])]
    z = phasor(corners, normal_rad[:, None])
    phase = np.arctan2(z.imag, z.real)
    winding = np.rint(wrapped(phase[:, [1, 2, 3, 0]] - phase).sum(1) / TAU)
    found = np.flatnonzero(winding)
    centre = column[found] + 1j * row[found] + (1 + 1j)
    steadiness = np.hypot(*maps.flow[coarse[0][found], coarse[1][found], :2].T)
    surroundings = cv2.blur(maps.quality, (5, 5))[coarse][found]
    return Spirals(
        ((centre + _zero_offset(z[found])) * WAVE_STEP_PX - (0.5 + 0.5j)).astype(np.complex64),
        wrapped(normal_rad[found] - winding[found] * np.float32(np.pi / 2)),
        surroundings * np.sqrt(np.minimum(steadiness, 1)),
    )


def select_minutiae(spirals: Spirals, period_px: float, limit: int) -> Spirals:
    """The best spirals first, without the opposed pairs that a pore or a break leaves."""
    spirals = spirals.take(np.argsort(-spirals.quality, kind="stable")[: 4 * limit])
    near = np.abs(spirals.at_px[:, None] - spirals.at_px) < CANCEL_WITHIN_PERIODS * period_px
    opposed = np.cos(spirals.angle_rad[:, None] - spirals.angle_rad) < 0
    keep = spirals.quality >= MIN_QUALITY
    for first, second in np.argwhere(np.triu(near & opposed)):
        if keep[first] and keep[second]:
            keep[[first, second]] = False
    return spirals.take(np.flatnonzero(keep)[:limit])


def is_ending(maps: RidgeMaps, at_px: Array, frame_px: Array) -> Array:
    """Whether the line that starts at each spiral is dark; if light, the dark one forks."""
    tip = at_px + 0.45 * frame_px
    rows, columns = maps.wave.shape[:2]
    row = np.clip((tip.imag + 0.5) // WAVE_STEP_PX, 0, rows - 1).astype(int)
    column = np.clip((tip.real + 0.5) // WAVE_STEP_PX, 0, columns - 1).astype(int)
    result: Array = maps.wave[row, column, 0] > 0
    return result


def _cells_near_a_zero(maps: RidgeMaps) -> tuple[Array, Array]:
    """A cheap superset of the spirals: a wave can only wind where it nearly vanishes."""
    cell = cv2.blur(maps.wave, (2, 2), anchor=(0, 0))
    power = cv2.transform(cell * cell, np.ones((1, 3), np.float32))
    usual = resized(maps.quality, power.shape)
    low = (power < 0.3 * usual * usual) & (usual > MIN_QUALITY / 2)
    margin = FLOW_STEP_PX // WAVE_STEP_PX
    low[:margin] = low[-margin:] = low[:, :margin] = low[:, -margin:] = False
    row, column = np.divmod(np.flatnonzero(low), low.shape[1])
    return row, column


def _zero_offset(corners: Array) -> Array:
    """Where the plane through a cell's four phasors is zero, from the cell's centre."""
    a, b, c, d = corners.T
    mean, along_x, along_y = (a + b + c + d) / 4, (b + c - a - d) / 2, (c + d - a - b) / 2
    area = (along_x.conj() * along_y).imag
    area = np.where(np.abs(area) < 1e-6, 1e-6, area)
    x, y = (along_y.conj() * mean).imag / area, (mean.conj() * along_x).imag / area
    result: Array = np.clip(x, -0.5, 0.5) + 1j * np.clip(y, -0.5, 0.5)
    return result
