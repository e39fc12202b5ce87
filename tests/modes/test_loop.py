from pathlib import Path
from unittest.mock import Mock

import pytest

from ridgegate.errors import HardwareError, ImageError
from ridgegate.hardware.frames import Frame
from ridgegate.hardware.screen import Screen
from ridgegate.modes.loop import CaptureLoop


def frames(*names):
    return [name and Frame(name, Path(name)) for name in names]


def handle(frame):
    if frame.name == "bad":
        raise ImageError("cut off")
    return Screen(frame.name)


def headlines(display):
    return [call.args[0].headline for call in display.show.call_args_list]


def test_a_bad_picture_costs_only_itself_and_only_changes_are_drawn():
    display, watchdog, unreadable = Mock(), Mock(), Mock()
    CaptureLoop(display, watchdog).run(frames("a", "a", None, "bad", "b"), handle, unreadable)
    assert headlines(display) == ["a", "ERROR", "b"]
    assert [call.args[0] for call in unreadable.call_args_list] == ["bad"]
    assert watchdog.progressed.call_count == 5


def test_a_failing_display_is_reported_once_and_stops_nothing(caplog):
    display = Mock(**{"show.side_effect": OSError("bus error")})
    CaptureLoop(display, Mock()).run(frames("a", "b", "c"), handle, Mock())
    assert headlines(display) == ["a", "b", "c"]
    assert caplog.text.count("bus error") == 1


def test_a_failing_camera_is_shown_and_ends_the_run():
    def stalling():
        yield from frames("a")
        raise HardwareError("no frame")

    display = Mock()
    with pytest.raises(HardwareError):
        CaptureLoop(display, Mock()).run(stalling(), handle, Mock())
    assert headlines(display) == ["a", "STOPPED"]
