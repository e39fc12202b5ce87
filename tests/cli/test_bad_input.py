"""Whatever comes in: a result or an error, never a traceback, and never a match."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

Y, X = np.mgrid[:288, :288]


def written():
    page = Image.new("L", (288, 288), 255)
    ImageDraw.Draw(page).multiline_text((4, 0), "the quick brown fox jumps over a dog 12\n" * 24, 0)
    return np.asarray(page)


PICTURES = {
    "white": np.full_like(X, 255),
    "black": np.zeros_like(X),
    "noise": np.random.default_rng(1).integers(0, 256, X.shape),
    "text": written(),
    "stripes": 128 + 110 * np.sin((X + 0.4 * Y) / 1.55),
    "bars": 255 * (X // 5 % 2),
    "rings": 128 + 110 * np.sin(np.hypot(X - 140, Y - 150) / 1.45),
    "chequers": 255 * ((X // 5 + Y // 5) % 2),
    "dot": np.zeros((1, 1)),
    "row": np.arange(3000)[None] % 9 * 28,
    "column": np.arange(3000)[:, None] % 9 * 28,
}
UNREADABLE = {"empty.png", "cut.png", "words.png", "cut.an2", "cut.wsq"}


@pytest.fixture
def bad(ridgegate):
    folder = Path("bad")
    folder.mkdir()
    for name, grey in PICTURES.items():
        Image.fromarray(grey.astype(np.uint8)).save(folder / f"{name}.png")
    (folder / "empty.png").touch()
    (folder / "cut.png").write_bytes(Path("prints/first.png").read_bytes()[:9000])
    (folder / "words.png").write_text("not a picture")
    (folder / "cut.an2").write_bytes(b"1.001:500\x1d1.002:0500")
    (folder / "cut.wsq").write_bytes(b"\xff\xa0\xff\xa8\x00\x7a")
    return folder


@pytest.mark.parametrize("options", ["", "--kind mark --ppi 500", "--kind ballprint"])
def test_nothing_but_a_print_matches_even_its_own_forced_enrolment(ridgegate, bad, options):
    ridgegate(f"gallery import --data d {bad} --force {options}")
    ridgegate(f"enroll --data d --subject A prints/first.png {options}")
    found = ridgegate(f"identify --data d {bad} --force --json {options}")
    by_name = {Path(record["file"]).name: record for record in found.records}
    assert (found.status, len(by_name)) == (1, len(PICTURES) + len(UNREADABLE))
    assert {name for name, record in by_name.items() if "error" in record} == UNREADABLE
    assert [name for name, record in by_name.items() if record.get("decision") == "match"] == []
    assert [name for name, record in by_name.items() if record.get("accepted")] == []


@pytest.mark.parametrize("name", ["white", "noise", "stripes", "dot", "row", "empty"])
def test_comparing_and_converting_end_in_words(ridgegate, bad, name):
    file = f"{bad}/{name}.png"
    for pair in f"{file} prints/first.png", f"{file} {file}":
        record = ridgegate(f"compare {pair} --json").records[0]
        assert "error" in record or record["score"] < 30
    for suffix in "an2", "fmr", "wsq":
        (record,) = ridgegate(f"convert {file} out.{suffix} --json").records
        assert Path(f"out.{suffix}").exists() != ("error" in record)


@pytest.mark.parametrize("name", ["white", "stripes"])
def test_what_is_no_mark_is_not_atypical(ridgegate, bad, name):
    line = f"compare {bad}/{name}.png prints/first.png --atypicality --json"
    found = ridgegate(line).records[0]["atypicality"]
    assert found is None or found["p"] > 0.005


@pytest.mark.parametrize("ppi", [100, 250, 1000, 20_000])
def test_a_wrong_resolution_is_pointed_out_and_names_nobody_wrongly(ridgegate, ppi):
    ridgegate("enroll --data d --subject A prints/first.png")
    (found,) = ridgegate(
        f"identify --data d prints/stranger.png --force --ppi {ppi} --json"
    ).records
    assert found["decision"] != "match" and found["advice"]
