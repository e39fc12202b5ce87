import json
import shutil
import signal
from types import SimpleNamespace

import pytest

from ridgegate.cli import main


@pytest.fixture
def ridgegate(capsys, tmp_path, monkeypatch, demo_files):
    """Runs a command line in a folder that holds the demo's prints in `prints`."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(demo_files["first"].parent, "prints")

    def ridgegate(line):
        with pytest.raises(SystemExit) as ended:
            main(line.split())
        out, err = capsys.readouterr()
        records = [json.loads(row) for row in out.splitlines()] if "--json" in line else None
        return SimpleNamespace(status=ended.value.code, out=out, err=err, records=records)

    handler = signal.getsignal(signal.SIGTERM)
    yield ridgegate
    signal.signal(signal.SIGTERM, handler)
