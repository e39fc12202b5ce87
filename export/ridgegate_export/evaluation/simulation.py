"""Simulated marks after the Victoria Police set: black powder, in seven classes of distortion."""

from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL import Image

from ridgegate.imaging.resolution import STANDARD_PPI, rescaled
from ridgegate.ridges.minutiae import find_spirals, select_minutiae
from ridgegate_export.progress import tracked
from ridgegate_export.samples.sheets import write_sheet
from ridgegate_export.synthetic.impression import (
    Distortion,
    Impression,
    Touch,
    impress,
)
from ridgegate_export.synthetic.placement import Placement
from ridgegate_export.synthetic.skin import Skin, grow_finger

MINUTIAE_OF_VALUE = 12
STRANGERS = 20  # references that left no mark

# The paper's proportions: 420 normal marks to 168 of each other class
_EACH: tuple[Distortion, ...] = (
    "normal",
    "smeared",
    "light_twist",
    "strong_twist",
    "light",
    "heavy",
    "partial",
)
_CLASSES: tuple[Distortion, ...] = ("normal", "normal", "normal", *_EACH, *_EACH)
_DISTANCE_SPREAD = 0.03  # of a phone held by hand
_ADULT_PERIOD_PX = 9
_SEED = 1428


def simulate(folder: Path, fingers: int, ppi: float) -> None:
    """Write `marks/`, `references/` and `labels.csv`.

    The labels are the generator's, and no matcher's: a mark is of value if enough of its true
    minutiae lie where ridges were left unsmeared. The marks carry no resolution tag.
    """
    for part in "marks", "references":
        (folder / part).mkdir(parents=True, exist_ok=True)
    rows = []
    for number in tracked(range(fingers + STRANGERS), "Simulating"):
        rng = np.random.default_rng([_SEED, number])
        skin, finger = grow_finger(rng), f"{number + 1:03}"
        reference = Image.fromarray(_reference(skin, rng).grey)
        reference.save(folder / f"references/{finger}_1.png", dpi=(STANDARD_PPI, STANDARD_PPI))
        for index, distortion in enumerate(_CLASSES if number < fingers else (), 1):
            mark, name = _mark(skin, distortion, rng), f"{finger}_{index}.jpg"
            grey = rescaled(mark.grey, ppi / STANDARD_PPI * rng.lognormal(0, _DISTANCE_SPREAD))
            Image.fromarray(grey).save(folder / "marks" / name, quality=92)
            rows.append((name, finger, distortion, "yes" if _of_value(mark) else "no"))
    write_sheet(folder / "labels.csv", ("file", "person", "distortion", "label"), rows)


def _reference(skin: Skin, rng: Generator) -> Impression:
    placement = Placement((448, 352), skin.centre_px, rng.normal(0, 0.05), strain=0.3)
    return impress(skin, Touch(placement, skin.centre_px, skin.radii_px, "live", wear=0.15), rng)


def _mark(skin: Skin, distortion: Distortion, rng: Generator) -> Impression:
    contact = skin.centre_px + complex(*rng.normal(0, 30, 2))
    placement = Placement((352, 352), contact, rng.normal(0, 0.4), strain=rng.uniform(0.2, 1))
    radii = rng.uniform(75, 125) * complex(1, rng.uniform(1.1, 1.4))
    touch = Touch(placement, contact, radii, "powder", rng.uniform(0.1, 0.7), distortion)
    return impress(skin, touch, rng)


def _of_value(mark: Impression) -> bool:
    minutiae = select_minutiae(find_spirals(mark.truth), _ADULT_PERIOD_PX, 4 * MINUTIAE_OF_VALUE)
    return len(minutiae.at_px) >= MINUTIAE_OF_VALUE
