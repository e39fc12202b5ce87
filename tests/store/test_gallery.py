import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from ridgegate import Enrolment, Gallery, analyze
from ridgegate.errors import EnrolmentError, StoreError, UnknownSubjectError, UsageError
from ridgegate.imaging.reading import read_picture
from ridgegate.store.subjects import Consent

ANN = "Ann O'Néill; DROP TABLE subjects"


@pytest.fixture
def gallery(gallery, demo_prints):
    gallery.enroll(ANN, demo_prints["first"], position="left-thumb")
    return gallery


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


def test_changes_through_another_connection_are_seen(gallery, demo_prints):
    assert named(gallery.identify(demo_prints["second"])) == ANN
    with Gallery(gallery.folder) as other:
        other.erase(ANN)
        other.enroll("Bo", demo_prints["first"])
    assert [c.subject for c in gallery.identify(demo_prints["second"]).candidates] == ["Bo"]


def test_threads_share_a_gallery(gallery, demo_prints):
    with ThreadPoolExecutor(3) as pool:
        assert set(map(named, pool.map(gallery.identify, [demo_prints["second"]] * 6))) == {ANN}


def test_what_was_rolled_back_is_not_found(gallery, demo_prints):
    with pytest.raises(KeyboardInterrupt), gallery.database.writing():
        gallery.enroll("Bo", demo_prints["stranger"])
        assert named(gallery.identify(demo_prints["stranger"])) == "Bo"
        raise KeyboardInterrupt
    gallery.enroll("Cy", demo_prints["second"], force=True)  # takes the number that Bo had
    assert gallery.identify(demo_prints["stranger"]).decision == "no_match"
    assert len(gallery.identify(demo_prints["second"]).candidates) == 2


def test_a_child_is_enrolled_with_consent_and_a_reference_for_each_foot(gallery, marked):
    nurse = gallery.staff.add("Nurse", "1234")
    shots = [("left-foot", 0.5), ("left-foot", 0.9), ("left-foot", 0.9), ("right-foot", 0.1)]
    prints = [(replace(marked(n), ev=ev), foot) for n, (foot, ev) in enumerate(shots)]
    held = [(replace(marked("held"), ev=1.0), "right-foot")]
    stored = gallery.enroll_together(
        "child", prints, held=held, consent=Consent(" Zoë ", "mother"), new=True, by=nurse
    )
    assert [i.is_reference for i in stored] == [False, True, False, True, False]
    (consent,) = gallery.subject("child").consents
    assert (consent.guardian, consent.relation, consent.witness) == ("Zoë", "mother", "Nurse")
    with pytest.raises(EnrolmentError, match="already"):
        gallery.enroll_together("child", [], new=True)
    assert gallery.enroll_together("later", [], consent=Consent()) == []
    assert gallery.subjects() == [ANN, "child", "later"]


def test_enrolling_together_is_all_or_nothing(gallery, marked, monkeypatch):
    def room_for_one(needed_bytes):
        if gallery.impressions("child"):
            raise StoreError("the disk is full")

    monkeypatch.setattr(gallery.database, "require_room", room_for_one)
    entries = gallery.custody.entries()
    with pytest.raises(StoreError):
        gallery.enroll_together("child", [(marked(1), None), (marked(2), None)], consent=Consent())
    assert (gallery.subjects(), gallery.custody.entries()) == ([ANN], entries)
    assert gallery.custody.verify().problems == ()


def test_what_is_held_apart_is_compared_only_once_released(gallery, demo_prints):
    other = demo_prints["stranger"]
    (held,) = gallery.enroll_together(ANN, [], held=[(other, None)])
    assert named(gallery.identify(other)) == named(gallery.verify(ANN, other)) == "no_match"
    gallery.release(held.impression)
    assert named(gallery.identify(other)) == named(gallery.verify(ANN, other)) == ANN
    gallery.discard(held.impression)
    assert named(gallery.identify(other)) == named(gallery.verify(ANN, other)) == "no_match"


def test_verifying_keeps_to_the_position_and_allows_for_several_tries(gallery, demo_prints):
    verify = partial(gallery.verify, ANN, demo_prints["second"])
    assert named(verify(position="left-thumb")) == ANN
    assert named(verify(position="right-thumb")) == "inconclusive"
    assert verify(tries=60).threshold > verify().threshold


def test_the_warning_of_a_duplicate_leaves_no_trace(gallery, demo_prints):
    entries = gallery.custody.entries()
    assert [c.subject for c in gallery.duplicates("Bo", demo_prints["second"])] == [ANN]
    assert gallery.duplicates(ANN, demo_prints["second"]) == ()
    assert gallery.custody.entries() == entries


def test_an_id_can_be_corrected_but_not_to_one_that_is_taken(gallery, demo_prints):
    gallery.enroll("Bo", demo_prints["stranger"])
    gallery.rename(ANN, " Anne")
    assert named(gallery.identify(demo_prints["second"])) == "Anne"
    with pytest.raises(EnrolmentError, match="already"):
        gallery.rename("Anne", "Bo")
    assert ANN not in gallery and gallery.erased_at(ANN) is None


def test_elimination_prints_are_searched_within_their_case_only(gallery, demo_prints):
    householder = demo_prints["stranger"]
    gallery.enroll("householder", householder, case="7")
    gallery.enroll("neighbour", householder, case="8")  # no duplicate: it is another case
    found = [named(gallery.identify(householder, case=case)) for case in ("7", "8", "9", None)]
    assert found == ["householder", "neighbour", "no_match", "no_match"]
    assert named(gallery.identify(demo_prints["second"], case="7")) == ANN
    assert (gallery.searched("mark", "7"), gallery.searched("mark")) == (2, 1)
    assert [r.subject for r in gallery.references("print")] == [ANN]
    for case in "8", None:
        with pytest.raises(EnrolmentError, match="for case 7"):
            gallery.enroll("householder", householder, case=case, force=True)


def test_a_cohort_has_one_print_for_each_other_subject(gallery, marked):
    for subject in "abc":
        gallery.enroll_together(subject, [(marked(1), None), (marked(2), None)])
    cohort = [r.subject for r in gallery.references("mark", without=[ANN])]
    assert sorted(cohort) == list("abc")
    assert [r.subject for r in gallery.references("mark", without=[ANN], limit=2)] == cohort[:2]


def test_a_subjects_record_holds_theirs_and_nobody_elses(gallery, demo_files, demo_prints):
    gallery.enroll("Bo", demo_prints["stranger"])
    gallery.enroll_together(ANN, [], consent=Consent("Zoë"))
    gallery.captures.add("x", demo_prints["second"], subject=ANN)
    archive = zipfile.ZipFile(io.BytesIO(gallery.export_subject(ANN)))
    record = json.loads(archive.read("record.json"))
    images = [archive.read(each["file"]) for each in record["impressions"] + record["captures"]]
    assert images == [demo_files[name].read_bytes() for name in ("first", "second")]
    assert len(archive.namelist()) == 3 and archive.namelist()[0].endswith("left-thumb.png")
    assert record["consents"][0]["guardian"] == "Zoë"
    assert [e["action"] for e in record["custody"]] == ["enrol", "consent", "capture", "export"]
