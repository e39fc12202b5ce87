import socket
import time
from pathlib import Path

import pytest
from PIL import Image
from ward import PINS, Shots, frame, listens, until

from ridgegate.configuration import Configuration, KioskSettings
from ridgegate.errors import UsageError
from ridgegate.models import load_models
from ridgegate.modes.unit import Unit
from ridgegate.store.database import has_gallery

SIGN_IN = {"name": "Nurse", "pin": PINS["Nurse"]}


def test_it_listens_on_loopback_only_and_stops_with_the_unit(start):
    kiosk = start()
    tables = "".join(path.read_text() for path in Path("/proc/net").glob("tcp*"))
    rows = [line.split() for line in tables.splitlines()]
    listening = [row[1] for row in rows if row[3] == "0A" and row[1].endswith(f"{kiosk.port:04X}")]
    assert listening == [f"0100007F:{kiosk.port:04X}"]
    kiosk.close()
    assert not listens(kiosk.port)


def test_a_port_that_is_taken_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        configuration = Configuration(kiosk=KioskSettings(port))
        with pytest.raises(UsageError, match=f"cannot listen on port {port}"):
            Unit("kiosk", configuration, load_models(), tmp_path, source=Shots()).run()


def test_other_hosts_and_origins_are_refused(nurse):
    for path in "/", "/screen", "/preview", "/static/page.js":
        assert nurse.request(path, Host="other.invalid").status == 400
    assert nurse.request("/screen", Origin="http://other.invalid").status == 403
    for origin in None, "null", "http://other.invalid", "http://127.0.0.1":
        assert nurse.request("/sign-in", SIGN_IN, Origin=origin).status == 403
    assert nurse.request("/sign-in", SIGN_IN).status == 200


def test_nothing_is_cached_framed_or_fetched_from_elsewhere(nurse):
    for path in "/", "/screen", "/preview":
        headers = nurse.request(path).headers
        assert headers["Cache-Control"] == "no-store"
        assert headers["Content-Security-Policy"].startswith("default-src 'self';")


def test_without_the_session_nothing_is_shown_or_done(nurse, gallery):
    nurse.do("scan", id="NB-1")
    nurse.do("consent", "mother")
    nurse.show(frame(0))
    token = nurse.token
    for nurse.session in "", "wrong", "é":
        assert nurse.request("/preview").status == 204
        assert nurse.do("finish", page=token) == "sign_in"
    assert gallery.subjects() == []


def test_a_nurse_has_no_supervisors_tools_and_skips_no_step(nurse):
    assert "Supervisor" not in nurse.text
    for action in "menu", "search", "record", "ask_erase", "agree", "save", "press":
        assert "cannot be done" in nurse.refusal(f"/do/{action}", id="NB-1")
    nurse.do("scan", id="NB-1")
    assert "cannot be done" in nurse.refusal("/do/finish")


def test_there_is_no_second_first_supervisor(nurse):
    assert "already" in nurse.refusal("/first-supervisor", name="Other", pin="1111", again="1111")


def test_wrong_pins_lock_that_nurse_out(gallery, start):
    kiosk = start()
    for _ in range(5):
        assert kiosk.refusal("/sign-in", name="Nurse", pin="0000") == "Wrong PIN"
    assert "wait" in kiosk.refusal("/sign-in", **SIGN_IN)
    assert kiosk.sign_in("Supervisor") == "home"


def test_changing_ones_own_pin_needs_the_present_one(nurse, gallery):
    nurse.do("own_pin")
    assert nurse.refusal("/do/set_pin", old="0000", pin="8080", again="8080") == "Wrong PIN"
    nurse.do("set_pin", old=PINS["Nurse"], pin="8080", again="8080")
    assert gallery.staff.sign_in("Nurse", "8080").name == "Nurse"


def test_it_locks_when_idle_though_the_page_keeps_asking(nurse, monkeypatch):
    nurse.do("scan", id="NB-1")
    nurse.do("consent", "mother")
    monotonic = time.monotonic

    def after(seconds):
        monkeypatch.setattr(time, "monotonic", lambda: monotonic() + seconds)
        return nurse.look()

    assert after(80) == "feet"
    nurse.request("/awake", {})
    assert after(160) == "feet"
    assert after(240) == "sign_in"
    assert not nurse.unit.shutter.wants_frames


def test_it_waits_for_a_key_that_comes_later(gallery, start, default_key, tmp_path):
    key = tmp_path / "on the stick"
    kiosk = start(key_file=key)
    assert kiosk.page == "no_key"
    assert "locked" in kiosk.refusal("/sign-in", **SIGN_IN)
    key.write_bytes(default_key.read_bytes())
    assert until(lambda: kiosk.look() == "sign_in")


def test_a_run_with_once_scores_each_foot_and_keeps_none(tmp_path):
    (folder := tmp_path / "feet").mkdir()
    Image.fromarray(frame(0)).save(folder / "foot.png")
    outcomes, data = [], tmp_path / "unit"
    unit = Unit("kiosk", Configuration(), load_models(), data, source=str(folder), once=True)
    unit.on_record = outcomes.append
    unit.run()
    assert [(o.analysis.kind, o.analysis.found, o.decision) for o in outcomes] == [
        ("ballprint", True, None)
    ]
    assert not has_gallery(data)
