import csv
import io
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from ridgegate import Gallery
from ridgegate.cli import log

RUN = "run --mode headless --once --source prints --data"


def test_no_cell_of_the_csv_is_a_formula(ridgegate, demo_prints):
    with Gallery("d") as gallery:
        gallery.enroll('=1+1,"Zoë";@x', demo_prints["first"])
    shutil.move("prints", "+prints")
    ridgegate("run --mode headless --once --source +prints --data d")
    text = ridgegate("log --data d --csv").out
    first, *others = csv.DictReader(io.StringIO(text.removeprefix("\ufeff")))
    assert (first["subject"], first["file"]) == ("'=1+1,\"Zoë\";'@x", "'+prints/first.png")
    assert text[0] == "\ufeff" and [row["seq"] for row in others] == ["2", "3", "4"]


def test_following_shows_what_is_logged_meanwhile(ridgegate, monkeypatch):
    def sleep(_seconds):
        if file.read_text() == whole:
            raise KeyboardInterrupt
        file.write_text(whole)

    ridgegate(f"{RUN} d")
    file = Path("d/log/000001.jsonl")
    whole = file.read_text()
    file.write_text(whole[:-50])
    monkeypatch.setattr(log, "time", SimpleNamespace(sleep=sleep))
    assert [r["seq"] for r in ridgegate("log --data d --follow --json").records] == [1, 2, 3, 4]


def test_summaries_and_events(ridgegate):
    ridgegate(f"{RUN} a")
    Path("prints/first.png").unlink()
    ridgegate(f"{RUN} b")
    assert sorted(r["captures"] for r in ridgegate("log summary a b --json").records) == [3, 4]
    assert "2 units: 7 captures" in ridgegate("log summary a b").out
    assert "4 scored only" in ridgegate("log summary --data a").out
    assert "start  mode headless" in ridgegate("log events --data a").out
    assert "no score log here" in ridgegate("log summary a prints").err


def test_verify_passes_a_whole_chain_and_finds_a_removed_entry(ridgegate):
    ridgegate("enroll --data d --subject A prints/first.png")
    ridgegate(f"{RUN} d")
    (audit,) = ridgegate("log verify --data d --json").records
    ((_, head),) = audit["heads"].values()
    assert audit["intact"] and ridgegate(f"log verify --data d --expect {head}").status == 0
    with Gallery("d") as gallery, gallery.database.writing() as sql:
        sql.execute("DELETE FROM custody WHERE serial = 2")
    broken = ridgegate("log verify --data d")
    assert broken.status == 1 and broken.out.startswith("BROKEN")


def test_no_option_before_a_subcommand_is_dropped_in_silence(ridgegate, monkeypatch):
    Gallery("d").close()
    monkeypatch.setenv("RIDGEGATE_DATA", "d")
    assert "score log is empty" in ridgegate("log").err
    assert ridgegate("log verify").status == 0
    assert "--data must come after `verify`" in ridgegate("log --data other verify").err


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("command", ["log --data d --csv", "gallery check --data d"])
def test_output_to_a_full_disk_is_an_error_in_one_line(ridgegate, command, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    Gallery("d").close()
    with Path("/dev/full").open("w") as full:
        line = [sys.executable, "-m", "ridgegate", *command.split()]
        ended = subprocess.run(line, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert ended.returncode == 1 and "Traceback" not in ended.stderr
    assert ended.stderr.endswith("No space left on device\n")
