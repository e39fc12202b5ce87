"""Exposure, focus and change, measured on the camera's small stream."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from ridgegate.arrays import Array
from ridgegate.imaging.locating import halved

PREVIEW_WIDTH_PX = 640
OUTLINE_WIDTH_PX = 320
TILE_PX = 8  # of the outline
DETAILED_TILES = 6  # fewer than a small mark covers
CHANGE_GREY = 5
BURNT_GREY = 252
BLANK_CONTRAST = 1.5


@dataclass(frozen=True, eq=False)
class Glance:
    preview: Array = field(repr=False)
    outline: Array = field(repr=False)  # so small that noise and ridges have averaged out
    brightness: float
    highlights: float  # the grey level that only one part in 200 exceeds
    burnt_share: float
    contrast: float  # in grey levels, where there is most
    sharpness: float  # likewise, of the finest detail; for comparing frames of one scene

    @property
    def blank(self) -> bool:
        return self.contrast < BLANK_CONTRAST


def glance_at(small: Array) -> Glance:
    preview = small
    while preview.shape[1] > PREVIEW_WIDTH_PX:
        preview = halved(preview)
    outline = preview if preview.shape[1] <= OUTLINE_WIDTH_PX else halved(preview)
    outline = cv2.blur(outline, (3, 3))
    below = np.cumsum(cv2.calcHist([outline], [0], None, [256], [0, 256]).ravel()) / outline.size
    fine = cv2.absdiff(small, cv2.blur(small, (3, 3)))
    coarse = cv2.absdiff(outline, cv2.blur(outline, (15, 15)))
    tile_px = max(1, TILE_PX * small.shape[1] // outline.shape[1])
    return Glance(
        preview,
        outline,
        brightness=cv2.mean(outline)[0],
        highlights=float(np.searchsorted(below, 0.995)),
        burnt_share=float(1 - below[BURNT_GREY - 1]),
        contrast=_where_strongest(coarse, TILE_PX),
        sharpness=_where_strongest(fine, tile_px),
    )


def changed_tiles(now: Glance, before: Glance) -> Array:
    """Where the scene differs by more than a tremor or a change of exposure explains."""
    if now.outline.shape != before.outline.shape:
        return np.ones_like(changed_tiles(now, now))
    earlier = cv2.convertScaleAbs(before.outline, alpha=now.brightness / max(before.brightness, 1))
    reach = np.ones((3, 3), np.uint8)
    excess = cv2.max(
        cv2.subtract(now.outline, cv2.dilate(earlier, reach)),
        cv2.subtract(cv2.erode(earlier, reach), now.outline),
    )
    result: Array = _tile_means((excess > CHANGE_GREY).view(np.uint8), TILE_PX) > 0.04
    return result


def _where_strongest(detail: Array, tile_px: int) -> float:
    return float(np.sort(_tile_means(detail, tile_px), axis=None)[-DETAILED_TILES:].mean())


def _tile_means(image: Array, tile_px: int) -> Array:
    side = min(tile_px, *image.shape)
    sums = cv2.integral(image)[::side, ::side]
    result: Array = np.diff(np.diff(sums, axis=0), axis=1) / side**2
    return result
