import threading

import numpy as np
import pytest
from PIL import Image
from ward import ballprint, frame, until

from ridgegate import analyze, compare
from ridgegate.cli import main
from ridgegate.errors import StoreError
from ridgegate.hardware.frames import Shot
from ridgegate.imaging.reading import read_picture
from ridgegate.lookup import threshold_for
from ridgegate.modes.kiosk.foot import only_the_foot
from ridgegate.store.database import Database

LEFT, RIGHT, STRANGER = 0, 1, 2


def feet_of(gallery, subject):
    return [(i.position, i.held) for i in gallery.impressions(subject)]


def begin(kiosk, subject):
    kiosk.do("scan", id=subject)
    assert kiosk.do("consent", "mother") == "feet"


def test_six_of_a_foot_are_kept_and_the_best_is_the_reference(nurse, gallery):
    assert nurse.enrol("NB-1", [frame(LEFT, n) for n in range(7)], [frame(RIGHT)]) == "saved"
    assert feet_of(gallery, "NB-1") == [("left-foot", False)] * 6 + [("right-foot", False)]
    left = gallery.impressions("NB-1")[:6]
    assert [i.ev for i in left if i.is_reference] == [max(i.ev for i in left)]
    (consent,) = gallery.subject("NB-1").consents
    assert (consent.relation, consent.witness) == ("mother", "Nurse")
    assert len(nurse.scores) == 7


def test_a_check_confirms_the_child_and_never_names_another(nurse):
    nurse.enrol("NB-1", [frame(LEFT)])
    nurse.enrol("NB-2", [frame(STRANGER)])
    nurse.do("scan", id="NB-1")
    nurse.do("check")
    assert nurse.show(frame(STRANGER, 1), frame(STRANGER, 2)) == "check"
    assert nurse.show(frame(STRANGER, 3)) == "checked"
    assert "Could not confirm: check the wristband" in nurse.text
    assert "NB-2" not in nurse.html
    nurse.do("check")
    nurse.show(frame(LEFT, 1))
    assert "Confirmed NB-1" in nurse.text


def test_try_later_keeps_the_consent_and_asks_for_it_only_once(nurse, gallery):
    nurse.enrol("NB-1")
    assert "The consent is saved" in nurse.text
    nurse.do("scan", id="NB-1")
    assert "Check identity" not in nurse.text
    assert nurse.do("add") == "feet"
    nurse.show(frame(LEFT))
    nurse.do("finish")
    assert feet_of(gallery, "NB-1") == [("left-foot", False)]


def test_a_child_enrolled_without_consent_is_asked_for_it(nurse, gallery):
    gallery.enroll("NB-1", analyze(ballprint(LEFT), kind="ballprint"), force=True)
    nurse.do("scan", id="NB-1")
    assert nurse.do("add") == "consent"
    assert nurse.do("consent", "other guardian") == "guardian"
    assert "name" in nurse.refusal("/do/guardian", name=" ")
    nurse.do("guardian", name="Guardian")
    nurse.do("finish")
    assert [consent.guardian for consent in gallery.subject("NB-1").consents] == ["Guardian"]


def test_a_poor_print_is_allowed(nurse, gallery, monkeypatch):
    monkeypatch.setitem(nurse.unit.models["ev"].thresholds, "accept", 2.0)
    nurse.enrol("NB-1", [frame(LEFT)])
    assert "1 impression saved, all poor" in nurse.text
    assert feet_of(gallery, "NB-1") == [("left-foot", False)]


def test_the_first_foot_is_not_taken_for_the_second(nurse):
    begin(nurse, "NB-1")
    nurse.show(frame(LEFT))
    nurse.do("other_foot")
    nurse.show(frame(LEFT, 1))
    assert "RIGHT FOOT: 0 of 6 That is the left foot again" in nurse.text


def test_another_childs_foot_among_the_takes_is_held_apart_and_confirms_nobody(nurse, gallery):
    begin(nurse, "NB-1")
    nurse.show(frame(STRANGER), frame(LEFT), frame(LEFT, 1))
    assert "may not all be one foot" in nurse.text and nurse.text.count("Differs") == 1
    nurse.do("finish")
    assert feet_of(gallery, "NB-1") == [("left-foot", False)] * 2 + [("left-foot", True)]
    nurse.do("scan", id="NB-1")
    nurse.do("check")
    nurse.show(*(frame(STRANGER, take) for take in (1, 2, 3)))
    assert "Could not confirm" in nurse.text


def test_with_no_majority_among_the_takes_none_is_trusted(nurse, gallery):
    nurse.enrol("NB-1", [frame(LEFT), frame(STRANGER)], [frame(RIGHT)])
    assert feet_of(gallery, "NB-1") == [("right-foot", False), *[("left-foot", True)] * 2]


def test_accented_capitals_make_no_second_child(nurse):
    nurse.enrol("\u00c9-1", [frame(LEFT)])
    assert nurse.do("scan", id="\u00e9-1") == "child"


def test_the_log_says_whom_a_check_confirmed(nurse, gallery, capsys):
    nurse.enrol("NB-1", [frame(LEFT)])
    nurse.do("scan", id="NB-1")
    nurse.do("check")
    nurse.show(frame(LEFT, 1))
    with pytest.raises(SystemExit):
        main(["log", "--data", str(gallery.folder)])
    assert "match NB-1" in capsys.readouterr().out


def test_a_foot_can_be_done_again(nurse, gallery):
    begin(nurse, "NB-1")
    nurse.show(frame(RIGHT), frame(RIGHT, 1))
    nurse.do("again")
    nurse.show(frame(LEFT))
    nurse.do("finish")
    assert feet_of(gallery, "NB-1") == [("left-foot", False)]


def test_a_foot_under_another_id_gives_a_warning_that_names_nobody(nurse, gallery):
    nurse.enrol("NB-1", [frame(LEFT)])
    assert nurse.enrol("NB-2", [frame(LEFT, 1)]) == "duplicate"
    assert "NB-1" not in nurse.html
    assert gallery.subjects() == ["NB-1"]
    nurse.do("save")
    assert gallery.subjects() == ["NB-1", "NB-2"]


def test_later_impressions_that_do_not_verify_are_held_apart(nurse, gallery):
    nurse.enrol("NB-1", [frame(LEFT)])
    nurse.enrol("NB-1", [frame(STRANGER)], [frame(RIGHT)])
    assert "Could not confirm: check the wristband" in nurse.text
    assert feet_of(gallery, "NB-1")[1:] == [("left-foot", True), ("right-foot", True)]
    nurse.do("scan", id="NB-1")
    nurse.do("check")
    assert nurse.show(frame(STRANGER, 1)) == "check"


def test_a_foot_that_verifies_vouches_for_one_not_yet_enrolled(nurse, gallery):
    nurse.enrol("NB-1", [frame(LEFT)])
    nurse.enrol("NB-1", [frame(LEFT, 1), frame(STRANGER)], [frame(RIGHT)])
    added = feet_of(gallery, "NB-1")[1:]
    assert sorted(added) == [("left-foot", False), ("left-foot", True), ("right-foot", False)]


@pytest.mark.parametrize("leaving", ["home", "lock"])
def test_an_abandoned_enrolment_leaves_nothing(nurse, gallery, leaving):
    gallery.enroll("NB-0", analyze(ballprint(LEFT), kind="ballprint"), force=True)
    custody = gallery.custody.entries()
    assert nurse.enrol("NB-1", [frame(LEFT, 1)]) == "duplicate"
    nurse.do(leaving)
    assert gallery.subjects() == ["NB-0"]
    assert gallery.custody.entries() == custody
    assert nurse.scores == []


def test_a_picture_still_being_analysed_does_not_pass_to_the_next_child(nurse, monkeypatch):
    begun, go_on, prints = threading.Event(), threading.Event(), nurse.unit.prints

    def slowly(shot):
        begun.set()
        go_on.wait()
        return prints(shot)

    monkeypatch.setattr(nurse.unit, "prints", slowly)
    begin(nurse, "NB-1")
    nurse.source.put(Shot("first child", frame(LEFT), chosen=True))
    until(begun.is_set)
    nurse.do("home")
    begin(nurse, "NB-2")
    go_on.set()
    nurse.show()
    assert "0 of 6" in nurse.text
    assert nurse.request("/preview").status == 204


def test_a_file_left_over_from_one_child_is_not_the_next_childs(nurse, tmp_path):
    begin(nurse, "NB-1")
    Image.fromarray(frame(LEFT)).save(file := tmp_path / "late.png")
    nurse.do("home")
    begin(nurse, "NB-2")
    nurse.show(file)
    assert "0 of 6 A picture from before this child" in nurse.text


def test_a_folder_is_not_played_again_after_a_restart(gallery, start, tmp_path):
    (folder := tmp_path / "pictures").mkdir()
    Image.fromarray(frame(LEFT)).save(folder / "foot.png")
    for subject, outcome in ("NB-1", "1 of 6"), ("NB-2", "0 of 6 A picture from before"):
        kiosk = start(source=str(folder))
        kiosk.sign_in("Nurse")
        begin(kiosk, subject)
        until(lambda k=kiosk: k.look() and "0 of 6 Put the ball" not in k.text)
        assert outcome in kiosk.text
        kiosk.close()


def test_a_touch_meant_for_an_earlier_page_does_nothing(nurse, gallery):
    begin(nurse, "NB-1")
    earlier = nurse.token
    nurse.do("home")
    begin(nurse, "NB-2")
    assert nurse.do("finish", page=earlier) == "feet"
    assert gallery.subjects() == []


def test_only_the_foot_is_stored(nurse, gallery, tmp_path):
    scene = frame(LEFT)
    scene[:130, :230] = 0  # something else in the picture, up to the foot's corner
    begin(nurse, "NB-1")
    Image.fromarray(scene).save(file := tmp_path / "photo.jpg", quality=95, comment="ward 5")
    nurse.show(file)
    nurse.do("finish")
    (impression,) = gallery.impressions("NB-1")
    image = gallery.image(impression.impression)
    stored = read_picture(image).grey
    assert b"ward 5" not in image
    assert max(stored.shape) < 480
    assert stored[:20, :20].min() > 40
    rebuilt = gallery.analysis(impression.impression)
    assert compare(rebuilt, analyze(ballprint(LEFT, 1), kind="ballprint")).score > threshold_for(1)


def test_the_cut_analysis_still_describes_its_picture():
    whole = analyze(frame(LEFT), kind="ballprint")
    cut = only_the_foot(whole)
    under = [[a.picture.grey[int(m.y), int(m.x)] for m in a.minutiae] for a in (whole, cut)]
    assert under[0] == under[1] != []
    assert cut.quality_map()[1].sum() == pytest.approx(whole.quality_map()[1].sum(), rel=0.01)


def test_ridges_beside_the_ring_are_not_the_foot(nurse):
    finger = frame(STRANGER, shape=(700, 1500), centre=(250, 200))
    both = np.minimum(finger, frame(LEFT, shape=finger.shape))
    begin(nurse, "NB-1")
    nurse.show(finger)
    assert "0 of 6" in nurse.text
    nurse.show(both)
    nurse.do("finish")
    nurse.do("scan", id="NB-1")
    nurse.do("check")
    assert nurse.show(frame(LEFT, 1)) == "checked"


def test_a_picture_without_ridges_or_a_damaged_one_is_not_kept(nurse, tmp_path):
    begin(nurse, "NB-1")
    nurse.show(np.full((600, 800), 180, np.uint8))
    assert "0 of 6 No clear ridges" in nurse.text
    (damaged := tmp_path / "damaged.png").write_bytes(b"\x89PNG")
    nurse.show(damaged)
    assert "0 of 6 That picture cannot be read" in nurse.text


def test_a_save_that_fails_can_be_tried_again(nurse, gallery, monkeypatch):
    def full(*_):
        raise StoreError("the disk is full")

    begin(nurse, "NB-1")
    nurse.show(frame(LEFT))
    with monkeypatch.context() as patch:
        patch.setattr(Database, "require_room", full)
        assert nurse.refusal("/do/finish") == "The disk is full"
    assert gallery.subjects() == []
    nurse.do("finish")
    assert feet_of(gallery, "NB-1") == [("left-foot", False)]


def test_caps_lock_and_spaces_make_no_second_child(nurse):
    nurse.enrol("NB-1")
    assert nurse.do("scan", id=" nb-1 ") == "child"
    assert "NB-1" in nurse.text
    assert "1 to 200" in nurse.refusal("/do/scan", id=" ")
