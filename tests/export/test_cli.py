import subprocess
import sys
from pathlib import Path

import pytest


def test_help_loads_nothing_heavy():
    script = (
        "import sys, ridgegate_export.cli; print({'numpy', 'sklearn', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_a_missing_extra_is_named(export, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("ridgegate_export.studies.")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "torch", None)
    run = export("study damaged . --out out")
    assert run.status == 1
    assert "pip install 'ridgegate[train]'" in run.err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train --data .", "needs --data, --out and --work"),
        ("train ev --labels t.csv --images . --out out --classifier oak", "one of svm, lda"),
        ("train ev --labels none.csv --images . --out out", "does not exist"),
        ("evaluate . --out out", "no pictures"),
        ("evaluate --out t.csv", "is a file"),
        ("evaluate --simulated-fingers 1 --out out", "at least 4"),
        ("onnx t.csv --role matcher --threshold 0.5 --out out", "only with --role ev"),
        ("study classifiers --labels t.csv --out out", "--labels with --images"),
        ("study classifiers --signatures t.csv --out out", "not a zip file"),
    ],
)
def test_a_wrong_call_ends_with_2_and_says_why(export, line, message):
    Path("t.csv").write_text("file,label\n")
    run = export(line)
    assert run.status == 2
    assert message in run.err


def test_a_table_or_a_page_replaces_a_file_only_when_told(export):
    Path("marks").mkdir(exist_ok=True)
    for name in "sheet.csv", "index.html":
        Path(name).write_text("kept")
    table = "features marks --role ev --out sheet.csv"
    assert "--overwrite" in export(table).err
    assert "the sheet of decisions" in export(f"{table} --labels sheet.csv --overwrite").err
    assert "--overwrite" in export("evaluate --out .").err
    assert Path("sheet.csv").read_text() == Path("index.html").read_text() == "kept"
