import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from ridgegate import Enrolment, Gallery, analyze
from ridgegate.errors import EnrolmentError, StoreError, UnknownSubjectError, UsageError
from ridgegate.imaging.reading import read_picture
from ridgegate.store.captures import Receipt

ANN = "Ann O'Néill; DROP TABLE subjects"


@pytest.fixture
def gallery(tmp_path, demo_prints):
    with Gallery(tmp_path / "data") as gallery:
        gallery.enroll(ANN, demo_prints["first"], position="left-thumb")
        yield gallery


def named(lookup):
    return lookup.candidates[0].subject if lookup.decision == "match" else lookup.decision


def rows(gallery, table):
    with gallery.database.reading() as sql:
        return sql.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_decisions(gallery, demo_prints):
    for name, expected in ("second", ANN), ("stranger", "no_match"), ("smeared", "unusable"):
        assert named(gallery.identify(demo_prints[name])) == expected
        assert named(gallery.verify(ANN, demo_prints[name])) == expected
    assert gallery.identify(demo_prints["second"]).candidates[0].position == "left-thumb"
    with pytest.raises(UnknownSubjectError):
        gallery.verify("nobody", demo_prints["second"])


def test_ballprints_meet_only_ballprints(gallery, demo_files, demo_prints):
    foot = analyze(demo_files["second"], kind="ballprint")
    assert not gallery.identify(foot, force=True).candidates
    assert not gallery.verify(ANN, foot, force=True).candidates
    gallery.enroll("child", foot, force=True)
    assert [c.subject for c in gallery.identify(demo_prints["second"]).candidates] == [ANN]


def test_the_gate_and_the_duplicate_check_refuse_unless_forced(gallery, demo_prints):
    for name, cause in ("smeared", "too poor"), ("second", "enrolled already, as Ann"):
        with pytest.raises(EnrolmentError, match=cause):
            gallery.enroll("Bo", demo_prints[name])
    assert rows(gallery, "subjects") == 1
    gallery.enroll("Bo", demo_prints["smeared"], force=True)
    gallery.enroll("Bo", demo_prints["first"], force=True)
    assert gallery.identify(demo_prints["second"]).decision == "inconclusive"


def test_a_blank_picture_can_be_forced_in_and_matches_nothing(gallery, demo_prints):
    blank = analyze(np.full((300, 300), 255, np.uint8))
    gallery.enroll("blank", blank, force=True)
    assert gallery.identify(blank, force=True).decision == "unusable"
    assert named(gallery.identify(demo_prints["second"])) == ANN


def test_a_subject_gains_new_impressions_but_not_the_same_twice(gallery, demo_prints):
    gallery.enroll(f" {ANN} ".replace("é", "e\u0301"), demo_prints["second"])
    gallery.enroll(ANN, demo_prints["first"], position="left-thumb")
    assert [i.position for i in gallery.impressions(ANN)] == ["left-thumb", None]


def test_a_batch_finds_duplicates_within_itself(tmp_path, demo_prints):
    names = "first", "second", "stranger"
    with Gallery(tmp_path) as gallery:
        outcomes = gallery.enroll_many(Enrolment(name, demo_prints[name]) for name in names)
        assert isinstance(outcomes[1], EnrolmentError)
        assert gallery.impressions() == [outcomes[0], outcomes[2]]


@pytest.mark.parametrize("subject", ["", " ", "a\nb", "a\0", "x" * 201, "\udcff", 17])
def test_unfit_ids_are_refused(subject, demo_prints):
    with pytest.raises(UsageError, match="ID"):
        Enrolment(subject, demo_prints["first"])


def test_the_source_image_is_kept(gallery, demo_files, demo_prints):
    assert gallery.image(gallery.impressions()[0].impression) == demo_files["first"].read_bytes()
    grey = demo_prints["stranger"].picture.grey
    kept = gallery.image(gallery.enroll("Bo", analyze(grey, 500)).impression)
    assert np.array_equal(read_picture(kept).grey, grey)


def test_nothing_is_readable_on_the_card(gallery, demo_files):
    stored = b"".join(file.read_bytes() for file in gallery.folder.iterdir())
    for plain in b"DROP TABLE", b"SQLite format", demo_files["first"].read_bytes()[100:132]:
        assert plain not in stored


def test_changes_through_another_connection_are_seen(gallery, demo_prints):
    assert named(gallery.identify(demo_prints["second"])) == ANN
    with Gallery(gallery.folder) as other:
        other.erase(ANN)
        other.enroll("Bo", demo_prints["first"])
    assert [c.subject for c in gallery.identify(demo_prints["second"]).candidates] == ["Bo"]


def test_threads_share_a_gallery(gallery, demo_prints):
    with ThreadPoolExecutor(3) as pool:
        assert set(map(named, pool.map(gallery.identify, [demo_prints["second"]] * 6))) == {ANN}


def test_an_enrolment_survives_a_kill(gallery, demo_files, demo_prints):
    script = (
        "import os, sys, ridgegate\n"
        "gallery = ridgegate.Gallery(sys.argv[1])\n"
        "gallery.enroll('Bo', ridgegate.analyze(sys.argv[2]))\n"
        "os.kill(os.getpid(), 9)"
    )
    gallery.close()
    child = subprocess.run([sys.executable, "-c", script, gallery.folder, demo_files["stranger"]])
    assert child.returncode == -signal.SIGKILL
    with Gallery(gallery.folder) as reopened:
        assert named(reopened.identify(demo_prints["stranger"])) == "Bo"


def test_a_full_database_loses_nothing_and_recovers(gallery, demo_prints):
    with gallery.database.reading() as sql:
        sql.execute("PRAGMA max_page_count = 1")  # as large as it is now
    with pytest.raises(StoreError, match="full"):
        gallery.enroll("Bo", demo_prints["stranger"])
    assert (rows(gallery, "subjects"), named(gallery.identify(demo_prints["second"]))) == (1, ANN)


def test_what_was_rolled_back_is_not_found(gallery, demo_prints):
    with pytest.raises(KeyboardInterrupt), gallery.database.writing():
        gallery.enroll("Bo", demo_prints["stranger"])
        assert named(gallery.identify(demo_prints["stranger"])) == "Bo"
        raise KeyboardInterrupt
    gallery.enroll("Cy", demo_prints["second"], force=True)  # takes the number that Bo had
    assert gallery.identify(demo_prints["stranger"]).decision == "no_match"
    assert len(gallery.identify(demo_prints["second"]).candidates) == 2


def test_erasure_leaves_only_a_tombstone(gallery, demo_prints):
    own = gallery.captures.add("ann.png", demo_prints["second"], decision="match", subject=ANN)
    other = gallery.captures.add("caf\udce9.png", demo_prints["stranger"])
    gallery.erase(ANN)
    assert (gallery.folder / "gallery.db-wal").stat().st_size == 0
    for table in "subjects", "impressions", "images", "templates", "sketches":
        assert rows(gallery, table) == 0
    assert gallery.captures.find(own.capture_ref) is None
    assert gallery.captures.find(other.capture_ref).name == "caf\udce9.png"
    assert gallery.erased_at(ANN) and gallery.erased_at("Bo") is None
    assert gallery.identify(demo_prints["second"]).decision == "no_match"
    assert gallery.captures.add("late.png", demo_prints["second"], subject=ANN) == Receipt()


def test_new_models_rebuild_templates_and_resume(gallery, demo_files, demo_prints):
    gallery.enroll("Bo", analyze(demo_prints["stranger"].picture.grey, 500))
    ridges = replace(gallery.models["ridges"], sha256="retrained")
    newer = replace(gallery.models, by_role={**gallery.models.by_role, "ridges": ridges})

    def interrupt():
        raise KeyboardInterrupt

    with Gallery(gallery.folder, models=newer) as upgraded:
        with pytest.raises(KeyboardInterrupt):
            upgraded.rebuild_templates(after_each=interrupt)
        assert upgraded.rebuild_templates() == 1
        assert named(upgraded.identify(analyze(demo_files["second"], models=newer))) == ANN
        with pytest.raises(UsageError, match="other models"):
            upgraded.identify(demo_prints["second"])
    assert named(gallery.identify(demo_prints["stranger"])) == "Bo"  # rebuilt back, unasked
