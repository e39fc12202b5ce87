"""Tables as spreadsheets save them: any separator, letter case, title rows and empty rows."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from ridgegate.errors import UsageError

FILE_HEADINGS = (
    "file",
    "file name",
    "filename",
    "image",
    "image file",
    "image name",
    "picture",
    "path",
    "mark",
    "mark id",
)
PERSON_HEADINGS = ("person", "person id", "donor", "donor id", "subject", "subject id", "writer")

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # as spreadsheets save
_SEPARATORS = ",;\t|"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet shows it
    cells: tuple[str, ...]  # one for each heading


@dataclass(frozen=True)
class Sheet:
    path: Path
    headings: tuple[str, ...]  # as `heading` spells them
    rows: tuple[Row, ...]

    def column(self, names: Sequence[str]) -> int | None:
        """The column that has the first of these headings."""
        return next((self.headings.index(name) for name in names if name in self.headings), None)

    def error(self, row: Row, cause: str) -> UsageError:
        return UsageError(f"{self.path}, row {row.number}: {cause}")


def folded(text: str) -> str:
    """The form in which two spellings of a name are equal."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def heading(text: str) -> str:
    return folded(re.sub(r"[\W_]+", " ", unicodedata.normalize("NFKC", text)))


def read_sheet(path: Path, keys: Collection[str]) -> Sheet:
    """The table starts at the first row that has one of `keys` among several headings."""
    text = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS).best()
    if text is None:
        raise UsageError(f"{path}: not readable as text; save the sheet as CSV in UTF-8")
    starts = []
    for separator in _SEPARATORS:
        rows = list(_rows(path, str(text), separator))
        for index, row in enumerate(rows):
            headings = tuple(heading(cell) for cell in row.cells)
            if sum(map(bool, headings)) > 1 and any(name in keys for name in headings):
                starts.append((row.number, headings, rows[index + 1 :]))
                break
    if not starts:
        example = next(iter(keys))
        raise UsageError(f"{path}: no header row with a column named '{example}' beside others")
    _, headings, rows = min(starts, key=lambda start: (start[0], -len(start[1])))
    sheet = Sheet(path, headings, ())
    body = [_fitted(sheet, row) for row in rows if tuple(map(heading, row.cells)) != headings]
    if not body:
        raise UsageError(f"{path}: no rows below the header")
    return Sheet(path, headings, tuple(body))


def _rows(path: Path, text: str, separator: str) -> Iterator[Row]:
    """The rows that hold anything."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for number, cells in enumerate(reader, 1):
            if any(stripped := tuple(cell.strip() for cell in cells)):
                yield Row(number, stripped)
    except csv.Error as error:
        raise UsageError(f"{path}, line {reader.line_num}: {error}") from error


def _fitted(sheet: Sheet, row: Row) -> Row:
    width = len(sheet.headings)
    if any(row.cells[width:]):
        raise sheet.error(row, f"{len(row.cells)} cells under {width} headings")
    return Row(row.number, (row.cells + ("",) * width)[:width])


def write_sheet(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8", errors="replace") as file:
        writer = csv.writer(file)
        for row in header, *rows:
            writer.writerow(
                f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
                for cell in row
            )
