import os
import pty
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import nistitl
import pytest
from PIL import Image
from strangers import save_strangers

from ridgegate import analyze
from ridgegate.cli.batches import in_parallel
from ridgegate.evidence.exchange import Transaction, an2_bytes


@pytest.fixture
def card(ridgegate, demo_files):
    """An ANSI/NIST file of two fingers, in a folder of its own."""
    Path("cards").mkdir()
    prints = [analyze(demo_files[name]) for name in ("stranger", "first")]
    Path("cards/A.eft").write_bytes(an2_bytes(prints, Transaction()))
    return "cards/A.eft"


def test_each_command_takes_every_print_of_a_file(ridgegate, card):
    for line in "score cards", "gallery import --data d cards", f"identify --data d {card}":
        result = ridgegate(f"{line} --json")
        assert [(r["file"], r["record"]) for r in result.records] == [(card, 1), (card, 2)]
    assert [record["decision"] for record in result.records] == ["match", "match"]
    first, second = ridgegate(f"compare prints/second.png {card} --json").records
    assert (first["reference_record"], second["reference_record"]) == (1, 2)
    assert first["score"] < 40 < second["score"]
    assert f"{card} #2  accepted" in ridgegate(f"score {card}").out


def test_a_damaged_record_costs_only_itself(ridgegate, card):
    Path(card).write_bytes(Path(card).read_bytes().replace(b"IHDR", b"XXXX", 1))
    result = ridgegate(f"score {card} --json")
    assert [("error" in r, r["record"]) for r in result.records] == [(True, 1), (False, 2)]
    assert result.status == 1


@pytest.mark.parametrize("suffix", ["an2", "WSQ"])
def test_what_was_converted_still_matches(ridgegate, suffix):
    if suffix == "WSQ":
        pytest.importorskip("wsq")
    (written,) = ridgegate(f"convert prints/first.png out.{suffix} --json").records
    assert (written["output"], written["one_to_one"]) == (f"out.{suffix}", True)
    assert ridgegate(f"compare out.{suffix} prints/second.png --json").records[0]["score"] > 50


def test_several_prints_share_an_an2_file_and_are_otherwise_numbered(ridgegate, card):
    assert ridgegate(f"convert {card} out.an2").status == 0
    message = nistitl.Message()
    message.parse(Path("out.an2").read_bytes())
    assert [(r.type, r.IDC) for r in list(message)[2:]] == [(9, 1), (9, 2), (13, 1), (13, 2)]
    assert ridgegate(f"convert {card} out.fmr").status == 0
    assert sorted(path.name for path in Path().glob("*.fmr")) == ["out-1.fmr", "out-2.fmr"]


def test_an_estimated_resolution_is_said_aloud(ridgegate):
    assert "not 1:1" in ridgegate("convert prints/first.png out.an2 --resolution rlaps").out


def test_convert_destroys_nothing(ridgegate, card):
    before = Path(card).read_bytes()
    shutil.copy(card, "kept.an2")
    for line in "prints/first.png kept.an2", "kept.an2 kept.an2 --overwrite":
        assert ridgegate(f"convert {line}").status == 2
    assert ridgegate("convert gone.png kept.an2 --overwrite").status == 1
    assert Path("kept.an2").read_bytes() == before
    assert ridgegate("convert prints/first.png kept.an2 --overwrite").status == 0
    assert Path("kept.an2").read_bytes() != before


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("convert prints/first.png out.xyz", 2, "must end in .an2"),
        ("convert prints/first.png out.an2 --origin é", 2, "ASCII"),
        ("convert prints/first.png absent/out.an2", 1, "No such file"),
        ("convert prints out.an2", 1, "a folder"),
        ("compare prints prints/first.png", 1, "a folder"),
        ("compare prints/first.png prints/second.png --cohort prints", 2, "--atypicality"),
        ("compare prints/first.png prints/second.png --atypicality --cohort prints", 2, "needs 20"),
        ("report out.html --data d", 2, "either --capture or --case"),
        ("report d/gallery.db --data d --case A --overwrite", 2, "must end in .html"),
    ],
)
def test_the_cause_is_named(ridgegate, line, status, cause):
    result = ridgegate(line)
    assert result.status == status and cause in result.err
    assert not list(Path().glob("out*"))


def test_the_cohort_is_the_folder_else_the_gallery_else_synthetic(ridgegate):
    def atypicality(reference, options=""):
        line = f"compare prints/second.png prints/{reference}.png --atypicality --json {options}"
        return ridgegate(line).records[0]["atypicality"]

    ridgegate("enroll --data d --subject A prints/first.png")
    assert atypicality("first", "--data d")["cohort"] == "synthetic"  # too few are enrolled
    save_strangers(Path("others"), 21)
    ridgegate("gallery import --data d others --force")
    with Image.open("prints/first.png") as image:  # neither is a non-mate
        image.rotate(10, fillcolor=255).save("others/mate.png", dpi=(500, 500))
    shutil.copy("prints/second.png", "others/itself.png")
    for options, name in ("--data d --cohort others", "others"), ("--data d", "gallery"):
        found = atypicality("first", options)
        assert (found["cohort"], found["cohort_size"], found["rank"]) == (name, 21, 1)
        assert found["z"] > 5 and found["p"] < 0.001 and found["extrapolated"]
    assert atypicality("stranger", "--data d")["p"] > 0.005


def test_a_batch_runs_side_by_side_and_comes_back_in_order(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2})
    meeting = threading.Barrier(3, timeout=10)

    def work(item):
        meeting.wait()
        return item

    assert list(in_parallel(work, ((n, 0) for n in range(12)))) == list(range(12))


def test_pictures_that_would_not_fit_in_memory_together_take_turns():
    started = []
    results = in_parallel(started.append, ((n, 0.6) for n in range(5)))
    assert [len(started) for _ in results] == [1, 2, 3, 4, 5]


def test_a_terminal_shows_progress_and_the_results_stay_clean(demo_files):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "ridgegate", "score", demo_files["first"].parent]
    environment = os.environ | {"TERM": "xterm"}
    out = subprocess.check_output(command, stderr=theirs, env=environment, text=True)
    shown = os.read(ours, 100_000)
    os.close(ours), os.close(theirs)
    assert b"/4" in shown
    assert len(out.splitlines()) == 4 and "\x1b" not in out
