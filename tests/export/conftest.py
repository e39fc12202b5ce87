import json
from types import SimpleNamespace

import pytest

from ridgegate_export.cli import main
from ridgegate_export.evaluation import simulation


@pytest.fixture
def export(capsys, caplog, tmp_path, monkeypatch):
    """Runs a `ridgegate-export` command line in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def export(line):
        with pytest.raises(SystemExit) as ended:
            main(line.split())
        out, err = capsys.readouterr()
        file = tmp_path / "out" / "results.json"
        results = json.loads(file.read_text()) if file.exists() else None
        return SimpleNamespace(
            status=ended.value.code, out=out, err=err + caplog.text, results=results
        )

    return export


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """68 labelled marks of four fingers at 500 ppi, and five references."""
    folder = tmp_path_factory.mktemp("simulated")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(simulation, "STRANGERS", 1)
        simulation.simulate(folder, 4, 500)
    return folder
