"""Which minutiae of two samples are truly the same."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ridgegate.arrays import Array, cell_centres
from ridgegate.matching.comparison import laid_over
from ridgegate.matching.features import MATCH_FEATURES
from ridgegate.matching.pairing import Pairs
from ridgegate.models import Model
from ridgegate_export.training.corpus import Sample, positions_at

SAME_WITHIN_PX = 9.0
SAME_WITHIN_RAD = 0.6
MIN_STEADY_PAIRS = 3.0
_STEADY_PAIRS = MATCH_FEATURES.index("steady_pairs")
_GRID_PX, _GRID_STEP_PX = 1024, 8


def by_finger(samples: Sequence[Sample]) -> list[list[Sample]]:
    fingers = defaultdict(list)
    for sample in samples:
        fingers[sample.finger].append(sample)
    return list(fingers.values())


def true_pairs(first: Sample, second: Sample) -> Pairs:
    ours, theirs = first.on_skin_px, second.on_skin_px
    distance = np.abs(ours[:, None, 0] - theirs[:, 0])
    turned = np.angle((ours[:, 1] - ours[:, 0])[:, None] * (theirs[:, 1] - theirs[:, 0]).conj())
    distance[np.abs(turned) > SAME_WITHIN_RAD] = np.inf
    nearest = (distance == distance.min(0, initial=np.inf)) & (
        distance == distance.min(1, initial=np.inf)[:, None]
    )
    return Pairs(*np.nonzero(nearest & (distance < SAME_WITHIN_PX)))


def on_one_skin(samples: Sequence[Sample], network: Model) -> list[Sample]:
    """Aligns each real finger's scans by the matcher, so that all its samples share coordinates.

    Samples of scans that do not align are moved far away, where they correspond to nothing.
    """
    result = []
    for finger in by_finger(samples):
        scans = {s.source: s.described_by(network) for s in finger if s.scene == "scan"}
        grids = {source: _onto(scan, scans[0]) for source, scan in scans.items() if source}
        for sample in finger:
            at = sample.on_skin_px
            if sample.source:
                grid = grids[sample.source]
                at = (
                    at + 1e4 * sample.source
                    if grid is None
                    else positions_at(grid, at, _GRID_STEP_PX)
                )
            result.append(replace(sample, on_skin_px=at))
    return result


def _onto(scan: Sample, anchor: Sample) -> Array | None:
    """Where a grid over one scan lies in the other."""
    best = max(
        laid_over(scan.template, anchor.template),
        key=lambda a: a.values[_STEADY_PAIRS],
        default=None,
    )
    if best is None or best.values[_STEADY_PAIRS] ** 2 < MIN_STEADY_PAIRS:
        return None
    grid = cell_centres((_GRID_PX // _GRID_STEP_PX,) * 2, _GRID_STEP_PX) - _origin(scan)
    lands = best.alignment.warp.on_grid(grid[0].real, grid[:, 0].imag)
    result: Array = lands + _origin(anchor)
    return result


def _origin(scan: Sample) -> complex:
    return complex(scan.on_skin_px[0, 0] - scan.template.minutiae["at_px"][0])
