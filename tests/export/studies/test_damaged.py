from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from ridgegate_export.packaging import unwritten
from ridgegate_export.studies.recurrent import metrics
from ridgegate_export.studies.socofing import read_prints, splits


@pytest.fixture
def altered(simulated, tmp_path):
    """Three subjects in SOCOFing's naming and size, each with a patch wiped in three places."""
    folder = tmp_path / "prints"
    folder.mkdir()
    for subject in 1, 2, 3:
        reference = Image.open(simulated / f"references/00{subject}_1.png")
        for place, suffix in enumerate(("", "_Obl", "_Zcut", "_CR")):
            image = reference.resize((120, 152), Image.Resampling.LANCZOS)
            image.paste(255, (20 * place, 40, 20 * place + 15, 55))
            image.save(folder / f"{subject}__F_Left_thumb_finger{suffix}.BMP")
    return folder


def test_a_subject_is_named_only_above_one_half():
    chances = np.array([[0.9, 0.1, 0], [0.4, 0.3, 0.3], [0.2, 0.8, 0], [0, 0, 1]])
    found = metrics(chances, np.array([0, 0, 0, 2]))
    assert (found["accuracy"], found["precision"], found["recall"]) == (0.75, 2 / 3, 0.5)


def test_the_splits_keep_their_sides_apart(altered):
    paper, held_out = splits(read_prints(altered, set()), ["Z-cut"])
    test = paper.tests["A stratified third"]
    assert len(test) == 4
    assert {each.subject for each in test} == {"1", "2", "3"}
    assert set(test).isdisjoint(paper.train)
    assert {each.alteration for each in held_out.tests["Every Z-cut"]} == {"Z-cut"}
    assert {each.alteration for each in held_out.train} == {
        None,
        "obliteration",
        "central rotation",
    }


def test_the_study_trains_exports_and_looks_up(export, altered, default_key):
    run = export(f"study damaged {altered} --epochs 12 --out out")
    assert run.status == 0
    for name in "ConvLSTM", "LSTM":
        history = run.results["stratified"][name]["by_epoch"]
        assert history[-1]["training_loss"] < history[0]["training_loss"]
        model = unwritten(Path(f"out/{name.lower()}.onnx").read_bytes())
        assert model.run(np.zeros((2, 96, 96), np.float32))[0].shape == (2, 3)
    for name in "ConvLSTM", "Ridgegate's gallery":
        assert run.results["without Z-cut"][name]["tests"]["Every Z-cut"]["accuracy"] == 1
    assert not default_key.exists()
