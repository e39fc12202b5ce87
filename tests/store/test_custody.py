import json

import pytest

from ridgegate.store.bundles import back_up
from ridgegate.store.captures import Label


@pytest.fixture
def gallery(gallery, demo_prints, marked, tmp_path):
    nurse = gallery.staff.add("Noor", "1234")
    gallery.enroll("Ann Smith", demo_prints["first"], by=nurse)
    gallery.identify(demo_prints["second"])
    gallery.captures.add("x", marked(1), label=Label("PC Jones", "Mill Lane"), frame=b"frame")
    back_up(gallery, tmp_path / "backup")
    return gallery


def problems_after(gallery, statements):
    with gallery.database.writing() as sql:
        for statement in statements.split(";"):
            sql.execute(statement)
    return " ".join(gallery.custody.verify().problems)


def test_all_is_on_record_and_nobody_is_named(gallery):
    ann, digest = gallery.subject("Ann Smith").reference, gallery.impressions()[0].sha256
    gallery.erase("Ann Smith")
    entries, audit = gallery.custody.entries(), gallery.custody.verify()
    assert [e["action"] for e in entries][1:] == ["enrol", "identify", "capture", "export", "erase"]
    assert [e["action"] for e in gallery.custody.entries(ann)] == ["enrol", "identify", "erase"]
    assert gallery.staff.names()[entries[1]["by"]] == "Noor"
    assert (audit.problems, list(audit.heads.values())) == ((), [(6, entries[-1]["hash"])])
    for name in "Smith", "Jones", "Mill", "Noor", digest:
        assert name not in json.dumps(entries)


@pytest.mark.parametrize(
    ("statements", "finding"),
    [
        ("UPDATE custody SET entry = replace(entry, 'match', 'no_match')", "entry 3 was edited"),
        ("UPDATE custody SET entry = x'ff', signature = 'zz' WHERE serial = 3", "3 was edited"),
        ("DELETE FROM custody WHERE serial = 3", "entry 3 is missing"),
        ("DELETE FROM custody WHERE serial = 1", "entry 1 is missing"),
        ("DELETE FROM custody WHERE serial > 3", "entries 4 to 5 are missing"),
        ("DELETE FROM custody", "entries 1 to 5 are missing"),
        (
            "UPDATE custody SET serial = -serial WHERE serial IN (2, 3);"
            "UPDATE custody SET serial = 5 + serial WHERE serial < 0",
            "entry 3 was moved to place 2",
        ),
        ("UPDATE units SET public_key = hex(zeroblob(32))", "signature does not hold"),
        ("UPDATE blobs SET content = x'00' WHERE blob = 1", "impression"),
        ("UPDATE blobs SET content = x'00' WHERE blob = (SELECT frame FROM frames)", "frame"),
        ("DELETE FROM captures", "is gone"),
        ("DELETE FROM impressions", "is gone"),
        ("UPDATE captures SET exhibit = 'knife'", "this label"),
    ],
)
def test_tampering_is_found(gallery, statements, finding):
    assert finding in problems_after(gallery, statements)


def test_later_entries_do_not_hide_a_cut_end(gallery):
    problems_after(gallery, "DELETE FROM custody WHERE serial = 5")
    gallery.custody.record("export")
    assert "entry 5 is missing" in gallery.custody.verify().problems[0]


def test_only_a_noted_hash_finds_a_cut_that_took_the_head_file_too(gallery):
    (head,) = gallery.custody.verify().heads.values()
    assert gallery.custody.verify([head.hash]).problems == ()
    next(gallery.folder.glob("unit/*.head")).unlink()
    assert problems_after(gallery, "DELETE FROM custody WHERE serial = 5") == ""
    assert "no entry has the hash" in gallery.custody.verify([head.hash]).problems[0]
