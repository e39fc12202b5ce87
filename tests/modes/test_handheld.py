import os
import shutil

import cv2
import numpy as np
import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory
from studio import photographed, scene
from units import events, headlines, new_unit, ran, run, running, wait_until

from ridgegate import Gallery
from ridgegate.cards import Card, parsed_card
from ridgegate.configuration import CameraSettings, PinSettings, UsbSettings
from ridgegate.errors import UsageError
from ridgegate.evidence.exports import captures_named, captures_of_case
from ridgegate.hardware import pins
from ridgegate.imaging.printouts import qr_code
from ridgegate.imaging.reading import read_picture
from ridgegate.modes import keeper, transfers
from ridgegate.store import bundles, merging
from ridgegate.store.captures import Label

EMPTY = scene(), 7
FIRST, SECOND, STRANGER = ((scene((n, 600, 360)), 7) for n in ("first", "second", "stranger"))


def card(text=None, **fields):
    return scene(((qr_code(text or Card(**fields).text, 420), 500), 640, 360)), 7


def words(screen):
    return " ".join(screen.lines).lower()


def last(unit, headline):
    return next(screen for screen in reversed(unit.screens) if screen.headline == headline)


@pytest.fixture
def gallery(tmp_path):
    with Gallery(tmp_path / "data") as gallery:
        yield gallery


@pytest.fixture
def gpio(monkeypatch):
    monkeypatch.setattr(Device, "pin_factory", MockFactory())
    monkeypatch.setattr(pins, "BOUNCE_S", None)
    return Device.pin_factory


def test_advice_then_the_verdict_and_the_lookup(gallery, demo_prints):
    gallery.enroll("A-17", demo_prints["first"])
    unit = ran("field", gallery.folder, [(SECOND[0] // 6, 4), SECOND, STRANGER])
    shown = list(dict.fromkeys(headlines(unit)))
    assert shown == ["TOO DARK", "HOLD STILL", "MATCH", "NOT FOUND"]
    assert last(unit, "MATCH").lines[0] == "A-17"
    assert "not found on this unit" in words(last(unit, "NOT FOUND"))
    assert "under 1000 ppi" in words(unit.screens[-1]) and "no. 2" in words(unit.screens[-1])


def test_there_is_no_warning_at_1000_ppi(gallery):
    film = [(scene(("first", 800, 500), shape=(1000, 1600), ppi=1000), 6)]
    unit = ran("field", gallery.folder, film, camera=CameraSettings(calibration_ppi=1000))
    assert "1000 ppi" in words(unit.screens[-1]) and "under" not in words(unit.screens[-1])


def test_the_button_keeps_the_whole_frame_whatever_it_shows(gallery, gpio):
    def press():
        gpio.pin(17).drive_low()
        gpio.pin(17).drive_high()
        lamp.append(gpio.pin(27).state)

    lamp = []
    unit = ran("field", gallery.folder, [press, EMPTY], pins=PinSettings(button=17, lamp=27))
    assert "poor picture: retake, and still collect the mark" in words(last(unit, "RETAKE"))
    (capture,) = gallery.captures.all()
    kept = read_picture(gallery.captures.original(capture.reference)).grey
    assert np.array_equal(kept, photographed(EMPTY[0], seed=int(float(capture.name[3:6]) * 10)))
    assert (capture.decision, lamp) == ("unusable", [True])


def test_holding_the_button_shuts_down_and_captures_nothing(gallery, gpio, monkeypatch):
    def hold():
        gpio.pin(17).drive_low()
        wait_until(lambda: unit.powering_off)
        gpio.pin(17).drive_high()

    monkeypatch.setattr(pins, "HOLD_S", 0.01)
    unit = new_unit("field", gallery.folder, [hold, FIRST], once=False, pins=PinSettings(button=17))
    run(unit)
    assert (headlines(unit)[-1], events(unit)[-1], unit.outcomes) == ("OFF", "stop", [])


def test_retakes_are_linked_to_the_first_take_and_share_its_number(gallery):
    blurred = cv2.GaussianBlur(FIRST[0], (0, 0), 8), 5
    film = [lambda: unit.shutter.press(), blurred, FIRST, EMPTY, STRANGER, EMPTY, SECOND]
    unit = new_unit("field", gallery.folder, film)
    run(unit)
    captures = gallery.captures.all()
    first = captures[0].reference
    assert [capture.retake_of for capture in captures] == [None, first, None, first]
    assert [capture.number for capture in captures] == [1, 1, 2, 1]


def test_cards_label_what_follows_and_are_not_recorded(gallery):
    film = [
        *(card(officer="Sgt Ó Dálaigh", case="24/117 & co"), card(exhibit="door"), FIRST),
        *(card("https://example.org/parcel"), card(case="24/118"), STRANGER),
    ]
    unit = ran("field", gallery.folder, film)
    assert [capture.label for capture in gallery.captures.all()] == [
        Label("Sgt Ó Dálaigh", "24/117 & co", "door"),
        Label("Sgt Ó Dálaigh", "24/118", None),
    ]
    assert "24/11" not in str([*unit.log.scores.records(), *unit.log.events.records()])


@pytest.mark.parametrize("text", ["ridgegate:", "ridgegate:kase=1", "ridgegate:case=a%0Ab"])
def test_a_faulty_card_is_refused(text):
    with pytest.raises(UsageError):
        parsed_card(text)


def test_an_elimination_print_is_found_within_its_case_only(gallery):
    film = [card(eliminate="Tenant"), card(case="1"), card(eliminate="Tenant"), FIRST]
    film += [STRANGER, SECOND, card(case="2"), SECOND]
    unit = ran("field", gallery.folder, film)
    assert "show the case's card first" in words(last(unit, "ERROR"))
    assert [(o.decision, o.subject) for o in unit.outcomes] == [
        ("no_match", None),  # the card was for one print
        ("match", "Tenant (1)"),
        ("no_match", None),
    ]
    assert "elimination print" in words(last(unit, "MATCH"))


def folder_of(tmp_path, *pictures):
    (folder := tmp_path / "photos").mkdir()
    for number, picture in enumerate(pictures):
        cv2.imwrite(str(folder / f"{number}.png"), picture)
    return folder


def test_an_elimination_print_is_not_one_of_the_marks(gallery, tmp_path):
    scenes = card(case="1", exhibit="door"), card(eliminate="Tenant"), FIRST, SECOND
    ran("field", gallery.folder, folder_of(tmp_path, *(picture for picture, _ in scenes)))
    finger, mark = gallery.captures.all("1")
    assert (finger.elimination, finger.number, finger.label.exhibit) == (True, None, None)
    assert (mark.number, mark.retake_of, mark.subject) == (1, None, "Tenant (1)")
    assert captures_of_case(gallery, "1") == captures_named(gallery, "1") == [mark]
    gallery.erase("Tenant (1)", marks="keep")
    assert [capture.reference for capture in gallery.captures.all()] == [mark.reference]


def test_the_finger_after_a_refused_card_is_no_mark_either(gallery, tmp_path):
    scenes = FIRST, card(eliminate="Tenant"), SECOND, STRANGER
    ran("field", gallery.folder, folder_of(tmp_path, *(picture for picture, _ in scenes)))
    kept = [(c.elimination, c.number) for c in gallery.captures.all()]
    assert kept == [(False, 1), (True, None), (False, 2)]


def test_the_screen_moves_on_once_sealed_captures_are_in(tmp_path, monkeypatch):
    monkeypatch.setattr(keeper, "POLL_S", 0)
    data, key, stick = tmp_path / "data", tmp_path / "key", tmp_path / "stick"
    Gallery(data, key).close()
    key.rename(stick)
    with running(new_unit("field", data, folder_of(tmp_path, FIRST[0]), once=False, key=key)) as u:
        wait_until(lambda: "GOOD" in headlines(u))
        stick.rename(key)
        wait_until(lambda: headlines(u)[-2:] == ["WAIT", "READY"])


def test_the_file_after_a_poor_one_is_not_its_retake(gallery, tmp_path):
    blurred = cv2.GaussianBlur(FIRST[0], (0, 0), 8)
    ran("field", gallery.folder, folder_of(tmp_path, blurred, STRANGER[0]))
    assert [(c.accepted, c.number) for c in gallery.captures.all()] == [(False, 1), (True, 2)]


@pytest.mark.parametrize("mode", ["field", "headless"])
def test_a_gallery_that_has_gone_is_not_an_empty_one(tmp_path, demo_prints, mode):
    with Gallery(tmp_path / "data") as gallery:
        gallery.enroll("A-17", demo_prints["first"])
    (gallery.folder / "gallery.db").unlink()
    unit = ran(mode, gallery.folder, [SECOND])
    assert [outcome.decision for outcome in unit.outcomes] == [None]
    assert "lookup off" in words(last(unit, "GOOD"))
    assert "the gallery has gone" in str(list(unit.log.events.records()))


def test_without_the_key_captures_are_sealed_and_taken_in_when_it_is_back(
    tmp_path, demo_prints, monkeypatch
):
    def key_comes_back():
        assert len(list(data.glob("sealed/*"))) == 1 and not key.exists()
        stick.rename(key)

    monkeypatch.setattr(keeper, "POLL_S", 0)
    data, key = tmp_path / "data", tmp_path / "key"
    with Gallery(data, key) as gallery:
        gallery.enroll("A-17", demo_prints["first"])
    stick = key.rename(tmp_path / "stick")
    film = [card(case="1"), FIRST, key_comes_back, EMPTY, lambda: key.rename(stick), SECOND]
    unit = ran("field", data, film, key=key)
    assert "lookup off" in words(last(unit, "GOOD"))
    assert [outcome.decision for outcome in unit.outcomes] == [None, "match"]
    assert events(unit) == ["start", "lookup_off", "lookup_on", "unsealed", "stop"]
    with Gallery(data, stick) as gallery:
        sealed, _ = gallery.captures.all("1")
        assert sealed.was_sealed and gallery.captures.frame(sealed.reference)


def test_galleries_come_in_and_cases_go_out_by_stick(gallery, tmp_path, demo_prints, monkeypatch):
    stick, mounted = tmp_path / "media" / "sda1", set()
    stick.mkdir(parents=True)
    monkeypatch.setattr(transfers, "POLL_S", 0)
    monkeypatch.setattr(os.path, "ismount", mounted.__contains__)
    with Gallery(tmp_path / "office") as office:
        office.enroll("A-17", demo_prints["first"])
        bundles.export_gallery(office, stick / "wanted.ridgegate")
        shutil.copy(__file__, stick / "damaged.ridgegate")

        def plug():
            mounted.add(stick)

        film = [card(case="Burglary"), STRANGER, plug, EMPTY, mounted.clear, EMPTY]
        film += [(stick / "damaged.ridgegate").unlink, plug, EMPTY, SECOND]
        unit = ran("field", gallery.folder, film, usb=UsbSettings(stick.parent))

        assert "damaged.ridgegate" in words(last(unit, "USB ERROR"))
        assert "1 subject in 1 case out" in words(last(unit, "USB ERROR"))
        assert "0 subjects in 1 case out" in words(last(unit, "USB DONE"))
        assert unit.outcomes[-1].subject == "A-17"
        (file,) = (stick / "cases").iterdir()
        assert b"Burglary" not in file.name.encode() + file.read_bytes()
        assert merging.restore(office, file).captures == 1
