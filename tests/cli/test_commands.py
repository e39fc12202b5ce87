import io
import re
import shutil
from pathlib import Path

import pytest


def test_the_demo_shows_its_four_verdicts_and_leaves_no_key(ridgegate, default_key):
    demo = ridgegate("demo")
    assert demo.status == 0
    headlines = re.findall(r"(?m)^([A-Z]+(?: [A-Z]+)?) ", demo.out)
    assert headlines == ["RETAKE", "ENROLLED", "MATCH", "NOT FOUND"]
    assert not default_key.exists()


def test_a_bad_file_stops_no_batch(ridgegate):
    Path("prints/cut.png").write_bytes(Path("prints/first.png").read_bytes()[:500])
    Path("empty").mkdir()
    scored = ridgegate("score gone.png empty prints --json")
    by_name = {Path(record["file"]).stem: record for record in scored.records}
    assert scored.status == 1
    assert by_name["gone"] == {"file": "gone.png", "error": "No such file or directory"}
    assert "no pictures" in by_name["empty"]["error"] and "cut off" in by_name["cut"]["error"]
    assert (by_name["first"]["ppi"], by_name["first"]["ppi_source"]) == (500, "tag")
    assert by_name["first"]["accepted"] and by_name["first"]["minutiae"]
    assert not by_name["smeared"]["accepted"] and by_name["smeared"]["advice"]


def test_a_file_name_cannot_steer_the_terminal(ridgegate):
    Path("prints/first.png").rename("prints/\x1b[2J\udcff.png")
    assert "prints/\\x1b[2J\\udcff.png  accepted" in ridgegate("score prints").out


@pytest.mark.parametrize(
    "line",
    [
        "score",
        "score prints --kind toe",
        "score prints --ppi -5",
        "score prints --ppi nan",
        "enroll --data d --subject A --position nose prints",
        "gallery import --data d prints --pattern (",
        "gallery import --data d prints --pattern no-group",
        "gallery import --data d prints --pattern (?P<subject>absent)",
        "run --mode headless --data d --source absent",
        "run --mode headless --data d --source prints --config absent.toml",
    ],
)
def test_a_wrong_call_is_status_2(ridgegate, line):
    result = ridgegate(line)
    assert (result.status, result.out, bool(result.err)) == (2, "", True)


@pytest.mark.parametrize("command", ["identify prints", "gallery list", "log"])
def test_a_mistyped_folder_is_not_an_empty_gallery(ridgegate, command):
    result = ridgegate(f"{command} --data typo")
    assert (result.status, Path("typo").exists()) == (1, False)
    assert "typo: there is no" in result.err


def test_compare(ridgegate):
    (mated,) = ridgegate("compare prints/second.png prints/first.png --json").records
    (other,) = ridgegate("compare prints/stranger.png prints/first.png --json").records
    assert mated["score"] > 40 > other["score"]
    assert ridgegate("compare prints/first.png gone.png").status == 1


def test_from_enrolment_to_erasure(ridgegate):
    enrolled = ridgegate("enroll --data d --subject A-17 --position left-ring prints/first.png")
    assert (enrolled.status, "enrolled as A-17" in enrolled.out) == (0, True)
    duplicate = ridgegate("enroll --data d --subject B prints/second.png")
    assert (duplicate.status, "already, as A-17" in duplicate.err) == (1, True)

    for command in "identify", "verify --subject A-17":
        found = ridgegate(f"{command} --data d prints --json")
        assert found.status == 0
        assert [r["decision"] for r in found.records] == ["match", "match", "unusable", "no_match"]
        assert found.records[1]["candidates"][0]["subject"] == "A-17"
    assert "A-17" not in ridgegate("identify --data d prints/stranger.png").out
    assert ridgegate("gallery list --data d").out.startswith("A-17  print  left-ring")

    assert ridgegate("gallery erase --data d --subject A-17").status == 0
    assert ridgegate("gallery list --data d").out == ""
    assert "nobody is enrolled" in ridgegate("verify --data d --subject A-17 prints").err


def test_erasure_asks_at_a_terminal(ridgegate, monkeypatch):
    ridgegate("enroll --data d --subject A prints/first.png")
    monkeypatch.setattr("sys.stdin", terminal := io.StringIO("n\n"))
    terminal.isatty = lambda: True
    assert ridgegate("gallery erase --data d --subject A").status == 1
    assert len(ridgegate("gallery list --data d --json").records) == 1


def test_import_names_by_folder_or_file_and_can_be_repeated(ridgegate):
    Path("cards/A.1").mkdir(parents=True)
    for name, to in ("first", "A.1/x.png"), ("second", "A.1/y.png"), ("stranger", "B.2.png"):
        shutil.copy(f"prints/{name}.png", f"cards/{to}")
    for _ in range(2):
        assert ridgegate("gallery import --data d cards").status == 0
    listed = ridgegate("gallery list --data d --json").records
    assert [record["subject"] for record in listed] == ["A.1", "A.1", "B.2"]


def test_import_by_pattern(ridgegate):
    shutil.copy("prints/first.png", "prints/7_left-thumb.png")
    shutil.copy("prints/stranger.png", "prints/8_nose.png")
    pattern = r"(?P<subject>\d+)_(?P<position>[a-z-]+)"
    result = ridgegate(f"gallery import --data d prints --pattern {pattern} --json")
    refused, enrolled = result.records
    assert (enrolled["subject"], enrolled["position"]) == ("7", "left-thumb")
    assert "not 'nose'" in refused["error"]
    assert (result.status, "leaves out 4 files" in result.err) == (1, True)
