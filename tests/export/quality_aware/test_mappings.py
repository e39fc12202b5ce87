import numpy as np
import pytest

from ridgegate.models import load_models
from ridgegate.quality.features import RIDGE_FEATURES
from ridgegate.quality.mappings import enhanced_score, sample_quality, score_confidence
from ridgegate_export.quality_aware import networks
from ridgegate_export.quality_aware.targets import Comparisons, confidences, d_primes
from ridgegate_export.quality_aware.training import write_mappings


def of_one_probe(mated, other):
    score = np.array([*mated, *other], float)
    zeros = np.zeros(len(score), int)
    return Comparisons(zeros, zeros + 1, np.arange(len(score)) < len(mated), score, zeros + 1.0)


def quality(area):
    return dict.fromkeys(RIDGE_FEATURES, 0.0) | {"ridge_area": area}


def test_d_prime_floors_its_variances_and_needs_two_mates():
    found = d_primes(of_one_probe([60, 100], [4, 6]), 2)
    assert found[0] == pytest.approx(75 / np.sqrt((20**2 + 10**2) / 2))
    assert np.isnan(found[1])
    assert np.isnan(d_primes(of_one_probe([60], [4, 6]), 1)[0])


def test_confidence_is_the_distance_from_the_other_side():
    targets = confidences(of_one_probe([5, 20, *[50] * 9], [*[10] * 10, 40]))
    assert targets[[0, 1, 2, -2, -1]].tolist() == [0, 0.25, 1, 1, 0.25]
    assert np.isfinite(confidences(of_one_probe([5, 5], [5, 5]))).all()


def test_the_networks_learn_that_small_prints_score_low(tmp_path, monkeypatch):
    monkeypatch.setattr(networks, "_STEPS", 600)
    rng = np.random.default_rng(0)
    area = rng.uniform(0, 1, 300)
    probe, reference = np.repeat(np.arange(300), 16), rng.integers(300, size=4800)
    mated = np.arange(4800) % 4 == 0
    score = rng.exponential(4.3, 4800) + mated * 100 * np.minimum(area[probe], area[reference])
    comparisons = Comparisons(probe, reference, mated, score, np.ones(4800))
    write_mappings([quality(a) for a in area], [str(n) for n in range(300)], comparisons, tmp_path)

    models, poor, good = load_models(tmp_path), quality(0.08), quality(0.9)
    assert sample_quality(good, models) > sample_quality(poor, models) + 1
    assert score_confidence(good, good, models) > score_confidence(good, poor, models) + 0.15
    assert score_confidence(good, poor, models) == score_confidence(poor, good, models)
    # A middling score is all that a poor print can reach, but too little for two good ones.
    assert enhanced_score(poor, good, 15, models) > enhanced_score(good, good, 15, models)
    assert enhanced_score(good, good, 90, models) > 20 > enhanced_score(good, good, 3, models)
    assert enhanced_score(poor, poor, 0, models) == 0


def test_the_shipped_networks_rank_a_smear_below_a_print(demo_prints):
    good, poor = (demo_prints[name].features for name in ("first", "smeared"))
    models = load_models()
    assert sample_quality(good, models) > sample_quality(poor, models) + 1
    assert score_confidence(good, good, models) > score_confidence(good, poor, models)


def test_the_study_sets_each_network_beside_the_matcher(export, simulated):
    run = export(
        f"study mappings {simulated}/marks --gallery {simulated}/references --kind mark "
        "--ppi 500 --non-mates 1 --out out"
    )
    assert len(run.results) == 5
    assert max(run.results["Enhanced decision: EER, %"][side] for side in ("with", "without")) < 35
    assert run.results["Sample quality: errors left after discarding"]["with"] < 1
