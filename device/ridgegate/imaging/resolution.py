"""A picture's resolution: what is stated about it, and what its ridges suggest (RLAPS)."""

from dataclasses import dataclass
from numbers import Real

import cv2
import numpy as np

from ridgegate.arrays import Array
from ridgegate.errors import UsageError
from ridgegate.kinds import RESOLUTION_METHODS, PpiSource, ResolutionMethod

STANDARD_PPI = 500.0
PPI_RANGE = (100, 20_000)
MIN_CREDIBLE_TAG_PPI = 150  # 72 and 96 are what software writes when it knows nothing
DEFAULT_TAGS_PPI = (180, 240, 300, 350)  # and these are what cameras write
RLAPS_BAND_PX = (2.7, 40.0)
RLAPS_MAX_SIDE_PX = 1024
RLAPS_MIN_PROMINENCE = 1.25


@dataclass(frozen=True)
class Resolution:
    ppi: float | None
    source: PpiSource


def stated_resolution(
    method: ResolutionMethod, given: float | None, calibration: float | None, tag: float | None
) -> Resolution:
    """The most trusted of the figures that `method` allows; unknown if it is up to RLAPS."""
    if method not in RESOLUTION_METHODS:
        raise UsageError(f"resolution must be one of {', '.join(RESOLUTION_METHODS)}: {method!r}")
    for ppi in given, calibration:
        if ppi is not None and not (isinstance(ppi, Real) and PPI_RANGE[0] <= ppi <= PPI_RANGE[1]):
            raise UsageError(f"ppi must be from {PPI_RANGE[0]} to {PPI_RANGE[1]}, not {ppi!r}")
    if method == "none":
        return Resolution(STANDARD_PPI, "assumed")
    if method != "rlaps" and given is not None:
        return Resolution(float(given), "given")
    if method != "rlaps" and calibration is not None:
        return Resolution(float(calibration), "calibration")
    if method == "global":
        raise UsageError("resolution 'global' needs the device's ppi")
    credible = tag and MIN_CREDIBLE_TAG_PPI <= tag <= PPI_RANGE[1]
    if method == "auto" and tag and credible and round(tag) not in DEFAULT_TAGS_PPI:
        return Resolution(tag, "tag")
    return Resolution(None, "unknown")


def rlaps_period_px(grey: Array) -> float | None:
    """The ridge period, from the radially averaged power spectrum around its highest peak."""
    shrink = min(1, RLAPS_MAX_SIDE_PX / max(grey.shape))
    if min(grey.shape) * shrink < 24:
        return None
    frequency, power = _radial_power(rescaled(grey, shrink))
    # Shading fills the low frequencies; per octave, ridges stand above it.
    weighted = power * frequency**2
    longest_px = min(RLAPS_BAND_PX[1], min(grey.shape) * shrink / 5)
    band = np.flatnonzero((frequency > 1 / longest_px) & (frequency < 1 / RLAPS_BAND_PX[0]))
    peak = band[weighted[band].argmax()]
    flanks = np.interp(frequency[peak] * np.array([0.6, 1.5]), frequency, weighted)
    if peak in band[[0, -1]] or weighted[peak] <= RLAPS_MIN_PROMINENCE * flanks.mean():
        return None
    near = np.abs(frequency / frequency[peak] - 1) < 0.2
    return float(1 / np.average(frequency[near], weights=power[near]) / shrink)


def rescaled(grey: Array, factor: float) -> Array:
    size = tuple(max(1, round(n * factor)) for n in grey.shape[::-1])
    if size == grey.shape[::-1]:
        return grey
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA if factor < 0.8 else cv2.INTER_CUBIC)


def _radial_power(grey: Array) -> tuple[Array, Array]:
    side = cv2.getOptimalDFTSize(max(256, *grey.shape))
    canvas = np.zeros((side, side), np.float32)
    window = cv2.createHanningWindow(grey.shape[::-1], cv2.CV_32F)
    canvas[: grey.shape[0], : grey.shape[1]] = (grey - np.float32(grey.mean())) * window
    spectrum = cv2.dft(canvas, flags=cv2.DFT_COMPLEX_OUTPUT)[: side // 2]
    bins = np.fft.fftfreq(side, 1 / side).astype(np.float32)
    ring = np.rint(np.sqrt(bins[: side // 2, None] ** 2 + bins**2)).astype(np.intp).ravel()
    power = np.bincount(ring, (spectrum[..., 0] ** 2 + spectrum[..., 1] ** 2).ravel())
    mean = (power / np.maximum(np.bincount(ring), 1))[: side // 2]
    mean[: side // 64] = mean[side // 64]  # else smoothing spreads the shading into the band
    smooth = cv2.GaussianBlur(mean[None], (0, 0), side / 256, sigmaY=0.1)[0]
    return np.arange(side // 2) / side, smooth
