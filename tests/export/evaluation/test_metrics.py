from statistics import NormalDist

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from ridgegate_export.evaluation.metrics import (
    ErrorCurve,
    errors_left,
    interval,
    rate_after_discard,
)


def test_rates_of_two_normal_distributions():
    rng = np.random.default_rng(0)
    positive, negative = rng.normal(2, 1, 50_000), rng.normal(0, 1, 50_000)
    curve = ErrorCurve.of(positive, negative)
    assert curve.eer == pytest.approx(NormalDist().cdf(-1), abs=0.004)
    assert curve.threshold() == pytest.approx(1, abs=0.02)
    assert np.mean(negative >= curve.threshold(0.01)) == 0.01
    assert curve.false_rejects_at(np.array(0.01)) == np.mean(positive < curve.threshold(0.01))


def test_tied_scores_count_half_as_in_scikit_learn():
    rng = np.random.default_rng(0)
    labels = rng.random(200) < 0.4
    scores = rng.integers(4, size=200) + labels
    assert ErrorCurve.of_labels(scores, labels).auc == pytest.approx(roc_auc_score(labels, scores))
    assert ErrorCurve.of(np.zeros(5), np.zeros(9)).eer == 0.5


def test_separate_scores_are_divided_halfway():
    curve = ErrorCurve.of(np.array([0.8, 0.9]), np.array([0.1, 0.2]))
    assert (curve.eer, curve.threshold()) == (0, 0.5)


def test_equal_qualities_are_discarded_together():
    quality, missed = np.array([3, 1, 1, 2]), np.array([False, True, False, True])
    rates = rate_after_discard(quality, missed, np.array([0, 0.25, 0.5, 0.75]))
    assert rates.tolist() == [0.5, 0.5, 0.5, 0]


def test_errors_left_runs_from_ideal_to_chance():
    missed = np.arange(1000) < 50
    assert errors_left(np.arange(1000), missed) == pytest.approx(0, abs=1e-6)
    assert errors_left(np.zeros(1000), missed) == pytest.approx(1)
    assert errors_left(-np.arange(1000), missed) > 1


def test_repeating_a_fingers_scores_does_not_narrow_the_interval():
    values = np.random.default_rng(0).normal(0, 1, 100)
    groups = [np.full(50, value) for value in values]
    low, high = interval(groups, lambda drawn: np.concatenate(drawn).mean())
    assert high - low == pytest.approx(2 * 1.96 * values.std() / 10, rel=0.15)
