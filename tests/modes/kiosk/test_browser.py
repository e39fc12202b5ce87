"""The real command and the real page, in Chromium, on a touch screen of 800 by 480.

With KIOSK_SCREENSHOTS naming a folder, each screen is saved there.
"""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import cv2
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from ward import PATIENCE_S, PINS, frame, free_port, listens, until

from ridgegate import Gallery
from ridgegate.hardware.frames import Shot
from ridgegate.store.keys import create_key, read_key

PASSPHRASE = "four Grey herons & 1"
MARKUP = '<img src=x onerror="document.title=1">{{7*7}}'
# What does not fit the screen, or is too small to touch or read. Lists may scroll.
MISFITS = """() => [...document.querySelectorAll("main :is(button, .field, h1, h2, p, figure)")]
    .filter((part) => {
        const box = part.getBoundingClientRect();
        const outside = box.right > 800 || box.bottom > 480 || box.left < 0 || box.top < 0;
        const small = part.matches("button") && Math.min(box.width, box.height) < 47;
        const fine = parseFloat(getComputedStyle(part).fontSize) < 19.9;
        return (outside && !part.closest(".scroll")) || small || fine;
    }).map((part) => part.outerHTML)"""


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium")
    expect.set_options(timeout=1000 * PATIENCE_S)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )


class Screen:
    def __init__(self, page):
        self.page, self.faults = page, []
        page.on("pageerror", lambda error: self.faults.append(error))
        page.on("console", self._note)

    def at(self, name, *words):
        """Waits for that page with those words, and checks that it fits."""
        main = self.page.locator(f'main[data-name="{name}"]')
        for text in words:
            expect(main).to_contain_text(text)
        expect(main).to_be_visible()
        assert self.page.evaluate(MISFITS) == []
        if folder := os.environ.get("KIOSK_SCREENSHOTS"):
            number = len(list(Path(folder).glob("*.png")))
            self.page.screenshot(path=f"{folder}/{number:02}-{Path(name).name}.png")

    def touch(self, label):
        self.page.get_by_role("button", name=label).first.tap()

    def type(self, text, enter):
        """On the screen's own keys."""
        board = self.page.locator("[data-keys]")
        for character in text:
            value = json.dumps("space" if character == " " else character, ensure_ascii=False)
            key = board.locator(f"[value={value}]")
            for switch in "letters", "shift", "accents", "shift", "signs":
                if not key.count() and (other := board.locator(f'[value="{switch}"]')).count():
                    other.tap()
            key.tap()
        board.get_by_role("button", name=enter).tap()

    def scan(self, code):
        self.page.keyboard.type(f"{code}\n")

    def sign_in(self, name):
        self.at("sign_in", name)
        self.page.locator("label", has_text=name).tap()
        self.type(PINS[name], "Sign in")
        self.at("home", name)

    def _note(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)


@pytest.fixture
def screen_at(browser):
    context = browser.new_context(viewport={"width": 800, "height": 480}, has_touch=True)
    screen, asked = Screen(context.new_page()), set()
    screen.page.on("request", lambda request: asked.add(request.url))

    def screen_at(port):
        screen.address = f"http://127.0.0.1:{port}/"
        screen.page.goto(screen.address)
        return screen

    yield screen_at
    context.close()
    assert screen.faults == []
    assert [url for url in asked if not url.startswith((screen.address, "data:"))] == []


@pytest.fixture
def command(tmp_path):
    port = free_port()
    (settings := tmp_path / "kiosk.toml").write_text(f"[kiosk]\nport = {port}\n")
    run = [sys.executable, "-m", "ridgegate", "run", "--mode", "kiosk", "--config", settings]

    def command(source, *more):
        process = subprocess.Popen([*run, "--data", tmp_path / "unit", "--source", source, *more])
        stack.enter_context(process)
        stack.callback(process.terminate)
        until(lambda: listens(port))
        process.port = port
        return process

    with ExitStack() as stack:
        yield command


def test_a_new_unit_from_its_passphrase_to_a_confirmed_child(screen_at, command, tmp_path):
    create_key(key := tmp_path / "key", PASSPHRASE)
    (folder := tmp_path / "pictures").mkdir()
    for number, (foot, take) in enumerate([*((f, t) for f in (0, 1) for t in range(6)), (1, 6)]):
        Image.fromarray(frame(foot, take)).save(folder / f"{number:02}.png")
    unit = command(folder, "--key", key)
    screen = screen_at(unit.port)

    screen.at("passphrase")
    screen.type("no", "Unlock")
    expect(screen.page.get_by_role("alert")).to_contain_text("passphrase")
    screen.type(PASSPHRASE, "Unlock")
    screen.at("first_supervisor")
    for text in "Supervisor", PINS["Supervisor"], PINS["Supervisor"]:
        screen.type(text, "Next")
    for label in "Supervisor", "Staff", "Add a nurse":
        screen.touch(label)
    screen.at("supervisor/name")
    screen.type("Nurse", "Next")
    screen.at("pin", "Nurse")
    for _ in range(2):
        screen.type(PINS["Nurse"], "Next")
    screen.touch("OK")
    screen.at("supervisor/staff", "Nurse, nurse")
    screen.touch("Back")
    screen.at("supervisor/menu")
    screen.touch("Back")
    screen.touch("Lock")

    screen.sign_in("Nurse")
    screen.page.get_by_role("button", name="Q").tap()  # a stray touch before the scan
    screen.scan("NB-0417")
    screen.at("consent")
    expect(screen.page.locator("h2").first).to_have_text("NB-0417")
    screen.touch("Mother")
    screen.at("feet", "LEFT FOOT: 6 of 6")
    screen.scan("NB-9999")
    expect(screen.page.get_by_role("alert")).to_contain_text("Finish or cancel")
    screen.touch("Right foot")
    screen.at("feet", "RIGHT FOOT: 6 of 6")
    screen.page.reload()
    screen.touch("Save")
    screen.at("saved", "Left foot: 6 impressions saved", "Right foot: 6 impressions saved")
    screen.scan("NB-0417")
    screen.at("child")
    screen.touch("Check identity")
    screen.at("checked", "Confirmed", "NB-0417")

    unit.terminate()
    assert unit.wait() == 0
    expect(screen.page.get_by_text("not answering")).to_be_visible()
    expect(screen.page.get_by_text("NB-0417")).to_have_count(0)
    command(folder, "--key", key)
    screen.at("passphrase")
    with Gallery(tmp_path / "unit", read_key(key, PASSPHRASE)) as gallery:
        assert len(gallery.impressions("NB-0417")) == 12


def test_a_video_gives_a_live_picture_and_impressions(screen_at, command, gallery, tmp_path):
    path = tmp_path / "foot.avi"
    video = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"MJPG"), 10, (800, 600))
    for take in range(8):
        for _ in range(6):
            video.write(cv2.cvtColor(frame(0, take), cv2.COLOR_GRAY2BGR))
    video.release()
    screen = screen_at(command(path).port)
    screen.sign_in("Nurse")
    screen.type("NB-2", "Next")
    screen.touch("Other guardian")
    screen.at("guardian")
    screen.type("Guardián", "Next")
    screen.at("feet", "6 of 6")
    file_size = "(c) => new Promise((done) => c.toBlob((blob) => done(blob.size)))"
    assert screen.page.locator("canvas").evaluate(file_size) > 20_000  # ridges, not a blank
    screen.touch("Save")
    screen.at("saved", "Right foot: not taken")
    assert len(gallery.impressions("NB-2")) == 6
    assert gallery.subject("NB-2").consents[0].guardian == "Guardián"


def test_warnings_and_a_supervisors_work_show_typed_text_as_text(screen_at, nurse, gallery, stick):
    stick.mkdir(parents=True)
    nurse.enrol(MARKUP, [frame(0)])
    nurse.enrol(MARKUP, [frame(1)])
    screen = screen_at(nurse.port)
    screen.sign_in("Supervisor")

    def show(page, *pictures):
        screen.at(page)
        nurse.show(*pictures)

    screen.scan("NB-2")
    screen.touch("Father")
    show("feet", frame(0, 1))
    screen.touch("Save")
    screen.at("duplicate")
    screen.touch("Do not save")
    screen.at("home")
    screen.scan(MARKUP)
    screen.touch("Check identity")
    show("check", *(frame(2, take) for take in range(3)))
    screen.at("checked", "Could not confirm: check the wristband", MARKUP)
    for label in "Next child", "Supervisor", "Held apart":
        screen.touch(label)
    screen.at("supervisor/waiting", MARKUP)
    screen.touch("Back")
    screen.touch("Retention")
    screen.at("supervisor/retention")
    screen.type("365", "Set")
    screen.at("supervisor/question", "365 days")
    for label in "Agree", "OK", "Search by foot":
        screen.touch(label)
    show("supervisor/search", *(frame(0, take) for take in (2, 3, 4)))
    screen.at("supervisor/candidates", MARKUP)
    screen.touch("Open")
    screen.at("supervisor/record", MARKUP, "Held apart")
    screen.touch("Correct ID")
    screen.at("supervisor/rename", MARKUP)
    screen.scan("NB-1")
    screen.touch("Change")
    screen.touch("Export")
    screen.at("supervisor/question", "not encrypted")
    screen.touch("Export")
    screen.at("done", "Exported")
    screen.at("done", next(stick.glob("*.zip")).name)
    screen.touch("OK")
    screen.touch("Erase")
    screen.at("supervisor/question", "Erase NB-1?")
    screen.touch("Erase")
    screen.at("done", "Erased")
    assert (gallery.subjects(), gallery.retention.days) == ([], 365)
    assert screen.page.title() == "Ridgegate"


def test_an_odd_take_shows_on_the_page_and_in_the_record(screen_at, gallery, start):
    kiosk = start()
    screen = screen_at(kiosk.port)
    screen.sign_in("Supervisor")
    screen.scan("NB-1")
    screen.at("consent")
    screen.touch("Mother")
    screen.at("feet")
    for foot, take in (0, 0), (0, 1), (2, 0):
        kiosk.source.put(Shot("a picture", frame(foot, take), chosen=True))
    screen.at("feet", "Differs")
    screen.touch("Save")
    screen.at("saved", "1 held apart")
    for label in "Next child", "Supervisor", "Held apart", "Open":
        screen.touch(label)
    screen.at("supervisor/record", "Held apart", "Reference", "Also enrolled")
