"""The synthetic cohort that ships. Run this module to write it again."""

from pathlib import Path
from typing import Any

import numpy as np

from ridgegate.arrays import Array
from ridgegate.evidence.cohorts import COHORT_SIZE, SYNTHETIC_FILE
from ridgegate.pipeline import analyze
from ridgegate_export.synthetic.impression import Touch, impress
from ridgegate_export.synthetic.placement import Placement
from ridgegate_export.synthetic.skin import grow_finger

_SEED = 1806  # apart from the fingers of training and of the demo


def cohort_print(number: int, impression: int = 0) -> Array:
    """A plain impression, at 500 ppi."""
    skin = grow_finger(np.random.default_rng([_SEED, number]))
    rng = np.random.default_rng([_SEED, number, impression + 1])
    placement = Placement((384, 320), skin.centre_px, rng.normal(0, 0.15), strain=0.6)
    touch = Touch(placement, skin.centre_px, 140 + 180j, "live", wear=rng.uniform(0.05, 0.4))
    return impress(skin, touch, rng).grey


def write_cohort(path: Path) -> None:
    """Ridge maps and minutiae mean the same to every model; descriptors would go stale."""
    arrays: dict[str, Any] = {}
    for number in range(COHORT_SIZE):
        template = analyze(cohort_print(number), 500).template
        inside = template.cells * (template.cells[..., 3:] > 0)
        arrays[f"cells{number}"] = np.moveaxis(inside, -1, 0).copy()  # planes compress better
        arrays[f"minutiae{number}"] = template.minutiae
    np.savez_compressed(path, **arrays)


if __name__ == "__main__":
    write_cohort(SYNTHETIC_FILE)
