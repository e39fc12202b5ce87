"""From the skin's relief to a picture: ink, live scan, powder, or the skin itself."""

from typing import Literal

import cv2
import numpy as np
from numpy.random import Generator

from ridgegate.arrays import Array, blurred, cell_centres, resized
from ridgegate_export.synthetic.noise import direction, log_uniform, noise, ramp
from ridgegate_export.synthetic.surfaces import strokes, surface

Medium = Literal["ink", "live", "powder", "skin"]


def deposit(relief: Array, contact: Array, weight: float, wear: float, rng: Generator) -> Array:
    """Where ridges touch, 0 to 1. `weight` thickens them; `wear`, 0 to 1, breaks them up."""
    shape = relief.shape
    height = relief + weight + (0.08 + 0.42 * wear * rng.random()) * noise(rng, shape, 30)
    height += (0.05 + 0.25 * wear * rng.random()) * noise(rng, shape, 5)
    height += (0.08 + 0.6 * wear * rng.random()) * noise(rng, shape, rng.uniform(1.2, 2.6))
    height += (0.05 + 0.5 * wear * rng.random()) * noise(rng, shape, 0.7)
    if rng.random() < 0.4:  # pores
        height -= 1.6 * ramp(2 * (noise(rng, shape, 1.2) - rng.uniform(1.1, 2))) * ramp(relief)
    if rng.random() < 0.15:  # incipient ridges, in the valleys
        height += 1.3 * ramp(-5 * (relief + 0.85)) * ramp(noise(rng, shape, 3))
    if rng.random() < 0.6:  # ridges thin out towards the rim, rather than fade
        height -= (1 - contact) * rng.uniform(0.5, 1.6)
        contact = np.minimum(2.5 * contact, 1)
    result: Array = ramp(height * log_uniform(rng, 0.4, 2.2)) * contact
    return result


def damaged(dark: Array, contact: Array, wear: float, rng: Generator) -> Array:
    """Creases, dry patches and smudges."""
    shape = dark.shape
    if rng.random() < 0.25 + 0.5 * wear:
        count = rng.poisson(dark.size / 160**2 * log_uniform(rng, 0.7, 3 + 22 * wear))
        lines = strokes(rng, shape, count, log_uniform(rng, 1.5, 6))
        dark = dark * (1 - np.minimum(lines * (1.2 + 0.3 * noise(rng, shape, 3)), 1))
    if rng.random() < 0.7 * wear:
        patches = noise(rng, shape, log_uniform(rng, 4, 24)) - rng.uniform(0, 1.5)
        dark = dark * (1 - rng.uniform(0.6, 1) * ramp(patches * rng.uniform(0.5, 2)))
    if rng.random() < 0.5 * wear:
        patches = noise(rng, shape, log_uniform(rng, 3, 24)) - rng.uniform(0.4, 1.8)
        smudge = rng.uniform(0.6, 1) * ramp(patches * rng.uniform(0.5, 2)) * contact
        dark = dark + (rng.uniform(0.6, 1) + 0.08 * noise(rng, shape, 1.4) - dark) * smudge
    return dark


def peeled(dark: Array, rng: Generator) -> Array:
    """A newborn's skin comes off in flakes, with faint ridges on them and a sharp rim."""
    flakes = noise(rng, dark.shape, 14) + 0.2 * noise(rng, dark.shape, 3) - rng.uniform(0.7, 1.8)
    rim = ramp(1 - 12 * np.abs(flakes))
    result: Array = dark * (1 - 0.75 * ramp(10 * flakes)) * (1 - rim)
    return result


def shown(dark: Array, contact: Array, medium: Medium, wear: float, rng: Generator) -> Array:
    """Brightness from 0 to 1, with dark ridges."""
    shape = dark.shape
    if medium == "skin":
        return _lit_skin(dark, contact, wear, rng)
    shade = noise(rng, shape, log_uniform(rng, 20, 70))
    if medium == "powder":
        ground = rng.uniform(0.55, 0.95) + 0.07 * shade
        ground += rng.uniform(0, 0.03) * noise(rng, shape, log_uniform(rng, 0.7, 3))
        for _ in range(rng.choice([0, 1, 2], p=[0.08, 0.74, 0.18])):
            ground *= 1 - rng.uniform(0.08, 0.3 + 0.45 * wear) * surface(rng, shape)
        strength = log_uniform(rng, 0.4 - 0.28 * wear, 0.75)
        dark = dark * np.exp(0.3 * rng.random() * noise(rng, shape, 20)) * strength
        result: Array = ground * (1 - dark) if rng.random() < 0.6 else ground - 0.8 * dark
        return result
    if medium == "ink":
        ground = 0.95 + rng.uniform(0, 0.025) * noise(rng, shape, 1)
        if rng.random() < 0.2:  # the card's printing
            ground *= 1 - rng.uniform(0.3, 0.9) * surface(rng, shape) * ramp(8 * (shade - 0.5))
        dark = dark * (1 + rng.uniform(0, 0.22) * noise(rng, shape, 0.8))
    else:
        ground = rng.uniform(0.45, 1.15) + rng.uniform(0, 0.1) * shade
        if rng.random() < 0.3:  # a dirty platen
            dirt = ramp(noise(rng, shape, log_uniform(rng, 1, 3)) - rng.uniform(0, 2))
            ground *= 1 - rng.uniform(0.03, 0.3) * dirt
        if rng.random() < 0.15:  # the sensor's own lines
            ground += rng.uniform(0, 0.04) * noise(rng, (1, shape[1]), 0.7)
        if rng.random() < 0.25:  # thermal sensors leave the background mid-grey
            dark = dark + rng.uniform(0.2, 0.7) * (1 - contact)
    haze = rng.uniform(0, 0.7) * wear * contact
    tone = np.exp(0.2 * rng.random() * noise(rng, shape, 30)) * rng.uniform(0.35, 1)
    return np.asarray(ground * (1 - np.minimum(tone * (haze + (1 - haze) * dark), 1)))


def _lit_skin(dark: Array, contact: Array, wear: float, rng: Generator) -> Array:
    """The negative of a photograph: ridges catch the light, and glint."""
    shape = dark.shape
    height = blurred(dark, 0.8)
    slope_y, slope_x = np.gradient(height)
    light = direction(rng) * rng.uniform(0, 1.3)
    glints = height**2 * ramp(0.6 * noise(rng, shape, 1.4) + noise(rng, shape, 30)) * rng.random()
    detail = height + light.real * slope_x + light.imag * slope_y + glints
    detail *= log_uniform(rng, 0.03, 0.16) * np.exp(0.5 * noise(rng, shape, 35))
    skin = rng.uniform(0.4, 0.7) + 0.05 * noise(rng, shape, 40) + detail
    skin += 0.015 * wear * noise(rng, shape, log_uniform(rng, 1, 8))
    outline = ramp(6 * (blurred(contact, 3) - 0.1))
    result: Array = 1 - (skin * outline + log_uniform(rng, 0.03, 0.8) * (1 - outline))
    return result


def window(shape: tuple[int, ...], rng: Generator) -> Array:
    """One side of a straight edge: a sensor's border, or the end of a lifted mark."""
    at = cell_centres(shape, 1) - complex(shape[1], shape[0]) / 2
    normal = direction(rng) if rng.random() < 0.5 else 1j ** int(rng.integers(4))
    return ramp(rng.uniform(0.15, 0.5) * min(shape) - (at * normal).real)


def captured(bright: Array, wear: float, rng: Generator) -> Array:
    """What the camera adds: soft focus, few pixels, noise and compression."""
    shape = bright.shape
    bright = blurred(bright.astype(np.float32), rng.uniform(0.4, 0.8 + 1.1 * wear * rng.random()))
    if rng.random() < 0.15:
        factor = rng.uniform(0.32, 0.7)
        small = cv2.resize(bright, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
        bright = cv2.resize(small, shape[::-1], interpolation=cv2.INTER_CUBIC)
    spread = float(np.std(bright - resized(bright[::8, ::8], shape)))
    grain = min(0.06, spread * rng.random() * (0.1 + 0.5 * wear))
    bright = bright + grain * noise(rng, shape, log_uniform(rng, 0.4, 1.1))
    grey = cv2.convertScaleAbs(np.clip(bright, 0, 1) ** log_uniform(rng, 0.7, 1.5), alpha=255)
    if rng.random() < 0.2:
        _, data = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, int(rng.uniform(35, 90))])
        return np.asarray(cv2.imdecode(data, cv2.IMREAD_GRAYSCALE))
    return grey
