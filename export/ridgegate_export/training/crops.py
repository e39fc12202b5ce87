"""Small damaged pictures with their true ridges: what the ridge network learns from."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from ridgegate.arrays import TAU, Array, blurred, resized
from ridgegate.ridges.maps import WAVE_STEP_PX, local_contrast
from ridgegate.ridges.minutiae import find_spirals
from ridgegate_export.synthetic.impression import DISTORTIONS, Impression, Touch, impress
from ridgegate_export.synthetic.media import Medium
from ridgegate_export.synthetic.noise import direction
from ridgegate_export.synthetic.placement import ALTERATIONS, Placement
from ridgegate_export.synthetic.skin import Skin

CROP_PX = 160
MEDIA: tuple[Medium, ...] = ("ink", "live", "powder", "skin")


class Lesson(NamedTuple):
    picture: Array
    wave: Array
    wave_weight: Array
    flow: Array
    flow_weight: Array


def batch(skins: Sequence[Skin], size: int, rng: Generator) -> Lesson:
    lessons = [lesson(crop(skins[int(rng.integers(len(skins)))], rng)) for _ in range(size)]
    return Lesson(*(np.stack(column).astype(np.float32) for column in zip(*lessons, strict=True)))


def crop(skin: Skin, rng: Generator) -> Impression:
    medium = MEDIA[rng.choice(4, p=[0.15, 0.37, 0.36, 0.12])]
    as_scanned = skin.scan is not None and medium != "skin" and rng.random() < 0.65
    x, y = rng.uniform(-0.6, 0.6, 2)
    contact = skin.centre_px + complex(x * skin.radii_px.real, y * skin.radii_px.imag)
    radius = rng.uniform(55, 130) if medium == "powder" else rng.uniform(80, 260)
    # Within the contact, on its rim, or on the bare surface beside it.
    aways = rng.uniform(0, 85), radius * rng.uniform(0.8, 1.5), 4 * radius
    away = rng.choice(aways, p=[0.68, 0.22, 0.1] if medium == "powder" else [0.9, 0.08, 0.02])
    spread = 0.3 if rng.random() < 0.2 else 0.12
    placement = Placement(
        (CROP_PX, CROP_PX),
        contact + direction(rng) * away,
        rng.uniform(0, TAU),
        float(np.clip(rng.lognormal(0, spread), 0.58, 1.8)),
        strain=rng.uniform(0, 1.2),
    )
    touch = Touch(
        placement,
        contact,
        complex(radius, radius * rng.uniform(1, 1.5)),
        medium,
        wear=rng.random() ** (1.5 if as_scanned else 0.8),
        distortion=DISTORTIONS[rng.choice(7, p=[0.68, 0.03, 0.01, 0.01, 0.12, 0.12, 0.03])],
        alteration=ALTERATIONS[rng.integers(3)] if rng.random() < 0.04 else None,
        peeling=rng.random() < 0.05,
        cut_off=rng.random() < 0.12,
        inverted=rng.random() < (0.85 if medium == "skin" else 0.2),
        as_scanned=as_scanned,
    )
    return impress(skin, touch, rng)


def lesson(impression: Impression) -> Lesson:
    """Targets of unit length, weighted by how sure the truth is and by nearness to a minutia."""
    truth = impression.truth
    inside = truth.flow[..., 3]
    sure = np.minimum(blurred(truth.amplitude, 1) / 0.85, 1) ** 3
    weight = inside * sure + 0.5 * (1 - inside)
    length = np.sqrt(cv2.transform(truth.wave**2, np.ones((1, 3), np.float32)) + 0.02)
    wave = truth.wave * (resized(inside, length.shape) / length)[..., None]
    marked = np.zeros(length.shape, np.float32)
    at = find_spirals(truth).at_px / WAVE_STEP_PX
    marked[at.imag.astype(int), at.real.astype(int)] = 1
    emphasis = 1 + np.minimum(120 * blurred(marked, 3), 2.5)
    picture = local_contrast(impression.grey)
    return Lesson(
        picture, wave, resized(weight, length.shape) * emphasis, truth.flow, inside * sure
    )
