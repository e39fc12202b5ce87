import io
import zipfile
from pathlib import Path

import pytest

from ridgegate import Gallery
from ridgegate.store import keys
from ridgegate.store.captures import Label
from ridgegate.store.sealed import SealedCaptures


@pytest.fixture
def enrolled(ridgegate):
    ridgegate("enroll --data unit --subject A prints/first.png")


def test_a_protected_key_and_its_recovery_copy_open_one_gallery(ridgegate, monkeypatch):
    monkeypatch.setattr(keys, "PASSPHRASE_COST", 2**10)
    Path("phrase").write_text("a long enough phrase\r\n")
    monkeypatch.setenv("RIDGEGATE_PASSPHRASE_FILE", "phrase")
    create = "key create --key unit/key --passphrase --recovery safe/key --data unit"
    assert [ridgegate(create).out[:4] for _ in range(2)] == ["made", "kept"]
    assert not Path("unit/unit").exists()  # an image of this card can still be cloned
    assert ridgegate("enroll --data unit --key unit/key --subject A prints/first.png").status == 0
    monkeypatch.delenv("RIDGEGATE_PASSPHRASE_FILE")
    assert "passphrase is needed" in ridgegate("gallery list --data unit --key unit/key").err
    ridgegate("key copy stick/key --key safe/key")
    assert ridgegate("gallery list --data unit --key stick/key").out.startswith("A ")
    assert ridgegate("key create --key new --data unit").status == 1 and not Path("new").exists()


def test_backing_up_restoring_and_merging(ridgegate, enrolled):
    assert [ridgegate("gallery backup --data unit all").status for _ in range(2)] == [0, 2]
    assert ridgegate("gallery restore --data new --key lost all").status == 1
    assert not Path("new").exists() and not Path("lost").exists()
    assert ridgegate("gallery restore --data new all").out.startswith("1 subject added")
    ridgegate("key create --key shared")
    ridgegate("gallery export --data unit --bundle-key shared some")
    ridgegate("enroll --data far --key far.key --subject B prints/second.png")
    merge = "gallery merge --data far --key far.key --bundle-key shared some --json"
    assert ridgegate(merge).records[0]["duplicates"][0]["other"] == "B"
    assert ridgegate("gallery check --data far --key far.key").status == 0


def test_correcting_exporting_and_retaining(ridgegate, enrolled):
    ridgegate("gallery rename --data unit --subject A B")
    ridgegate("gallery record --data unit --subject B b.zip")
    assert "record.json" in zipfile.ZipFile("b.zip").namelist()
    assert ridgegate("gallery retention --data unit --days 30 --erase").out.splitlines() == [
        "kept for 30 days: 0 subjects due",
        "erased 0 subjects",
    ]
    assert ridgegate("gallery rebuild --data unit").out == "rebuilt 0 templates\n"


def test_a_case_from_its_elimination_prints_to_its_erasure(ridgegate, demo_prints):
    ridgegate("enroll --data unit --subject owner --case B-7 prints/first.png")
    identify = "identify --data unit prints/second.png"
    assert "match owner" in ridgegate(f"{identify} --case B-7").out
    assert "no_match" in ridgegate(identify).out and ridgegate(f"{identify} --case B7").status == 2
    SealedCaptures(Path("unit")).add("x", demo_prints["second"], label=Label())
    assert ridgegate("case label --data unit 2 --case B-7").status == 2
    ridgegate("case label --data unit 001 --case B-7 --exhibit door")
    ridgegate("case export --data unit --case B-7 out")
    ridgegate("case erase --data unit --case B-7")
    ridgegate("gallery restore --data lab out")
    assert ridgegate("case list --data unit").out == ""
    assert "B-7  door" in ridgegate("case list --data lab --case B-7").out


def test_staff(ridgegate, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("1234\n5678\n9999\n"))
    for command in "add Sam --supervisor", "add Noor", "pin Sam", "remove Noor":
        assert ridgegate(f"staff {command} --data unit").status == 0
    assert [member["name"] for member in ridgegate("staff list --data unit --json").records] == [
        "Sam"
    ]
    with Gallery("unit") as gallery:
        assert gallery.staff.sign_in("Sam", "9999").role == "supervisor"


def test_a_record_never_replaces_the_key(ridgegate, enrolled, default_key):
    before = default_key.read_bytes()
    result = ridgegate(f"gallery record --data unit --subject A --overwrite {default_key}")
    assert result.status == 2 and default_key.read_bytes() == before


def test_a_mistyped_folder_or_case_does_not_pass_in_silence(ridgegate, default_key):
    enroll = "enroll --data unti --subject A prints/first.png"
    assert f"new gallery in unti. Keep a copy of its key, {default_key}" in ridgegate(enroll).err
    assert ridgegate(enroll).err == ""
    assert "there is no case B7" in ridgegate("case list --data unti --case B7").err
