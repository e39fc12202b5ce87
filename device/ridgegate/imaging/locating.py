"""Where in a large frame there may be ridges, at a small part of the ridge network's cost."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from ridgegate.arrays import Array, blurred, resized
from ridgegate.imaging.resolution import STANDARD_PPI, rescaled

CELL_PX = 8  # about two ridges, at the octave that shows them best
SOUGHT_PERIOD_PX = 4.5
MAX_OCTAVE_PIXELS = 3.2e6
MIN_OCTAVE_SIDE_PX = 120
MIN_COHERENCE = 0.5
FAINT_COHERENCE = 0.3
NOISE_POWER = 20.0  # of Sobel's gradient; ridges one grey level deep give about this
MIN_CELLS = 30
MARGIN_CELLS = 4
MAX_PRINT_INCHES = 1.9
WINDOW_INCHES = 1.4
GRAIN_SHARE = 0.25
GRAIN_AGREEMENT = 0.7
GRAIN_TOLERANCE_RAD = 0.3


@dataclass(frozen=True)
class Box:
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, points_px: Array) -> "Box":
        (left, top), (right, bottom) = points_px.min(axis=0), points_px.max(axis=0)
        return cls(int(left), int(top), int(right) + 1, int(bottom) + 1)

    @property
    def area(self) -> int:
        return max(0, self.right - self.left) * max(0, self.bottom - self.top)

    @property
    def corners_px(self) -> Array:
        left, top, right, bottom = self.left, self.top, self.right - 1, self.bottom - 1
        return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float64)

    def within(self, other: "Box") -> "Box":
        return Box(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )

    def overlap(self, other: "Box") -> float:
        """The share of the smaller box that lies in the larger."""
        return self.within(other).area / max(1, min(self.area, other.area))

    def cut_from(self, grey: Array) -> Array:
        return grey[self.top : self.bottom, self.left : self.right]


def whole(grey: Array) -> Box:
    return Box(0, 0, grey.shape[1], grey.shape[0])


class RidgeSurvey:
    """Patches of fine parallel lines. Cloth and type have them too: the network decides."""

    def __init__(self, grey: Array, ppi: float | None) -> None:
        self._frame, self._ppi = whole(grey), ppi
        octaves = [_line_strength(octave) for octave in _octaves(grey, ppi)]
        self._strength = np.maximum.reduce([resized(cells, octaves[0].shape) for cells in octaves])
        self._cell_px = np.array(grey.shape[::-1]) / self._strength.shape[::-1]

    def rule_out(self, outline_px: Array) -> None:
        """Leave out a polygon from now on."""
        cv2.fillPoly(self._strength, [np.floor(outline_px / self._cell_px).astype(np.int32)], (0,))

    def next_patch(self, *, even_faint: bool) -> Box | None:
        """The one with the most to it."""
        if (clear := self._patch(MIN_COHERENCE)) or not even_faint:
            return clear
        faint = self._patch(FAINT_COHERENCE)
        surface = faint and not self._ppi and faint.area > GRAIN_SHARE * self._frame.area
        return None if surface else faint

    def _patch(self, coherence: float) -> Box | None:
        lined = (self._strength > coherence).view(np.uint8)
        for step in cv2.MORPH_CLOSE, cv2.MORPH_OPEN:
            lined = cv2.morphologyEx(lined, step, np.ones((3, 3), np.uint8))
        count, patches, stats, _ = cv2.connectedComponentsWithStats(lined)
        mass = np.bincount(patches.ravel(), self._strength.ravel() ** 4, count)
        mass[0] = 0
        mass[stats[:, cv2.CC_STAT_AREA] < MIN_CELLS] = 0
        if not mass.any():
            return None
        left, top, width, height, _ = stats[mass.argmax()]
        margin = MARGIN_CELLS + max(width, height) // 10
        cells = np.array(
            [[left - margin, top - margin], [left + width + margin, top + height + margin]]
        )
        if self._ppi and max(width, height) * self._cell_px[0] > MAX_PRINT_INCHES * self._ppi:
            cells = self._clearest_window(patches == mass.argmax(), self._ppi)
        return Box.around(cells * self._cell_px).within(self._frame)

    def _clearest_window(self, patch: Array, ppi: float) -> Array:
        """Of a patch too large to be one print."""
        reach = WINDOW_INCHES * ppi / self._cell_px[0] / 2
        clarity = blurred(self._strength**4 * patch, reach / 5)
        result: Array = cv2.minMaxLoc(clarity)[3] + np.array([[-reach], [reach]])
        return result


def _octaves(grey: Array, ppi: float | None) -> Iterator[Array]:
    """Halved again and again: to the one size that `ppi` asks for, or through all."""
    if ppi:
        factor = min(1, SOUGHT_PERIOD_PX / 9 * STANDARD_PPI / ppi)
        while factor <= 0.6:
            grey, factor = halved(grey), 2 * factor
        yield grey if factor > 0.85 else rescaled(grey, factor)
        return
    while grey.size > MAX_OCTAVE_PIXELS:
        grey = halved(grey)
    yield grey
    while min((grey := halved(grey)).shape) >= MIN_OCTAVE_SIDE_PX:
        yield grey


def halved(grey: Array) -> Array:
    return _block_means(grey, 2)


def _block_means(image: Array, side: int) -> Array:
    """Whole blocks only, for which OpenCV has a far faster path."""
    rows, columns = (max(1, n // side) for n in image.shape)
    kept = image[: rows * side, : columns * side]
    return cv2.resize(kept, (columns, rows), interpolation=cv2.INTER_AREA)


def _line_strength(octave: Array) -> Array:
    """How far each cell's fine detail runs one way, from 0 to 1. A lone edge is left out."""
    fine = cv2.addWeighted(octave, 1, cv2.blur(octave, (5, 5)), -1, 128)
    bands = np.array_split(np.arange(max(1, len(fine) // CELL_PX)), len(fine) // 256 + 1)
    xx, yy, xy = np.concatenate(
        [_gradient_moments(fine[b[0] * CELL_PX : (b[-1] + 1) * CELL_PX]) for b in bands], axis=1
    )  # in bands, which stay in the cache
    direction = (xx - yy + 2j * xy) / (xx + yy + NOISE_POWER)  # at twice the lines' angle
    strength = cv2.medianBlur(np.abs(direction).astype(np.float32), 5)
    lined = strength > MIN_COHERENCE
    if lined.mean() > GRAIN_SHARE:
        unit = direction / (np.abs(direction) + 1e-6)
        grain = unit[lined].mean()
        if abs(grain) > GRAIN_AGREEMENT:  # wood or brushed metal: look for what crosses it
            across = lined & (np.abs(np.angle(unit / grain)) > 2 * GRAIN_TOLERANCE_RAD)
            strength = strength * cv2.dilate(
                cv2.medianBlur(across.view(np.uint8), 3), np.ones((5, 5))
            )
    result: Array = strength
    return result


def _gradient_moments(band: Array) -> Array:
    x, y = (cv2.Sobel(band, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    products = x * x, y * y, x * y
    return np.stack([_block_means(halved(halved(p)), CELL_PX // 4) for p in products])
