"""Finding the print in a picture, and the scale at which the ridge network sees it best."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ridgegate.arrays import Array, cell_centres
from ridgegate.imaging.resolution import STANDARD_PPI, rescaled, rlaps_period_px
from ridgegate.models import Model
from ridgegate.ridges.maps import FLOW_STEP_PX, NOMINAL_PERIOD_PX, RidgeMaps, local_contrast

BLOCK_PX = 16  # the network takes multiples of this
WINDOW_PX = 1024  # 52 mm at 500 ppi: more than any rolled print, and a bound on memory
TILE_PX = 512
MAX_SEARCHED_PIXELS = 20e6  # a tenprint card at 500 ppi
FLAT_GREY_LEVELS = 3
PIECES_WITHIN_PX = 44
PERIOD_TOLERANCE = 0.12
CONVINCING_AREA = 250  # in square ridge periods, about 50 mm² of an adult's finger
MIN_AREA = 15
HUMAN_PERIOD_PX = (6.0, 14.0)  # at 500 ppi, from children to the coarsest of adults
LADDER = (1, 0.5, 0.25, 2, 0.125, 0.0625)


@dataclass(frozen=True, eq=False)
class Crop:
    """The part of a picture that holds the print, magnified by `factor`."""

    grey: Array
    factor: float
    origin_px: complex = 0j  # of `grey`, in the magnified picture

    def narrowed(self, rows: slice, columns: slice) -> "Crop":
        origin = self.origin_px + complex(columns.start, rows.start)
        return Crop(self.grey[rows, columns], self.factor, origin)

    def in_picture(self, at_px: Array) -> Array:
        result: Array = (at_px + self.origin_px + (0.5 + 0.5j)) / self.factor - (0.5 + 0.5j)
        return result

    def spread_over(self, cells: Array, shape: tuple[int, ...]) -> Array:
        """A map on the flow grid, resampled to the picture as it was given."""
        corner = complex(self.in_picture(cell_centres((1, 1), FLOW_STEP_PX))[0, 0])
        step = FLOW_STEP_PX / self.factor
        matrix = np.array([[step, 0, corner.real], [0, step, corner.imag]])
        return cv2.warpAffine(cells, matrix, (shape[1], shape[0]))


@dataclass(frozen=True, eq=False)
class View:
    crop: Crop
    maps: RidgeMaps

    @cached_property
    def period_px(self) -> float:
        weight = self.maps.quality**2
        mean = (weight * self.maps.flow[..., 2]).sum() / (weight.sum() + 1e-6)
        return float(NOMINAL_PERIOD_PX * np.exp(mean))

    @cached_property
    def clear_area(self) -> float:
        """In square ridge periods, so that views at different scales can be compared."""
        power = self.maps.quality**2
        return float((power * power).sum()) * (FLOW_STEP_PX / self.period_px) ** 2


def view_at(grey: Array, factor: float, network: Model) -> View:
    rows, columns = _middle(grey.shape, MAX_SEARCHED_PIXELS / factor**2)
    origin = complex(columns.start, rows.start) * factor
    crop = Crop(rescaled(grey[rows, columns], factor), factor, origin)
    crop = crop.narrowed(*_textured_part(crop.grey))
    if max(crop.grey.shape) > WINDOW_PX:
        crop = crop.narrowed(*_ridged_window(crop.grey, network))
    return _one_print(crop, ridge_maps(crop.grey, network))


def view_by_period(grey: Array, network: Model) -> View:
    """The print, magnified until its ridges have the nominal period."""
    period_px = rlaps_period_px(grey) or NOMINAL_PERIOD_PX
    best = _refined(view_at(grey, NOMINAL_PERIOD_PX / period_px, network), grey, network)
    if best.clear_area >= CONVINCING_AREA:
        return best
    # The spectrum's peak may be the surface's. The network sees an octave, so try each.
    for factor in LADDER:
        untried = abs(np.log2(factor / best.crop.factor)) > 0.4
        if (
            untried
            and min(grey.shape) * factor >= 64
            and grey.size * factor**2 <= MAX_SEARCHED_PIXELS
        ):
            view = view_at(grey, factor, network)
            best = max(best, view, key=lambda v: v.clear_area)
            if best.clear_area >= CONVINCING_AREA:
                break
    return _refined(best, grey, network)


def view_to_scale(grey: Array, ppi: float, network: Model) -> View | None:
    """The print at 500 ppi; None if its ridges say that `ppi` cannot be right."""
    view = view_at(grey, STANDARD_PPI / ppi, network)
    plausible = HUMAN_PERIOD_PX[0] < view.period_px < HUMAN_PERIOD_PX[1]
    if plausible and view.clear_area >= CONVINCING_AREA:
        return view
    period_px = rlaps_period_px(grey) if plausible else view.period_px / view.crop.factor
    if not period_px or HUMAN_PERIOD_PX[0] < period_px * view.crop.factor < HUMAN_PERIOD_PX[1]:
        return view
    other = view_at(grey, NOMINAL_PERIOD_PX / period_px, network)
    seen_px = other.period_px / other.crop.factor * view.crop.factor
    better = other.clear_area > max(3 * MIN_AREA, view.clear_area * (1.5 if plausible else 0.7))
    return None if better and not HUMAN_PERIOD_PX[0] < seen_px < HUMAN_PERIOD_PX[1] else view


def ridge_maps(grey: Array, network: Model) -> RidgeMaps:
    rows, columns = grey.shape
    picture = np.zeros((1, rows + -rows % BLOCK_PX, columns + -columns % BLOCK_PX), np.float32)
    picture[0, :rows, :columns] = local_contrast(grey)
    wave, flow = (output[0] for output in network.run(picture))
    flow[rows // FLOW_STEP_PX :, :, 3] = flow[:, columns // FLOW_STEP_PX :, 3] = 0
    return RidgeMaps(wave, flow)


def _refined(view: View, grey: Array, network: Model) -> View:
    correction = NOMINAL_PERIOD_PX / view.period_px
    if abs(np.log(correction)) <= PERIOD_TOLERANCE or view.clear_area < MIN_AREA / 3:
        return view
    return view_at(grey, view.crop.factor * correction, network)


def _middle(shape: tuple[int, ...], pixels: float) -> tuple[slice, slice]:
    share = min(1, pixels / (shape[0] * shape[1])) ** 0.5
    rows, columns = (slice(int(n * (1 - share) / 2), int(n * (1 + share) / 2) + 1) for n in shape)
    return rows, columns


def _textured_part(grey: Array) -> tuple[slice, slice]:
    """Everything but a flat border, on which the network's time would be wasted."""
    sparse = np.ascontiguousarray(grey[::2, ::2])
    detail = cv2.blur(cv2.absdiff(sparse, cv2.blur(sparse, (5, 5))), (7, 7))
    level = min(FLAT_GREY_LEVELS, int(detail.max()) // 6)
    left, top, width, height = cv2.boundingRect((detail > level).view(np.uint8))
    return slice(2 * top, 2 * (top + height) + 1), slice(2 * left, 2 * (left + width) + 1)


def _ridged_window(grey: Array, network: Model) -> tuple[slice, slice]:
    """In a large picture, the surroundings of its best print."""
    quality = np.zeros([n // FLOW_STEP_PX + BLOCK_PX for n in grey.shape], np.float32)
    for top in range(0, grey.shape[0], TILE_PX):
        for left in range(0, grey.shape[1], TILE_PX):
            tile = grey[top : top + TILE_PX, left : left + TILE_PX]
            rows, columns = _textured_part(tile)
            seen = ridge_maps(tile[rows, columns], network).quality
            row, column = (top + rows.start) // FLOW_STEP_PX, (left + columns.start) // FLOW_STEP_PX
            quality[row : row + seen.shape[0], column : column + seen.shape[1]] = seen
    left, top, width, height = (FLOW_STEP_PX * n for n in cv2.boundingRect(_best_piece(quality)))
    return _span(top, height, grey.shape[0]), _span(left, width, grey.shape[1])


def _span(start: int, length: int, limit: int) -> slice:
    kept = min(length + 2 * BLOCK_PX, WINDOW_PX, limit)
    first = int(np.clip(start + (length - kept) // 2, 0, limit - kept))
    return slice(first, first + kept)


def _one_print(crop: Crop, maps: RidgeMaps) -> View:
    """Cuts away neighbouring prints, and stray patches of the surface."""
    piece = _best_piece(maps.quality)
    maps.flow[..., 3] *= piece
    left, top, width, height = cv2.boundingRect(piece)
    if width:
        box = np.array([[top, top + height], [left, left + width]])
        wave, flow = (
            np.ascontiguousarray(whole[tuple(slice(*span) for span in box * cells)])
            for whole, cells in ((maps.wave, 2), (maps.flow, 1))
        )
        crop = crop.narrowed(*(slice(*span) for span in (box * FLOW_STEP_PX).tolist()))
        return View(crop, RidgeMaps(wave, flow))
    return View(crop, RidgeMaps(maps.wave, maps.flow))


def _best_piece(quality: Array) -> Array:
    reach = np.ones((PIECES_WITHIN_PX // FLOW_STEP_PX,) * 2, np.uint8)
    _, pieces = cv2.connectedComponents(cv2.dilate((quality > 0.3).view(np.uint8), reach))
    mass = np.bincount(pieces.ravel(), (quality * quality).ravel())
    mass[0] = -1
    result: Array = ((pieces == mass.argmax()) & (pieces > 0)).view(np.uint8)
    return result
