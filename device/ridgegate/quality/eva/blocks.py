"""The EVA features that are measured on blocks of 32 by 32 pixels."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ridgegate.arrays import Array

BLOCK_PX = 32
BLOCK_FEATURES = (
    "mu",
    "sigma",
    "mu_mu_block",
    "mu_sigma_block",
    "sigma_mu_block",
    "mu_mu_sigma_block",
    "orientation_certainty",
    "orientation_flow",
    "frequency_domain",
    "local_clarity",
    "ridge_valley_uniformity",
)

_FOREGROUND_CONTRAST = 0.1  # a block's deviation, as a share of the whole picture's
_SLANT_BORDER_PX = 2
_SLANT_ALONG_PX = 16
_FLOW_TOLERANCE_DEG = 4
_RIDGE_WIDTH_PX = (3, 10)
_VALLEY_WIDTH_PX = (2, 10)


def block_features(levels: Array, mask: Array) -> dict[str, float]:
    sigma = float(levels[mask].std(dtype=float))
    means, deviations = _block_statistics(levels, mask)

    along_x, along_y, mixed = _gradient_moments(_blocks(levels))
    energy, spread = along_x + along_y, np.hypot(along_x - along_y, 2 * mixed)
    textured = _mostly(mask) & (energy > 0)

    # The slanted blocks need a border to turn in, so their grid starts inside the picture.
    inner = (slice(_SLANT_BORDER_PX, -_SLANT_BORDER_PX),) * 2
    blocks = _blocks(levels[inner])
    foreground = _mostly(mask[inner]) & (blocks.std((2, 3)) > _FOREGROUND_CONTRAST * sigma)
    along_x, along_y, mixed = _gradient_moments(blocks)
    normal_rad = np.arctan2(2 * mixed, along_x - along_y) / 2
    slanted = _slanted_blocks(levels, normal_rad, foreground)
    profiles = slanted.mean(1)
    dividing = _fitted_lines(profiles)
    ridge = profiles < dividing

    return {
        "mu": float(levels[mask].mean(dtype=float)),
        "sigma": sigma,
        "mu_mu_block": mean_or_zero(means),
        "mu_sigma_block": mean_or_zero(deviations),
        "sigma_mu_block": _deviation_or_zero(means),
        "mu_mu_sigma_block": mean_or_zero(means - deviations),
        "orientation_certainty": mean_or_zero(2 * spread[textured] / (energy + spread)[textured]),
        "orientation_flow": mean_or_zero(_flow(normal_rad, foreground)),
        "frequency_domain": mean_or_zero(_peak_share(profiles)),
        "local_clarity": mean_or_zero(_clarity(slanted, dividing, ridge)),
        "ridge_valley_uniformity": _deviation_or_zero(_width_ratios(ridge)),
    }


def mean_or_zero(values: Array) -> float:
    return float(values.mean()) if values.size else 0.0


def _deviation_or_zero(values: Array) -> float:
    return float(values.std()) if values.size else 0.0


def block_sums(image: Array, block_px: int = BLOCK_PX) -> Array:
    """The sum over each block, the partial ones at the edges included."""
    rows, columns = (np.arange(0, size, block_px) for size in image.shape[-2:])
    sums: Array = np.add.reduceat(np.add.reduceat(image, columns, -1, float), rows, -2)
    return sums


def _block_statistics(levels: Array, mask: Array) -> tuple[Array, Array]:
    """Mean and deviation of the masked pixels, for each block that has any."""
    count, total, squares = block_sums(np.stack([mask, mask * levels, mask * levels**2]))
    used = count > 0
    means = total[used] / count[used]
    return means, np.sqrt(np.maximum(squares[used] / count[used] - means**2, 0))


def _blocks(image: Array) -> Array:
    """The full blocks, indexed by block row, block column, y and x."""
    rows, columns = (size // BLOCK_PX for size in image.shape)
    full = image[: rows * BLOCK_PX, : columns * BLOCK_PX]
    return full.reshape(rows, BLOCK_PX, columns, BLOCK_PX).swapaxes(1, 2)


def _mostly(mask: Array) -> Array:
    inside: Array = _blocks(mask).mean((2, 3)) >= 0.5
    return inside


def _gradient_moments(blocks: Array) -> tuple[Array, Array, Array]:
    dy, dx = np.gradient(blocks, axis=(2, 3))
    return (dx * dx).mean((2, 3)), (dy * dy).mean((2, 3)), (dx * dy).mean((2, 3))


def _flow(normal_rad: Array, foreground: Array) -> Array:
    """1 where a block runs like its eight neighbours, 0 where it runs across them."""
    if min(foreground.shape) < 3:
        return np.empty(0)
    surrounded = sliding_window_view(foreground, (3, 3)).all((2, 3))
    around_deg = sliding_window_view(np.degrees(normal_rad), (3, 3))[surrounded]
    difference_deg = np.abs((around_deg - around_deg[:, 1:2, 1:2] + 90) % 180 - 90).sum((1, 2)) / 8
    excess: Array = np.maximum(difference_deg - _FLOW_TOLERANCE_DEG, 0) / (90 - _FLOW_TOLERANCE_DEG)
    return 1 - excess


def _slanted_blocks(levels: Array, normal_rad: Array, foreground: Array) -> Array:
    """Each foreground block turned until its ridges stand upright: (block, along, across)."""
    rows, columns = np.nonzero(foreground)
    if not len(rows):
        return np.empty((0, _SLANT_ALONG_PX, BLOCK_PX), np.float32)
    centres = (columns + 1j * rows) * BLOCK_PX + (1 + 1j) * (_SLANT_BORDER_PX + BLOCK_PX / 2 - 0.5)
    across, along = (np.arange(n) - (n - 1) / 2 for n in (BLOCK_PX, _SLANT_ALONG_PX))
    offsets = (across + 1j * along[:, None]).ravel()
    at = centres[:, None] + np.exp(1j * normal_rad[foreground])[:, None] * offsets
    x, y = np.float32(at.real), np.float32(at.imag)
    turned: Array = cv2.remap(levels, x, y, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
    return turned.reshape(-1, _SLANT_ALONG_PX, BLOCK_PX)


def _fitted_lines(profiles: Array) -> Array:
    x = np.arange(BLOCK_PX) - (BLOCK_PX - 1) / 2
    lines: Array = profiles.mean(1, keepdims=True) + np.outer(profiles @ x / (x @ x), x)
    return lines


def _peak_share(profiles: Array) -> Array:
    """The strongest frequency's share of the profile's amplitude, with some of its neighbours'."""
    amplitude = np.abs(np.fft.rfft(profiles))
    amplitude[:, 0] = 0
    padded = np.pad(amplitude, ((0, 0), (1, 1)))
    widened = amplitude + 0.3 * (padded[:, :-2] + padded[:, 2:])
    peak = widened[np.arange(len(profiles)), amplitude.argmax(1)]
    share: Array = np.minimum(peak / np.maximum(amplitude[:, :-1].sum(1), 1e-6), 1)
    return share


def _clarity(slanted: Array, dividing: Array, ridge: Array) -> Array:
    """1 less the share of pixels on the wrong side of the line; 0 if the widths are no ridges'."""
    wrong = ((slanted < dividing[:, None]) != ridge[:, None]).mean(1)
    clarity = np.ones(len(slanted))
    plausible = np.ones(len(slanted), bool)
    for columns, (narrowest, widest) in (ridge, _RIDGE_WIDTH_PX), (~ridge, _VALLEY_WIDTH_PX):
        count = columns.sum(1)
        runs = columns[:, 0] + (columns[:, 1:] & ~columns[:, :-1]).sum(1)
        width_px = count / np.maximum(runs, 1)
        plausible &= (narrowest <= width_px) & (width_px <= widest)
        clarity -= (wrong * columns).sum(1) / np.maximum(count, 1) / 2
    return clarity * plausible


def _width_ratios(ridge: Array) -> Array:
    """Ridge width over valley width, for each pair of complete neighbouring runs."""
    block, edge = np.nonzero(ridge[:, 1:] != ridge[:, :-1])
    widths = np.diff(edge)
    paired = block[:-2] == block[2:]
    ratios = widths[:-1][paired] / widths[1:][paired]
    alike: Array = np.where(ridge[block, edge + 1][:-2][paired], ratios, 1 / ratios)
    return alike
