"""The page's sections on the gate: against given labels, and against what can be identified."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ridgegate.lookup import LEAD_FACTOR
from ridgegate_export.evaluation.charts import Axis, BarChart, Line, LineChart
from ridgegate_export.evaluation.metrics import ErrorCurve, share
from ridgegate_export.evaluation.page import Results, Section, Table, percent
from ridgegate_export.evaluation.searches import Search
from ridgegate_export.samples.labels import Label

_CLASS_HEADINGS = ("distortion", "distortion class", "class", "category")
_ROC_FALSE_ACCEPTS = np.linspace(0, 1, 201)


def roc_line(name: str, curve: ErrorCurve) -> Line:
    return Line(name, _ROC_FALSE_ACCEPTS, 1 - curve.false_rejects_at(_ROC_FALSE_ACCEPTS))


def roc_chart(caption: str, lines: Sequence[Line]) -> LineChart:
    return LineChart(caption, Axis("Accepted without value"), Axis("Accepted with value"), lines)


def against_labels(
    searches: Sequence[Search], labels: Mapping[Path, Label], title: str, key: str
) -> Section:
    decided = [s for s in searches if _of_value(s, labels) is not None]
    of_value = np.array([_of_value(search, labels) for search in decided], bool)
    if len(set(of_value)) < 2:
        return Section(title, "The labels of the probes are all alike, so there is no ROC.")
    curve = ErrorCurve.of_labels(np.array([search.ev for search in decided]), of_value)
    accepted = np.array([search.accepted for search in decided])
    kept, passed = accepted[of_value].mean(), accepted[~of_value].mean()
    roc = roc_line("Evidential value", curve)
    rows = [
        ("EER", percent(curve.eer)),
        ("Area under the ROC", f"{curve.auc:.3f}"),
        ("The gate accepts, of those with value", percent(kept)),
        ("The gate accepts, of those without", percent(passed)),
    ]
    results = {"eer": curve.eer, "auc": curve.auc, "true_accepts": kept, "false_accepts": passed}
    return Section(
        title,
        f"{of_value.sum():,} probes are labelled as having value, {(~of_value).sum():,} as not.",
        [
            roc_chart("ROC", [roc, Line("The gate", np.array([passed]), np.array([kept]))]),
            Table("Agreement with the labels", ("", "Value"), rows),
        ],
        {key: results | {"roc": {"false_accepts": roc.x, "true_accepts": roc.y}}},
    )


def by_class(
    searches: Sequence[Search], labels: Mapping[Path, Label], title: str, key: str
) -> Section:
    groups = defaultdict(list)
    for search in searches:
        groups[_class_of(search, labels)].append(search)
    classes = {name: _tally(group, labels) for name, group in groups.items()}
    total = _tally(searches, labels)
    shares = {"accepted": "Accepted by the gate", "identified": "Identified"}
    shares |= {"of_value": "Labelled as of value"} if labels else {}
    columns = {"samples": "Samples"} | shares | {"identified_and_accepted": "Identified, accepted"}
    columns |= {"identified_and_of_value": "Identified, of value"} if labels else {}
    named = [*classes.items(), ("All", total)] if len(classes) > 1 else [("All", total)]
    series = {
        name: [tally[column] / tally["samples"] for _, tally in named]
        for column, name in shares.items()
    }
    kept = share([search.accepted for search in searches if search.identified])
    rows = [(name, *(tally[column] for column in columns)) for name, tally in named]
    return Section(
        title,
        f"A sample is identified if its mate scores more than {LEAD_FACTOR} times any other "
        f"reference. The gate keeps {percent(kept)} of those; the rest would be lost at the scene.",
        [
            BarChart("Share of each class", Axis("Samples"), [name for name, _ in named], series),
            Table("Counts", ("Class", *columns.values()), rows),
        ],
        {key: {"identified_kept": kept, "all": total, "classes": classes}},
    )


def _of_value(search: Search, labels: Mapping[Path, Label]) -> bool | None:
    label = labels.get(search.sample.path)
    return label.of_value if label else None


def _class_of(search: Search, labels: Mapping[Path, Label]) -> str:
    """The sheet's class of distortion, or else the subfolder."""
    columns = label.columns if (label := labels.get(search.sample.path)) else {}
    named = (columns[name].lower() for name in _CLASS_HEADINGS if columns.get(name))
    return next(named, "unclassed" if search.sample.subfolder == "." else search.sample.subfolder)


def _tally(searches: Sequence[Search], labels: Mapping[Path, Label]) -> Results:
    accepted, identified, of_value = np.array(
        [(s.accepted, s.identified, bool(_of_value(s, labels))) for s in searches]
    ).T
    tally = {
        "samples": len(searches),
        "accepted": accepted.sum(),
        "identified": identified.sum(),
        "identified_and_accepted": (identified & accepted).sum(),
    }
    if labels:
        tally["of_value"] = of_value.sum()
        tally["identified_and_of_value"] = (identified & of_value).sum()
    return tally
