import shutil
from pathlib import Path

import numpy as np
import pytest

from ridgegate_export.evaluation import experiments
from ridgegate_export.evaluation.searches import Search


@pytest.mark.parametrize(
    ("mate", "others", "rank", "identified"),
    [
        (31, [20, 5], 1, True),
        (30, [20, 5], 1, False),
        (20, [20, 5], 2, False),
        (0, [0, 0], np.inf, False),
    ],
)
def test_rank_and_confidence(mate, others, rank, identified):
    search = Search(None, 1, True, np.array(others), mate)
    assert (search.rank, search.identified) == (rank, identified)


def test_labelled_marks_against_a_gallery(export, simulated):
    run = export(
        f"evaluate {simulated}/marks --gallery {simulated}/references --kind mark --ppi 500 "
        f"--labels {simulated}/labels.csv --non-mates 2 --simulated-fingers 0 --out out"
    )
    verification, classes = run.results["verification"], run.results["gate"]["classes"]
    assert run.status == 0
    assert (verification["mated"], verification["non_mated"]) == (68, 136)
    low, high = verification["eer"]["interval"]
    assert low <= verification["eer"]["value"] <= high < 0.35
    assert classes["normal"]["samples"] == 20
    assert classes["normal"]["identified_and_accepted"] >= 17
    assert run.results["labels"]["auc"] > 0.8
    within_rank = run.results["identification"]["within_rank"]
    assert within_rank[-1][0] > within_rank[0][0]


def test_a_bad_file_is_reported_and_the_next_impression_stands_in(export, demo_files):
    Path("in").mkdir()
    Path("in/a_1.png").write_text("cut off")
    for name, source in {"a_2": "first", "a_10": "second", "b_1": "stranger"}.items():
        shutil.copy(demo_files[source], f"in/{name}.png")
    run = export("evaluate in --simulated-fingers 0 --out out")
    assert run.status == 1
    assert run.results["unreadable"] == ["a_1.png"]
    assert run.results["verification"]["eer"]["value"] == 0
    assert run.results["gate"]["all"]["identified"] == 1


def test_a_folder_without_mates_is_told_how_to_name_them(export, demo_files):
    run = export(f"evaluate {demo_files['first'].parent} --out out")
    assert run.status == 2
    assert "FINGER_IMPRESSION" in run.err


def test_the_papers_experiments_cover_each_method_and_feature_set(export, simulated, monkeypatch):
    def copy(folder, *_):
        shutil.copytree(simulated, folder, dirs_exist_ok=True)
        rows = (folder / "labels.csv").read_text().splitlines(keepends=True)
        plain = [row for row in rows if "normal,yes" in row or "heavy,yes" in row]
        (folder / "labels.csv").write_text("".join(row for row in rows if row not in plain))
        for row in plain:  # the easy marks only take time
            (folder / "marks" / row.split(",")[0]).unlink()

    monkeypatch.setattr(experiments, "simulate", copy)
    results = export("evaluate --simulated-fingers 4 --simulated-ppi 500 --out out").results
    first = {(row["resolution"], row["feature_set"]): row for row in results["first_experiment"]}
    assert len(first) == len(results["second_experiment"]) == 3 * 5
    row = first["global", "ridge"]
    assert row["eer"] < 0.45
    assert row["identified"] == results["simulated_gate"]["all"]["identified"] > 10
    assert row["kept_by_classifier"] <= row["kept_by_either"] <= row["identified"]
