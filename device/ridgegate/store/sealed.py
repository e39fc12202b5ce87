"""Captures kept while the gallery's key is absent, which the unit itself cannot read back."""

import logging
from pathlib import Path

from cryptography.exceptions import InvalidTag

from ridgegate.errors import StoreError
from ridgegate.store import owner, tombstones
from ridgegate.store.captures import CaptureKeeper, Captures, Receipt, capture_row
from ridgegate.store.database import Database
from ridgegate.store.disk import (
    DRAFT_SUFFIX,
    locked,
    make_folder,
    obstacle,
    spare_bytes,
    store_errors,
    write_whole,
)
from ridgegate.store.parcels import Parcel
from ridgegate.store.rows import Row

logger = logging.getLogger(__name__)


class SealedCaptures(CaptureKeeper):
    """One file each, named ORDER-REFERENCE-NUMBER.sealed."""

    def __init__(self, data_folder: Path) -> None:
        super().__init__(data_folder)
        self.folder = data_folder / "sealed"
        self._last_order: int | None = None

    def __len__(self) -> int:
        return len(self._waiting())

    def __bool__(self) -> bool:
        return True  # a keeper with nothing waiting is still a keeper

    @property
    def possible(self) -> bool:
        return owner.has_owner(self._data_folder)

    def take_in(self, database: Database, captures: Captures) -> int:
        """Each file goes only once its capture is committed."""
        if not self.folder.is_dir():
            return 0
        with store_errors(self.folder), locked(self.folder):
            for draft in self.folder.glob(f".*{DRAFT_SUFFIX}"):
                draft.unlink()
            return sum(_take_in(file, database, captures) for file in self._waiting())

    def _waiting(self) -> list[Path]:
        return sorted(self.folder.glob(f"{'[0-9]' * 8}-*-*.sealed"))

    def _number_of(self, reference: str) -> int | None:
        for file in self._waiting():
            _, its_reference, number = file.stem.split("-", 2)
            if its_reference == reference and number.isdigit():
                return int(number)
        return None

    def _keep(
        self, row: Row, subject: str | None, image: bytes | None, frame: bytes | None
    ) -> Receipt:
        sealed = owner.seal(self._data_folder, Parcel("capture", row, (image, frame)).to_bytes())
        with store_errors(self.folder):
            make_folder(self.folder)
            if len(sealed) > spare_bytes(self.folder):
                raise StoreError(f"{self.folder}: {obstacle(self.folder) or 'the disk is full'}")
            with locked(self.folder):
                if self._last_order is None:
                    self._last_order = max((int(f.name[:8]) for f in self._waiting()), default=0)
                self._last_order += 1
                name = f"{self._last_order:08}-{row['reference']}-{row['number'] or ''}.sealed"
                write_whole(self.folder / name, sealed)
        return Receipt(row["reference"], None, row["number"])


def _take_in(file: Path, database: Database, captures: Captures) -> bool:
    try:
        _, row, (image, frame) = Parcel.from_bytes(owner.unseal(file.read_bytes(), database.key))
    except (InvalidTag, ValueError):
        kept = file.rename(file.with_suffix(".unreadable"))
        logger.warning("%s is damaged, or sealed to another key", kept)
        return False
    with database.writing() as sql:
        new = not (
            capture_row(sql, row["reference"]) or tombstones.is_buried(sql, row["reference"])
        )
        if new:
            captures.put(row | {"subject_ref": None, "was_sealed": True}, image, frame, "capture")
    file.unlink()
    return new
