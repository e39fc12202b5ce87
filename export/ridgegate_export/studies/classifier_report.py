"""One data set's section on the page of `study classifiers`."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import ttest_ind_from_stats

from ridgegate.arrays import Array
from ridgegate.errors import UsageError
from ridgegate_export.evaluation.charts import Axis, BarChart
from ridgegate_export.evaluation.page import Part, Results, Section, Table, percent
from ridgegate_export.samples.sheets import heading
from ridgegate_export.studies.classifiers import Dataset, Outcome


def groups_of(data: Dataset, column: str) -> Array:
    known = sorted({name for columns in data.columns for name in columns})
    if heading(column) not in known:
        raise UsageError(f"{data.name} has no column '{column}', only: {', '.join(known)}")
    return np.array([columns.get(heading(column)) or "unknown" for columns in data.columns])


def t_test(first: Array, second: Array) -> float:
    """The two-sided p of the paper's test, which takes the folds' errors as independent samples."""
    if not (first.std() or second.std()):
        return float(first[0] == second[0])
    facts = (fact for x in (first, second) for fact in (x.mean(), x.std(ddof=1), len(x)))
    return float(ttest_ind_from_stats(*facts).pvalue)


def section(
    data: Dataset, singles: Sequence[Outcome], combined: Sequence[Outcome], by: Sequence[str]
) -> Section:
    outcomes = [*singles, *combined, *data.rivals]
    results = {outcome.name: _figures(outcome, data) for outcome in outcomes}
    first, second = singles[:2]
    p_value = t_test(first.fold_errors(data.folds), second.fold_errors(data.folds))
    keys = ("error", "deviation", "false_positives", "false_negatives")
    header = ("Method", "Setting", "Error", "Deviation", "False positives", "False negatives")
    rows = [(name, r["setting"], *(percent(r[key]) for key in keys)) for name, r in results.items()]
    errors = [figures["error"] for figures in results.values()]
    across = Axis("Mean error", 0, min(1.1 * max(*errors, 0.01), 1))
    parts: list[Part] = [
        Table(f"Over {len(data.folds)} folds", header, rows, name_columns=2),
        BarChart("Mean error", across, list(results), {data.name: errors}),
    ]
    breakdowns = {column: _breakdown(outcomes, groups_of(data, column)) for column in by}
    parts += [_breakdown_table(column, groups) for column, groups in breakdowns.items()]
    verdict = "significant" if p_value < 0.05 else "not significant"
    test = {"between": [first.name, second.name], "p": p_value}
    return Section(
        data.name,
        f"{data.description} The best two are {first.name} and {second.name}; a t-test between "
        f"them gives p = {p_value:.3g}, which is {verdict} at 5 %.",
        parts,
        {data.name: {"methods": results, "t_test": test, "breakdowns": breakdowns}},
    )


def _figures(outcome: Outcome, data: Dataset) -> Results:
    errors = outcome.fold_errors(data.folds)

    def over_folds(flags: Array) -> float:
        return float(np.mean([flags[test].mean() for _, test in data.folds]))

    return {
        "setting": outcome.setting,
        "error": errors.mean(),
        "deviation": errors.std(ddof=1),
        "false_positives": over_folds(outcome.false_positive),
        "false_negatives": over_folds(outcome.false_negative),
        "fold_errors": errors,
    }


def _breakdown(outcomes: Sequence[Outcome], groups: Array) -> Results:
    return {
        str(group): {
            "samples": (groups == group).sum(),
            "methods": {
                outcome.name: {
                    "false_positives": outcome.false_positive[groups == group].mean(),
                    "false_negatives": outcome.false_negative[groups == group].mean(),
                }
                for outcome in outcomes
            },
        }
        for group in dict.fromkeys(groups)
    }


def _breakdown_table(column: str, groups: Results) -> Table:
    rows = [
        (
            group,
            facts["samples"],
            *(" / ".join(f"{100 * r:.0f}" for r in m.values()) for m in facts["methods"].values()),
        )
        for group, facts in groups.items()
    ]
    header = (column, "Samples", *next(iter(groups.values()))["methods"])
    return Table(f"False positives / negatives by {column}, in %", header, rows)
