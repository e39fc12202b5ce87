"""The slips that people make at the keyboard must not mix up whose a print is."""

import shutil
from pathlib import Path

import pytest

from ridgegate import Gallery
from ridgegate.errors import EnrolmentError, UsageError


@pytest.fixture(autouse=True)
def enrolled(ridgegate):
    ridgegate("enroll --data d --subject A-17 --position left-thumb prints/first.png")


def subjects():
    with Gallery("d") as gallery:
        return [impression.subject for impression in gallery.impressions()]


def test_a_stranger_does_not_join_a_finger_that_is_enrolled(ridgegate):
    enrol = "enroll --data d --subject A-17 --position"
    refused = ridgegate(f"{enrol} left-thumb prints/stranger.png")
    assert refused.status == 1 and "does not match the left-thumb" in refused.err
    assert ridgegate(f"{enrol} left-thumb prints/second.png").status == 0
    assert ridgegate(f"{enrol} left-index prints/stranger.png").status == 0
    assert subjects() == ["A-17"] * 3


def test_one_impression_can_be_taken_out_again(ridgegate):
    ridgegate("enroll --data d --subject A-17 prints/stranger.png")
    assert "impression 2" in ridgegate("gallery list --data d").out
    assert ridgegate("gallery discard --data d --subject A-17 3").status == 2
    assert ridgegate("gallery discard --data d --subject A-17 2").status == 0
    found = ridgegate("identify --data d prints/stranger.png prints/second.png --json").records
    assert [record["decision"] for record in found] == ["no_match", "match"]


def test_other_capitals_make_no_second_subject_and_hide_nobody(ridgegate):
    refused = ridgegate("enroll --data d --subject a-17 prints/stranger.png --force")
    assert refused.status == 1 and "differs only in capitals" in refused.err
    assert "did you mean A-17?" in ridgegate("gallery erase --data d --subject a-17").err
    ridgegate("enroll --data d --subject B prints/stranger.png")
    assert ridgegate("gallery rename --data d --subject B a-17").status == 1
    assert ridgegate("gallery rename --data d --subject A-17 a-17").status == 0
    assert subjects() == ["B", "a-17"]


def test_spaces_that_look_the_same_are_the_same(demo_prints):
    with Gallery("d") as gallery:
        gallery.enroll("B\u00a01", demo_prints["stranger"])
        assert "B 1" in gallery and "B  1" in gallery
        with pytest.raises(EnrolmentError):
            gallery.enroll_together("b 1", [])


def test_an_import_takes_no_year_for_an_id_and_brings_back_nobody(ridgegate):
    for source, path in ("stranger", "2024/batch/X"), ("second", "a-17"):
        Path("cards", path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(f"prints/{source}.png", f"cards/{path}.png")
    ridgegate("gallery erase --data d --subject A-17")
    imported = ridgegate("gallery import --data d cards --force")
    assert "leaves out 1 file, such as cards/2024/batch/X.png" in imported.err
    assert "a-17 was erased on" in imported.err
    assert (imported.status, subjects()) == (1, [])


def test_a_search_among_the_wrong_kind_is_no_answer(ridgegate):
    refused = ridgegate("identify --data d --kind ballprint prints/second.png")
    assert (refused.status, refused.out) == (2, "") and "give --kind print" in refused.err
    unsure = ridgegate("verify --data d --subject A-17 --position left-ring prints/second.png")
    assert "inconclusive (nothing to compare it with)" in unsure.out


def test_a_high_score_that_is_no_match_says_why(ridgegate):
    ridgegate("enroll --data d --subject B prints/first.png --force")
    assert "two subjects are too close" in ridgegate("identify --data d prints/second.png").out


def test_an_impression_is_not_its_number():
    with Gallery("d") as gallery, pytest.raises(UsageError, match="wrong type"):
        gallery.image(gallery.impressions()[0])
