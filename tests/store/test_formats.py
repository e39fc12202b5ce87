"""Stores that earlier releases wrote must open whole.

`python tests/store/test_formats.py` writes the store of a new format version. Its prints are the
demo's, which are synthetic; its keys guard nothing.
"""

import shutil
from importlib.resources import files
from pathlib import Path

import pytest

from ridgegate import Gallery, analyze
from ridgegate.store.bundles import export_gallery
from ridgegate.store.captures import Label
from ridgegate.store.keys import create_key, read_key
from ridgegate.store.merging import merge
from ridgegate.store.schema import FORMAT_VERSION
from ridgegate.store.score_log import ScoreLog
from ridgegate.store.sealed import SealedCaptures
from ridgegate.store.subjects import Consent

STORES = Path(__file__).with_name("formats")
PASSPHRASE = "this guards nothing"
LABEL = Label("officer", "case 1", "door")


def write_store(folder):
    demo = files("ridgegate.cli") / "demo_prints"
    first, stranger = (analyze(demo / f"{name}.png") for name in ("first", "stranger"))
    scrap = analyze(first.picture.grey[200:264, 150:214], 500)
    create_key(folder / "key", PASSPHRASE)
    with Gallery(folder / "store", read_key(folder / "key", PASSPHRASE)) as gallery:
        nurse = gallery.staff.add("nurse", "1234")
        gallery.retention.set(3650)
        prints, held = [(first, "left-thumb")], [(scrap, None)]
        gallery.enroll_together("A-17", prints, held=held, consent=Consent("guardian"), by=nurse)
        gallery.enroll("erased", scrap, force=True)
        export_gallery(gallery, folder / "gallery.ridgegate")
        gallery.erase("erased")
        gallery.enroll("householder", stranger, case=LABEL.case)
        receipt = gallery.captures.add("kept", scrap, label=LABEL, frame=b"frame")
        ScoreLog(gallery.folder).append({"capture_ref": receipt.capture_ref})
        SealedCaptures(gallery.folder).add("sealed", scrap, retake_of=receipt.capture_ref)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_store_of_each_format_opens_whole(version, tmp_path):
    folder = shutil.copytree(STORES / str(version), tmp_path / "copy")
    key = read_key(folder / "key", PASSPHRASE)
    with Gallery(folder / "store", key, create=False) as gallery:
        nurse = gallery.staff.sign_in("nurse", "1234")
        assert gallery.custody.entries(nurse.reference) and gallery.retention.days == 3650
        assert gallery.subject("A-17").consents[0].guardian == "guardian"
        assert [(i.subject, i.position, i.held, i.case) for i in gallery.impressions()] == [
            ("A-17", "left-thumb", False, None),
            ("A-17", None, True, None),
            ("householder", None, False, "case 1"),
        ]
        gallery.rebuild_templates()
        for impression in gallery.impressions()[::2]:
            found = gallery.identify(gallery.analysis(impression.impression), case=impression.case)
            assert (found.decision, found.candidates[0].subject) == ("match", impression.subject)
        assert gallery.take_in_sealed() == 1
        (record,), (kept, retake) = (
            ScoreLog(gallery.folder).scores.records(),
            gallery.captures.all(),
        )
        assert record["capture_ref"] == kept.reference == retake.retake_of
        assert (kept.label, gallery.captures.frame(kept.reference)) == (LABEL, b"frame")
        report = merge(gallery, folder / "gallery.ridgegate")
        assert (report.known, report.kept_out) == (1, 1) and gallery.erased_at("erased")
        assert (gallery.check(), gallery.custody.verify().problems) == ([], ())


if __name__ == "__main__":
    (STORES / str(FORMAT_VERSION)).mkdir(parents=True)
    write_store(STORES / str(FORMAT_VERSION))
