"""The array type and the small numeric helpers that every stage shares.

Coordinates have x to the right and y down. Angles are radians, as atan2(dy, dx).
A point or a displacement is often one complex number, x + iy.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

TAU = 2 * np.pi


def wrapped(angle_rad: Array) -> Array:
    """The same angle between -pi and pi."""
    result: Array = angle_rad - np.float32(TAU) * np.rint(angle_rad * np.float32(1 / TAU))
    return result


def turn(angle_rad: Array) -> Array:
    """exp(i * angle) in single precision, several times faster than numpy's complex exp."""
    angle = np.asarray(angle_rad, np.float32)
    result = np.empty(angle.shape, np.complex64)
    result.real, result.imag = np.cos(angle), np.sin(angle)
    return result


def blurred(image: Array, sigma_px: float) -> Array:
    return cv2.GaussianBlur(image, (0, 0), sigma_px)


def resized(image: Array, shape: tuple[int, ...]) -> Array:
    """Linear resampling to (rows, columns), with the picture's edges kept in place."""
    return cv2.resize(image, (shape[1], shape[0]), interpolation=cv2.INTER_LINEAR)


def cell_centres(shape: tuple[int, ...], step_px: float) -> Array:
    """The pixel position x + iy of each cell of a map with one cell for `step_px` pixels."""
    y, x = ((np.arange(n, dtype=np.float32) + 0.5) * step_px - 0.5 for n in shape[:2])
    result: Array = (x[None, :] + 1j * y[:, None]).astype(np.complex64)
    return result


def sampled(image: Array, at_px: Array, step_px: float, method: int = cv2.INTER_LINEAR) -> Array:
    """A map's values at a 2-D array of pixel positions; zero outside it."""
    cells = np.ascontiguousarray((at_px + (0.5 + 0.5j)) / step_px - (0.5 + 0.5j), np.complex64)
    return cv2.remap(image, cells.view(np.float32).reshape(*cells.shape, 2), None, method)


def squared_length(z: Array) -> Array:
    result: Array = z.real * z.real + z.imag * z.imag
    return result
