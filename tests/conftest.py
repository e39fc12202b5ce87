import os
from importlib.resources import files
from pathlib import Path

import pytest

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # a test may import onnxruntime before ridgegate


@pytest.fixture(scope="session")
def shared_data():
    """Real prints, which are not ours to ship."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the real prints in ../shared/data")
    return folder


@pytest.fixture(autouse=True)
def default_key(tmp_path_factory, monkeypatch):
    """Where the default key goes, so that no test touches the developer's own."""
    home = tmp_path_factory.mktemp("config")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home))
    for variable in "RIDGEGATE_KEY_FILE", "RIDGEGATE_MODELS", "NOTIFY_SOCKET":
        monkeypatch.delenv(variable, raising=False)
    return home / "ridgegate" / "key"


@pytest.fixture(scope="session")
def demo_files():
    """Synthetic prints: `first` and `second` are one finger; `stranger`; `smeared`."""
    folder = Path(str(files("ridgegate.cli"))) / "demo_prints"
    return {path.stem: path for path in folder.glob("*.png")}


@pytest.fixture(scope="session")
def demo_prints(demo_files):
    """The same prints, analysed."""
    from ridgegate import analyze

    return {name: analyze(path) for name, path in demo_files.items()}
