"""Whole captures as each kind of user makes them."""

from dataclasses import replace
from typing import Literal

import cv2
import numpy as np
from numpy.random import Generator

from ridgegate.arrays import Array, blurred
from ridgegate.kinds import Kind
from ridgegate_export.synthetic.impression import DISTORTIONS, Impression, Touch, impress
from ridgegate_export.synthetic.noise import direction, noise
from ridgegate_export.synthetic.placement import ALTERATIONS, Placement
from ridgegate_export.synthetic.skin import Skin

Scene = Literal["flat", "unscaled", "altered", "mark", "spoilt", "photo", "ballprint"]

KIND_OF: dict[Scene, Kind] = {
    "flat": "print",
    "unscaled": "print",
    "altered": "print",
    "mark": "mark",
    "spoilt": "mark",
    "photo": "photo",
    "ballprint": "ballprint",
}
UNKNOWN_SCALE: tuple[Scene, ...] = ("unscaled", "photo", "ballprint")


def capture(scene: Scene, skin: Skin, rng: Generator) -> Impression:
    if scene != "spoilt" or rng.random() < 0.6:
        return impress(skin, touch_for(scene, skin, rng), rng)
    sound = impress(skin, touch_for("mark" if rng.random() < 0.6 else "flat", skin, rng), rng)
    return replace(sound, grey=_shaken(sound.grey, rng))


def _shaken(grey: Array, rng: Generator) -> Array:
    """By a camera that moves, or is out of focus."""
    path, end = np.zeros((61, 61), np.float32), direction(rng) * rng.uniform(0, 26)
    x, y = round(end.real), round(end.imag)
    cv2.line(path, (30 - x, 30 - y), (30 + x, 30 + y), (1,))
    path = blurred(path, rng.uniform(0.5, 2.5) if abs(end) > 6 else rng.uniform(2, 6))
    grain = rng.uniform(0, 2) * noise(rng, grey.shape, 0.4)
    return cv2.convertScaleAbs(cv2.filter2D(grey, cv2.CV_32F, path / path.sum()) + grain)


def touch_for(scene: Scene, skin: Skin, rng: Generator) -> Touch:
    as_scanned = skin.scan is not None and rng.random() < 0.75
    if scene in ("mark", "spoilt"):
        return _mark(skin, rng, as_scanned, scene == "spoilt")
    off_centre = direction(rng) * abs(rng.normal(0, 60))
    contact, radius = skin.centre_px + off_centre, rng.uniform(80, 190)
    scale = float(rng.lognormal(0, 0.1 if scene in UNKNOWN_SCALE else 0.02))
    strain = rng.uniform(1.2, 2.3) if rng.random() < 0.3 else rng.uniform(0.2, 1.2)
    shape = int(rng.choice([288, 352, 384])), int(rng.choice([256, 288, 320]))
    placement = Placement(shape, contact - 0.3 * off_centre, rng.normal(0, 0.3), scale, strain)
    touch = Touch(
        placement,
        contact,
        complex(radius, radius * rng.uniform(1.1, 1.5)),
        "live" if rng.random() < 0.85 else "ink",
        wear=rng.random() ** (1.7 if as_scanned else 1),
        distortion=("normal", "light", "heavy")[rng.choice(3, p=[0.6, 0.2, 0.2])],
        as_scanned=as_scanned,
    )
    if scene == "altered":
        return replace(touch, alteration=ALTERATIONS[rng.integers(3)], wear=0.5 * touch.wear)
    if scene == "photo":
        curved = replace(placement, shape=(384, 320), curved=True, strain=0.8)
        return replace(
            touch,
            placement=curved,
            medium="skin",
            inverted=True,
            as_scanned=False,
            radii_px=200 + 250j,
        )
    if scene == "ballprint":
        turned = replace(placement, shape=(384, 384), angle_rad=rng.uniform(0, 2 * np.pi))
        elsewhere = contact + direction(rng) * rng.uniform(0, 50)
        return replace(touch, placement=turned, contact_px=elsewhere, peeling=rng.random() < 0.5)
    return touch


def _mark(skin: Skin, rng: Generator, as_scanned: bool, spoilt: bool) -> Touch:
    contact = skin.centre_px + direction(rng) * rng.uniform(0, 85)
    radius = rng.uniform(30, 130) if spoilt else rng.uniform(50, 115)
    shares = [0.1, 0.35, 0.15, 0.25, 0.05, 0.05, 0.05] if spoilt else [0.7, 0, 0, 0, 0.1, 0.1, 0.1]
    missed = 1000 if spoilt and rng.random() < 0.2 else 0  # the bare surface
    angle_rad, scale = rng.uniform(0, 2 * np.pi), float(rng.lognormal(0, 0.02))
    return Touch(
        Placement((272, 272), contact + missed, angle_rad, scale, rng.uniform(0.2, 1.5)),
        contact,
        complex(radius, radius * rng.uniform(1, 1.4)),
        "powder",
        wear=rng.random() ** (1.5 if as_scanned else 1),
        distortion=DISTORTIONS[rng.choice(7, p=shares)],
        inverted=rng.random() < 0.2,
        as_scanned=as_scanned,
    )
