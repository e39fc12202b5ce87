"""Cross-validation grouped by person, so that no model is judged on skin that it has seen."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict

from ridgegate.arrays import Array
from ridgegate.errors import UsageError
from ridgegate.kinds import ResolutionMethod
from ridgegate_export.ev.candidates import CLASSIFIERS, FEATURE_SETS
from ridgegate_export.evaluation.metrics import ErrorCurve
from ridgegate_export.progress import tracked
from ridgegate_export.samples.measuring import feature_matrix

FOLDS = 5
MIN_TRAINING_MARKS = 5  # of each class, in every fold

Folds = list[tuple[Array, Array]]
Measurements = Mapping[ResolutionMethod, Sequence[Mapping[str, float]]]

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Trial:
    resolution: ResolutionMethod
    feature_set: str
    classifier: str
    estimator: Any  # not fitted
    features: Array
    of_value: Array
    scores: Array  # each from the fold in which its person was held out

    @cached_property
    def curve(self) -> ErrorCurve:
        return ErrorCurve.of_labels(self.scores, self.of_value)

    @property
    def names(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("resolution", "feature_set", "classifier")}

    @property
    def shortfall(self) -> tuple[float, float]:
        """What a better trial has less of."""
        return round(self.curve.eer, 6), 1 - self.curve.auc

    def fitted(self) -> Any:
        return clone(self.estimator).fit(self.features, self.of_value)


def person_folds(of_value: Array, persons: Sequence[str], count: int = FOLDS) -> Folds:
    # Numbered in order of appearance, so that the spelling of names cannot change a fold.
    numbers = {person: number for number, person in enumerate(dict.fromkeys(persons))}
    if len(numbers) < 2:
        raise UsageError("cross-validation needs marks from at least two people")
    fewest = np.bincount(of_value, minlength=2).min()
    if fewest < 2 * MIN_TRAINING_MARKS:
        raise UsageError(
            f"{of_value.sum()} marks are of value and {(~of_value).sum()} are not; "
            f"at least {2 * MIN_TRAINING_MARKS} of each are needed"
        )
    splitter = StratifiedGroupKFold(min(count, len(numbers)), shuffle=True, random_state=0)
    splits = splitter.split(of_value, of_value, [numbers[person] for person in persons])
    folds = [(train, test) for train, test in splits if len(test)]
    for train, test in folds:
        if np.bincount(of_value[train], minlength=2).min() < MIN_TRAINING_MARKS:
            held_out = ", ".join(sorted({persons[index] for index in test}))
            raise UsageError(
                f"without {held_out}, fewer than {MIN_TRAINING_MARKS} marks are left with value or "
                "without; both kinds are needed from several people"
            )
    return folds


def run_trials(
    measurements: Measurements,
    of_value: Array,
    persons: Sequence[str],
    feature_sets: Sequence[str],
    classifiers: Sequence[str],
) -> list[Trial]:
    """Every combination, best first. One that cannot be fitted to so few marks is left out."""
    folds = person_folds(of_value, persons)
    size = min(len(train) for train, _ in folds)
    trials, unfit = [], set()
    combinations = [(r, f, c) for r in measurements for f in feature_sets for c in classifiers]
    for resolution, feature_set, classifier in tracked(combinations, "Cross-validation"):
        features = feature_matrix(measurements[resolution], FEATURE_SETS[feature_set])
        estimator = CLASSIFIERS[classifier](size)
        try:
            both = cross_val_predict(
                estimator, features, of_value, cv=folds, method="predict_proba"
            )
        except np.linalg.LinAlgError:
            unfit.add(classifier)
        else:
            trials.append(
                Trial(
                    resolution, feature_set, classifier, estimator, features, of_value, both[:, 1]
                )
            )
    if not trials:
        raise UsageError(f"too few marks for {', '.join(classifiers)}")
    for classifier in sorted(unfit):
        log.info("too few marks to try %s on every feature set", classifier)
    return sorted(trials, key=lambda trial: trial.shortfall)
