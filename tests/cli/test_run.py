import json
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

RUN = "run --mode headless --data d --source prints --once"


def test_headless_alone_needs_no_key(ridgegate, default_key):
    Path("prints/cut.png").touch()
    run = ridgegate(RUN)
    assert (run.status, run.out) == (1, "4 captures logged, 4 scored only\n")
    assert "cut.png: the file is empty" in run.err
    assert [record["decision"] for record in ridgegate("log --data d --json").records] == [None] * 4
    assert not default_key.exists()


def test_the_log_names_nobody_until_the_key_resolves_it(ridgegate):
    ridgegate("enroll --data d --subject Subject-A prints/first.png")
    assert ridgegate(RUN).status == 0
    stored = Path("d/log/000001.jsonl").read_text()
    assert "Subject-A" not in stored and "second" not in stored
    assert "prints/second.png  match Subject-A" in ridgegate("log --data d").out

    keyless = ridgegate("log --data d --key absent")
    assert (keyless.status, keyless.out.count("match ref:")) == (0, 2)
    assert "left out" in keyless.err

    ridgegate("gallery erase --data d --subject Subject-A")
    records = ridgegate("log --data d --json").records
    assert [(r["subject"], r["file"]) for r in records[:2]] == [(None, None)] * 2
    assert records[3]["file"] == "prints/stranger.png"


def test_options_and_configuration_reach_the_unit(ridgegate):
    Path("unit.toml").write_text('[capture]\nkind = "photo"\n[display]\ndriver = "png"')
    run = ridgegate(f"{RUN} --config unit.toml --kind mark --ppi 480 --json")
    assert {(record["kind"], record["ppi"]) for record in run.records} == {("mark", 480)}
    assert Path("screen.png").exists()


def test_a_watching_unit_stops_cleanly_on_sigterm(ridgegate):
    command = [sys.executable, "-m", "ridgegate", *RUN.replace("--once", "--json").split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as unit:
        try:
            files = [json.loads(unit.stdout.readline())["file"] for _ in range(4)]
        finally:
            unit.terminate()
    assert (unit.returncode, files[0]) == (0, "prints/first.png")
    assert len(ridgegate("log --data d --json").records) == 4


def test_real_prints_are_matched_to_the_right_subjects(ridgegate, shared_data):
    Path("fvc").symlink_to(shared_data / "prints" / "fvc2002_db1_b")
    assert ridgegate(r"gallery import --data d fvc --pattern (?P<subject>\d+)_1\.png").status == 0
    assert ridgegate(RUN.replace("prints", "fvc")).status == 0
    records = ridgegate("log --data d --json").records
    matches = [record for record in records if record["decision"] == "match"]
    assert len(records) == 80 and len(matches) >= 72
    assert all(record["file"].startswith(f"fvc/{record['subject']}_") for record in matches)


def test_a_second_run_logs_nothing_twice(ridgegate):
    ridgegate(RUN)
    assert ridgegate(RUN).out == "0 captures logged, 4 files in the log already\n"


def test_holding_the_button_asks_the_service_to_power_off(ridgegate, monkeypatch):
    def held_at_once(_settings, _on_press, on_hold):
        on_hold()
        return Mock()

    monkeypatch.setattr("ridgegate.modes.unit.Pins", held_at_once)
    assert ridgegate(RUN).status == 10
