"""What a unit knows of its own camera: the plane that it looks at, and the focus for it."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ridgegate.errors import StoreError
from ridgegate.imaging.plane import Plane

FILE_NAME = "calibration.json"
FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Calibration:
    plane: Plane
    size_px: tuple[int, int]  # of the frames that it holds for
    focus_dioptres: float | None  # None for a lens without a motor

    @property
    def ppi(self) -> float:
        return self.plane.ppi_at(np.array(self.size_px) / 2)

    @property
    def tilt_deg(self) -> float:
        return self.plane.tilt_deg_at(np.array(self.size_px) / 2)

    def file_bytes(self) -> bytes:
        fields = {
            "format": FORMAT_VERSION,
            "size_px": self.size_px,
            "focus_dioptres": self.focus_dioptres,
            "pixels_to_mm": self.plane.to_mm.tolist(),
        }
        return json.dumps(fields).encode() + b"\n"


def load_calibration(data_folder: Path) -> Calibration | None:
    """None if the unit was never calibrated."""
    path = data_folder / FILE_NAME
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] != FORMAT_VERSION:
            raise ValueError(f"format {fields['format']}")
        (width, height), focus = fields["size_px"], fields["focus_dioptres"]
        plane = Plane(np.array(fields["pixels_to_mm"], np.float64).reshape(3, 3))
        return Calibration(plane, (width, height), None if focus is None else float(focus))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise StoreError(f"{path} cannot be read ({error}): calibrate again") from error
