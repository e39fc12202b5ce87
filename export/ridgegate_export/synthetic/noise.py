"""Smooth random fields, cut from a bank because filtering fresh noise is slow."""

from functools import cache

import numpy as np
from numpy.random import Generator

from ridgegate.arrays import TAU, Array

BANK_PX = 1024
SIGMAS_PX = np.array([0.4, 0.7, 1.0, 1.4, 2, 3, 4.5, 7, 10, 15, 22, 32, 48, 70])


@cache
def _bank(level: int) -> Array:
    white = np.random.default_rng(level).standard_normal((BANK_PX, BANK_PX))
    frequency = np.hypot(np.fft.fftfreq(BANK_PX)[:, None], np.fft.rfftfreq(BANK_PX))
    field = np.fft.irfft2(
        np.fft.rfft2(white) * np.exp(-((TAU * SIGMAS_PX[level] * frequency) ** 2) / 2)
    )
    return np.asarray((field - field.mean()) / field.std(), np.float32)


def noise(rng: Generator, shape: tuple[int, ...], sigma_px: float) -> Array:
    """Gaussian noise of unit variance, blurred by about `sigma_px`. Do not write to it."""
    bank = _bank(int(np.abs(np.log(SIGMAS_PX / sigma_px)).argmin()))
    top, left = (int(rng.random() * (BANK_PX - n)) for n in shape[:2])
    return bank[top : top + shape[0], left : left + shape[1]]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def direction(rng: Generator) -> complex:
    return complex(np.exp(1j * rng.uniform(0, TAU)))


def ramp(values: Array) -> Array:
    """0 below -1/2, 1 above 1/2, and linear between."""
    return np.clip(values + np.float32(0.5), 0, 1)
