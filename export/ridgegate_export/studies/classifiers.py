"""Abreu and Fairhurst's eight classifiers, compared by ten-fold cross-validation."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier

from ridgegate.arrays import Array
from ridgegate.errors import UsageError
from ridgegate_export.ev.candidates import scaled, svm
from ridgegate_export.ev.selection import Folds
from ridgegate_export.progress import tracked
from ridgegate_export.studies.estimators import FuzzyMlp, RbfNetwork, Ripper

FOLDS = 10
COMBINED = 3  # how many of the best vote and are stacked
MIN_SAMPLES = 5  # of each class: the SVM and stacking split a training fold again
SEED = 0

# As in the paper, each classifier is reported with the setting that errs least.
SETTINGS: dict[str, dict[str, Any]] = {
    "Fuzzy MLP": {f"reach {reach}": scaled(FuzzyMlp(reach=reach)) for reach in (0.5, 1, 2)},
    "MLP": {
        f"penalty {alpha}": scaled(
            MLPClassifier(alpha=alpha, learning_rate_init=0.01, max_iter=300, random_state=SEED)
        )
        for alpha in (0.01, 1)
    },
    "RBF network": {f"width {width}": scaled(RbfNetwork(width=width)) for width in (0.5, 1)},
    "SVM": {f"C {penalty}": svm(penalty) for penalty in (1, 10)},
    "k-NN": {f"k {k}": scaled(KNeighborsClassifier(k)) for k in (1, 3, 7)},
    "Decision tree": {
        f"leaves of {size}": DecisionTreeClassifier(
            criterion="entropy", min_samples_leaf=size, random_state=SEED
        )
        for size in (1, 5)
    },
    "RIPPER": {f"{bins} bins": Ripper(bins) for bins in (4, 10)},
    "Naive Bayes": {"Gaussian": scaled(GaussianNB(var_smoothing=0.01))},
}


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    description: str
    features: Array
    classes: Array  # identities, or true and false
    folds: Folds
    columns: Sequence[Mapping[str, str]]  # for each sample, what the errors can be broken down by
    rivals: Sequence["Outcome"] = field(default=())  # other methods, on the same folds


@dataclass(frozen=True, eq=False)
class Outcome:
    """Each sample's result from the fold that held it out. No error is of both kinds."""

    name: str
    setting: str
    false_positive: Array
    false_negative: Array
    estimator: Any = None
    chances: Array = field(default_factory=lambda: np.empty(0))

    @property
    def wrong(self) -> Array:
        either: Array = self.false_positive | self.false_negative
        return either

    def fold_errors(self, folds: Folds) -> Array:
        return np.array([self.wrong[test].mean() for _, test in folds])


def dealt_folds(classes: Array) -> Folds:
    """Stratified, even where a class has fewer samples than there are folds."""
    names, counts = np.unique(classes, return_counts=True)
    if len(names) < 2:
        raise UsageError("at least two fingers or writers are needed")
    if counts.min() < MIN_SAMPLES:
        raise UsageError(
            f"'{names[counts.argmin()]}' has {counts.min()} samples, where {MIN_SAMPLES} are needed"
        )
    order = np.lexsort((np.random.default_rng(SEED).random(len(classes)), classes))
    return [(np.setdiff1d(order, order[n::FOLDS]), np.sort(order[n::FOLDS])) for n in range(FOLDS)]


def compare_classifiers(data: Dataset) -> tuple[list[Outcome], list[Outcome]]:
    """The single classifiers, best first; and the combinations of the best."""
    runs = [(name, *setting) for name, each in SETTINGS.items() for setting in each.items()]
    tried = [cross_validated(data, *run) for run in tracked(runs, f"{data.name}: classifiers")]
    tried.sort(key=lambda outcome: outcome.wrong.mean())
    singles = [o for o in tried if o is next(best for best in tried if best.name == o.name)]
    best = singles[:COMBINED]
    members, setting = [(o.name, o.estimator) for o in best], ", ".join(o.name for o in best)
    # A soft vote is the mean of its members' probabilities, which are already at hand.
    mean = np.mean([outcome.chances for outcome in best], 0)
    voting = _outcome(data, "Voting", setting, VotingClassifier(members, voting="soft"), mean)
    stack = StackingClassifier(members, LogisticRegression(C=10, max_iter=500), cv=3)
    return singles, [voting, cross_validated(data, "Stacking", setting, stack, show=True)]


def cross_validated(
    data: Dataset, name: str, setting: str, estimator: Any, show: bool = False
) -> Outcome:
    chances = np.zeros((len(data.classes), len(np.unique(data.classes))))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # each network has a fixed budget
        for train, test in tracked(data.folds, f"{data.name}: {name}") if show else data.folds:
            fitted = clone(estimator).fit(data.features[train], data.classes[train])
            chances[test] = fitted.predict_proba(data.features[test])
    return _outcome(data, name, setting, estimator, chances)


def _outcome(data: Dataset, name: str, setting: str, estimator: Any, chances: Array) -> Outcome:
    answers = np.unique(data.classes)[chances.argmax(1)]
    wrong = answers != data.classes
    # Among identities, an error is a false positive if it names someone with confidence.
    positive = answers if data.classes.dtype == bool else chances.max(1) > 0.5
    return Outcome(name, setting, wrong & positive, wrong & ~positive, estimator, chances)
