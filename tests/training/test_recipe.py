import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from ridgegate import analyze, compare
from ridgegate.models import load_models
from ridgegate_export.synthetic.impression import impress
from ridgegate_export.synthetic.scenes import touch_for
from ridgegate_export.synthetic.skin import grow_finger

torch = pytest.importorskip("torch")

# In a process of its own, since it forks.
TINY_TRAINING = """
import sys
from pathlib import Path
from ridgegate_export.training import crops, recipe
crops.CROP_PX = 64
recipe.train_all(*map(Path, sys.argv[1:]), recipe.Effort(260, 8, 25))
"""


def test_training_from_nothing_gives_working_models_and_resumes(tmp_path, demo_files):
    data, out, work = (tmp_path / name for name in ("data", "out", "work"))
    data.mkdir()
    rng = np.random.default_rng(0)
    for person in range(5):
        skin = grow_finger(rng)
        for n in 1, 2:
            grey = impress(skin, touch_for("flat", skin, rng), rng).grey
            Image.fromarray(grey).save(data / f"{person}-1_{n}.png")
    manifests = []
    for _ in range(2):
        subprocess.run([sys.executable, "-c", TINY_TRAINING, data, out, work], check=True)
        manifests.append(
            (
                json.loads((out / "manifest.json").read_text()),
                (work / "ridges.pt").stat().st_mtime_ns,
            )
        )
    assert manifests[0] == manifests[1]
    models = load_models(out)
    assert models.template_version != load_models().template_version
    first, mate, stranger = (
        analyze(demo_files[n], models=models) for n in ("first", "second", "stranger")
    )
    mated, other = compare(first, mate), compare(first, stranger)
    assert mated.score > other.score
    assert mated.features["piece_area"] > 2 * other.features["piece_area"]


def test_an_interrupted_fitting_ends_where_an_unbroken_one_does(tmp_path, monkeypatch):
    from ridgegate_export.training import fitting

    monkeypatch.setattr(fitting, "CHECKPOINT_EVERY", 20)
    batches = list(torch.randn(100, 16, 4, generator=torch.manual_seed(0)))

    def loss_of(network, x):
        return ((network(x) - x[:, :2]) ** 2).mean()[None]

    def fitted(name, stop):
        torch.manual_seed(0)
        run = fitting.Fitting(torch.nn.Linear(4, 2), tmp_path / name, len(batches), rate=0.2)
        run.run(batches[run.step : stop], loss_of)
        return run.network

    fitted("broken", 50)
    unbroken = fitted("unbroken", None)
    assert torch.equal(fitted("broken", None).weight, unbroken.weight)
    assert loss_of(unbroken, batches[0]) < 0.01
