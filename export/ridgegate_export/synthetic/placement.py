"""How skin meets the surface: where each pixel of the picture lies on the skin."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
from numpy.random import Generator

from ridgegate.arrays import Array, blurred, cell_centres, resized, sampled, turn
from ridgegate.ridges.maps import (
    FLOW_STEP_PX,
    WAVE_STEP_PX,
    RidgeMaps,
    flow_of,
    phasor,
    wave_of,
)
from ridgegate_export.synthetic.noise import direction, noise, ramp
from ridgegate_export.synthetic.skin import Skin

Alteration = Literal["obliteration", "z_cut", "central_rotation"]
ALTERATIONS: tuple[Alteration, ...] = ("obliteration", "z_cut", "central_rotation")
FIRM_STRAIN = 1.2


@dataclass(frozen=True)
class Placement:
    shape: tuple[int, int]  # of the picture, in multiples of 4
    centre_px: complex  # the point of the skin in the middle of the picture
    angle_rad: float = 0.0
    scale: float = 1.0
    strain: float = 0.0  # 1 is a firm, sliding press
    curved: bool = False  # seen in the air, so the sides are foreshortened


def skin_positions(skin: Skin, placement: Placement, rng: Generator) -> Array:
    """The point of the skin under each cell of the picture's wave grid."""
    rows, columns = placement.shape
    coarse = rows // FLOW_STEP_PX, columns // FLOW_STEP_PX
    at = cell_centres(coarse, FLOW_STEP_PX) - complex(columns - 1, rows - 1) / 2
    at = at * complex(np.exp(-1j * placement.angle_rad) / placement.scale)
    strain = placement.strain
    at = at + at.conj() * (direction(rng) * rng.uniform(0, 0.07) * strain)
    # Skin sticks in the middle of the contact, and slips around it.
    pivot = complex(*rng.normal(0, 35, 2))
    slip = np.tanh((np.abs(at - pivot) / rng.uniform(90, 170)) ** 2)
    drag = direction(rng) * rng.uniform(0, 20) + 1j * rng.normal(0, 0.07) * (at - pivot)
    at = at + strain * slip * drag + (placement.centre_px - skin.centre_px)
    if strain > FIRM_STRAIN:  # pushed: ridges crowd ahead of the stuck part, and shear beside it
        for _ in range(2):
            width_px = rng.uniform(50, 130)
            beyond = ((at - pivot) * direction(rng)).real - rng.uniform(-80, 80)
            push = direction(rng) * width_px * 0.2 * (strain - FIRM_STRAIN) * rng.uniform(0.4, 1)
            at = at + push * np.tanh(beyond / width_px)
    if placement.curved:
        across = at.real / (skin.radii_px.real * rng.uniform(1.0, 1.5))
        at = at + at.real * np.minimum(across**2, 1.2) * 0.22
    wobble = noise(rng, coarse, 15) + 1j * noise(rng, coarse, 15)
    at = (at + (0.4 + 1.8 * strain) * wobble + skin.centre_px).astype(np.complex64)
    return finer(at)


def finer(at: Array) -> Array:
    """Positions on a grid twice as fine, extrapolated at its rim."""
    padded = np.pad(at, 1, "reflect", reflect_type="odd")
    pairs = padded.view(np.float32).reshape(*padded.shape, 2)
    result = resized(pairs, (2 * padded.shape[0], 2 * padded.shape[1]))
    return result.view(np.complex64)[2:-2, 2:-2, 0]


def altered(at: Array, skin: Skin, how: Alteration, rng: Generator) -> tuple[Array, Array]:
    """The positions after surgery, and the scar (0 to 1) that it leaves."""
    centre, radius = skin.centre_px + complex(*rng.normal(0, 30, 2)), rng.uniform(35, 100)
    local = at - centre
    if how == "obliteration":
        return at, ramp((radius - np.abs(local) + 10 * noise(rng, at.shape, 4)) / 14)
    if how == "central_rotation":
        piece = np.abs(local) < radius
        moved = local * complex(np.exp(1j * rng.uniform(0.25, 2 * np.pi - 0.25)))
    else:  # two triangles change places
        axis = direction(rng)
        u, v = (local / axis).real, (local / axis).imag
        piece = (np.abs(u) < radius) & (np.abs(v) < 0.8 * radius)
        moved = (local - np.sign(u + v) * axis * radius * (0.5 + 0.4j)) * complex(np.exp(0.5j))
    result = np.where(piece, moved + centre, at).astype(np.complex64)
    along_y, along_x = np.gradient(result - at)
    cut = (np.abs(along_x) + np.abs(along_y) > 7).astype(np.float32)
    return result, np.minimum(1.6 * blurred(cut, 0.8), 1)


def carried(maps: RidgeMaps, at: Array) -> RidgeMaps:
    """The skin's maps as they appear in the picture, turned and stretched with it."""
    source = RidgeMaps(
        sampled(maps.wave, at, WAVE_STEP_PX, cv2.INTER_CUBIC), sampled(maps.flow, at, FLOW_STEP_PX)
    )
    along_y, along_x = np.gradient(at, WAVE_STEP_PX)
    back = turn(-source.normal_rad)
    kx, ky = (along_x * back).real, (along_y * back).real
    normal_rad = np.arctan2(ky, kx)
    period_px = np.clip(source.period_px / (np.hypot(kx, ky) + 1e-3), 3, 30)
    flow = flow_of(normal_rad, period_px, source.flow[..., 3])
    return RidgeMaps(
        wave_of(phasor(source.wave, source.normal_rad), normal_rad),
        resized(flow, (at.shape[0] // 2, at.shape[1] // 2)),
    )
