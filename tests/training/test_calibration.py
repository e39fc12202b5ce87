import numpy as np
import pytest

from ridgegate.matching.comparison import calibrated
from ridgegate_export.training.calibration import calibration


def scores(odds, thresholds):
    return calibrated(np.array(odds), thresholds["log_odds"], thresholds["scores"])


def test_a_score_is_the_false_match_rate_within_the_data_and_beyond_it():
    odds = np.random.default_rng(0).exponential(0.5, 200_000)
    thresholds = calibration([(odds, np.ones(len(odds)))])
    exact = [-0.5 * np.log(rate) for rate in (1e-1, 1e-3, 1e-6)]
    assert scores(exact, thresholds) == pytest.approx([10, 30, 60], abs=2.5)
    assert 35 < thresholds["measured_to"] < 45


def test_the_worst_group_sets_the_score():
    odds, weights = np.random.default_rng(0).exponential(0.5, 50_000), np.ones(50_000)
    thresholds = calibration([(odds, weights), (odds + 1, weights)])
    assert np.mean(scores(odds + 1, thresholds) >= 20) == pytest.approx(0.01, rel=0.1)
