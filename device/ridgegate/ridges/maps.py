"""What the ridge network sees in a picture. Synthetic ground truth has the same form."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ridgegate.arrays import Array, resized

WAVE_STEP_PX = 2
FLOW_STEP_PX = 4
NOMINAL_PERIOD_PX = 9.0


@dataclass(frozen=True)
class RidgeMaps:
    """Ridges as a wave cos(phase), dark at phase 0, that travels along the unit normal n.

    A ridge has no front or back: (phase, n) and (-phase, -n) are the same ridge. Every channel
    is the same for both, so the maps have no seams and can be blurred or resampled.
    """

    wave: Array  # cos(phase), sin(phase) nx, sin(phase) ny; their length is the confidence
    flow: Array  # cos and sin of twice n's angle, log(period / nominal), chance of being a print

    @cached_property
    def normal_rad(self) -> Array:
        result: Array = np.arctan2(self.flow[..., 1], self.flow[..., 0]) / 2
        return result

    @cached_property
    def period_px(self) -> Array:
        result: Array = NOMINAL_PERIOD_PX * np.exp(self.flow[..., 2])
        return result

    @cached_property
    def amplitude(self) -> Array:
        """The wave's length on the flow grid. It dips at every minutia."""
        power = cv2.transform(self.wave * self.wave, np.ones((1, 3), np.float32))
        result: Array = np.sqrt(resized(power, self.flow.shape))
        return result

    @cached_property
    def quality(self) -> Array:
        """0 to 1 on the flow grid: how sure the ridges are, with the dips at minutiae closed."""
        closed = cv2.morphologyEx(self.amplitude, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
        result: Array = np.minimum(closed, 1) * (self.flow[..., 3] > 0.5)
        return result


def phasor(wave: Array, normal_rad: Array) -> Array:
    """amplitude * exp(i * phase), for the phase that grows along the given normal."""
    result = np.empty(wave.shape[:-1], np.complex64)
    result.real = wave[..., 0]
    result.imag = wave[..., 1] * np.cos(normal_rad) + wave[..., 2] * np.sin(normal_rad)
    return result


def wave_of(phasors: Array, normal_rad: Array) -> Array:
    """The inverse of `phasor`."""
    sine = phasors.imag
    return np.stack([phasors.real, sine * np.cos(normal_rad), sine * np.sin(normal_rad)], -1)


def flow_of(normal_rad: Array, period_px: Array, inside: Array) -> Array:
    doubled = 2 * normal_rad
    channels = [np.cos(doubled), np.sin(doubled), np.log(period_px / NOMINAL_PERIOD_PX), inside]
    return np.stack(channels, -1).astype(np.float32, copy=False)


def local_contrast(grey: Array) -> Array:
    """The network's input: darkness against the surroundings, in units of their variation."""
    image = grey.astype(np.float32)
    detail = cv2.blur(cv2.blur(image, (13, 13)), (13, 13)) - image
    spread = np.sqrt(np.abs(cv2.blur(detail * detail, (33, 33))))
    result: Array = detail / (spread + 2)
    return result
