"""The evidence for and against one alignment, as the numbers that the score model takes."""

from typing import NamedTuple

import cv2
import numpy as np

from ridgegate.arrays import Array, sampled
from ridgegate.matching.overlay import FIRST_PX, STEP_PX, Overlay, flow_misfit
from ridgegate.matching.warp import Alignment, Warp
from ridgegate.ridges.maps import FLOW_STEP_PX
from ridgegate.ridges.template import Template

SCALES_PX = {"fine": 8.0, "middle": 16.0, "coarse": 32.0}

_RIDGES = (
    "overlap",
    "clear_overlap",
    "phase_agreement",
    "turn_misfit",
    "flow_misfit",
    "clear_flow_misfit",
    "flow_variety",
    *(
        f"{scale}_{name}"
        for scale in SCALES_PX
        for name in (
            "coherence",
            "clear_coherence",
            "following",
            "clear_following",
            "steady_area",
            "clear_breaks",
        )
    ),
)
_MINUTIAE = (
    "pairs",
    "pair_quality",
    "pair_fit",
    "pair_likeness",
    "best_likeness",
    "alike_pairs",
    "steady_pairs",
    "steady_alike_pairs",
    "lone_in_probe",
    "lone_in_reference",
    "clear_lone_minutiae",
    "paired_share",
    "bending",
    "support",
)
_PIECE = ("piece_area", "piece_coherence", "piece_misfit", "piece_pairs", "piece_lone_minutiae")
_CONTEXT = (
    "scale_change",
    "known_scale_change",
    "to_scale",
    "smaller_area",
    "larger_area",
    "scarring",
)
MATCH_FEATURES = (*_RIDGES, *_MINUTIAE, *_PIECE, *_CONTEXT)
STEADY_COHERENCE = 0.82


class _Lone(NamedTuple):
    """A minutia with no partner counts against the match as far as the other print is clear."""

    at_px: Array  # in the probe: its own minutiae, and then the reference's
    weight: Array


def match_features(
    probe: Template,
    reference: Template,
    likeness: Array,
    support: float,
    alignment: Alignment,
    overlay: Overlay,
) -> Array:
    """Sums enter by their square root, so that the model sees no huge values."""
    coherences = [overlay.coherence(sigma_px) for sigma_px in SCALES_PX.values()]
    to_scale = probe.to_scale and reference.to_scale
    scale_change = abs(np.log(abs(alignment.warp.motion)))
    areas = np.sqrt([probe.area_cells, reference.area_cells])
    (fine, _), (middle, _), _ = coherences
    misfit, lone = flow_misfit(overlay).ravel(), _lone(probe, reference, alignment, overlay)
    scarring = max(probe.scarring, reference.scarring)
    return np.concatenate(
        [
            _of_ridges(overlay, coherences, misfit),
            _of_minutiae(probe, reference, likeness, alignment, lone, middle),
            [np.log(support)],
            _of_piece(overlay, fine, middle, misfit, lone, alignment.pairs.probe),
            [scale_change, scale_change * to_scale, to_scale, *np.sort(areas), scarring],
        ],
        dtype=np.float32,
    )


def _of_ridges(
    overlay: Overlay, coherences: list[tuple[Array, Array]], misfit: Array
) -> list[float]:
    weight = overlay.weight.ravel()
    cube = weight * weight * weight
    clear = cube * weight
    area, clear_area = float(weight.sum()) + 1, float(clear.sum()) + 1
    normal = overlay.probe.normal.ravel()
    values = [
        area**0.5,
        clear_area**0.5,
        abs(overlay.difference[..., 0].sum()) / area,
        np.minimum(np.abs(overlay.flow_ratio.imag), 0.5).ravel() @ weight / area,
        misfit @ weight / area,
        misfit @ clear / clear_area,
        1 - abs((normal * normal) @ weight) / area,
    ]
    for coherence, following in coherences:
        steady = coherence.ravel()
        values += [
            steady @ weight / area,
            steady @ clear / clear_area,
            following.sum() / area,
            following.ravel() @ cube / clear_area,
            (np.maximum(steady - 0.75, 0) @ weight) ** 0.5,
            (np.maximum(0.6 - steady, 0) @ clear) ** 0.5,
        ]
    return values


def _of_minutiae(
    probe: Template,
    reference: Template,
    likeness: Array,
    alignment: Alignment,
    unpaired: _Lone,
    coherence: Array,
) -> list[float]:
    ours, theirs, pairs = probe.minutiae, reference.minutiae, alignment.pairs
    quality = ours["quality"][pairs.probe] * theirs["quality"][pairs.reference]
    alike = np.sort(likeness[pairs])[::-1]
    strong = np.maximum(likeness[pairs] - 0.3, 0)
    steady = sampled(coherence, ours["at_px"][None, pairs.probe] + _TO_CENTRE, STEP_PX)[0] ** 3
    fit = np.exp(-alignment.misfit / 6) * 12 / alignment.variance_px2[pairs.probe]
    lone = unpaired.weight
    lone_ours, lone_theirs = lone[: len(ours)], lone[len(ours) :]
    sums = [
        len(quality),
        quality.sum(),
        fit.sum(),
        strong.sum(),
        alike[:3].sum().clip(0) ** 2,
        strong @ strong,
        steady @ quality,
        steady @ strong,
        lone_ours @ lone_ours,
        lone_theirs @ lone_theirs,
        (lone**6).sum(),
        (quality.sum() / (quality.sum() + lone @ lone / 2 + 0.5)) ** 2,
        max(alignment.bending, 0) / (len(quality) + 2),
    ]
    return list(np.sqrt(np.array(sums)))


def _of_piece(
    overlay: Overlay, fine: Array, middle: Array, misfit: Array, lone: _Lone, paired: Array
) -> list[float]:
    """The largest stretch in which the ridges agree: a scar or a fold may spoil all the rest."""
    steady = (middle > STEADY_COHERENCE) & (overlay.weight > 0.2)
    _, pieces = cv2.connectedComponents(steady.view(np.uint8), connectivity=4)
    largest = np.bincount(pieces.ravel(), (overlay.weight * steady).ravel()).argmax()
    piece = ((pieces == largest) & steady).astype(np.float32)
    weight = (overlay.weight * piece).ravel()
    area = float(weight.sum()) + 1
    inside = sampled(cv2.blur(piece, (3, 3)), lone.at_px[None] + _TO_CENTRE, STEP_PX)[0]
    return [
        area**0.5,
        fine.ravel() @ weight / area,
        misfit @ weight / area,
        inside[paired].sum() ** 0.5,
        (inside @ lone.weight**2) ** 0.5,
    ]


def _lone(probe: Template, reference: Template, alignment: Alignment, overlay: Overlay) -> _Lone:
    ours, theirs, pairs = probe.minutiae, reference.minutiae, alignment.pairs
    taken_back = _taken_back(theirs["at_px"], overlay, alignment.warp)
    lone_ours = ours["quality"] * _quality_at(reference, alignment.expected_px)
    lone_theirs = theirs["quality"] * _quality_at(probe, taken_back)
    lone_ours[pairs.probe] = lone_theirs[pairs.reference] = 0
    return _Lone(
        np.concatenate([ours["at_px"], taken_back]), np.concatenate([lone_ours, lone_theirs])
    )


_TO_CENTRE = ((STEP_PX - 1) / 2 - FIRST_PX) * (1 + 1j)


def _taken_back(at_px: Array, overlay: Overlay, warp: Warp) -> Array:
    """The inverse warp: a rigid guess, corrected at the overlay's nearest cell."""
    first = FIRST_PX * (1 + 1j)
    guess = warp.centre_px + (at_px - warp.target_px) / warp.motion
    cell = np.rint((guess - first) / STEP_PX)
    rows, columns = overlay.weight.shape
    row, column = cell.imag.clip(0, rows - 1), cell.real.clip(0, columns - 1)
    lands = overlay.lands_px[row.astype(np.intp), column.astype(np.intp)]
    result: Array = first + STEP_PX * (column + 1j * row) + (at_px - lands) / warp.motion
    return result


def _quality_at(template: Template, at_px: Array) -> Array:
    result: Array = sampled(template.cells, at_px[None], FLOW_STEP_PX)[0, :, 3] * np.float32(
        1 / 255
    )
    return result
