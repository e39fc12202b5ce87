"""Describing each minutia by its surroundings, seen in its own frame."""

import cv2
import numpy as np

from ridgegate.arrays import Array, blurred, cell_centres, resized, sampled, turn
from ridgegate.models import Model
from ridgegate.ridges.maps import FLOW_STEP_PX, NOMINAL_PERIOD_PX, RidgeMaps
from ridgegate.ridges.minutiae import find_spirals, select_minutiae
from ridgegate.ridges.template import DESCRIPTOR_SIZE, DESCRIPTOR_UNIT, MINUTIA, decoded

MAX_MINUTIAE = 128
PATCH_CELLS = 16  # each one ridge period wide
PATCH_ODD_CHANNELS = (1, 5)  # these change sign in a mirror
VOTE_SIGMA_PX = 5.0
PERIOD_SIGMA_PX = 28

_PATCH = (cell_centres((PATCH_CELLS,) * 2, 1) - (PATCH_CELLS - 1) * (0.5 + 0.5j)).ravel()


def framed_minutiae(maps: RidgeMaps, period_px: float) -> Array:
    spirals = select_minutiae(find_spirals(maps), period_px, MAX_MINUTIAE)
    minutiae = np.empty(len(spirals.at_px), MINUTIA)
    if len(minutiae):
        fine = cv2.merge([maps.quality * maps.flow[..., 2], maps.quality + np.float32(1e-4)])
        step_px = 2 * FLOW_STEP_PX
        smooth = blurred(
            resized(fine, tuple(n // 2 for n in fine.shape)), PERIOD_SIGMA_PX / step_px
        )
        total, weight = sampled(smooth, spirals.at_px[None], step_px)[0].T
        minutiae["frame_px"] = NOMINAL_PERIOD_PX * np.exp(total / weight) * turn(spirals.angle_rad)
        minutiae["at_px"], minutiae["quality"] = spirals.at_px, spirals.quality
    return minutiae


def described(cells: Array, minutiae: Array, network: Model) -> Array:
    if not len(minutiae):
        return np.empty((0, DESCRIPTOR_SIZE), np.int8)
    (vectors,) = network.run(patches(cells, minutiae, minutiae))
    result: Array = np.rint(vectors * DESCRIPTOR_UNIT).clip(-127, 127).astype(np.int8)
    return result


def patches(cells: Array, minutiae: Array, anchors: Array) -> Array:
    """Ridge flow and minutiae around each anchor. Nothing in them depends on polarity."""
    frame = anchors["frame_px"][:, None]
    at = anchors["at_px"][:, None] + frame * _PATCH
    back = frame.conj() / np.abs(frame)
    flow, votes = (sampled(m, at, FLOW_STEP_PX) for m in (_flow(cells), _votes(cells, minutiae)))
    flow.view(np.complex64)[..., 0] *= back * back
    votes.view(np.complex64)[..., 0] *= back
    flow[..., 2] = 4 * (flow[..., 2] - flow[..., 3] * np.log(np.abs(frame)))
    return cv2.merge([flow, votes]).reshape(-1, PATCH_CELLS, PATCH_CELLS, 8)


def _flow(cells: Array) -> Array:
    _, normal, period_px, quality = decoded(cells)
    doubled = normal * normal * quality
    flow = cv2.merge([doubled.real, doubled.imag, quality * np.log(period_px), quality])
    return cv2.GaussianBlur(flow, (3, 3), 0)


def _votes(cells: Array, minutiae: Array) -> Array:
    """A Gaussian for each minutia; being separable, they all sum in one matrix product."""
    at, quality = minutiae["at_px"], minutiae["quality"]
    heading = minutiae["frame_px"] / np.abs(minutiae["frame_px"])
    values = 2 * quality[:, None] * np.stack([heading.real, heading.imag, 1 - quality, quality], 1)
    centres = cell_centres(cells.shape, FLOW_STEP_PX)
    down, across = (
        np.exp(np.maximum((line - own[:, None]) ** 2 / (-2 * VOTE_SIGMA_PX**2), -20))
        for line, own in ((centres[:, 0].imag, at.imag), (centres[0].real, at.real))
    )
    columns = (across[:, :, None] * values[:, None]).reshape(len(at), -1)
    result: Array = (down.T @ columns).reshape(cells.shape)
    return result
