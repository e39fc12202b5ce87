import re
import zipfile
from datetime import UTC, datetime, timedelta

import pytest
from ward import frame, until


def open_record(kiosk, subject):
    for action in "home", "menu", "find":
        kiosk.do(action)
    assert kiosk.do("record", id=subject) == "supervisor/record"


@pytest.fixture
def days_pass(monkeypatch):
    def days_pass(days):
        later = (datetime.now(UTC) + timedelta(days)).isoformat(timespec="milliseconds")
        monkeypatch.setattr("ridgegate.store.retention.timestamp", lambda: later)

    return days_pass


def test_an_id_is_corrected_but_not_to_anothers(supervisor, gallery):
    supervisor.enrol("NB-1")
    supervisor.enrol("NB-2")
    open_record(supervisor, "NB-1")
    assert re.search(r"Consent: mother, on [\w ]+, recorded by Supervisor\.", supervisor.text)
    supervisor.do("ask_id")
    assert "already" in supervisor.refusal("/do/ask_rename", id="nb-2")
    supervisor.do("ask_rename", id="NB-3")
    assert gallery.subjects() == ["NB-1", "NB-2"]
    supervisor.do("agree")
    assert gallery.subjects() == ["NB-2", "NB-3"]


def test_one_childs_record_goes_to_the_stick(supervisor, stick):
    supervisor.enrol("../NB-1", [frame(0)])
    supervisor.enrol("NB-2", [frame(1)])
    open_record(supervisor, "../NB-1")
    supervisor.do("ask_export")
    assert supervisor.refusal("/do/agree") == "Put a USB stick in first"
    stick.mkdir(parents=True)
    supervisor.do("agree")
    (file,) = stick.iterdir()
    with zipfile.ZipFile(file) as archive:
        record = archive.read("record.json").decode()
        assert sum(name.endswith(".png") for name in archive.namelist()) == 1
    assert "NB-1" in record
    assert "NB-2" not in record


def test_erasing_is_asked_first_and_told_when_the_id_comes_back(supervisor, gallery):
    supervisor.enrol("NB-1")
    open_record(supervisor, "NB-1")
    supervisor.do("ask_erase")
    supervisor.do("back")
    assert gallery.subjects() == ["NB-1"]
    supervisor.do("ask_erase")
    supervisor.do("agree")
    assert gallery.subjects() == []
    supervisor.do("home")
    supervisor.do("scan", id="NB-1")
    assert "A record with this ID was erased" in supervisor.text


def test_a_child_erased_meanwhile_is_not_brought_back(nurse, gallery):
    nurse.enrol("NB-1")
    nurse.do("scan", id="NB-1")
    nurse.do("add")
    nurse.show(frame(0))
    gallery.erase("NB-1")
    assert "NB-1" in nurse.refusal("/do/finish")
    assert gallery.subjects() == []


def test_what_is_held_apart_is_accepted_or_discarded(supervisor, gallery):
    supervisor.enrol("NB-1", [frame(0)])
    supervisor.enrol("NB-1", [frame(1), frame(2)])
    _, first, second = (i.impression for i in gallery.impressions("NB-1"))
    for action in "home", "menu", "waiting":
        supervisor.do(action)
    assert "NB-1 2 impressions" in supervisor.text
    supervisor.do("record", "NB-1")
    for action, impression in ("ask_release", first), ("ask_discard", second):
        supervisor.do(action, impression)
        supervisor.do("agree")
    assert [(i.impression, i.held) for i in gallery.impressions("NB-1")][1:] == [(first, False)]


def test_a_search_gives_candidates_to_check(supervisor):
    supervisor.enrol("NB-1", [frame(0)])
    supervisor.enrol("NB-2", [frame(1)])
    for action in "home", "menu", "search":
        supervisor.do(action)
    assert supervisor.show(*(frame(1, take) for take in (1, 2, 3))) == "supervisor/candidates"
    assert "listed. NB-2 Strong likeness" in supervisor.text
    assert supervisor.text.count("Strong") == 1


def test_a_retention_period_says_what_it_will_erase(supervisor, gallery, days_pass):
    supervisor.enrol("NB-1")
    days_pass(20)
    for action in "home", "menu", "retention":
        supervisor.do(action)
    for wrong in "", "0", "-1", "1.5", "9" * 5000:
        assert "days" in supervisor.refusal("/do/ask_retention", days=wrong)
    supervisor.do("ask_retention", days="10")
    assert "That erases 1 record now" in supervisor.text
    assert (gallery.retention.days, gallery.subjects()) == (None, ["NB-1"])
    supervisor.do("agree")
    assert (gallery.retention.days, gallery.subjects()) == (10, [])


def test_records_expire_by_themselves_while_the_kiosk_runs(gallery, start, days_pass, monkeypatch):
    monkeypatch.setattr("ridgegate.modes.kiosk.records.SWEEP_S", 0.05)
    gallery.enroll_together("NB-1", [])
    gallery.retention.set(10)
    start()
    assert gallery.subjects() == ["NB-1"]
    days_pass(11)
    assert until(lambda: gallery.subjects() == [])


def test_after_a_jump_of_the_clock_erasure_waits_for_a_supervisor(gallery, start, days_pass):
    gallery.enroll_together("NB-1", [])
    gallery.retention.set(10)
    days_pass(3000)
    kiosk = start()
    kiosk.sign_in("Supervisor")
    assert "Supervisor (!)" in kiosk.text
    kiosk.do("menu")
    kiosk.do("overdue")
    assert gallery.subjects() == ["NB-1"]
    kiosk.do("agree")
    assert gallery.subjects() == []


def test_a_supervisor_resets_a_pin_and_removes_a_nurse(supervisor, gallery):
    supervisor.do("menu")
    supervisor.do("staff")
    supervisor.do("ask_pin", "Nurse")
    assert supervisor.refusal("/do/set_pin", pin="9090", again="9091") == "The two PINs differ"
    supervisor.do("set_pin", pin="9090", again="9090")
    assert gallery.staff.sign_in("Nurse", "9090").role == "nurse"
    supervisor.do("back")
    supervisor.do("ask_remove", "Nurse")
    supervisor.do("agree")
    assert [person.name for person in gallery.staff.all()] == ["Supervisor"]


def test_a_siblings_foot_is_flagged_and_can_be_taken_out_again(supervisor, gallery):
    supervisor.enrol("NB-1", [frame(0)])
    assert supervisor.enrol("NB-2", [frame(2), frame(2, 1), frame(0, 1)]) == "duplicate"
    supervisor.do("save")
    wrong = gallery.impressions("NB-2")[-1].impression
    for step in ("home",), ("menu",), ("waiting",), ("record", "NB-2"), ("ask_release", wrong):
        supervisor.do(*step)
    assert "It matches a foot of NB-1" in supervisor.text
    for step in ("agree",), ("ask_discard", wrong), ("agree",):
        supervisor.do(*step)
    assert wrong not in [impression.impression for impression in gallery.impressions()]
