from dataclasses import replace

import pytest

from ridgegate import analyze
from ridgegate.errors import GalleryKeyError
from ridgegate.store.captures import Label
from ridgegate.store.keys import create_key
from ridgegate.store.sealed import SealedCaptures

FRAME = b"the whole frame" * 100


def test_a_capture_keeps_its_label_its_frame_and_its_resolution(gallery, demo_prints):
    mark = replace(analyze(demo_prints["first"].picture.grey, 480, "mark"), ppi_source="scale")
    label = Label("PC 12", "B-7", "window")
    add = gallery.captures.add
    one, two = (
        add("caf\udce9", mark, label=label, frame=FRAME, details={"box": [n]}) for n in (1, 2)
    )
    capture = gallery.captures.find(two.capture_ref)
    assert (capture.name, capture.label, capture.details) == ("caf\udce9", label, {"box": [2]})
    assert gallery.captures.original(one.capture_ref) == FRAME
    again = gallery.capture_analysis(one.capture_ref)
    assert (again.ppi, again.ppi_source, again.ev) == (480, "scale", mark.ev)
    assert (gallery.captures.cases(), len(gallery.captures.all("B-7"))) == (["B-7"], 2)


def test_numbered_captures_are_labelled_later_with_their_retakes(gallery, marked):
    captures = gallery.captures
    first = captures.add("a", marked(1), label=Label(officer="PC 12"))
    captures.add("b", marked(2), label=Label(), retake_of=first.capture_ref)
    captures.add("c", marked(3), label=Label())
    captures.add("d", marked(4), keep_image=False)
    assert [capture.number for capture in captures.all()] == [1, 1, 2, None]
    captures.relabel(first.capture_ref, Label(case="B-7"))
    assert [c.label for c in captures.all("B-7")] == [Label("PC 12", "B-7"), Label(case="B-7")]
    assert gallery.custody.verify().problems == ()


def test_captures_are_sealed_without_the_key_and_taken_in_with_it(gallery, marked, on_the_card):
    gallery.captures.add("a", marked("before"), label=Label())
    sealed = SealedCaptures(gallery.folder)
    first = sealed.add("b", marked("secret"), label=Label(case="secret"), frame=b"secret frame")
    retake = SealedCaptures(gallery.folder).add("c", marked(2), retake_of=first.capture_ref)
    assert (len(sealed), first.number, retake.number) == (2, 2, 2)
    assert b"secret" not in b"".join(on_the_card(gallery).values())
    left_by_a_power_cut = {file: file.read_bytes() for file in sealed.folder.iterdir()}
    assert (gallery.take_in_sealed(), len(sealed)) == (2, 0)
    for file, content in left_by_a_power_cut.items():
        file.write_bytes(content)
    assert (gallery.take_in_sealed(), len(sealed)) == (0, 0)
    kept = [(capture.name, capture.was_sealed) for capture in gallery.captures.all()]
    assert kept == [("a", False), ("b", True), ("c", True)]
    assert gallery.captures.frame(first.capture_ref) == b"secret frame"
    assert gallery.custody.verify().problems == ()


@pytest.mark.parametrize("length", [0, 20, 2000])
def test_a_damaged_sealed_capture_costs_only_itself(gallery, marked, caplog, length):
    sealed = SealedCaptures(gallery.folder)
    for name in "ab":
        sealed.add(name, marked(name))
    first = min(sealed.folder.iterdir())
    first.write_bytes(first.read_bytes()[:length])
    assert gallery.take_in_sealed() == 1
    assert "damaged" in caplog.text and first.with_suffix(".unreadable").exists()


def test_sealing_needs_an_owner(tmp_path, marked):
    assert not SealedCaptures(tmp_path).possible
    with pytest.raises(GalleryKeyError, match="never been opened"):
        SealedCaptures(tmp_path).add("a", marked(1))


def test_a_folder_that_lost_its_database_takes_no_other_key(gallery, open_gallery, tmp_path):
    gallery.close()
    (gallery.folder / "gallery.db").unlink()
    create_key(tmp_path / "other")
    for name, cause in ("other", "is not the key"), ("missing", "cannot read"):
        with pytest.raises(GalleryKeyError, match=cause):
            open_gallery("data", tmp_path / name)
