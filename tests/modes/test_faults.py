"""A card that is full or read-only: a real file system, which takes root to mount."""

import shutil
import subprocess
from contextlib import suppress

import pytest
from units import events, headlines, new_unit, ran, running, wait_until

from ridgegate import Gallery
from ridgegate.errors import StoreError
from ridgegate.hardware import folder
from ridgegate.modes import loop
from ridgegate.store.score_log import ScoreLog


@pytest.fixture
def card(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "RETRY_S", 0.01)
    monkeypatch.setattr(folder, "SETTLE_S", 0)
    monkeypatch.setattr(folder, "POLL_S", 0.01)
    for name in "card", "inbox":
        (tmp_path / name).mkdir()
    card = tmp_path / "card"
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "card", card]).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield card
    subprocess.run(["umount", "--lazy", card], check=True)


def fill(card):
    with suppress(OSError):
        (card / "ballast").write_bytes(bytes(5_000_000))
    return (card / "ballast").unlink


def protect(card):
    subprocess.run(["mount", "-o", "remount,ro", card], check=True)
    return lambda: subprocess.run(["mount", "-o", "remount,rw", card], check=True)


@pytest.mark.parametrize(
    ("mode", "fault", "cause"),
    [
        ("headless", fill, "space|full"),
        ("field", fill, "space|full"),
        ("headless", protect, "only"),
    ],
)
def test_the_capture_is_held_until_the_card_takes_it(card, demo_files, mode, fault, cause):
    inbox = card.parent / "inbox"
    with running(new_unit(mode, card / "data", inbox, once=False)) as unit:
        wait_until(lambda: unit.screens)
        mend = fault(card)
        shutil.copy(demo_files["first"], inbox / ".a")
        (inbox / ".a").rename(inbox / "a.png")
        wait_until(lambda: "NOT SAVED" in headlines(unit))
        assert any(word in unit.screens[-1].lines[0].lower() for word in cause.split("|"))
        assert unit.outcomes == []
        mend()
        wait_until(lambda: unit.outcomes)
    assert len(list(unit.log.scores.records())) == 1 and "recovered" in events(unit)
    if mode == "field":
        with Gallery(card / "data") as gallery:
            assert [capture.has_image for capture in gallery.captures.all()] == [True]


def test_a_batch_ends_on_such_a_card_and_goes_on_later(card, demo_files):
    prints, mend = demo_files["first"].parent, protect(card)
    with pytest.raises(StoreError, match="Read-only file system"):
        ran("headless", card, prints)
    mend()
    assert len(ran("headless", card, prints).outcomes) == 4


def test_a_write_that_is_cut_short_leaves_no_part_of_itself(card):
    log = ScoreLog(card)
    log.append({"n": 1})
    mend = fill(card)
    with pytest.raises(StoreError, match="No space"):
        log.append(*[{"n": 2}] * 100)
    mend()
    log.append({"n": 3})
    assert [(record["seq"], record["n"]) for record in log.scores.records()] == [(1, 1), (2, 3)]
