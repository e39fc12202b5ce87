import shutil
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from ridgegate import analyze, compare
from ridgegate.matching.comparison import calibrated, log_odds
from ridgegate.matching.features import MATCH_FEATURES
from ridgegate.models import load_models
from ridgegate_export.ev.candidates import scaled
from ridgegate_export.evaluation import simulation

X = np.random.default_rng(0).normal(size=(60, 2))
Y = (X[:, 0] > 0).astype(int)


def test_from_the_feature_table_to_the_devices_gate(export, simulated):
    marks = f"{simulated}/marks --kind mark --ppi 500"
    export(f"features {marks} --labels {simulated}/labels.csv --role ev --out t.csv")
    table = pd.read_csv("t.csv")
    inputs = table[["local_clarity", "minutia_count", "ridge_area"]]
    estimator = scaled(LogisticRegression()).fit(inputs, table.label)
    joblib.dump(estimator, "own.joblib")
    assert (
        export("onnx own.joblib --role ev --table t.csv --false-accepts 0.25 --out m").status == 0
    )
    chances, models = estimator.predict_proba(inputs)[:, 1], load_models("m")
    analysis = analyze(simulated / "marks" / table.file[0], 500, "mark", models=models)
    assert analysis.ev == pytest.approx(chances[0], abs=1e-4)
    assert 0.2 < np.mean(chances[table.label == 0] >= models["ev"].thresholds["accept"]) <= 0.25


def test_without_a_table_simulated_marks_are_the_examples(export, monkeypatch):
    monkeypatch.setattr(simulation, "STRANGERS", 0)
    joblib.dump(LogisticRegression().fit(X, Y), "own.joblib")
    run = export("onnx own.joblib --role ev --inputs extractor --threshold 0.7 --out m")
    assert "34 simulated examples" in run.out
    assert load_models("m")["ev"].thresholds["accept"] == 0.7


def test_the_matcher_table_holds_the_devices_features(export, demo_files, demo_prints):
    Path("in").mkdir()
    for name, source in {"a_1": "first", "a_2": "second", "b_1": "stranger"}.items():
        shutil.copy(demo_files[source], f"in/{name}.png")
    export("features in --role matcher --out t.csv")
    table = pd.read_csv("t.csv")
    assert table[["reference", "label"]].to_numpy().tolist() == [["a_1.png", 1], ["b_1.png", 0]]
    expected = compare(demo_prints["second"], demo_prints["first"]).features
    assert dict(table.loc[0, list(MATCH_FEATURES)]) == pytest.approx(expected)


def test_a_matcher_is_calibrated_to_the_false_match_rate(export):
    rng, names = np.random.default_rng(0), list(MATCH_FEATURES[:2])
    table = pd.DataFrame(rng.normal(size=(6000, 2)), columns=names).assign(label=0)
    table.loc[:999] += np.array([3, 1, 1])
    joblib.dump(LogisticRegression().fit(table[names], table.label), "own.joblib")
    table.to_csv("t.csv", index=False)
    assert export("onnx own.joblib --role matcher --table t.csv --out m").status == 0
    model = load_models("m")["matcher"]
    odds = log_odds(model.run(rng.normal(size=(50_000, 2)).astype(np.float32))[-1][:, 1])
    scores = calibrated(odds, model.thresholds["log_odds"], model.thresholds["scores"])
    assert np.mean(scores >= 20) == pytest.approx(0.01, rel=0.35)
    table[:1500].to_csv("t.csv", index=False)
    again = "onnx own.joblib --role matcher --table t.csv --out m"
    assert "m holds an earlier matcher model" in export(again).err
    assert "needs 1000 rows" in export(f"{again} --overwrite").err


@pytest.mark.parametrize(
    ("model", "inputs", "message"),
    [
        ({"not": "a model"}, "extractor", "not a scikit-learn classifier"),
        (LinearRegression().fit(X, Y), "extractor", "not a scikit-learn classifier"),
        (LogisticRegression(), "extractor", "not been fitted"),
        (SVC().fit(X, Y), "extractor", "no probabilities"),
        (LogisticRegression().fit(X, np.array(["VID", "no"])[Y]), "extractor", "not 0 and 1"),
        (LogisticRegression().fit(X, Y), "image", "takes 2 features, not 15"),
        (LogisticRegression().fit(X, Y), "mu,colour", "not features of the ev role: colour"),
        (LogisticRegression().fit(X, Y), "mu,sigma", "no header row"),
        (KNeighborsClassifier(weights="distance").fit(X, Y), "extractor", "differs from its"),
    ],
)
def test_a_model_that_does_not_fit_is_refused(export, model, inputs, message):
    joblib.dump(model, "own.joblib")
    pd.DataFrame(X + 0.3, columns=["extractor_quality", "minutia_count"]).to_csv("t.csv")
    run = export(f"onnx own.joblib --role ev --inputs {inputs} --table t.csv --out m")
    assert run.status != 0
    assert message in run.err
    assert not Path("m").exists()
