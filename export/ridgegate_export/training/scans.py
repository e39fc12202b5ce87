"""The real training prints: files named PERSON-FINGER_IMPRESSION, scanned at 500 ppi."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ridgegate.arrays import Array, blurred, cell_centres
from ridgegate.errors import UsageError
from ridgegate.imaging.reading import read_picture
from ridgegate.ridges.maps import FLOW_STEP_PX, RidgeMaps
from ridgegate_export.synthetic.skin import Skin


@dataclass(frozen=True)
class Scan:
    finger: str
    grey: Array

    @property
    def person(self) -> str:
        return self.finger.split("-")[0]


def read_scans(folder: Path) -> list[Scan]:
    paths = sorted(folder.rglob("*_*.png"))
    if not paths:
        raise UsageError(f"{folder}: no training prints named PERSON-FINGER_IMPRESSION.png")
    return [Scan(path.stem.rsplit("_", 1)[0], read_picture(path).grey) for path in paths]


def real_skin(grey: Array, see: Callable[[Array], RidgeMaps]) -> Skin:
    """A scan, model-labelled: the ridges on which two views of it agree."""
    grey = np.pad(grey, [(0, -n % 16) for n in grey.shape], "edge")
    upright, other = see(grey), see(np.ascontiguousarray(grey[::-1, ::-1].T))
    wave = other.wave.swapaxes(0, 1)[::-1, ::-1][..., [0, 2, 1]] * np.array([1, -1, -1], "f4")
    flow = other.flow.swapaxes(0, 1)[::-1, ::-1] * np.array([-1, 1, 1, 1], "f4")
    maps = RidgeMaps((upright.wave + wave) / 2, (upright.flow + flow) / 2)
    weight = blurred(maps.flow[..., 3], 2) + 1e-6
    at = cell_centres(weight.shape, FLOW_STEP_PX)
    centre = complex(np.average(at, weights=weight))
    radii = (
        2 * np.average(d**2, weights=weight) ** 0.5
        for d in ((at - centre).real, (at - centre).imag)
    )
    black, white = np.percentile(grey, (2, 85))
    scan = (white - grey.astype(np.float32)) / max(white - black, 1)
    return Skin(maps, centre, complex(*radii), scan.astype(np.float32))
