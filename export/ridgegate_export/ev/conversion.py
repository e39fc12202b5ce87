"""`onnx`: a scikit-learn model that someone trained on our features, made ready for the device."""

import logging
import tempfile
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import joblib
import numpy as np
from sklearn.base import is_classifier

from ridgegate.arrays import Array
from ridgegate.errors import ModelError, UsageError
from ridgegate.matching.comparison import log_odds
from ridgegate.matching.features import MATCH_FEATURES
from ridgegate.quality.features import QUALITY_FEATURES
from ridgegate_export.ev.candidates import FEATURE_SETS
from ridgegate_export.ev.tables import read_table, write_ev_table, write_matcher_table
from ridgegate_export.ev.training import gate_threshold
from ridgegate_export.evaluation.metrics import ErrorCurve
from ridgegate_export.evaluation.searches import Protocol
from ridgegate_export.evaluation.simulation import simulate
from ridgegate_export.packaging import write_classifier
from ridgegate_export.samples.measuring import Reader
from ridgegate_export.training.calibration import calibration

Role = Literal["ev", "matcher"]

MIN_NON_MATES = 1000
_OFFERED = {"ev": QUALITY_FEATURES, "matcher": MATCH_FEATURES}
_SIMULATED_FINGERS = {"ev": 2, "matcher": 8}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Conversion:
    role: Role
    table: Path | None = None  # examples for the parity check and the thresholds
    inputs: Sequence[str] = ()  # names of features, or the name of one set
    threshold: float | None = None
    false_accepts: float | None = None


def convert(model: Path, how: Conversion, out: Path) -> str:
    """Write the ONNX file and its manifest. Returns a summary."""
    estimator = _load(model)
    inputs = _inputs(estimator, how)
    examples, labels = read_table(how.table, inputs) if how.table else _simulated(how.role, inputs)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "X does not have valid feature names")
        chances = estimator.predict_proba(examples)[:, 1]
        if how.role == "ev":
            thresholds, note = _gate(chances, labels, how)
        else:
            thresholds, note = _calibration(chances, examples, labels)
        source = "rows of a table" if how.table else "simulated examples"
        summary = (
            f"A {type(estimator).__name__} trained elsewhere on {len(inputs)} features, and "
            f"checked against its ONNX form on {len(examples)} {source}. {note}"
        )
        write_classifier(
            out, how.role, estimator, inputs, examples, thresholds=thresholds, training=summary
        )
    return summary


def _load(path: Path) -> Any:
    try:
        estimator = joblib.load(path)
    except Exception as error:  # unpickling can raise anything
        raise ModelError(f"{path}: not a model saved by joblib or pickle ({error!r})") from error
    if not (hasattr(estimator, "__sklearn_tags__") and is_classifier(estimator)):
        raise ModelError(f"{path}: a {type(estimator).__name__}, not a scikit-learn classifier")
    if not hasattr(estimator, "classes_"):
        raise ModelError(f"{path}: the classifier has not been fitted")
    if list(estimator.classes_) != [0, 1]:
        raise ModelError(f"{path}: its classes are {estimator.classes_.tolist()}, not 0 and 1")
    if not hasattr(estimator, "predict_proba"):
        raise ModelError(f"{path}: it gives no probabilities; wrap it in CalibratedClassifierCV")
    return estimator


def _inputs(estimator: Any, how: Conversion) -> list[str]:
    offered = _OFFERED[how.role]
    given = [name for each in how.inputs for name in FEATURE_SETS.get(each, [each])]
    fitted = list(getattr(estimator, "feature_names_in_", []))
    if given and fitted and given != fitted:
        raise UsageError(f"the model was fitted on other columns: {', '.join(fitted)}")
    inputs = fitted or given or list(offered)
    if unknown := [name for name in inputs if name not in offered]:
        raise UsageError(f"not features of the {how.role} role: {', '.join(unknown)}")
    if len(inputs) != estimator.n_features_in_:
        raise UsageError(
            f"the model takes {estimator.n_features_in_} features, not {len(inputs)}; "
            "name them in order with --inputs"
        )
    return inputs


def _simulated(role: Role, inputs: Sequence[str]) -> tuple[Array, Array]:
    with tempfile.TemporaryDirectory() as name:
        folder, reader = Path(name), Reader("mark", 500)
        marks, table = folder / "marks", folder / "table.csv"
        simulate(folder, _SIMULATED_FINGERS[role], 500)
        if role == "ev":
            write_ev_table(marks, None, reader, table)
        else:
            log.warning("without --table, scores are calibrated on synthetic prints alone")
            write_matcher_table(
                Protocol(marks, MIN_NON_MATES, folder / "references"), reader, table
            )
        return read_table(table, inputs)


def _gate(chances: Array, labels: Array, how: Conversion) -> tuple[dict[str, Any], str]:
    positive, negative = chances[labels == 1], chances[labels == 0]
    if how.threshold is not None:
        threshold, basis = how.threshold, "as given"
    elif len(positive) and len(negative):
        threshold = gate_threshold(ErrorCurve.of(positive, negative), how.false_accepts)
        basis = "from the table's labels"
    elif how.false_accepts is None:
        threshold, basis = 0.5, "for want of labels"
    else:
        raise UsageError("--false-accepts needs a --table with labels of both kinds")
    return {"accept": threshold}, f"The threshold is {threshold:.3f}, {basis}."


def _calibration(chances: Array, examples: Array, labels: Array) -> tuple[dict[str, Any], str]:
    # A pair that could not be aligned has no features, and the device scores it 0 unasked.
    odds = log_odds(np.where(examples.any(1), chances, 0))[labels == 0]
    if len(odds) < MIN_NON_MATES:
        raise UsageError(
            f"calibrating a matcher needs {MIN_NON_MATES} rows whose label is 0, not {len(odds)}"
        )
    if len(np.unique(odds)) < MIN_NON_MATES / 10:
        raise ModelError(
            "the model's probabilities for non-mates are too coarse to calibrate, as a forest's"
            " are: use a smooth one, such as logistic regression or an MLP"
        )
    thresholds = calibration([(odds, np.ones(len(odds)))])
    return thresholds, (
        f"Calibrated on {len(odds)} non-mates; scores above {thresholds['measured_to']} are "
        "extrapolated."
    )
