"""The flat surface in a picture: its resolution at each place, and undoing its tilt."""

from dataclasses import dataclass

import cv2
import numpy as np

from ridgegate.arrays import Array
from ridgegate.imaging.locating import Box

MM_PER_INCH = 25.4
NEGLIGIBLE_DISTORTION = 0.004  # of a crop's size; resampling would cost more than it mends


@dataclass(frozen=True, eq=False)
class Flattened:
    """A part of a picture as if seen from straight above."""

    grey: Array
    ppi: float | None
    to_picture: Array  # the homography from `grey` back to the picture
    resampled: bool = False


@dataclass(frozen=True, eq=False)
class Plane:
    to_mm: Array  # the homography from pixels to the surface

    @classmethod
    def fitted(cls, at_px: Array, at_mm: Array) -> "tuple[Plane, float] | None":
        """With the root mean square of what it leaves unexplained, in mm."""
        to_mm, _ = cv2.findHomography(at_px, at_mm)
        if to_mm is None:
            return None
        errors_mm = np.linalg.norm(mapped(to_mm, at_px) - at_mm, axis=1)
        return cls(to_mm), float(np.sqrt(np.mean(errors_mm**2)))

    def ppi_at(self, at_px: Array) -> float:
        return float(MM_PER_INCH / np.sqrt(abs(np.linalg.det(self._mm_per_px(at_px)))))

    def tilt_deg_at(self, at_px: Array) -> float:
        """Between the line of sight and the surface's normal."""
        longest, shortest = np.linalg.svd(self._mm_per_px(at_px), compute_uv=False)
        return float(np.degrees(np.arccos(shortest / longest)))

    def flattened(self, grey: Array, box: Box) -> Flattened:
        """The box's centre keeps its resolution, and the picture is neither turned nor mirrored."""
        corners_px = box.corners_px
        centre_px = corners_px.mean(axis=0)
        ppi = self.ppi_at(centre_px)
        left, _, right = np.linalg.svd(self._mm_per_px(centre_px))
        upright = np.eye(3)
        upright[:2, :2] = (left @ right).T * ppi / MM_PER_INCH
        flat_px = mapped(upright @ self.to_mm, corners_px)
        size_px = np.ptp(corners_px, axis=0).max()
        distortion = np.ptp(flat_px - corners_px, axis=0).max() / max(size_px, 1)
        if not NEGLIGIBLE_DISTORTION < distortion < 1:  # beyond 1, the horizon is near
            return cut(grey, box, ppi)
        upright[:2, 2] = -flat_px.min(axis=0)
        width, height = np.ptp(flat_px, axis=0).astype(int) + 1
        to_flat = upright @ self.to_mm
        flat = cv2.warpPerspective(
            grey, to_flat, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )
        return Flattened(flat, ppi, np.linalg.inv(to_flat), resampled=True)

    def _mm_per_px(self, at_px: Array) -> Array:
        here, across, down = mapped(self.to_mm, at_px + np.array([[0, 0], [1, 0], [0, 1]]))
        return np.column_stack([across - here, down - here])


def cut(grey: Array, box: Box, ppi: float | None) -> Flattened:
    shift = np.array([[1, 0, box.left], [0, 1, box.top], [0, 0, 1]], np.float64)
    return Flattened(box.cut_from(grey).copy(), ppi, shift)


def mapped(homography: Array, points: Array) -> Array:
    result: Array = cv2.perspectiveTransform(np.asarray(points, np.float64)[None], homography)[0]
    return result
