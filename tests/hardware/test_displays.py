from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from luma.core.error import DeviceNotFoundError
from luma.core.interface import serial
from PIL import Image

from ridgegate.configuration import DisplaySettings
from ridgegate.errors import HardwareError
from ridgegate.hardware.displays import open_display
from ridgegate.hardware.screen import Screen, draw_screen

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
        assert np.array_equal(shown, draw_screen(MATCH, (240, 240), "RGB"))


def test_the_terminal_shows_control_characters_as_text(capsys):
    open_display("terminal", DisplaySettings()).show(Screen("MATCH", ("\x1b[2J",)))
    assert capsys.readouterr().out == "MATCH     \\x1b[2J\n"


def test_ids_beyond_the_font_stay_distinct():
    first, second = (draw_screen(Screen("MATCH", (name,)), (128, 64), "1") for name in "指纹")
    assert first != second


def test_long_text_stays_on_the_panel():
    lit = np.array(draw_screen(Screen("NOT FOUND", ("W" * 200,)), (128, 64), "1"))
    assert lit[:21, [0, -1]].all()  # the banner's ends
    assert lit[21:].any() and not lit[21:, -1].any()
