"""From the prints in a frame to the ball of the foot, with nothing else left in its picture."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from ridgegate.imaging.reading import Picture
from ridgegate.pipeline import Analysis
from ridgegate.scene import FoundPrint

RING_RADIUS = 1 / 3  # of the frame's shorter side, as the page draws it
MARGIN = 0.05  # of the print's size, around its ridges


def in_the_ring(prints: Sequence[FoundPrint]) -> Analysis | None:
    """The middlemost, not the best: the clearest ridges in view are the nurse's own fingers'."""
    within = [found for found in prints if found.analysis.found and _off_centre(found) < 1]
    return min(within, key=_off_centre).analysis if within else None


def only_the_foot(analysis: Analysis) -> Analysis:
    """Cut to the outline of its ridges. The file that it came from, with its tags, is let go."""
    grey, (_, ridges) = analysis.picture.grey, analysis.quality_map()
    outline = cv2.convexHull(cv2.findNonZero(ridges.view(np.uint8)))
    inside = np.zeros_like(grey)
    cv2.fillConvexPoly(inside, outline, (1,))
    margin_px = round(MARGIN * max(cv2.boundingRect(outline)[2:]))
    cv2.polylines(inside, [outline], True, (1,), 2 * margin_px + 1)
    left, top, width, height = cv2.boundingRect(inside)
    window = np.s_[top : top + height, left : left + width]
    blank = np.uint8(np.median(grey[ridges]))
    foot = np.where(inside[window], grey[window], blank)
    crop = analysis.crop
    return replace(
        analysis,
        picture=Picture(foot, analysis.picture.tagged_ppi),
        crop=replace(crop, origin_px=crop.origin_px - complex(left, top) * crop.factor),
        minutiae=tuple(m._replace(x=m.x - left, y=m.y - top) for m in analysis.minutiae),
    )


def _off_centre(found: FoundPrint) -> float:
    """In radii of the ring."""
    size_px = np.array(found.picture.grey.shape[::-1])
    offset_px = found.box.corners_px.mean(axis=0) - size_px / 2
    return float(np.hypot(*offset_px) / (RING_RADIUS * size_px.min()))
