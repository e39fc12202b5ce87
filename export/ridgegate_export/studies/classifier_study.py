"""`study classifiers`: gather the data sets, compare, and export the best EV model."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from ridgegate.errors import UsageError
from ridgegate_export.ev.candidates import FEATURE_SETS
from ridgegate_export.ev.marks import measure_marks
from ridgegate_export.ev.selection import Trial, person_folds
from ridgegate_export.ev.training import export_first
from ridgegate_export.evaluation.page import Section
from ridgegate_export.samples.labels import Label
from ridgegate_export.samples.measuring import Reader, feature_matrix
from ridgegate_export.samples.sheets import FILE_HEADINGS, PERSON_HEADINGS, folded, read_sheet
from ridgegate_export.studies.classifier_report import groups_of, section
from ridgegate_export.studies.classifiers import FOLDS, Dataset, compare_classifiers

METHOD = Section(
    "Method",
    "The comparison of Abreu and Fairhurst. As there, each classifier is shown with the setting "
    "that erred least on these same folds, which flatters it a little. Voting and stacking combine "
    "the best three. Among identities, an error is a false positive if the wrong one got more than "
    "half the probability, or from the matcher a clear lead; otherwise it is a false negative.",
)


def study_identities(
    datasets: Iterable[Dataset], by: Sequence[str], groups: Path | None
) -> list[Section]:
    sections = []
    for data in datasets:
        data = with_groups(data, groups) if groups else data
        _check_columns(data, by)
        sections.append(section(data, *compare_classifiers(data), by))
    return sections


def study_ev(
    labels: Sequence[Label], reader: Reader, by: Sequence[str], out: Path
) -> list[Section]:
    """Also writes the best classifier that converts to ONNX into `out`, as an EV model."""
    marks = measure_marks(labels, reader, [reader.resolution])
    features = feature_matrix(marks.measurements[reader.resolution], FEATURE_SETS["all"])
    data = Dataset(
        "Evidential value",
        f"Whether each of {len(features)} marks is of value, from {features.shape[1]} features. "
        "No person is on both sides of a fold.",
        features,
        marks.of_value,
        person_folds(marks.of_value, marks.persons, FOLDS),
        [label.columns for label in marks.labels],
    )
    _check_columns(data, by)
    singles, combined = compare_classifiers(data)
    trials = (
        Trial(
            reader.resolution, "all", o.name, o.estimator, features, data.classes, o.chances[:, 1]
        )
        for o in singles
    )
    chosen, summary = export_first(trials, marks, None, out)
    exported = Section("The exported EV model", summary, results={"exported": chosen.classifier})
    return [section(data, singles, combined, by), exported]


def with_groups(data: Dataset, path: Path) -> Dataset:
    """Add a sheet's columns to each sample, by its file's name or else by its person."""
    sheet = read_sheet(path, (*PERSON_HEADINGS, *FILE_HEADINGS, "finger"))
    file = sheet.column(FILE_HEADINGS)
    key, column = (
        ("person", sheet.column((*PERSON_HEADINGS, "finger"))) if file is None else ("file", file)
    )
    assert column is not None

    def identity(text: str) -> str:
        return folded(PureWindowsPath(text).stem if key == "file" else text)

    rows = {
        identity(row.cells[column]): dict(zip(sheet.headings, row.cells, strict=True))
        for row in sheet.rows
    }
    if not any(identity(columns[key]) in rows for columns in data.columns):
        example = data.columns[0][key]
        raise UsageError(f"{path}: no row names a {key} of {data.name}, such as '{example}'")
    return replace(data, columns=[{**rows.get(identity(c[key]), {}), **c} for c in data.columns])


def _check_columns(data: Dataset, by: Sequence[str]) -> None:
    """Before the long run, not after it."""
    for column in by:
        groups_of(data, column)
