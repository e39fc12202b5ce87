import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import ttest_ind
from sklearn.datasets import make_blobs
from sklearn.utils.estimator_checks import check_estimator

from ridgegate.errors import UsageError
from ridgegate.models import load_models
from ridgegate.ridges.minutiae import Minutia
from ridgegate_export.studies import classifier_study, classifiers
from ridgegate_export.studies.classifier_report import t_test
from ridgegate_export.studies.classifiers import SETTINGS, Dataset, cross_validated, dealt_folds
from ridgegate_export.studies.estimators import FuzzyMlp, RbfNetwork, fuzzy_targets
from ridgegate_export.studies.minutia_vectors import minutia_vector
from ridgegate_export.studies.signatures import signature_dataset, signature_features

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture
def quick(monkeypatch):
    """Only the classifiers that fit at once."""
    names = ("RBF network", "k-NN", "Naive Bayes")
    monkeypatch.setattr(classifiers, "SETTINGS", {name: SETTINGS[name] for name in names})


@pytest.mark.parametrize("name", SETTINGS)
def test_each_classifier_separates_three_clusters(name):
    features, classes = make_blobs(90, 4, centers=3, random_state=2)
    folds = dealt_folds(classes)[:2]
    data = Dataset("", "", features, np.array(["x", "y", "z"])[classes], folds, [])
    outcome = cross_validated(data, name, "", next(iter(SETTINGS[name].values())))
    assert outcome.fold_errors(folds).mean() < 0.15


@pytest.mark.filterwarnings("ignore:A column-vector y")
@pytest.mark.parametrize("estimator", [RbfNetwork(units=6), FuzzyMlp(units=20, epochs=40)])
def test_our_two_keep_scikit_learns_rules(estimator):
    checks = check_estimator(estimator, on_skip=None, on_fail=None)
    assert [check["check_name"] for check in checks if check["status"] == "failed"] == []


def test_a_sample_between_classes_belongs_a_little_to_both():
    features = np.array([[-9.0], [-5], [-1], [1], [5], [9]])
    targets = fuzzy_targets(features, np.repeat([0, 1], 3), reach=2)
    assert targets[:3, 0].tolist() == [1, 1, 1]
    assert targets[0, 1] < targets[1, 1] < 0.5 < targets[2, 1] < 1


def test_ten_folds_of_eight_impressions_hold_each_out_once():
    fingers = np.repeat(np.arange(10), 8)
    folds = dealt_folds(fingers)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(80))
    assert all(len(set(fingers[test])) == 8 and len(train) == 72 for train, test in folds)
    with pytest.raises(UsageError, match="'9' has 2 samples"):
        dealt_folds(fingers[:74])


def test_the_t_test_also_takes_folds_without_any_error():
    first, second = np.random.default_rng(0).random((2, 10))
    assert t_test(first, second) == pytest.approx(ttest_ind(first, second).pvalue)
    assert t_test(np.zeros(10), np.zeros(10)) == 1


def test_minutiae_are_cut_or_padded_to_a_fixed_length():
    minutiae = [Minutia(10 * n, 90 - n, 1, "ending", 0.5) for n in range(5)]
    for count in 3, 8:
        rows = minutia_vector(minutiae, count, (100, 100), np.random.default_rng(0)).reshape(-1, 8)
        real = rows[rows[:, 4] == 0.5]
        assert (len(rows), len(real)) == (count, min(count, 5))
        assert real[:, 2].tolist() == sorted(real[:, 2])


def test_signature_features_of_two_known_strokes():
    points = [(0, 0, 0, 0), (30, 40, 10, 1), (60, 40, 90, 0), (60, 0, 100, 1)]
    features = signature_features(np.array(points, float) + np.array([500, 700, 1000, 0]))
    expected = {"execution_time": 100, "pen_lifts": 1, "width": 60, "height": 40, "m00": 4}
    expected |= {"velocity_x": 1.5, "velocity_y": 4, "midline_crossings": 2, "m10": 150, "m02": 20}
    assert len(features) == 18
    assert {name: features[name] for name in expected} == expected


def test_a_signature_that_is_cut_off_is_named(tmp_path):
    (tmp_path / "U1S1.TXT").write_text("3\n1 2 3 0\n1 2 4 1\n")
    with pytest.raises(UsageError, match=r"U1S1\.TXT: expected a count"):
        signature_dataset(tmp_path)


def test_signatures_with_a_breakdown_by_age(export, quick):
    rng = np.random.default_rng(0)
    with zipfile.ZipFile("pen.zip", "w") as archive:
        # Writers 2 and 3 sign alike; number 21 is a forgery.
        for writer, size in (1, 100), (2, 900), (3, 900):
            for number in (*range(1, 11), 21):
                points = (
                    f"{x} {y} {t} 1" for t, (x, y) in enumerate(rng.integers(size, size=(30, 2)))
                )
                archive.writestr(f"U{writer}S{number}.TXT", "\r\n".join(["30", *points]))
    Path("ages.csv").write_text("Writer;Age group\n1;young\n2;old\n3;old\n")
    line = "study classifiers --signatures pen.zip --groups ages.csv --out out --by"
    results = export(f"{line} age_group").results["Signatures"]
    assert {"Voting", "Stacking", *results["t_test"]["between"]} < set(results["methods"])
    for figures in results["methods"].values():
        both = figures["false_positives"] + figures["false_negatives"]
        assert figures["error"] == pytest.approx(both, abs=1e-5)
    young, old = results["breakdowns"]["age_group"].values()
    assert (young["samples"], old["samples"]) == (10, 20)
    assert sum(young["methods"]["k-NN"].values()) == 0 < sum(old["methods"]["k-NN"].values())
    assert "no column 'height'" in export(f"{line} height").err


def test_fingerprints_have_the_matcher_beside_them(export, quick, simulated):
    Path("set").mkdir()
    for name in (f"00{finger}_{n}.jpg" for finger in (1, 2) for n in (1, 2, 3, 4, 9, 11)):
        shutil.copy(simulated / "marks" / name, "set")
    methods = export("study classifiers --fingerprints set --ppi 500 --out out").results["set"][
        "methods"
    ]
    assert methods["Ridgegate's matcher"]["error"] <= 0.1
    assert len(methods["Ridgegate's matcher"]["fold_errors"]) == len(methods["k-NN"]["fold_errors"])


def test_the_best_that_converts_becomes_the_ev_model(export, quick, simulated, monkeypatch):
    def rbf_first(data):
        singles, combined = classifiers.compare_classifiers(data)
        return sorted(singles, key=lambda outcome: outcome.name != "RBF network"), combined

    monkeypatch.setattr(classifier_study, "compare_classifiers", rbf_first)
    run = export(
        f"study classifiers --labels {simulated}/labels.csv --images {simulated}/marks --ppi 500 "
        "--by distortion --out out"
    )
    assert "passing over RBF network" in run.err
    assert run.results["exported"] in ("k-NN", "Naive Bayes")
    assert load_models("out")["ev"].sha256 != load_models()["ev"].sha256
    assert len(run.results["Evidential value"]["breakdowns"]["distortion"]) == 7
