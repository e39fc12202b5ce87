"""Files that leave the unit: whole or not at all, and on record if they come from its captures."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from ridgegate.errors import UsageError
from ridgegate.store.captures import Capture
from ridgegate.store.disk import replacing, store_errors
from ridgegate.store.gallery import Gallery


def captures_named(gallery: Gallery, name: str) -> list[Capture]:
    """By its reference; or by its running number, with its retakes."""
    gallery.take_in_sealed()
    if found := gallery.captures.find(name.strip().lower()):
        return [found]
    number = name.strip().lstrip("#0")
    numbered = [c for c in gallery.captures.all() if c.number and str(c.number) == number]
    if not numbered:
        raise UsageError(f"there is no capture {name}; `ridgegate case list` shows them")
    if len({capture.unit for capture in numbered}) > 1:
        raise UsageError(f"several units have a capture {name}: give its reference")
    return numbered


def captures_of_case(gallery: Gallery, case: str) -> list[Capture]:
    """Its marks, without the fingers that were shown for elimination."""
    gallery.take_in_sealed()
    if captures := [capture for capture in gallery.captures.all(case) if not capture.elimination]:
        return captures
    raise UsageError(f"case {case} has no marks; `ridgegate case list` shows the cases")


def check_free(*paths: Path) -> None:
    for path in paths:
        if path.is_dir():
            raise UsageError(f"{path} is a folder, and a file's name is needed")
        if path.exists():
            raise UsageError(f"{path} is there already; --overwrite replaces it")


def check_outside(path: Path, data_folder: Path) -> None:
    """Whoever finds the card could read it there, and no erasure would reach it."""
    if path.resolve().is_relative_to(data_folder.resolve()):
        raise UsageError(f"{path}: nothing readable belongs in the data folder")


def export(
    path: Path,
    content: Iterable[bytes],
    gallery: Gallery | None = None,
    captures: Sequence[Capture] = (),
) -> str:
    """Returns the file's SHA-256. The file appears only once the custody record has it."""
    if gallery:
        check_outside(path, gallery.folder)
    digest = hashlib.sha256()
    with store_errors(path), replacing(path) as file:
        for part in content:
            digest.update(part)
            file.write(part)
        if gallery:
            what = path.suffix.lower()[1:]
            gallery.custody.record(
                "export",
                what="report" if what.startswith("htm") else what,
                captures=[capture.reference for capture in captures],
                sha256=digest.hexdigest(),
            )
    return digest.hexdigest()
