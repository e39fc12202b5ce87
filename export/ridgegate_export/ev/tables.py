"""The features of a folder as a table, to train a model of one's own on."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ridgegate.arrays import Array
from ridgegate.errors import UsageError
from ridgegate.matching.features import MATCH_FEATURES
from ridgegate.quality.features import QUALITY_FEATURES
from ridgegate_export.evaluation.searches import Protocol
from ridgegate_export.samples.folders import picture_paths
from ridgegate_export.samples.labels import read_labels
from ridgegate_export.samples.measuring import Reader
from ridgegate_export.samples.sheets import Row, Sheet, heading, read_sheet, write_sheet


def write_ev_table(folder: Path, sheet: Path | None, reader: Reader, out: Path) -> int:
    """A row for each picture, or for each that the sheet names. Returns their number."""
    labels = {label.path: label for label in read_labels(sheet, folder)} if sheet else {}
    rows = []
    for path, analysis in reader.analyses(list(labels) or picture_paths(folder), "Measuring"):
        label = labels.get(path)
        known = (label.person, _flag(label.of_value)) if label else ()
        values = (analysis.features[name] for name in QUALITY_FEATURES)
        rows.append((path.relative_to(folder).as_posix(), *known, *values))
    known_columns = ("person", "label") if labels else ()
    write_sheet(out, ("file", *known_columns, *QUALITY_FEATURES), rows)
    return len(rows)


def write_matcher_table(protocol: Protocol, reader: Reader, out: Path) -> int:
    """A row for each comparison, with the features of its best alignment. Returns their number."""
    rows = [
        (
            probe.sample.name,
            pair.reference.sample.name,
            probe.sample.finger,
            _flag(pair.mated),
            *pair.comparison.features.values(),
        )
        for probe, pairs in protocol.comparisons(reader)
        for pair in pairs
    ]
    write_sheet(out, ("file", "reference", "finger", "label", *MATCH_FEATURES), rows)
    return len(rows)


def read_table(path: Path, names: Sequence[str]) -> tuple[Array, Array]:
    """The named columns, and the labels: 1, 0, or NaN where there is none."""
    sheet = read_sheet(path, [heading(name) for name in names])
    if missing := [name for name in names if heading(name) not in sheet.headings]:
        raise UsageError(f"{path}: no column '{missing[0]}'")
    columns = [sheet.headings.index(heading(name)) for name in names]
    values = [[_number(sheet, row, column) for column in columns] for row in sheet.rows]
    label = sheet.column(["label"])
    labels = [
        _number(sheet, row, label) if label is not None and row.cells[label] else np.nan
        for row in sheet.rows
    ]
    return np.array(values, np.float32), np.array(labels)


def _flag(value: bool | None) -> int | None:
    return None if value is None else int(value)


def _number(sheet: Sheet, row: Row, column: int) -> float:
    try:
        number = float(row.cells[column])
    except ValueError:
        number = np.nan
    if not np.isfinite(number):
        cause = f"'{row.cells[column]}' under '{sheet.headings[column]}' is not a number like 1.5"
        raise sheet.error(row, cause)
    return number
