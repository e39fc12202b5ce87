import json
import shutil

import pytest

from ridgegate.errors import ModelError
from ridgegate.models import SHIPPED, load_models


@pytest.fixture
def gate_only(tmp_path):
    """A folder as an agency's retraining leaves it, and a way to edit its manifest."""
    manifest = json.loads((SHIPPED / "manifest.json").read_text())
    shutil.copy(SHIPPED / "ev.onnx", tmp_path)

    def written(**changes):
        only = manifest | {"models": {"ev": manifest["models"]["ev"] | changes}}
        (tmp_path / "manifest.json").write_text(json.dumps(only))
        return tmp_path

    return written


def test_a_folder_replaces_only_the_models_that_it_holds(gate_only):
    models, shipped = load_models(gate_only(thresholds={"accept": 0.9})), load_models()
    assert models["ev"].thresholds["accept"] == 0.9
    assert models.version != shipped.version
    assert models.template_version == shipped.template_version


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"sha256": "0" * 64}, "checksum"),
        ({"file": "gone.onnx"}, "No such file"),
        ({"inputs": ["shoe_size"]}, "unknown features"),
        ({"inputs": ["minutia_count"]}, "not 1"),
        ({"made_for": {"ridges": "0" * 64}}, "another ridges model"),
        ({"thresholds": {}}, "lacks the thresholds"),
    ],
)
def test_a_folder_that_does_not_fit_is_refused(gate_only, changes, cause):
    with pytest.raises(ModelError, match=cause):
        load_models(gate_only(**changes))


def test_the_shipped_models_fit_together_and_in_ten_megabytes():
    assert load_models(SHIPPED).version == load_models().version
    assert sum(path.stat().st_size for path in SHIPPED.glob("*.onnx")) < 10e6
