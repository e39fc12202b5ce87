"""Many different fingers, cheaply: the synthetic cohort's ridges, drawn as pictures."""

from functools import cache

import numpy as np
from PIL import Image

from ridgegate.arrays import cell_centres
from ridgegate.evidence.cohorts import synthetic_cohort
from ridgegate.models import load_models


@cache
def strangers(count):
    pictures = []
    for member in synthetic_cohort(load_models()).members[:count]:
        ridges = member.template.ridges_at(cell_centres((224, 208), 1) + (40 + 60j))
        ink = ridges.quality * (1 + np.cos(ridges.phase_rad))
        pictures.append((240 - 105 * ink).astype(np.uint8))
    return pictures


def save_strangers(folder, count):
    folder.mkdir()
    for number, grey in enumerate(strangers(count)):
        Image.fromarray(grey).save(folder / f"S{number}.png", dpi=(500, 500))
