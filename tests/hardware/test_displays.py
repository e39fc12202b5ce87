import threading
from contextlib import closing
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from luma.core.error import DeviceNotFoundError
from luma.core.interface import serial
from PIL import Image
from units import new_unit, wait_until

from ridgegate.configuration import DisplaySettings
from ridgegate.errors import HardwareError
from ridgegate.hardware import status
from ridgegate.hardware.displays import open_display
from ridgegate.hardware.screen import Screen, draw_screen
from ridgegate.hardware.status import StatusDisplay

MATCH = Screen("MATCH", ("A-17", "Score 88"), "good")


@pytest.fixture
def bus(monkeypatch):
    """luma's real drivers write to this instead of to I2C or SPI."""
    bus = SimpleNamespace(sent=[], command=lambda *_: None, cleanup=lambda: None)
    bus.data = bus.sent.extend
    monkeypatch.setattr(serial, "i2c", lambda **_: bus)
    monkeypatch.setattr(serial, "spi", lambda **_: bus)
    monkeypatch.setattr("luma.lcd.device.backlit_device.__rpi_gpio__", lambda _: Mock())
    monkeypatch.setattr("atexit.register", lambda _: None)
    return bus


@pytest.mark.parametrize(
    ("driver", "frame_bytes"), [("ssd1306", 1024), ("sh1106", 1024), ("st7789", 240 * 240 * 3)]
)
@pytest.mark.parametrize("quarter_turns", [0, 1])
def test_a_panel_is_sent_a_whole_frame(bus, driver, frame_bytes, quarter_turns):
    display = open_display(driver, DisplaySettings(quarter_turns=quarter_turns))
    bus.sent.clear()
    display.show(MATCH)
    assert frame_bytes <= len(bus.sent) < frame_bytes + 20
    assert any(bus.sent) and not all(bus.sent)


def test_a_panel_that_is_absent_or_unplugged_is_a_hardware_error(bus):
    display = open_display("ssd1306", DisplaySettings())
    bus.command = Mock(side_effect=DeviceNotFoundError("no I2C device"))
    with pytest.raises(HardwareError, match="no I2C device"):
        display.show(MATCH)
    with pytest.raises(HardwareError, match="ssd1306 display does not open"):
        open_display("ssd1306", DisplaySettings())


def test_the_png_is_the_lcd_picture(tmp_path):
    open_display("png", DisplaySettings(png_file=tmp_path / "now.png")).show(MATCH)
    assert [file.name for file in tmp_path.iterdir()] == ["now.png"]
    with Image.open(tmp_path / "now.png") as shown:
        assert np.array_equal(shown, draw_screen(MATCH, (240, 240), "RGB")[0])


def test_the_terminal_shows_control_characters_as_text(capsys):
    open_display("terminal", DisplaySettings()).show(Screen("MATCH", ("\x1b[2J",)))
    assert capsys.readouterr().out == "MATCH     \\x1b[2J\n"


def test_ids_beyond_the_font_stay_distinct():
    first, second = (draw_screen(Screen("MATCH", (name,)), (128, 64), "1") for name in "指纹")
    assert first != second


def test_long_text_stays_on_the_panel_and_goes_on_to_further_pages():
    pages = draw_screen(Screen("HOLD STILL", ("W" * 200, "last")), (128, 64), "1")
    for lit in map(np.array, pages):
        assert lit[:21, [0, -1]].all()  # the banner's ends
        assert lit[21:].any() and not lit[21:, -1].any()
    other = draw_screen(Screen("HOLD STILL", ("W" * 200, "final")), (128, 64), "1")
    assert pages[:-1] == other[:-1] and pages[-1] != other[-1]


def test_a_panel_turns_its_pages(bus, monkeypatch):
    monkeypatch.setattr(status, "PAGE_S", 0.01)
    frames = set()
    bus.data = lambda data: frames.add(bytes(data))
    with closing(StatusDisplay("ssd1306", DisplaySettings())) as display:
        display.show(Screen("RETAKE", tuple("abcdefghijkl")))
        wait_until(lambda: len(frames) >= 4)  # cleared, and three pages


def test_a_panel_that_is_plugged_in_late_is_reported_once_and_then_used(bus, monkeypatch, caplog):
    monkeypatch.setattr(status, "PAGE_S", 0.01)
    absent = bus.command = Mock(side_effect=DeviceNotFoundError("no I2C device"))
    with closing(StatusDisplay("ssd1306", DisplaySettings())) as display:
        display.show(MATCH)
        wait_until(lambda: absent.call_count > 3)
        bus.command = Mock()
        wait_until(lambda: any(bus.sent))
    assert caplog.text.count("no I2C device") == 1


def test_a_panel_that_hangs_stops_no_capture(bus, monkeypatch, tmp_path, demo_files):
    monkeypatch.setattr(status, "CLOSE_TIMEOUT_S", 0)
    released = threading.Event()
    bus.command = lambda *_: released.wait()
    settings = DisplaySettings("sh1106")
    unit = new_unit("headless", tmp_path, demo_files["first"].parent, display=settings)
    unit.run()
    released.set()
    assert len(unit.outcomes) == 4
