"""A USB stick in the handheld: galleries come in from it, and cases go out to it, encrypted."""

import hmac
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ridgegate.errors import RidgegateError
from ridgegate.hardware.screen import Screen
from ridgegate.hardware.sticks import mounted_sticks
from ridgegate.modes import screens
from ridgegate.modes.keeper import Keeper
from ridgegate.store import bundles, merging
from ridgegate.store.disk import make_folder, store_errors
from ridgegate.store.gallery import Gallery
from ridgegate.text import counted

if TYPE_CHECKING:
    from ridgegate.modes.unit import Unit

POLL_S = 1.0
CASES_FOLDER = "cases"


class Transfers:
    def __init__(self, unit: "Unit", keeper: Keeper) -> None:
        self._unit, self._keeper = unit, keeper
        self._served: set[Path] = set()
        self._due_s = 0.0

    def poll(self) -> Screen | None:
        """Serve each stick once for each time that it is put in."""
        gallery = self._keeper.gallery
        if gallery is None or time.monotonic() < self._due_s:
            return None
        self._due_s = time.monotonic() + POLL_S
        present = set(mounted_sticks(self._unit.configuration.usb.folder))
        self._served &= present
        stick = min(present - self._served, default=None)
        if stick is None:
            return None
        self._served.add(stick)
        self._unit.loop.show(screens.COPYING)
        done, failed = self._unit.loop.lengthy(partial(self._serve, gallery, stick))
        self._unit.log.event("usb", failures=len(failed))
        self._unit.signal("fault" if failed else "kept")
        if failed:
            return Screen("USB ERROR", (*failed, *done), "bad")
        return Screen("USB DONE", (*done, "Pull the stick out"), "good")

    def _serve(self, gallery: Gallery, stick: Path) -> tuple[list[str], list[str]]:
        """What was done and what failed, in words. One failure stops nothing else."""
        subjects = cases = 0
        failed = []
        for bundle in sorted(stick.glob(f"[!.]*{bundles.SUFFIX}")):
            try:
                report = merging.merge(gallery, bundle)
            except RidgegateError as error:
                failed.append(f"{bundle.name}: {screens.cause(error)}")
            else:
                subjects += report.added
                if report.conflicts:
                    failed.append(
                        f"{bundle.name}: {counted(len(report.conflicts), 'ID')} in conflict"
                    )
        for case, name in self._case_files(gallery, stick).items():
            file = stick / CASES_FOLDER / name
            try:
                with store_errors(file):
                    if not file.exists():
                        make_folder(file.parent)
                        bundles.export_case(gallery, case, file)
                cases += 1
            except RidgegateError as error:
                failed.append(f"{case or 'Unlabelled captures'}: {screens.cause(error)}")
        return [f"{counted(subjects, 'subject')} in", f"{counted(cases, 'case')} out"], failed

    def _case_files(self, gallery: Gallery, stick: Path) -> dict[str | None, str]:
        """Named for what they hold, so that a stick gets each state of a case once, and its
        folder tells no case's name."""
        if gallery.key.file.resolve().is_relative_to(stick.resolve()):
            return {}  # never beside the key that opens them
        contents = defaultdict(list)
        for capture in gallery.captures.all():
            contents[capture.label.case].append((capture.reference, capture.label))
        key = gallery.key.subkey("case file names")
        digests = {
            c: hmac.digest(key, repr(held).encode(), "sha256") for c, held in contents.items()
        }
        unit = self._unit.log.unit
        return {c: f"{unit}-{digest[:6].hex()}{bundles.SUFFIX}" for c, digest in digests.items()}
