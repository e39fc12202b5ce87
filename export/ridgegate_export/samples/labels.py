"""Examiners' decisions on marks, from a sheet, settled by majority."""

import logging
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ridgegate.errors import UsageError
from ridgegate_export.samples.folders import PictureIndex
from ridgegate_export.samples.sheets import (
    FILE_HEADINGS,
    PERSON_HEADINGS,
    Row,
    Sheet,
    folded,
    heading,
    read_sheet,
)

# Value for identification and value for exclusion only are both evidential value.
_ACE_V = {
    "vid": True,
    "veo": True,
    "nv": False,
    "value for identification": True,
    "value for individualisation": True,
    "value for individualization": True,
    "value for exclusion": True,
    "value for exclusion only": True,
    "no value": False,
}
_DECISIONS = (
    _ACE_V
    | dict.fromkeys(("yes", "y", "true", "1", "1 0", "1 00"), True)
    | dict.fromkeys(("no", "n", "false", "0", "0 0", "0 00"), False)
)
_ABSTENTIONS = ("", "n a", "na", "null", "nan")
_DECISION_HEADING = r"(decision|label|value|verdict|assessment|ev|evidential value)s?( ?\d+| \w)?"
_ROWS_NAMED = 30
_EXAMINER = "(examiner|expert|assessor)"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Label:
    path: Path
    person: str | None
    of_value: bool | None  # None where no majority decided
    columns: Mapping[str, str]  # the cells of the mark's first row, by heading


def read_labels(sheet_path: Path, images: Path) -> list[Label]:
    """One label for each picture named, in order of their paths.

    Several examiners stand in several columns, in several rows, or both.
    """
    sheet = read_sheet(sheet_path, FILE_HEADINGS)
    file, person = sheet.column(FILE_HEADINGS), sheet.column(PERSON_HEADINGS)
    assert file is not None
    deciding, examiner = _decision_columns(sheet)
    index = PictureIndex(images)
    rows_of = defaultdict(list)
    unfound = []
    for row in sheet.rows:
        try:
            rows_of[index.find(row.cells[file])].append(row)
        except UsageError as error:
            unfound.append((row, str(error)))
    if unfound:
        (row, cause), *others = unfound
        numbers = ", ".join(str(other.number) for other, _ in others[:_ROWS_NAMED])
        more = "..." if len(others) > _ROWS_NAMED else ""
        raise sheet.error(row, f"{cause}; likewise row {numbers}{more}" if others else cause)
    labels = [
        Label(
            path,
            None if person is None else _person(sheet, rows, person),
            _majority(sheet, rows, deciding, examiner),
            dict(zip(sheet.headings, rows[0].cells, strict=True)),
        )
        for path, rows in sorted(rows_of.items())
    ]
    log.info(
        "%s: %d marks, %d of value, by the columns %s",
        sheet_path.name,
        len(labels),
        sum(label.of_value is True for label in labels),
        ", ".join(f"'{sheet.headings[column]}'" for column in deciding),
    )
    if undecided := [rows_of[label.path][0].number for label in labels if label.of_value is None]:
        numbers = ", ".join(map(str, sorted(undecided)))
        log.warning("%s: tied or undecided, so without a label: row %s", sheet_path, numbers)
    return labels


def _decision_columns(sheet: Sheet) -> tuple[list[int], int | None]:
    """The columns of decisions, and the one that names each row's examiner.

    Yes and no count only under a heading that says so: a column such as 'lifted' has them too.
    """
    deciding, examiner = [], None
    for column, name in enumerate(sheet.headings):
        words = [heading(row.cells[column]) for row in sheet.rows]
        words = [word for word in words if word not in _ABSTENTIONS]
        if re.fullmatch(_DECISION_HEADING, name) or _most_are(words, _ACE_V):
            deciding.append(column)
        elif re.fullmatch(_EXAMINER + r"( id| name)?", name):
            examiner = column
        elif re.match(_EXAMINER, name) and any(word in _DECISIONS for word in words):
            deciding.append(column)
    if not deciding and examiner is not None:  # a single examiner's own column
        return [examiner], None
    if not deciding:
        raise UsageError(
            f"{sheet.path}: no column of decisions; head it 'decision', or 'examiner 1', "
            "'examiner 2' and so on"
        )
    return deciding, examiner


def _most_are(words: list[str], known: Mapping[str, bool]) -> bool:
    return sum(word in known for word in words) > len(words) / 2


def _person(sheet: Sheet, rows: list[Row], column: int) -> str:
    named = [row for row in rows if row.cells[column]]
    if not named:
        raise sheet.error(rows[0], f"'{sheet.headings[column]}' is empty")
    first = named[0].cells[column]
    for row in named:
        if folded(row.cells[column]) != folded(first):
            raise sheet.error(row, f"this mark is from '{first}' in row {named[0].number}")
    return folded(first)


def _majority(
    sheet: Sheet, rows: list[Row], deciding: list[int], examiner: int | None
) -> bool | None:
    votes: dict[tuple[str | int, int], bool] = {}
    for row in rows:
        voter = (examiner is not None and folded(row.cells[examiner])) or row.number
        for column in deciding:
            cell = row.cells[column]
            if (word := heading(cell)) in _ABSTENTIONS:
                continue
            if word not in _DECISIONS or cell.startswith("-"):
                raise sheet.error(
                    row, f"'{cell}' under '{sheet.headings[column]}' is not VID, VEO, NV, yes or no"
                )
            if votes.setdefault((voter, column), _DECISIONS[word]) != _DECISIONS[word]:
                raise sheet.error(row, f"'{voter}' decided this mark otherwise in an earlier row")
    margin = 2 * sum(votes.values()) - len(votes)
    return margin > 0 if margin else None
