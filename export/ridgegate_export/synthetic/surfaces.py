"""Things that marks are found on. Each returns how dark its pattern is, 0 to 1."""

import string
from collections.abc import Callable
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from ridgegate.arrays import TAU, Array, blurred, cell_centres
from ridgegate_export.synthetic.noise import direction, log_uniform, noise, ramp

SHAPE = (384, 384)
BANK_SIZE = 400
LETTERS = list(string.ascii_letters + string.ascii_uppercase + string.digits + " " * 9 + ".,-/")


def surface(rng: Generator, shape: tuple[int, ...]) -> Array:
    """A random piece of one of the surfaces, at any angle."""
    pattern = _banked(int(rng.integers(BANK_SIZE)))
    z = direction(rng) * log_uniform(rng, 0.75, 1.3)
    matrix = np.array([[z.real, -z.imag, 0], [z.imag, z.real, 0]])
    matrix[:, 2] = rng.uniform(100, 284, 2) - matrix[:, :2] @ (shape[1] / 2, shape[0] / 2)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(pattern, matrix, shape[1::-1], None, flags, cv2.BORDER_REFLECT)


def strokes(rng: Generator, shape: tuple[int, ...], count: int, width_px: float) -> Array:
    """Gently curved lines that run roughly the same way: creases, scratches or handwriting."""
    canvas = np.zeros(shape, np.uint8)
    along, spread = direction(rng), rng.choice([0.15, 0.5, 2.0])
    t = np.linspace(-1, 1, 9)
    starts = rng.uniform(0, shape[1], count) + 1j * rng.uniform(0, shape[0], count)
    spans = along * np.exp(1j * rng.normal(0, spread, count)) * rng.uniform(12, 130, count)
    paths = starts[:, None] + spans[:, None] * (t + 1j * rng.normal(0, 0.13, (count, 1)) * t * t)
    for path in np.stack([paths.real, paths.imag], -1).astype(np.int32):
        width = max(1, round(width_px * rng.uniform(0.4, 1.3)))
        cv2.polylines(canvas, [path], False, (int(rng.uniform(150, 255)),), width)
    return blurred(canvas.astype(np.float32) / 255, 0.8)


@cache
def _banked(number: int) -> Array:
    rng = np.random.default_rng([7, number])
    return np.asarray(_PATTERNS[number % len(_PATTERNS)](rng), np.float32)


def _text(rng: Generator) -> Array:
    size = log_uniform(rng, 11, 60)
    font, weight = ImageFont.load_default(size), size * rng.uniform(0, 0.045)
    page = Image.new("L", SHAPE)
    for y in np.arange(0, SHAPE[0], size * rng.uniform(1.0, 2.6)):
        line = "".join(rng.choice(LETTERS, int(900 / size)))
        ImageDraw.Draw(page).text((-rng.uniform(0, 20), y), line, 255, font, stroke_width=weight)
    ink: Array = np.asarray(page) / 255
    return ink


def _lines(rng: Generator, along: complex = 1, waviness_px: float = 0) -> Array:
    pitch = log_uniform(rng, 6, 70)
    across = (cell_centres(SHAPE, 1) * along).real
    across = across + waviness_px * np.sin(cell_centres(SHAPE, 1).imag / rng.uniform(8, 30))
    width = min(pitch / 2, log_uniform(rng, 1, 7))
    return ramp(width / 2 - np.abs(across % pitch - pitch / 2))


def _grid(rng: Generator) -> Array:
    lines = _lines(rng)
    result: Array = np.maximum(lines, lines.T)
    return result


def _security_print(rng: Generator) -> Array:
    result: Array = np.maximum(_lines(rng, 1, 8), _lines(rng, direction(rng), 5))
    return result


def _barcode(rng: Generator) -> Array:
    return np.tile(ramp(4 * noise(rng, (1, SHAPE[1]), rng.uniform(1, 5))), (SHAPE[0], 1))


def _wood(rng: Generator) -> Array:
    fibres = cv2.resize(noise(rng, (int(rng.uniform(8, 50)), 384), rng.uniform(0.7, 3)), SHAPE)
    across = cell_centres(SHAPE, 1).real + rng.uniform(3, 22) * noise(rng, SHAPE, 60)
    rings = np.sin(TAU * across / log_uniform(rng, 14, 60) + noise(rng, SHAPE, 30))
    return ramp(rng.uniform(0.05, 0.25) * fibres + rng.uniform(0, 0.4) * rings)


def _brushed(rng: Generator) -> Array:
    streaks = noise(rng, (int(log_uniform(rng, 3, 30)), SHAPE[1]), log_uniform(rng, 1, 6))
    return ramp(log_uniform(rng, 0.08, 0.3) * cv2.resize(streaks, SHAPE))


def _mottle(rng: Generator) -> Array:
    grain = noise(rng, SHAPE, log_uniform(rng, 1, 7)) + rng.random() * noise(rng, SHAPE, 12)
    return ramp(grain * log_uniform(rng, 0.15, 0.8))


def _weave(rng: Generator) -> Array:
    at = (cell_centres(SHAPE, 1) + noise(rng, SHAPE, 10) * direction(rng)) * TAU
    at = at / log_uniform(rng, 4, 20)
    return ramp((np.sin(at.real) + np.sin(at.imag) + noise(rng, SHAPE, 30)) * rng.uniform(0.2, 0.8))


def _leather(rng: Generator) -> Array:
    return ramp(1 - np.abs(noise(rng, SHAPE, rng.uniform(3, 12))) * rng.uniform(3, 8))


def _scratches(rng: Generator) -> Array:
    return strokes(rng, SHAPE, int(log_uniform(rng, 8, 120)), log_uniform(rng, 1, 8))


def _artwork(rng: Generator) -> Array:
    return ramp(20 * noise(rng, SHAPE, 22)) * 0.6 + ramp(30 * noise(rng, SHAPE, 48)) * 0.4


_PATTERNS: tuple[Callable[[Generator], Array], ...] = (
    *[_text] * 5,
    *(_lines, _lines, _grid, _security_print, _barcode),
    *(_wood, _wood, _brushed, _brushed, _mottle, _mottle, _weave, _leather, _scratches, _artwork),
)
