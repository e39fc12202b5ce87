"""Against a stand-in that has picamera2's documented faults; it shows our side only."""

import sys
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest

from ridgegate.configuration import CameraSettings
from ridgegate.errors import HardwareError
from ridgegate.hardware.camera import CameraSource


@pytest.fixture
def camera(monkeypatch):
    camera = SimpleNamespace(calls=[], attached=[{}], stalled=False, busy=False)
    planes = np.full((60, 128), 255, np.uint8)  # rows padded with junk, then the colour planes
    planes[:40, :100] = 7

    class Picamera2:
        def __init__(self):
            if camera.busy:
                raise RuntimeError("Camera __init__ failed") from RuntimeError("resource busy")
            self.camera_controls = {"Sharpness": (0, 16, 1)}
            for name in "start", "cancel_all_and_flush", "close":
                setattr(self, name, lambda name=name: camera.calls.append(name))

        @staticmethod
        def global_camera_info():
            return camera.attached

        def create_still_configuration(self, **settings):
            return settings

        def configure(self, settings):
            camera.settings = settings

        def camera_configuration(self):
            return {"main": {"size": (100, 40)}}

        @contextmanager
        def captured_request(self, wait):
            if camera.stalled:
                raise TimeoutError
            yield SimpleNamespace(make_array=lambda _: planes)
            camera.calls.append("release")

    monkeypatch.setitem(sys.modules, "picamera2", SimpleNamespace(Picamera2=Picamera2))
    return camera


def test_a_frame_is_the_brightness_without_padding(camera):
    frame = next(CameraSource(CameraSettings(), 1).frames())
    assert np.array_equal(frame.content, np.full((40, 100), 7))
    assert frame.own_camera and not frame.chosen
    assert camera.calls == ["start", "release"]
    assert camera.settings["controls"] == {"Sharpness": 0}  # only what the camera advertises


def test_a_stalled_camera_is_reported_and_flushed_before_closing(camera):
    source = CameraSource(CameraSettings(), 1)
    camera.stalled = True
    with pytest.raises(HardwareError, match="no frame for 5 s"):
        next(source.frames())
    source.close()
    assert camera.calls[-2:] == ["cancel_all_and_flush", "close"]


@pytest.mark.parametrize(
    ("fault", "cause"), [({"attached": []}, "no camera"), ({"busy": True}, "resource busy")]
)
def test_why_it_does_not_open(camera, fault, cause):
    vars(camera).update(fault)
    with pytest.raises(HardwareError, match=cause):
        CameraSource(CameraSettings(), 1)


def test_a_focus_that_cannot_be_set_is_refused_and_the_camera_freed(camera):
    with pytest.raises(HardwareError, match="no motor"):
        CameraSource(CameraSettings(focus_dioptres=10), 1)
    assert camera.calls[-1] == "close"


def test_a_failed_import_is_not_called_a_missing_camera(monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    with pytest.raises(HardwareError, match="picamera2 cannot be imported"):
        CameraSource(CameraSettings(), 1)
