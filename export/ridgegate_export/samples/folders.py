"""The pictures in a folder, and whose they are."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from ridgegate.errors import UsageError
from ridgegate.folders import pictures_in
from ridgegate_export.samples.sheets import folded


@dataclass(frozen=True)
class Sample:
    """A picture named FINGER_IMPRESSION. Its subfolder is part of the finger's name."""

    path: Path
    name: str  # the path below the folder that was given
    subfolder: str
    finger: str
    impression: str


def picture_paths(folder: Path) -> list[Path]:
    if not (paths := pictures_in(folder)):
        raise UsageError(f"{folder}: no pictures in it")
    return paths


def read_samples(folder: Path) -> list[Sample]:
    samples = []
    for path in picture_paths(folder):
        relative = path.relative_to(folder)
        finger, impression = path.stem.rsplit("_", 1) if "_" in path.stem else (path.stem, "")
        finger = folded("-".join([*relative.parts[:-1], finger]))
        name, subfolder = relative.as_posix(), relative.parent.as_posix()
        samples.append(Sample(path, name, subfolder, finger, impression))
    return samples


class PictureIndex:
    """Finds a picture as a sheet names it: in any case, with or without folders and suffix."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for path in picture_paths(folder):
            for name in path.name, path.stem:
                self._by_name[folded(name)].append(path)

    def find(self, written: str) -> Path:
        parts = PureWindowsPath(folded(written)).parts  # which splits at either kind of slash
        if not parts:
            raise UsageError("no file is named")
        found = self._by_name.get(parts[-1], [])
        if not found:
            raise UsageError(f"no picture '{written}' in {self.folder}")
        if (exact := self.folder / written) in found:
            return exact
        for depth, part in enumerate(reversed(parts[:-1]), 2):
            narrowed = [path for path in found if folded("".join(path.parts[-depth:][:1])) == part]
            found = narrowed or found
        if len(found) > 1:
            raise UsageError(f"'{written}' may be {found[0]} or {found[1]}; write its path")
        return found[0]
