import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from ridgegate import analyze
from ridgegate.cli import main as device_main
from ridgegate.errors import UsageError
from ridgegate.models import load_models
from ridgegate.quality.features import QUALITY_FEATURES
from ridgegate_export.ev.candidates import CLASSIFIERS
from ridgegate_export.ev.marks import Marks, measure_marks
from ridgegate_export.ev.selection import person_folds, run_trials
from ridgegate_export.ev.training import export_first, preferred
from ridgegate_export.samples.labels import Label, read_labels
from ridgegate_export.samples.measuring import Reader

pytestmark = pytest.mark.filterwarnings("ignore:Attribute `prob[AB]_`")


def invented(noise=1.0):
    """200 marks of ten people, whose value shows in the minutia count alone."""
    rng = np.random.default_rng(0)
    of_value = rng.random(200) < 0.5
    rows = [dict(zip(QUALITY_FEATURES, rng.normal(size=99), strict=False)) for _ in of_value]
    for row, value in zip(rows, of_value, strict=True):
        row["minutia_count"] = noise * row["minutia_count"] + 3 * value
    labels = [Label(Path(str(n)), f"p{n % 10}", bool(v), {}) for n, v in enumerate(of_value)]
    return Marks(labels, {"auto": rows}, None, None)


def trials_of(marks, sets, classifiers):
    return run_trials(marks.measurements, marks.of_value, marks.persons, sets, classifiers)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_each_classifier_runs_on_the_device_as_it_was_trained(classifier, tmp_path):
    marks = invented()
    trial, _ = export_first(trials_of(marks, ["fusion"], [classifier]), marks, 0.1, tmp_path)
    model = load_models(tmp_path)["ev"]
    on_device = [model.predict(row) for row in marks.measurements["auto"]]
    assert on_device == pytest.approx(trial.fitted().predict_proba(trial.features)[:, 1], abs=1e-4)
    accepted = trial.scores >= model.thresholds["accept"]
    assert accepted[~marks.of_value].mean() <= 0.1
    assert accepted[marks.of_value].mean() > 0.5


def test_the_features_that_carry_the_value_win():
    trials = trials_of(invented(), ["image", "extractor"], ["lda"])
    assert [trial.feature_set for trial in trials] == ["extractor", "image"]
    assert trials[0].curve.eer < 0.15 < 0.35 < trials[1].curve.eer


@pytest.mark.parametrize(("noise", "method"), [(0.97, "auto"), (0.3, "rlaps")])
def test_the_default_resolution_gives_way_only_to_a_clear_lead(noise, method):
    both = invented().measurements | {"rlaps": invented(noise).measurements["auto"]}
    trials = trials_of(replace(invented(), measurements=both), ["extractor"], ["lda"])
    assert trials[0].resolution == "rlaps"
    assert preferred(trials)[0].resolution == method


def test_no_person_is_on_both_sides_of_a_fold():
    marks = invented()
    persons, folds = np.array(marks.persons), person_folds(marks.of_value, marks.persons)
    assert all(set(persons[train]).isdisjoint(persons[test]) for train, test in folds)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(200))


@pytest.mark.parametrize(
    ("of_value", "persons", "message"),
    [
        ([True, False] * 20, "a" * 40, "two people"),
        ([True] * 37 + [False] * 3, "ab" * 20, "at least 10 of each"),
        ([True, False] * 20, "ab" * 20, "both kinds are needed from several people"),
    ],
)
def test_too_little_to_learn_from_is_explained(of_value, persons, message):
    with pytest.raises(UsageError, match=message):
        person_folds(np.array(of_value), list(persons))


def test_the_devices_resolution_is_estimated_if_not_given(simulated):
    labels = read_labels(simulated / "labels.csv", simulated / "marks")
    clear = [label for label in labels if label.columns["distortion"] == "normal"][::4]
    assert measure_marks(clear, Reader("mark"), ["global"]).device_ppi == pytest.approx(
        500, rel=0.2
    )


def test_a_sheet_as_saved_gives_the_same_model_and_the_device_follows_it(export, simulated, capsys):
    clean = (simulated / "labels.csv").read_text()
    header, *rows = clean.upper().replace(",", ";").replace("YES", "VEO").splitlines()
    Path("saved.csv").write_text("\r\n".join(["Our marks;;;", "", header, *rows[::-1], ";;;"]))
    shutil.copy(simulated / "labels.csv", "clean.csv")
    for name in "clean", "saved":
        run = export(
            f"train ev --labels {name}.csv --images {simulated}/marks --ppi 500 --out {name} "
            "--resolution global --features ridge --classifier lda --classifier svm"
        )
        assert run.status == 0
    manifests = [json.loads(Path(name, "manifest.json").read_text()) for name in ("clean", "saved")]
    assert manifests[0] == manifests[1]

    models, labels = load_models("clean"), read_labels(Path("clean.csv"), simulated / "marks")
    agreed = [analyze(x.path, 500, "mark", models=models).accepted == x.of_value for x in labels]
    assert np.mean(agreed) > 0.78  # accepting all would give 0.69
    with pytest.raises(SystemExit):
        device_main(["score", str(labels[0].path), "--models", "clean"])
    assert "trained with --resolution global" in capsys.readouterr().err
