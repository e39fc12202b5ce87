"""One impression of a piece of skin, with the ridges that it truly shows."""

from dataclasses import dataclass
from typing import Literal, get_args

import cv2
import numpy as np
from numpy.random import Generator

from ridgegate.arrays import Array, blurred, resized, sampled
from ridgegate.ridges.maps import FLOW_STEP_PX, WAVE_STEP_PX, RidgeMaps
from ridgegate_export.synthetic import media
from ridgegate_export.synthetic.noise import direction, noise, ramp
from ridgegate_export.synthetic.placement import (
    Alteration,
    Placement,
    altered,
    carried,
    finer,
    skin_positions,
)
from ridgegate_export.synthetic.skin import Skin

Distortion = Literal[
    "normal", "smeared", "light_twist", "strong_twist", "light", "heavy", "partial"
]
DISTORTIONS: tuple[Distortion, ...] = get_args(Distortion)

_RIDGE_WEIGHT = {"light": (-0.85, -0.45), "heavy": (0.45, 0.9), "partial": (0.45, 0.9)}
_CONTACT_SIZE = {"light": 0.8, "heavy": 1.15, "partial": 1.15}


@dataclass(frozen=True)
class Touch:
    placement: Placement
    contact_px: complex  # the middle of the contact, on the skin
    radii_px: complex
    medium: media.Medium = "live"
    wear: float = 0.3  # 0 is a clean capture; at 1 much of it is lost
    distortion: Distortion = "normal"
    alteration: Alteration | None = None
    peeling: bool = False
    cut_off: bool = False
    inverted: bool = False  # light ridges on dark
    as_scanned: bool = False  # show real skin's own scan, rather than render its ridges


@dataclass(frozen=True)
class Impression:
    grey: Array
    truth: RidgeMaps  # its fourth flow channel says where ridges were left
    skin_px: Array  # the point of the skin under each cell of the wave grid


def impress(skin: Skin, touch: Touch, rng: Generator) -> Impression:
    shape = touch.placement.shape
    at = skin_positions(skin, touch.placement, rng)
    contact = _contact(skin, touch, at, rng)
    if touch.alteration:
        at, scar = altered(at, skin, touch.alteration, rng)
        contact = contact * (1 - scar)
    truth = carried(skin.maps, at)
    contact = resized(contact, shape)
    dark = media.damaged(_ridges(skin, touch, finer(at), contact, rng), contact, touch.wear, rng)
    if touch.peeling:
        dark = media.peeled(dark, rng)
    wave = truth.wave
    if motion := _motion(touch, rng):
        dark, contact = _smeared(dark, motion, 1), _smeared(contact, motion, 1)
        wave = _smeared(wave, motion, WAVE_STEP_PX)
        remaining = blurred(np.linalg.norm(wave, axis=-1), 3)
        legible = resized(ramp(8 * (remaining - 0.42)), shape)
    else:
        legible = np.ones(shape, np.float32)
    bright = media.shown(dark, contact, touch.medium, touch.wear, rng)
    if touch.cut_off:
        kept = media.window(shape, rng)
        bright, contact = bright * kept + rng.choice([0, 0.5, 1, 1]) * (1 - kept), contact * kept
    grey = media.captured(1 - bright if touch.inverted else bright, touch.wear, rng)
    flow = truth.flow.copy()
    flow[..., 3] *= ramp(5 * (resized(contact * legible, flow.shape) - 0.3))
    return Impression(grey, RidgeMaps(-wave if touch.inverted else wave, flow), at)


def _contact(skin: Skin, touch: Touch, at: Array, rng: Generator) -> Array:
    """How firmly each point touches, 0 to 1: a ragged oval that fades at its rim."""
    offset = (at - touch.contact_px) * complex(np.exp(1j * rng.normal(0, 0.2)))
    radii = touch.radii_px * _CONTACT_SIZE.get(touch.distortion, 1)
    reach = np.hypot(offset.real / radii.real, offset.imag / radii.imag)
    depth_px = (1 - reach) * min(radii.real, radii.imag) + rng.uniform(1, 9) * noise(
        rng, at.shape, 10
    )
    if touch.distortion == "partial":
        edge = (offset * direction(rng)).real + rng.uniform(-0.3, 0.15) * radii.real
        depth_px = np.minimum(depth_px, edge)
    contact = ramp(depth_px / rng.uniform(4, 50))
    if touch.as_scanned:  # keep the scan's own rim and background
        return contact * sampled(np.ones(skin.maps.flow.shape[:2], np.float32), at, FLOW_STEP_PX)
    result: Array = contact * sampled(blurred(skin.maps.flow[..., 3], 1.5), at, FLOW_STEP_PX)
    return result


def _ridges(skin: Skin, touch: Touch, at: Array, contact: Array, rng: Generator) -> Array:
    weight = rng.uniform(*_RIDGE_WEIGHT.get(touch.distortion, (-0.4, 0.45)))
    if touch.as_scanned and skin.scan is not None:
        scan = sampled(skin.scan, at, 1, cv2.INTER_CUBIC)
        if rng.random() < 0.5:
            result: Array = np.clip(scan, 0, 1) * contact
            return result
        relief = 2.6 * blurred(scan, 0.8) - 1.1
        return media.deposit(relief, contact, 0.6 * weight, 0.6 * touch.wear, rng)
    crests = np.ascontiguousarray(skin.maps.wave[..., 0])
    relief = sampled(crests, at, WAVE_STEP_PX, cv2.INTER_CUBIC)
    return media.deposit(relief, contact, weight, touch.wear, rng)


def _motion(touch: Touch, rng: Generator) -> list[Array]:
    """The poses that a sliding or twisting finger passes through, as affine matrices."""
    rows, columns = touch.placement.shape
    if touch.distortion == "smeared":
        slide = direction(rng) * rng.uniform(9, 36) * touch.placement.scale
        steps = slide * np.linspace(-0.5, 0.5, int(abs(slide) / 2) + 2)
        return [np.array([[1, 0, step.real], [0, 1, step.imag]]) for step in steps]
    if touch.distortion in ("light_twist", "strong_twist"):
        degrees = rng.uniform(5, 15) if touch.distortion == "light_twist" else rng.uniform(20, 45)
        pivot = (columns / 2 + rng.normal(0, 30), rows / 2 + rng.normal(0, 30))
        angles = degrees * np.linspace(-0.5, 0.5, int(degrees * max(rows, columns) / 400) + 4)
        return [cv2.getRotationMatrix2D(pivot, angle, 1) for angle in angles]
    return []


def _smeared(image: Array, motion: list[Array], step_px: int) -> Array:
    total = np.zeros_like(image)
    for pose in motion:
        matrix = pose / (1, 1, step_px)
        total += cv2.warpAffine(image, matrix, image.shape[1::-1], borderMode=cv2.BORDER_REFLECT)
    return total / len(motion)
