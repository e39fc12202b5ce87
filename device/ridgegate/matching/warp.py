"""The smooth warp that lays one print over another, grown from a few paired minutiae.

It is a turn and a scale, plus a Gaussian process for the skin's stretch. The process knows
how unsure it is far from any pair, and so how far to look there for a minutia's partner.
"""

from dataclasses import dataclass

import numpy as np

from ridgegate.arrays import Array, squared_length
from ridgegate.matching.pairing import Pairs

BENDS_PX = ((9.0, 130.0), (2.5, 45.0))  # how far skin moves, and over what distance
SHEAR = 0.04
PLACE_NOISE_PX = 2.8
TURN_NOISE = 0.2
FRAME_WEIGHT_PX2 = 700.0  # a minutia's own direction counts as much as a neighbour 26 px away
PAIR_GATE = 15.0
ROUNDS = 4


@dataclass(frozen=True, eq=False)
class Warp:
    centre_px: complex
    target_px: complex
    motion: complex  # the turn and the scale
    knots_px: Array  # from the centre
    pulls: Array

    def on_grid(self, x_px: Array, y_px: Array) -> Array:
        """Where each point of a grid goes. Gaussians are separable, so this is two products."""
        x, y = x_px - self.centre_px.real, y_px - self.centre_px.imag
        knots, pulls = self.knots_px, self.pulls
        per_x = self.motion + SHEAR**2 * complex(knots.real @ pulls)
        per_y = 1j * self.motion + SHEAR**2 * complex(knots.imag @ pulls)
        result: Array = (self.target_px + per_x * x) + (per_y * y)[:, None]
        across, down = (x - knots.real[:, None]) ** 2, (y[:, None] - knots.imag) ** 2
        for size, reach in BENDS_PX:
            columns = _bell(across, reach) * (size**2 * pulls)[:, None]
            result += (_bell(down, reach) @ columns.view(np.float32)).view(np.complex64)
        return result


@dataclass(frozen=True, eq=False)
class Alignment:
    warp: Warp
    pairs: Pairs
    expected_px: Array  # where each of the probe's minutiae should lie, judged by the other pairs
    variance_px2: Array
    misfit: Array  # of each pair, in place and direction, in squared standard deviations
    bending: float


def aligned(ours: Array, theirs: Array, likeness: Array, seed: Pairs) -> Alignment:
    at, frames = ours["at_px"], ours["frame_px"]
    apart = at[:, None] - at
    bells = [(size**2 * _bell(squared_length(apart), reach), reach) for size, reach in BENDS_PX]
    bending = bells[0][0] + bells[1][0]
    # How the covariance changes along each minutia's frame: it tells how the frame turns.
    slope = (apart * frames.conj()[:, None]).real * -sum(bell / reach**2 for bell, reach in bells)
    doubt = 8 * np.maximum(0.55 - likeness, 0)
    pairs = seed
    for remaining in reversed(range(ROUNDS + 1)):
        used, partners = pairs.probe, theirs[pairs.reference]
        centre, target, motion = _similarity(ours[used], partners)
        local = at - centre
        shear = SHEAR**2 * local[used].conj()
        covariance = bending[:, used] + (local[:, None] * shear).real
        precision = np.linalg.inv(
            covariance[used] + PLACE_NOISE_PX**2 * np.eye(len(used), dtype="f4")
        )
        rigid = target + motion * local
        residual = partners["at_px"] - rigid[used]
        pulls = precision @ residual
        expected = rigid + covariance @ pulls
        prior = bending[0, 0] + PLACE_NOISE_PX**2 + SHEAR**2 * squared_length(local)
        variance = prior - ((covariance @ precision) * covariance).sum(1)
        # A pair must not vouch for itself: leave each out of its own prediction.
        variance[used] = 1 / precision.diagonal()
        expected[used] = partners["at_px"] - pulls * variance[used]
        turned = motion * frames + (slope[:, used] + (frames[:, None] * shear).real) @ pulls
        misfit = _misfit(expected, variance, turned, theirs)
        better = _mutual_best(misfit + doubt) if remaining else pairs
        if len(better.probe) < 2 or all(map(np.array_equal, better, pairs)):
            break
        pairs = better
    warp = Warp(centre, target, motion, local[used], pulls)
    energy = float((pulls.conj() @ residual).real - PLACE_NOISE_PX**2 * squared_length(pulls).sum())
    return Alignment(warp, pairs, expected, variance, misfit[pairs], energy)


def _similarity(ours: Array, theirs: Array) -> tuple[complex, complex, complex]:
    count = len(ours)
    centre, target = complex(ours["at_px"].sum()) / count, complex(theirs["at_px"].sum()) / count
    before, after = ours["at_px"] - centre, theirs["at_px"] - target
    by_frames = FRAME_WEIGHT_PX2 * (theirs["frame_px"] / ours["frame_px"]).sum()
    spread = np.vdot(before, before).real + FRAME_WEIGHT_PX2 * count
    return centre, target, complex((np.vdot(before, after) + by_frames) / spread)


def _misfit(expected_px: Array, variance_px2: Array, frames: Array, theirs: Array) -> Array:
    place = squared_length(expected_px[:, None] - theirs["at_px"]) / variance_px2[:, None]
    headings = [
        (f / np.abs(f)).view(np.float32).reshape(-1, 2) for f in (frames, theirs["frame_px"])
    ]
    result: Array = place + (1 - headings[0] @ headings[1].T) * (2 / TURN_NOISE**2)
    return result


def _mutual_best(cost: Array) -> Pairs:
    rows, columns = np.arange(len(cost)), cost.argmin(1)
    kept = np.flatnonzero((cost.argmin(0)[columns] == rows) & (cost[rows, columns] < PAIR_GATE))
    return Pairs(kept, columns[kept])


def _bell(distance_px2: Array, reach_px: float) -> Array:
    result: Array = np.exp(np.maximum(distance_px2 * (-0.5 / reach_px**2), -20))  # no subnormals
    return result
