"""A piece of friction-ridge skin: a flow pattern, and ridges grown along it.

Ridges are grown by making each cell's phase agree with its neighbours'. Where the flow spreads,
they cannot all agree, and the spirals that remain are the minutiae, as on real skin.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from ridgegate.arrays import TAU, Array, blurred, cell_centres, resized, turn
from ridgegate.ridges.maps import FLOW_STEP_PX, RidgeMaps, flow_of, wave_of
from ridgegate_export.synthetic.noise import direction, log_uniform, noise, ramp


@dataclass(frozen=True)
class Skin:
    """At 500 ppi for an adult. A ballprint is grown at the same period, and shrunk later."""

    maps: RidgeMaps
    centre_px: complex
    radii_px: complex  # half the pad's width, and half its height
    scan: Array | None = None  # for real skin, how dark its own scan is, 0 to 1


def grow_finger(rng: Generator, shape: tuple[int, int] = (512, 416)) -> Skin:
    radii = complex(rng.uniform(125, 185), rng.uniform(185, 240))
    return _grown(rng, shape, radii, _finger_flow(rng, shape))


def grow_ballprint(rng: Generator, shape: tuple[int, int] = (544, 544)) -> Skin:
    radii = complex(rng.uniform(200, 260), rng.uniform(200, 260))
    return _grown(rng, shape, radii, _ball_flow(rng, shape))


def _from_centre(shape: tuple[int, int]) -> Array:
    cells = shape[0] // FLOW_STEP_PX, shape[1] // FLOW_STEP_PX
    return cell_centres(cells, FLOW_STEP_PX) - complex(shape[1], shape[0]) / 2


def _around(at: Array, cores: list[complex], deltas: list[complex]) -> Array:
    """The zero-pole model: ridges turn by half a revolution around a core or a delta."""
    angle = np.zeros(at.shape, np.float32)
    for sign, points in ((0.5, cores), (-0.5, deltas)):
        for point in points:
            angle += sign * np.angle(at - point)
    return angle


def _with_parallel_stem(ridge_rad: Array, at: Array, core: complex, rng: Generator) -> Array:
    """A real loop leaves its core as a bundle of parallel ridges, where the model's fans out."""
    around = np.angle(at - core)
    stem = 2 * (ridge_rad - around / 2).flat[np.abs(at - core).argmin()]
    near = np.exp(-((np.abs(at - core) / rng.uniform(70, 170)) ** 2))
    result: Array = ridge_rad - rng.uniform(0.25, 0.55) * near * np.sin(around - stem)
    return result


def _finger_flow(rng: Generator, shape: tuple[int, int]) -> Array:
    """The ridge angle of an arch, a tented arch, a loop or a whorl."""
    at = _from_centre(shape) + noise(rng, _from_centre(shape).shape, 15) * 7 * direction(rng)
    core = complex(rng.normal(0, 15), rng.normal(-25, 20))
    pattern = rng.choice(["arch", "tented", "loop", "whorl"], p=[0.07, 0.04, 0.57, 0.32])
    cores, deltas = [], []
    if pattern == "tented":
        cores, deltas = [core], [core + complex(rng.normal(0, 6), rng.uniform(40, 90))]
    elif pattern == "loop":
        reach = complex(rng.choice([-1, 1]) * rng.uniform(0.5, 1.1), rng.uniform(0.8, 1.2))
        cores, deltas = [core], [core + reach * rng.uniform(40, 150)]
    elif pattern == "whorl":
        cores = [core, core + complex(rng.normal(0, 20), rng.uniform(8, 70))]
        deltas = [core + complex(s * rng.uniform(95, 180), rng.uniform(90, 180)) for s in (-1, 1)]
    # The tip's ridges curve down on both sides, whatever the pattern.
    above = ramp((core.imag + 90 - at.imag) / 220)
    steepness = rng.uniform(0.7, 1.5) if pattern == "arch" else rng.uniform(0.15, 0.5)
    cap = np.arctan(steepness * above * np.tanh((at.real - core.real) / rng.uniform(40, 110)))
    ridge_rad: Array = _around(at, cores, deltas) + cap
    return _with_parallel_stem(ridge_rad, at, core, rng) if pattern == "loop" else ridge_rad


def _ball_flow(rng: Generator, shape: tuple[int, int]) -> Array:
    """The pad behind the big toe: an open field, a large loop or a whorl."""
    at = _from_centre(shape)
    count = rng.choice(3, p=[0.2, 0.5, 0.3])
    cores = [complex(*rng.normal(0, 30, 2)) for _ in range(count)]
    first = direction(rng)
    deltas = [first * 1j ** (1.4 * n) * rng.uniform(130, 330) for n in range(count + 1)]
    result: Array = _around(at, cores, deltas) + rng.uniform(0, np.pi)
    return result


def _grown(rng: Generator, shape: tuple[int, int], radii: complex, ridge_rad: Array) -> Skin:
    cells = ridge_rad.shape
    normal = ridge_rad + np.pi / 2 + 0.09 * noise(rng, cells, 15) + 0.03 * noise(rng, cells, 3)
    lower = _from_centre(shape).imag / radii.imag  # ridges coarsen towards the joint
    variation = 0.05 * noise(rng, cells, 15) + 0.04 * noise(rng, cells, 3) + 0.08 * lower
    period = rng.normal(9.1, 0.7) * np.exp(variation)
    flow = flow_of(normal, period, np.ones(cells))

    coarse = _Lattice(flow, 8)
    z = coarse.relaxed(turn(rng.uniform(0, TAU, coarse.k.shape)), int(log_uniform(rng, 20, 90)))
    middle, fine = _Lattice(flow, 4), _Lattice(flow, 2)
    z = middle.relaxed(middle.with_short_ridges(middle.refined(z, coarse), rng), 4)
    z = fine.relaxed(fine.refined(z, middle), 1)
    maps = RidgeMaps(wave_of(z, np.angle(fine.k)), fine.measured_flow(z))
    return Skin(maps, complex(shape[1], shape[0]) / 2, radii)


class _Lattice:
    """A grid of wave vectors k. A phasor is conjugated when it passes to an opposed k."""

    def __init__(self, flow: Array, step_px: int) -> None:
        shape = tuple(n * FLOW_STEP_PX // step_px for n in flow.shape[:2])
        maps = RidgeMaps(flow, resized(flow, shape))
        self.step_px = step_px
        self.k = turn(maps.normal_rad) * (np.float32(TAU) / maps.period_px)
        every, before, after = slice(None), slice(-1), slice(1, None)
        self.edges = [
            ((every, before), (every, after), 1 + 0j),
            ((before, every), (after, every), 1j),
        ]

    def relaxed(self, z: Array, rounds: int) -> Array:
        links = []
        for here, there, unit in self.edges:
            sign, advance = _crossing(self.k[there], self.k[here], -unit * self.step_px)
            links.append((here, there, sign, advance, advance.conj()))
        for _ in range(rounds):
            total = z.copy()
            for here, there, sign, advance, back in links:
                total[here] += _conjugated(z[there].copy(), sign) * advance
                total[there] += _conjugated(z[here] * back, sign)
            z = total * (1 / (np.abs(total) + np.float32(1e-6)))
        return z

    def refined(self, z: Array, coarse: "_Lattice") -> Array:
        """Carries the phase of a lattice twice as coarse onto this one."""
        result = np.empty_like(self.k)
        for row, column in np.ndindex(2, 2):
            part = np.s_[row::2, column::2]
            offset = complex(column - 0.5, row - 0.5) * self.step_px
            sign, advance = _crossing(coarse.k, self.k[part], offset)
            result[part] = _conjugated(z.copy(), sign) * advance
        return result

    def with_short_ridges(self, z: Array, rng: Generator) -> Array:
        """Adds islands, lakes and spurs: opposed spirals too close to outlast the relaxation."""
        reach = 10
        at = cell_centres((2 * reach, 2 * reach), 1) - complex(reach, reach)
        for _ in range(rng.poisson(rng.uniform(2, 14))):
            row, column = (rng.integers(reach, n - reach) for n in z.shape)
            part = np.s_[row - reach : row + reach, column - reach : column + reach]
            k = complex(self.k[row, column])
            half = (
                k / abs(k) * complex(rng.normal(0, 0.8), rng.choice([-1, 1]) * rng.uniform(2, 4.5))
            )
            twist = np.angle((at - half) * (at + half).conj()) * ramp((7.5 - np.abs(at)) / 5)
            z[part] *= turn(twist * np.sign((self.k[part] * k.conjugate()).real))
        return z

    def measured_flow(self, z: Array) -> Array:
        """The flow that the ridges took, which differs from the one asked for."""
        k = np.zeros_like(self.k)
        for here, there, unit in self.edges:
            sign, _ = _crossing(self.k[there], self.k[here], 0)
            k[here] += unit * np.angle(_conjugated(z[there].copy(), sign) * z[here].conj())
        k[-1], k[:, -1] = k[-2], k[:, -2]
        length = np.abs(k) + 1e-6
        doubled = k * k / length
        both = cv2.merge([doubled.real, doubled.imag, length])
        x, y, mean = cv2.split(blurred(resized(both, (k.shape[0] // 2, k.shape[1] // 2)), 1.3))
        period = np.clip(TAU * self.step_px / mean, 5, 16)
        return flow_of(np.arctan2(y, x) / 2, period, np.ones_like(x))


def _crossing(source: Array, target: Array, offset_px: complex) -> tuple[Array, Array]:
    """Whether two wave vectors agree (+1) or oppose (-1), and the phase gained between them."""
    sign = np.where((source * target.conj()).real < 0, np.float32(-1), np.float32(1))
    return sign, turn(((sign * source + target) * (offset_px.conjugate() / 2)).real)


def _conjugated(z: Array, sign: Array) -> Array:
    z.imag *= sign
    return z
