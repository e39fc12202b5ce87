"""The calibration target and the scale card: their geometry, and finding them in a picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from ridgegate.arrays import Array
from ridgegate.errors import ImageError
from ridgegate.imaging.locating import halved
from ridgegate.imaging.plane import Plane, mapped
from ridgegate.imaging.resolution import PPI_RANGE

SQUARE_MM = 6.0
TARGET_SQUARES = (26, 18)
MIN_TARGET_CORNERS = 20
MAX_TARGET_ERROR_MM = 0.15

# The card is an L, so that the mark lies between its arms and the tilt is known both ways.
MARKER_MM = 8.4
MARKER_PITCH_MM = 11.0
CARD_MARKERS = {0: (0, 0), 1: (1, 0), 2: (2, 0), 3: (3, 0), 4: (0, 1), 5: (0, 2), 6: (0, 3)}
CARD_MARGIN_MM = 1.8
CARD_ARM_MM = 3 * MARKER_PITCH_MM + MARKER_MM + CARD_MARGIN_MM
CARD_WIDTH_MM = MARKER_MM + 5.0
MIN_CARD_MARKERS = 5  # so at least one on each arm
MAX_CARD_ERROR_MM = 0.12
MIN_CARD_PICTURE_PX = 650  # in less, a card leaves no room for ridges that can be told apart
CARD_SEARCH_PIXELS = 0.8e6

CARD_CODES = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_5X5_50)
TARGET = cv2.aruco.CharucoBoard(
    TARGET_SQUARES,
    SQUARE_MM,
    0.75 * SQUARE_MM,
    cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_250),
)


@dataclass(frozen=True, eq=False)
class ScaleCard:
    plane: Plane

    @property
    def outline_px(self) -> Array:
        return mapped(np.linalg.inv(self.plane.to_mm), card_outline_mm())

    @property
    def between_arms_px(self) -> Array:
        near, far = CARD_WIDTH_MM, CARD_ARM_MM
        corners_mm = np.array([[near, near], [far, near], [far, far], [near, far]])
        return mapped(np.linalg.inv(self.plane.to_mm), corners_mm)


def card_outline_mm() -> Array:
    edge, near, far = -CARD_MARGIN_MM, CARD_WIDTH_MM, CARD_ARM_MM
    return np.array(
        [[edge, edge], [far, edge], [far, near], [near, near], [near, far], [edge, far]]
    )


def find_scale_card(grey: Array) -> ScaleCard | None:
    """None also for a card that is bent or half hidden: a wrong scale is worse than none."""
    if max(grey.shape) < MIN_CARD_PICTURE_PX:
        return None
    small, shrink = shrunk(grey, CARD_SEARCH_PIXELS)
    parameters = cv2.aruco.DetectorParameters()
    parameters.adaptiveThreshWinSizeMin = parameters.adaptiveThreshWinSizeMax = 23
    corners, ids, _ = cv2.aruco.ArucoDetector(CARD_CODES, parameters).detectMarkers(small)
    numbers = [] if ids is None else [int(number) for number in ids.ravel()]
    seen = {
        number: quad.reshape(4, 2)
        for number, quad in zip(numbers, corners, strict=True)
        if number in CARD_MARKERS and numbers.count(number) == 1
    }
    if len(seen) < MIN_CARD_MARKERS:
        return None
    square_mm = MARKER_MM * np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    at_mm = np.vstack([square_mm + MARKER_PITCH_MM * np.array(CARD_MARKERS[n]) for n in seen])
    at_px = (np.vstack(list(seen.values())) + 0.5) * shrink - 0.5
    marker_px = np.linalg.norm(at_px[1] - at_px[0])
    fit = Plane.fitted(_refined(grey, at_px, marker_px / 10), at_mm)
    if fit is None or fit[1] > MAX_CARD_ERROR_MM:
        return None
    credible = 2 * PPI_RANGE[0] < fit[0].ppi_at(at_px.mean(axis=0)) < PPI_RANGE[1] / 2
    return ScaleCard(fit[0]) if credible else None


def measure_target(grey: Array, printed_scale: float = 1.0) -> tuple[Plane, float]:
    """The target's plane, and the fit's error in mm. Any part of the target will do."""
    small, shrink = shrunk(grey, 4 * CARD_SEARCH_PIXELS)
    quads, numbers = _markers_of_target(small)
    detector = cv2.aruco.CharucoDetector(TARGET)
    corners, ids, _, _ = detector.detectBoard(small, markerCorners=quads, markerIds=numbers)
    if ids is None or len(ids) < MIN_TARGET_CORNERS or TARGET.checkCharucoCornersCollinear(ids):
        raise ImageError("the calibration target is not in view, or is too blurred or too dark")
    at_mm = np.asarray(TARGET.getChessboardCorners()).reshape(-1, 3)[ids.ravel().astype(int), :2]
    at_px = (corners.reshape(-1, 2) + 0.5) * shrink - 0.5
    square_px = SQUARE_MM * np.linalg.norm(at_px.std(axis=0)) / np.linalg.norm(at_mm.std(axis=0))
    fit = Plane.fitted(_refined(grey, at_px, square_px / 12), at_mm * printed_scale)
    if fit is None or fit[1] > MAX_TARGET_ERROR_MM:
        raise ImageError("the target does not lie flat, or the lens bends straight lines too much")
    return fit


def shrunk(grey: Array, max_pixels: float) -> tuple[Array, int]:
    """Halved until it is small enough, and the divisor."""
    divisor = 1
    while grey.size > max_pixels:
        grey, divisor = halved(grey), 2 * divisor
    return grey, divisor


def _markers_of_target(grey: Array) -> tuple[list[Array], Array]:
    """Only those in their places: the same page's scale cards can be misread as more of them."""
    quads, ids, _ = cv2.aruco.ArucoDetector(TARGET.getDictionary()).detectMarkers(grey)
    places_mm = np.array(TARGET.getObjPoints()).mean(axis=1)[:, :2]
    numbers = np.empty(0, np.int32) if ids is None else np.ravel(ids)
    kept = np.flatnonzero(numbers < len(places_mm))
    if len(kept) >= 4:
        seen_px = np.reshape(quads, (-1, 4, 2))[kept].mean(axis=1)
        _, in_place = cv2.findHomography(seen_px, places_mm[numbers[kept]], cv2.RANSAC, SQUARE_MM)
        kept = kept[np.ravel(in_place) > 0]
    return [quads[n] for n in kept.tolist()], numbers[kept, None]


def _refined(grey: Array, corners_px: Array, reach_px: float) -> Array:
    window = (max(2, round(reach_px)),) * 2
    until = cv2.TERM_CRITERIA_COUNT + cv2.TERM_CRITERIA_EPS, 20, 0.01
    inside = np.clip(corners_px, 0, np.array(grey.shape[::-1]) - 1).astype(np.float32)
    return cv2.cornerSubPix(grey, inside, window, (-1, -1), until).reshape(-1, 2)
