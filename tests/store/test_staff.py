import time

import pytest

from ridgegate.errors import SignInError, UsageError
from ridgegate.store import staff


@pytest.fixture
def roster(gallery, monkeypatch):
    monkeypatch.setattr(staff, "PIN_COST", 2**8)
    gallery.staff.add("Sam", "271828", "supervisor")
    gallery.staff.add("Noor", "0042")
    return gallery.staff


def wait_after(roster, pin):
    with pytest.raises(SignInError) as refusal:
        roster.sign_in("Noor", pin)
    return refusal.value.wait_s


def test_each_has_a_pin_of_their_own(roster, gallery, with_the_key):
    assert roster.sign_in(" noor", "0042").role == "nurse"
    assert wait_after(roster, "271828") == wait_after(roster, "42") == 0
    assert b"Noor" in with_the_key(gallery) and b"271828" not in with_the_key(gallery)


def test_the_wait_grows_and_outlasts_a_restart(roster, open_gallery, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: now_s)
    now_s = 1e9
    assert [wait_after(roster, "1111") for _ in range(5)] == [0, 0, 0, 0, 60]
    restarted = open_gallery().staff
    assert wait_after(restarted, "0042") == 60
    assert restarted.sign_in("Sam", "271828")
    now_s += 60
    assert wait_after(restarted, "1111") == 120
    now_s = 1e8  # a clock that goes back must not lock a nurse out for years
    assert wait_after(restarted, "0042") == 120
    now_s += 120
    assert restarted.sign_in("Noor", "0042")
    assert wait_after(restarted, "1111") == 0


def test_a_new_pin_ends_a_lock_out(roster):
    assert [wait_after(roster, "1111") for _ in range(5)][-1] > 0
    roster.set_pin("Noor", "5555")
    assert roster.sign_in("Noor", "5555")


def test_whoever_left_cannot_sign_in_but_is_still_named(roster):
    noor = roster.sign_in("Noor", "0042")
    roster.remove("Noor")
    assert wait_after(roster, "0042") == 0
    assert roster.names()[noor.reference] == "Noor"
    with pytest.raises(UsageError, match="last supervisor"):
        roster.remove("Sam")


@pytest.mark.parametrize(
    "arguments", [("A", "123"), ("A", "12a4"), ("A", 1234), ("NOOR", "1234"), ("A", "1234", "x")]
)
def test_unfit_staff_are_refused(roster, arguments):
    with pytest.raises(UsageError):
        roster.add(*arguments)
    assert len(roster.all()) == 2
