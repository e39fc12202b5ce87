"""The 15 image features of Kotzerke et al.'s evidential value algorithm (EVA).

They follow NFIQ 2's definitions where those are published; docs/evidential-value.md lists the rest.
"""

import cv2
import numpy as np

from ridgegate.arrays import Array, blurred
from ridgegate.quality.eva.blocks import BLOCK_FEATURES, block_features
from ridgegate.quality.eva.spectra import SPECTRAL_FEATURES, spectral_features

EVA_FEATURES: tuple[str, ...] = (*BLOCK_FEATURES, *SPECTRAL_FEATURES)

_BLANK_LEVEL = 250  # a border row or column brighter than this on average is empty paper
_RIDGE_BLUR_PX = 8  # merges ridges with their valleys, so that the mask has no stripes


def eva_features(grey: Array, mask: Array | None = None) -> dict[str, float]:
    """Measure an 8-bit picture at 500 ppi, with dark ridges, inside `mask` or else Otsu's mask.

    A feature that has nothing to measure, as in a blank or tiny picture, is 0.
    """
    mask = otsu_mask(grey) if mask is None else mask
    rows, columns = _span(grey, mask), _span(grey.T, mask.T)
    levels, mask = grey[rows, columns].astype(np.float32), mask[rows, columns]
    if not mask.any():
        return dict.fromkeys(EVA_FEATURES, 0.0)
    return block_features(levels, mask) | spectral_features(levels, mask)


def otsu_mask(grey: Array) -> Array:
    """The darker of the two classes that optimal thresholding finds in the blurred picture."""
    smooth = blurred(np.ascontiguousarray(grey), _RIDGE_BLUR_PX)
    return cv2.threshold(smooth, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1].astype(bool)


def _span(grey: Array, mask: Array) -> slice:
    """From the first row that is in the mask and not blank, to the last."""
    used = np.flatnonzero(mask.any(1) & (grey.mean(1) <= _BLANK_LEVEL))
    return slice(used[0], used[-1] + 1) if len(used) else slice(0)
