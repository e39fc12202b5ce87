"""gpiozero's real devices, on its mock pins."""

from unittest.mock import Mock

import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory
from units import wait_until

from ridgegate.configuration import PinSettings
from ridgegate.hardware import pins
from ridgegate.hardware.pins import Pins

WIRED = PinSettings(button=17, lamp=27, led=22, buzzer=23)


@pytest.fixture
def gpio(monkeypatch):
    monkeypatch.setattr(Device, "pin_factory", MockFactory())
    monkeypatch.setattr(pins, "GAP_S", 0.001)
    return Device.pin_factory


def test_the_led_and_the_buzzer_sound_a_match_twice_and_the_lamp_goes_out_at_the_end(gpio):
    wired = Pins(WIRED, Mock(), Mock())
    lamp, *signallers = (gpio.pin(number) for number in (27, 22, 23))
    wired.signal("match")
    for pin in signallers:
        wait_until(lambda pin=pin: [s.state for s in pin.states] == [0, 1, 0, 1, 0])
    assert (lamp.function, lamp.state) == ("output", 1)
    wired.close()
    assert lamp.function == "input"


def test_pins_that_do_not_open_are_reported_and_stop_nothing(gpio, monkeypatch, caplog):
    cause = "xCreatePipe: Can't set permissions"  # lgpio, in a working directory that is read-only
    monkeypatch.setattr(gpio, "pin", Mock(side_effect=FileNotFoundError(cause)))
    wired = Pins(WIRED, Mock(), Mock())
    wired.signal("kept")
    wired.close()
    assert caplog.text.count(cause) == 4
