"""An agency's decided marks, measured under each resolution method."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

import numpy as np

from ridgegate.arrays import Array
from ridgegate.errors import UsageError
from ridgegate.kinds import ResolutionMethod
from ridgegate_export.ev.selection import Measurements
from ridgegate_export.samples.labels import Label
from ridgegate_export.samples.measuring import Reader

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Marks:
    labels: Sequence[Label]
    measurements: Measurements
    given_ppi: float | None
    device_ppi: float | None  # given, or else estimated for the global method

    def ppi_for(self, method: ResolutionMethod) -> float | None:
        return {"auto": self.given_ppi, "global": self.device_ppi}.get(method)

    @property
    def of_value(self) -> Array:
        return np.array([label.of_value for label in self.labels], bool)

    @property
    def persons(self) -> list[str]:
        return [label.person or str(label.path) for label in self.labels]


def measure_marks(
    labels: Sequence[Label], reader: Reader, methods: Sequence[ResolutionMethod]
) -> Marks:
    decided = {label.path: label for label in labels if label.of_value is not None}
    if any(label.person is None for label in labels):
        log.warning("no 'person' column: one donor's marks may then fall on both sides of a fold")
    paths, device_ppi = list(decided), reader.ppi
    if "global" in methods and device_ppi is None:
        device_ppi = _estimated_device_ppi(paths, reader)
    measured = {}
    for method in methods:
        ppi = device_ppi if method == "global" else reader.ppi
        analyses = replace(reader, resolution=method, ppi=ppi).analyses(paths, f"Marks ({method})")
        measured[method] = {path: dict(analysis.features) for path, analysis in analyses}
    paths = [path for path in paths if path not in reader.failed]
    rows = {method: [features[path] for path in paths] for method, features in measured.items()}
    return Marks([decided[path] for path in paths], rows, reader.ppi, device_ppi)


def _estimated_device_ppi(paths: Sequence[Path], reader: Reader, at_most: int = 60) -> float:
    """One figure for the whole device: the median of RLAPS over some of its pictures."""
    some = paths[:: len(paths) // at_most + 1]
    analyses = replace(reader, resolution="rlaps").analyses(some, "Device resolution")
    estimates = [analysis.ppi for _, analysis in analyses if analysis.found and analysis.ppi]
    if not estimates:
        raise UsageError("no ridges to estimate the device's resolution from; give --ppi")
    return round(median(estimates))
