"""The four prints that the demo plays. Run this module with a folder to write them again."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

from ridgegate_export.synthetic.impression import Distortion, Touch, impress
from ridgegate_export.synthetic.placement import Placement
from ridgegate_export.synthetic.skin import grow_finger

# The finger, the turn in radians and the distortion of each.
PRINTS: dict[str, tuple[int, float, Distortion]] = {
    "smeared": (1, 0.1, "smeared"),
    "first": (1, 0.0, "normal"),
    "second": (1, 0.4, "normal"),
    "stranger": (2, -0.1, "normal"),
}


def write_demo_prints(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, (name, (finger, angle_rad, distortion)) in enumerate(PRINTS.items()):
        skin = grow_finger(np.random.default_rng(finger))
        placement = Placement((384, 320), skin.centre_px, angle_rad, strain=0.6)
        radii_px = 135 + 175j if distortion == "normal" else 70 + 90j
        touch = Touch(placement, skin.centre_px, radii_px, "ink", 0.1, distortion)
        grey = impress(skin, touch, np.random.default_rng([12, number])).grey
        Image.fromarray(grey).save(folder / f"{name}.png", dpi=(500, 500), optimize=True)


if __name__ == "__main__":
    write_demo_prints(Path(sys.argv[1]))
