"""`train ev`: choose among the candidates, set the threshold, and write the model's folder."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ridgegate.errors import ModelError, UsageError
from ridgegate.kinds import ResolutionMethod
from ridgegate_export.ev.candidates import CLASSIFIERS, FEATURE_SETS
from ridgegate_export.ev.marks import Marks, measure_marks
from ridgegate_export.ev.selection import Trial, run_trials
from ridgegate_export.evaluation.gate import roc_chart, roc_line
from ridgegate_export.evaluation.metrics import ErrorCurve
from ridgegate_export.evaluation.page import Section, Table, percent, write_page
from ridgegate_export.packaging import write_classifier
from ridgegate_export.samples.labels import Label
from ridgegate_export.samples.measuring import Reader

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Choices:
    """What may be tried; all there is, where a list is empty."""

    resolutions: Sequence[ResolutionMethod] = ()
    feature_sets: Sequence[str] = ()
    classifiers: Sequence[str] = ()
    false_accepts: float | None = None  # None puts the threshold at the EER


def train_ev(labels: Sequence[Label], reader: Reader, choices: Choices, out: Path) -> str:
    """Write the model, its manifest and a page on all trials. Returns a summary."""
    # Given a ppi, `global` measures exactly what `auto` does.
    every: list[ResolutionMethod] = ["auto", "none", "rlaps"]
    methods = choices.resolutions or (every if reader.ppi else [*every, "global"])
    marks = measure_marks(labels, reader, methods)
    trials = run_trials(
        marks.measurements,
        marks.of_value,
        marks.persons,
        choices.feature_sets or list(FEATURE_SETS),
        choices.classifiers or list(CLASSIFIERS),
    )
    chosen, summary = export_first(preferred(trials), marks, choices.false_accepts, out)
    write_page(out, "Evidential value model", _sections(chosen, trials, summary))
    return summary


def preferred(trials: Sequence[Trial]) -> list[Trial]:
    """Best first. The device's default method gives way only to a lead of one standard error."""
    best = trials[0]
    eer, fewest = best.curve.eer, np.bincount(best.of_value).min()
    tolerated = eer + np.sqrt(eer * (1 - eer) / (2 * fewest))
    return sorted(trials, key=lambda t: not (t.resolution == "auto" and t.curve.eer <= tolerated))


def export_first(
    trials: Iterable[Trial], marks: Marks, false_accepts: float | None, out: Path
) -> tuple[Trial, str]:
    """Write the first that converts to ONNX faithfully. Returns it, and a summary."""
    for trial in trials:
        try:
            threshold = gate_threshold(trial.curve, false_accepts)
            summary = _summary(trial, threshold, marks)
            write_classifier(
                out,
                "ev",
                trial.fitted(),
                FEATURE_SETS[trial.feature_set],
                trial.features,
                thresholds={"accept": threshold, "resolution": trial.resolution},
                training=summary,
            )
        except ModelError as error:
            log.warning("passing over %s: %s", trial.classifier, error)
        else:
            return trial, summary
    raise UsageError("none of the classifiers can serve as the gate")


def gate_threshold(curve: ErrorCurve, false_accepts: float | None) -> float:
    threshold = curve.threshold(false_accepts)
    if threshold == curve.thresholds[-1]:
        raise ModelError("at that false accept rate it would accept no mark at all")
    return threshold


def _summary(trial: Trial, threshold: float, marks: Marks) -> str:
    accepted, of_value = trial.scores >= threshold, trial.of_value
    grouping = "grouped by person" if marks.labels[0].person else "not grouped by person"
    options = f"--resolution {trial.resolution}"
    if ppi := marks.ppi_for(trial.resolution):
        options += f" --ppi {ppi:g}"
    return (
        f"{trial.classifier} on the {trial.feature_set} features of {len(of_value)} marks, "
        f"measured with {options}. Their sheet gives {of_value.sum()} of them value. In "
        f"cross-validation, {grouping}, its EER is {100 * trial.curve.eer:.1f} %; the threshold "
        f"of {threshold:.3f} accepts {100 * accepted[of_value].mean():.1f} % of the marks with "
        f"value and {100 * accepted[~of_value].mean():.1f} % of those without."
    )


def _sections(chosen: Trial, trials: Sequence[Trial], summary: str) -> list[Section]:
    header = ("Resolution", "Features", "Classifier", "EER", "Area under the ROC")
    rows = [(*t.names.values(), percent(t.curve.eer), f"{t.curve.auc:.3f}") for t in trials]
    results = {t: t.names | {"eer": t.curve.eer, "auc": t.curve.auc} for t in trials}
    roc = roc_chart("Cross-validated ROC", [roc_line(chosen.classifier, chosen.curve)])
    return [
        Section("The model", summary, [roc], {"chosen": results[chosen]}),
        Section(
            "All trials",
            f"The best of {len(trials)} trials is partly the luckiest, so expect more errors on "
            "new marks, the more so the fewer marks there were.",
            [Table("Best first", header, rows, name_columns=3)],
            {"trials": list(results.values())},
        ),
    ]
