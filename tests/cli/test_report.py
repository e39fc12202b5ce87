import hashlib
import html
import io
import re
from pathlib import Path

import cv2
import nistitl
import numpy as np
import pytest
from PIL import Image
from strangers import save_strangers
from studio import demo_print, photographed, scene, tilted

from ridgegate import Gallery, analyze
from ridgegate.evidence.report import frequency_text, p_text, turn_text
from ridgegate.imaging.printouts import scale_card
from ridgegate.store.captures import Label

SURFACE_PPI = 700


def mark_on_a_table():
    """Part of a finger, turned, on wood beside a scale card, photographed at a slant."""
    touch = np.zeros((384, 320), np.float32)
    cv2.ellipse(touch, (160, 190), (95, 120), 0, 0, 360, 1, -1)
    ink = (255.0 - demo_print("second")) * cv2.GaussianBlur(touch, (0, 0), 9) * 0.6
    grain = np.random.default_rng(0).normal(size=(1500, 1500)).astype(np.float32)
    grain = cv2.GaussianBlur(grain, (0, 0), 60, sigmaY=5)
    wood = np.clip(190 + 9 * grain / grain.std(), 0, 255)
    things = ((np.array(scale_card()), 508), 750, 750), ((np.rot90(255 - ink), 500), 930, 930)
    return photographed(
        tilted(scene(*things, shape=wood.shape, ppi=SURFACE_PPI, ground=wood), 10)[0]
    )


def parts_of(path):
    """The words of each part."""
    page = re.sub(r"(?s)<style>.*?</style>", "", Path(path).read_text())
    return [
        " ".join(html.unescape(re.sub(r"<[^>]*>", "", part)).split())
        for part in page.split('<section id="candidates">')
    ]


def test_from_a_mark_on_a_surface_to_a_report_and_an_exchange_file(ridgegate):
    save_strangers(Path("cards"), 21)
    Path("prints/first.png").rename("cards/SUSPECT.png")
    assert ridgegate("gallery import --data unit cards --force").status == 0
    Path("scene").mkdir()
    Image.fromarray(mark_on_a_table()).convert("RGB").save("scene/table.jpg", quality=92)

    (seen,) = ridgegate("run --mode field --data unit --source scene --once --json").records
    assert (seen["decision"], seen["ppi_source"]) == ("match", "scale")
    assert ridgegate("case label 1 --data unit --case C-7 --exhibit E1 --officer 41").status == 0
    (report,) = ridgegate("report case.html --data unit --case C-7 --json").records
    assert ridgegate("convert 1 mark.an2 --data unit").status == 0

    mark, candidates = parts_of("case.html")
    assert hashlib.sha256(Path("scene/table.jpg").read_bytes()).hexdigest() in mark
    assert "measured on a scale in the picture" in mark and "undo the tilt" in mark
    assert "SUSPECT" not in mark and "Score" not in mark
    assert "One candidate, SUSPECT, passes" in candidates
    assert "more than all 21 prints of the gallery's other subjects" in candidates
    assert re.search(
        r"the best of that many unrelated prints would do as well .*?\(p [=<] 0\.00", candidates
    )
    links = re.findall(r'(?:href|src)="([^"]{5})|url\(|<script', Path("case.html").read_text())
    assert set(links) == {"data:"}

    message = nistitl.Message()
    message.parse(Path("mark.an2").read_bytes())
    (features,), (image,) = message.iter(9), message.iter(13)
    assert image.SLC == "1" and int(image.THPS) == pytest.approx(SURFACE_PPI, rel=0.05)
    assert len(features._331) > 8
    with Gallery("unit") as gallery:
        sent = analyze(np.asarray(Image.open(io.BytesIO(image.DATA))), int(image.THPS), "mark")
        assert gallery.verify("SUSPECT", sent).decision == "match"
        exports = [e for e in gallery.custody.entries(seen["capture_ref"]) if "what" in e]
        assert not gallery.custody.verify().problems
    hashes = (hashlib.sha256(Path(f).read_bytes()).hexdigest() for f in ("case.html", "mark.an2"))
    assert [(e["what"], e["sha256"]) for e in exports] == list(
        zip(("report", "an2"), hashes, strict=True)
    )
    assert report["captures"] == [seen["capture_ref"]]


@pytest.fixture
def unit(ridgegate, demo_prints):
    """One subject, and a case of a mark, a blank and a capture without its image."""
    label = Label("<b>41</b>", "C", "{{ 7 * 7 }}")
    with Gallery("unit") as gallery:
        gallery.enroll("<script>A", demo_prints["first"])
        gallery.captures.add(
            "x\udcff.png", analyze(demo_print("second")[90:260, 80:240]), label=label
        )
        gallery.captures.add("blank", analyze(np.zeros((1, 1), np.uint8)), label=label)
        gallery.captures.add("gone", demo_prints["second"], label=label, keep_image=False)


def test_a_small_gallery_gives_no_p_and_typed_text_stays_text(ridgegate, unit):
    assert ridgegate("report out.html --data unit --case C").status == 0
    marks, candidates = parts_of("out.html")
    assert "synthetic prints" in candidates and "no figure for chance is given" in candidates
    assert not re.search(r"p [=<] \d|once in", candidates)
    assert "Officer: <b>41</b>" in marks and "{{ 7 * 7 }}" in marks and "<script>A" in candidates
    assert "<script" not in Path("out.html").read_text()
    assert "Not 1:1" in marks and "No image was kept" in marks
    assert "too few ridges or minutiae for a search" in candidates


def test_a_blind_report_holds_no_candidate(ridgegate, unit):
    assert ridgegate("report out.html --data unit --capture 1 --marks-only").status == 0
    (marks,) = parts_of("out.html")
    assert "Capture 1" in marks and "Capture 2" not in marks and "<script>A" not in marks


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("out.html --capture 9", "no capture 9"),
        ("out.html --case D", "case D has no marks"),
        ("absent/out.html --case C", "No such file"),
    ],
)
def test_a_report_that_fails_is_neither_written_nor_on_record(ridgegate, unit, options, cause):
    assert cause in ridgegate(f"report --data unit {options}").err
    with Gallery("unit") as gallery:
        assert "export" not in {entry["action"] for entry in gallery.custody.entries()}
    assert not list(Path().glob("*out*"))


def test_rarity_is_rounded_in_the_candidates_favour():
    assert frequency_text(1 / 38_000) == "about once in 30,000"
    assert (p_text(0.0004449), p_text(0.31), p_text(1e-8)) == (
        "p = 0.00044",
        "p = 0.31",
        "p < 0.000001",
    )


@pytest.mark.parametrize(
    "command",
    [
        "report unit/x.html --case C",
        "convert 1 unit/x.an2",
        "gallery record unit/x.zip --subject A",
    ],
)
def test_nothing_readable_is_written_into_the_data_folder(ridgegate, unit, command):
    assert "nothing readable belongs" in ridgegate(f"{command} --data unit").err
    assert not list(Path("unit").glob("x.*"))


def test_a_turn_is_given_the_shorter_way_round():
    assert turn_text(np.exp(-0.02j), mirrored=False) == "1° anticlockwise"
    assert turn_text(2j, mirrored=False) == "90° clockwise"
    assert turn_text(2j, mirrored=True) == "90° anticlockwise"


def test_every_box_lies_within_its_picture(ridgegate, demo_prints):
    with Gallery("unit") as gallery:
        gallery.enroll("A", demo_prints["first"])
        gallery.captures.add("whole", demo_prints["second"], label=Label())
    ridgegate("report out.html --data unit --capture 1")
    sides = 'width="(.*?)" height="(.*?)"'
    box = rf'<image [^>]* {sides}/>\s*<rect class="box" x="(.*?)" y="(.*?)" {sides}'
    boxes = np.array(re.findall(box, Path("out.html").read_text()), float)
    size, corner, extent = np.hsplit(boxes, 3)
    assert len(boxes) == 2 and (corner >= 0).all() and (corner + extent <= size + 1).all()
