import random
import re
import secrets
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from ridgegate import Enrolment, text
from ridgegate.errors import ClockError, UsageError
from ridgegate.lookup import sketch
from ridgegate.store.captures import Label, Receipt
from ridgegate.store.subjects import Consent, subject_row


def test_not_even_the_key_finds_anything_of_the_erased(gallery, demo_prints, marked, with_the_key):
    first = demo_prints["first"]
    (stored,) = gallery.enroll_together("mistyped", [(first, None)], consent=Consent("guardian-g"))
    gallery.rename("mistyped", "Ann Smith")
    gallery.captures.add("ann.png", marked("capture"), subject="Ann Smith", frame=b"<frame>")
    gallery.captures.add("other.png", marked("other"), frame=b"<frame>")
    traces = [b"mistyped", b"Ann Smith", b"guardian-g", b"ann.png", b"<capture>", b"<frame>"]
    traces += [stored.sha256.encode(), first.picture.original[500:540]]
    traces += [first.template.to_bytes()[:40], sketch(first.template)[:40]]
    before = with_the_key(gallery)
    gallery.erase("Ann Smith")
    after = with_the_key(gallery)
    assert [(trace in before, trace in after) for trace in traces] == [(True, False)] * len(traces)
    assert b"<other>" in after and gallery.erased_at("Ann Smith") and not gallery.erased_at("Bo")
    assert gallery.identify(demo_prints["second"]).decision == "no_match"
    assert gallery.captures.add("late.png", first, subject="Ann Smith") == Receipt()
    assert gallery.custody.verify().problems == ()


def test_rows_that_sqlite_has_moved_leave_no_copies(gallery, marked, with_the_key, monkeypatch):
    """`secure_delete` alone fails this."""
    rng = random.Random(0)
    monkeypatch.setattr(secrets, "token_hex", lambda count: rng.randbytes(count).hex())
    numbers = rng.sample(range(10**5, 10**6), 4000)
    ids = {n: f"<{n}>" + "x" * rng.randrange(190) for n in numbers}
    with gallery.database.writing():
        for n in numbers:
            prints = [(marked(n, rng.randrange(50, 900)), None)] * (n % 16 == 0)
            gallery.enroll_together(ids[n], prints)
    rng.shuffle(numbers)
    with gallery.eraser.erasing(), gallery.database.writing() as sql:
        for n in numbers[2000:]:
            gallery.eraser.subject(sql, subject_row(sql, ids[n]), None, "request")
    found = set(map(int, re.findall(rb"<(\d{4,})>", with_the_key(gallery))))
    assert found == set(numbers[:2000])


def test_an_erasure_that_was_cut_short_is_finished_at_the_next_opening(
    gallery, open_gallery, marked, with_the_key, monkeypatch
):
    gallery.enroll("Ann", marked("ann"), force=True)
    monkeypatch.setattr(gallery.eraser, "settle", lambda: None)
    gallery.erase("Ann")
    assert b"<ann>" in with_the_key(gallery)
    assert b"<ann>" not in with_the_key(open_gallery())


def test_an_older_database_put_back_forgets_the_erased_again(open_gallery, marked, tmp_path):
    with open_gallery() as gallery:
        gallery.enroll_many([Enrolment(name, marked(name)) for name in "AB"], force=True)
    shutil.copy(gallery.database.path, tmp_path / "old")
    with open_gallery() as gallery:
        gallery.erase("A")
    shutil.copy(tmp_path / "old", gallery.database.path)
    assert open_gallery().subjects() == ["B"]


@pytest.mark.parametrize(("marks", "left"), [("keep", [(None, None, "")]), ("erase", [])])
def test_evidence_in_a_case_is_neither_kept_nor_destroyed_unasked(gallery, marked, marks, left):
    gallery.enroll("Ann", marked(1), force=True)
    gallery.captures.add("ann", marked(2), decision="match", subject="Ann", label=Label(case="7"))
    with pytest.raises(UsageError, match="1 mark in a case"):
        gallery.erase("Ann")
    gallery.erase("Ann", marks=marks)
    assert [(c.subject, c.decision, c.name) for c in gallery.captures.all()] == left


def test_a_case_is_erased_with_its_elimination_prints(gallery, marked, with_the_key):
    for case in "<one>", "<two>":
        gallery.enroll(f"owner {case}", marked(case), case=case, force=True)
        gallery.captures.add(case, marked(case), label=Label(case=case), frame=case.encode())
    gallery.erase_case("<one>")
    assert (gallery.captures.cases(), gallery.subjects()) == (["<two>"], ["owner <two>"])
    assert b"<one>" not in with_the_key(gallery)


@pytest.fixture
def set_day(monkeypatch):
    def set_day(day):
        class Clock:
            @staticmethod
            def now(_):
                return datetime(2030, 1, 1, tzinfo=UTC) + timedelta(day)

        monkeypatch.setattr(text, "datetime", Clock)

    return set_day


def test_retention_counts_from_the_last_enrolment(gallery, marked, set_day):
    for day, subject in (0, "A"), (0, "B"), (50, "B"):
        set_day(day)
        gallery.enroll(subject, marked(day), force=True)
    set_day(101)
    assert (gallery.retention.erase_expired(), gallery.retention.expired(10)) == (0, ["A", "B"])
    gallery.retention.set(100)
    assert (gallery.retention.erase_expired(), gallery.subjects()) == (1, ["B"])


@pytest.mark.parametrize(("enrolled_on", "today"), [(0, 9000), (-9000, 0)])
def test_a_clock_that_jumped_erases_nobody(gallery, marked, set_day, enrolled_on, today):
    set_day(enrolled_on)
    gallery.enroll("A", marked(1), force=True)
    gallery.retention.set(365)
    set_day(today)
    with pytest.raises(ClockError, match="confirm that today is"):
        gallery.retention.erase_expired()
    assert gallery.retention.erase_expired(confirmed=True) == 1
