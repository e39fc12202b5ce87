"""The two classifiers that scikit-learn lacks, and an adapter for wittgenstein's RIPPER."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.cluster import KMeans
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel
from sklearn.neural_network import MLPRegressor
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
from wittgenstein import RIPPER

from ridgegate.arrays import Array


class _Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """scikit-learn's checks and class labels, around a model that sees numbered classes."""

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=float, ensure_min_samples=2)
        check_classification_targets(y)
        self.classes_, numbers = np.unique(y, return_inverse=True)
        self._learn(X, numbers)
        return self

    def predict_proba(self, X: Any) -> Array:
        check_is_fitted(self)
        support = self._support(validate_data(self, X, dtype=float, reset=False)) + 1e-9
        chances: Array = support / support.sum(1, keepdims=True)
        return chances

    def predict(self, X: Any) -> Array:
        best = self.predict_proba(X).argmax(1)
        labels: Array = self.classes_[best]
        return labels

    def _learn(self, features: Array, classes: Array) -> None:
        raise NotImplementedError

    def _support(self, features: Array) -> Array:
        """A number that is not negative for each sample and class."""
        raise NotImplementedError


class RbfNetwork(_Classifier):
    """Gaussian units at each class's k-means centres, under a softmax layer."""

    def __init__(self, units: int = 40, width: float = 1.0, random_state: int = 0) -> None:
        self.units = units  # shared among the classes, with at least one for each
        self.width = width  # as a share of the typical distance from a sample to a centre
        self.random_state = random_state

    def _learn(self, features: Array, classes: Array) -> None:
        centres = []
        for number in range(len(self.classes_)):
            members = np.unique(features[classes == number], axis=0)
            count = min(max(1, self.units // len(self.classes_)), len(members))
            clusters = KMeans(count, n_init=1, random_state=self.random_state).fit(members)
            centres.append(clusters.cluster_centers_)
        self.centres_ = np.concatenate(centres)
        typical = np.median(euclidean_distances(features, self.centres_))
        self.gamma_ = 1 / max(2 * (self.width * typical) ** 2, 1e-12)
        self.output_ = LogisticRegression(C=100, max_iter=500).fit(self._hidden(features), classes)

    def _hidden(self, features: Array) -> Array:
        responses: Array = rbf_kernel(features, self.centres_, self.gamma_)
        return responses

    def _support(self, features: Array) -> Array:
        chances: Array = self.output_.predict_proba(self._hidden(features))
        return chances


class FuzzyMlp(_Classifier):
    """An MLP that learns each sample's fuzzy membership of every class, after Pal and Mitra."""

    def __init__(
        self, units: int = 100, reach: float = 1.0, epochs: int = 300, random_state: int = 0
    ) -> None:
        self.units = units
        self.reach = reach  # membership is one half at this many usual distances from a class
        self.epochs = epochs
        self.random_state = random_state

    def _learn(self, features: Array, classes: Array) -> None:
        targets = fuzzy_targets(features, classes, self.reach)
        ranked = np.sort(targets, 1)
        clearness = ranked[:, -1] - ranked[:, -2:][:, 0] + 1e-3  # ambiguous samples count less
        self.network_ = MLPRegressor(
            hidden_layer_sizes=(self.units,),
            alpha=1,
            learning_rate_init=0.01,
            max_iter=self.epochs,
            tol=1e-6,
            random_state=self.random_state,
        ).fit(features, targets, sample_weight=clearness / clearness.mean())

    def _support(self, features: Array) -> Array:
        memberships: Array = self.network_.predict(features).reshape(len(features), -1)
        return np.maximum(memberships, 0) ** 2


def fuzzy_targets(features: Array, classes: Array, reach: float) -> Array:
    """Each sample's sharpened membership of each class; 1 for its own."""
    members = [features[classes == number] for number in range(classes.max() + 1)]
    least_spread = 0.1 * features.std(0) + 1e-9
    distances = np.stack(
        [
            np.linalg.norm((features - m.mean(0)) / np.maximum(m.std(0), least_spread), axis=1)
            for m in members
        ],
        1,
    )
    own = np.arange(len(classes)), classes
    membership = 1 / (1 + (distances / max(reach * np.median(distances[own]), 1e-9)) ** 2)
    targets: Array = np.where(membership <= 0.5, 2 * membership**2, 1 - 2 * (1 - membership) ** 2)
    targets[own] = 1
    return targets


class Ripper(_Classifier):
    """A rule set for each class against the rest, on the features that tell it apart best."""

    def __init__(
        self, bins: int = 10, features: int = 8, rules: int = 6, random_state: int = 0
    ) -> None:
        self.bins = bins  # a condition names one of these ranges of a feature
        self.features = features  # wittgenstein is slow, hence the two caps
        self.rules = rules
        self.random_state = random_state

    def _learn(self, features: Array, classes: Array) -> None:
        self.rule_sets_ = []
        for number in range(len(self.classes_)):
            member = classes == number
            with warnings.catch_warnings(
                action="ignore"
            ):  # of constant columns and empty rule sets
                merit = np.nan_to_num(f_classif(features, member)[0])
                columns = np.argsort(-merit)[: self.features]
                rules = RIPPER(
                    k=1,
                    n_discretize_bins=self.bins,
                    max_rules=self.rules,
                    random_state=self.random_state,
                )
                rules.fit(features[:, columns], member.astype(int), pos_class=1)
            # Laplace's estimate of how often a sample is a member, if no rule fires and if one does
            fired = _fired(rules, features[:, columns])
            chances = [(member[fired == f].sum() + 1) / ((fired == f).sum() + 2) for f in (0, 1)]
            self.rule_sets_.append((columns, rules, np.array(chances)))

    def _support(self, features: Array) -> Array:
        return np.stack([p[_fired(rules, features[:, c])] for c, rules, p in self.rule_sets_], 1)


def _fired(rules: Any, features: Array) -> Array:
    with warnings.catch_warnings(action="ignore"):
        return np.array(rules.predict(features), int)
