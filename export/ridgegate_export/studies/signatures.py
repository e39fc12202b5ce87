"""The paper's 18 features of a signature, from pen trajectories in SVC2004's format."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePath

import numpy as np

from ridgegate.arrays import Array
from ridgegate.errors import UsageError
from ridgegate_export.studies.classifiers import Dataset, dealt_folds

GENUINE = 20  # each writer's later files are forgeries
_CENTRAL_MOMENTS = ((2, 0), (0, 2), (1, 1), (1, 2), (2, 1), (3, 0), (0, 3))
_NAME = re.compile(r"U(\d+)S(\d+)\.TXT", re.IGNORECASE)


def signature_features(points: Array) -> dict[str, float]:
    """Each point is x, y, time in ms, and 0 where a stroke starts. Lengths stay in tablet units."""
    x, y, time_ms, continues = points[:, :4].T
    drawn = continues[1:] > 0  # the steps with the pen on the tablet
    drawing_ms = max(np.diff(time_ms)[drawn].sum(), 1)
    width, height = np.ptp(x), np.ptp(y)
    above = y > y.min() + height / 2
    features = {
        "execution_time": np.ptp(time_ms),
        "pen_lifts": (~drawn).sum(),
        "width": width,
        "height": height,
        "height_to_width": height / max(width, 1),
        "velocity_x": np.abs(np.diff(x))[drawn].sum() / drawing_ms,
        "velocity_y": np.abs(np.diff(y))[drawn].sum() / drawing_ms,
        "midline_crossings": (above[1:] != above[:-1])[drawn].sum(),
        "m00": len(x),
        # From the signature's own corner, since its place on the tablet says nothing of it
        "m10": (x - x.min()).sum(),
        "m01": (y - y.min()).sum(),
    }
    for p, q in _CENTRAL_MOMENTS:
        # The root turns each moment back into a length; else a few large signatures swamp it.
        moment = np.mean((x - x.mean()) ** p * (y - y.mean()) ** q)
        features[f"m{p}{q}"] = np.sign(moment) * abs(moment) ** (1 / (p + q))
    return {name: float(value) for name, value in features.items()}


def signature_dataset(path: Path) -> Dataset:
    """A zip file or a folder of files named U<writer>S<number>.TXT."""
    found = {}
    for name, content in _files(path):
        if (match := _NAME.fullmatch(name)) and int(match[2]) <= GENUINE:
            found[int(match[1]), int(match[2])] = name, _points(content, f"{path}: {name}")
    if not found:
        raise UsageError(f"{path}: no signatures named like U1S1.TXT")
    keys = sorted(found)
    features = np.array([list(signature_features(found[key][1]).values()) for key in keys])
    writers = np.array([f"writer {writer}" for writer, _ in keys])
    columns = [
        {"file": found[key][0], "person": str(key[0]), "number": str(key[1])} for key in keys
    ]
    description = (
        f"Which of {len(set(writers))} writers made each of {len(keys)} genuine signatures, from "
        f"{features.shape[1]} features."
    )
    return Dataset("Signatures", description, features, writers, dealt_folds(writers), columns)


def _files(path: Path) -> Iterator[tuple[str, bytes]]:
    if path.is_dir():
        yield from ((f.name, f.read_bytes()) for f in path.rglob("*") if _NAME.fullmatch(f.name))
        return
    try:
        with zipfile.ZipFile(path) as archive:
            yield from ((PurePath(name).name, archive.read(name)) for name in archive.namelist())
    except zipfile.BadZipFile as error:
        raise UsageError(f"{path}: {error}") from error


def _points(content: bytes, where: str) -> Array:
    try:
        count, *rows = (line.split() for line in content.splitlines() if line.strip())
        points = np.array(rows, float)
        whole = points.ndim == 2 and points.shape[1] >= 4 and len(points) == int(count[0]) > 1
    except ValueError:
        whole = False
    if not whole or not np.isfinite(points).all():
        raise UsageError(f"{where}: expected a count, then that many lines of x, y, time and pen")
    return points
