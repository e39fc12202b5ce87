"""The EVA features that are measured on the spectrum: Gabor responses and radial power."""

from functools import cache

import cv2
import numpy as np

from ridgegate.arrays import TAU, Array, blurred
from ridgegate.quality.eva.blocks import BLOCK_PX, block_sums, mean_or_zero

SPECTRAL_FEATURES = ("gabor", "gabor_segment", "gabor_shen", "radial_power_spectrum")

_GABOR_CYCLES_PX = 0.1
_GABOR_SIGMA_PX = 6
_GABOR_ANGLES = 8
_GABOR_SMOOTHING_PX = 4
_GABOR_MARGIN_PX = 16  # keeps one edge of the picture from wrapping onto the other
_STEP_PX = 4  # a Gabor response is so narrow in frequency that every fourth pixel holds all of it
_SHEN_FOREGROUND, _SHEN_GOOD = 0.1, 0.25

_CANVAS_PX = 512
_BAND_CYCLES_PX = (0.06, 0.18)
_BANDS = 10
_RING_ANGLES = 100


def spectral_features(levels: Array, mask: Array) -> dict[str, float]:
    # The background takes the print's mean, so that the mask's outline adds no edge.
    centred = np.where(mask, levels - levels[mask].mean(), np.float32(0))
    height, width = (
        _STEP_PX * cv2.getOptimalDFTSize((size + _GABOR_MARGIN_PX) // _STEP_PX + 1)
        for size in mask.shape
    )
    padding = ((0, height - mask.shape[0]), (0, width - mask.shape[1]))
    spectrum = np.fft.fft2(np.pad(centred / 255, padding))
    inside = np.pad(mask, padding)[::_STEP_PX, ::_STEP_PX]

    fine, coarse = _gabor_magnitudes(spectrum, (1, 8))
    sums = block_sums(np.concatenate([inside[None], fine * inside]), BLOCK_PX // _STEP_PX)
    used = sums[0] > 0
    shen = (sums[1:, used] / sums[0, used]).std(0)
    return {
        "gabor": mean_or_zero(_directedness(fine)[inside]),
        "gabor_segment": _upper_share(_directedness(coarse)[inside]),
        "gabor_shen": mean_or_zero(shen[shen > _SHEN_FOREGROUND] > _SHEN_GOOD),
        "radial_power_spectrum": _radial_power(centred),
    }


def _gabor_magnitudes(spectrum: Array, subtracted_blurs_px: tuple[float, ...]) -> Array:
    """For each blur, the bank's responses to the picture less that blur: (blur, angle, y, x)."""
    angles = np.arange(_GABOR_ANGLES) * np.pi / _GABOR_ANGLES
    bins, frequencies, offsets = [], [], []
    for size, direction in zip(spectrum.shape, (np.sin(angles), np.cos(angles)), strict=True):
        centre = _GABOR_CYCLES_PX * direction[:, None]
        window = np.rint(centre * size).astype(int) + np.arange(size // _STEP_PX)
        window -= size // _STEP_PX // 2
        bins.append(window % size)
        frequencies.append(window / size)
        offsets.append(window / size - centre)

    def gaussian(axes: list[Array], sigma_px: float) -> Array:
        down, across = (np.exp(-((TAU * sigma_px * axis) ** 2) / 2) for axis in axes)
        product: Array = down[:, :, None] * across[:, None, :]
        return product.astype(np.float32)

    gain = TAU * _GABOR_SIGMA_PX**2 / _STEP_PX**2  # the filter's envelope peaks at 1
    passed = spectrum[bins[0][:, :, None], bins[1][:, None, :]] * gaussian(offsets, _GABOR_SIGMA_PX)
    filtered = [passed * (1 - gaussian(frequencies, blur_px)) for blur_px in subtracted_blurs_px]
    magnitudes: Array = gain * np.abs(np.fft.ifft2(np.stack(filtered)))
    return magnitudes


def _directedness(magnitudes: Array) -> Array:
    """How much the response differs between the angles: high where ridges run one way."""
    deviation: Array = np.std([blurred(m, _GABOR_SMOOTHING_PX / _STEP_PX) for m in magnitudes], 0)
    return deviation


def _upper_share(values: Array) -> float:
    """The mean after quantising to two levels, which divide at half the largest value."""
    return mean_or_zero(values > max(values.max(initial=0) / 2, _SHEN_FOREGROUND))


def _radial_power(centred: Array) -> float:
    """The fullest band of the log spectrum, on a fixed canvas since it grows with the picture."""
    shift = [[1, 0, (_CANVAS_PX - centred.shape[1]) // 2], [0, 1, (_CANVAS_PX - len(centred)) // 2]]
    canvas = cv2.warpAffine(centred, np.array(shift, float), (_CANVAS_PX, _CANVAS_PX))
    window, rows, columns = _rings()
    rings = np.log1p(np.abs(np.fft.rfft2(canvas * window)[rows, columns])).sum(1)
    return float(rings.reshape(_BANDS, -1).sum(1).max())


@cache
def _rings() -> tuple[Array, Array, Array]:
    """The Blackman window, and the spectrum's row and column for each radius and angle."""
    low, high = (cycles * _CANVAS_PX for cycles in _BAND_CYCLES_PX)
    radii = np.linspace(low, high, round((high - low) / _BANDS) * _BANDS)[:, None]
    angles = np.linspace(-np.pi / 2, np.pi / 2, _RING_ANGLES, endpoint=False)
    rows, columns = (np.rint(radii * f(angles)).astype(int) for f in (np.sin, np.cos))
    window = np.blackman(_CANVAS_PX).astype(np.float32)
    return np.outer(window, window), rows, columns
