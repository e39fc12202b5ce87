"""Against a stand-in that has picamera2's documented faults; it shows our side only."""

import sys
from contextlib import contextmanager
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest
from studio import frame, photographed, scene
from units import events, headlines, new_unit, ran, run

from ridgegate.cli import main
from ridgegate.configuration import CameraSettings
from ridgegate.errors import HardwareError
from ridgegate.hardware.camera import CameraSource
from ridgegate.hardware.watchdog import Watchdog
from ridgegate.imaging.calibration import load_calibration
from ridgegate.imaging.printouts import target_page

MOTOR = {"AfMode": (0, 2, 0), "LensPosition": (0, 15, 1)}


def planes(grey):
    """Rows padded with junk, and then the colour planes."""
    return np.pad(grey, ((0, len(grey) // 2), (0, 64)), constant_values=255)


@pytest.fixture
def camera(monkeypatch):
    camera = SimpleNamespace(calls=[], attached=[{}], busy=False, frames_left=1000, held=0)
    camera.controls = {"Sharpness": (0, 16, 1)}
    camera.sees = photographed(scene(("first", 600, 360), shape=(800, 1408)))

    @contextmanager
    def mapped_array(_request, stream, write):
        camera.calls.append(stream)
        buffer = planes(camera.sees if stream == "main" else frame(camera.sees).small)
        yield SimpleNamespace(array=buffer)
        buffer[:] = 0  # the camera fills it again

    class Request:
        def get_metadata(self):
            return {"LensPosition": 11.5}

        def release(self):
            camera.held -= 1

    class Picamera2:
        sensor_resolution = 1408, 800

        def __init__(self):
            if camera.busy:
                raise RuntimeError("Camera __init__ failed") from RuntimeError("resource busy")
            self.camera_controls = camera.controls
            for name in "start", "cancel_all_and_flush", "close", "autofocus_cycle":
                setattr(self, name, lambda name=name, **_: camera.calls.append(name) or True)

        @staticmethod
        def global_camera_info():
            return camera.attached

        def create_still_configuration(self, **settings):
            return settings

        def configure(self, settings):
            camera.calls.append("configure")
            camera.settings = settings

        def camera_configuration(self):
            return {"main": {"size": self.sensor_resolution}, "lores": camera.settings["lores"]}

        def capture_request(self, wait):
            camera.frames_left -= 1
            if camera.frames_left < 0 or camera.held == camera.settings["buffer_count"]:
                raise TimeoutError
            camera.held += 1
            return Request()

    monkeypatch.setitem(
        sys.modules, "picamera2", SimpleNamespace(Picamera2=Picamera2, MappedArray=mapped_array)
    )
    ticks = iter(range(10**6))
    clock = SimpleNamespace(monotonic=lambda: next(ticks) / 10)
    monkeypatch.setattr("ridgegate.hardware.camera.time", clock)
    return camera


def test_both_streams_are_the_brightness_without_padding(camera):
    frames = CameraSource(CameraSettings()).frames()
    first = next(frames)
    assert np.array_equal(first.full(), camera.sees) and first.small.shape == (400, 704)
    assert camera.settings["controls"] == {"Sharpness": 0}  # only what the camera advertises


def test_buffers_are_allocated_once_and_always_handed_back(camera):
    assert len(list(islice(CameraSource(CameraSettings()).frames(), 50))) == 50
    assert (camera.calls.count("configure"), camera.calls.count("main"), camera.held) == (1, 0, 0)


def test_a_camera_that_stalls_or_vanishes_ends_the_run_and_loses_nothing(
    camera, tmp_path, monkeypatch
):
    pings = []
    monkeypatch.setattr(Watchdog, "progressed", lambda _: pings.append(camera.frames_left))
    camera.frames_left, unit = 8, new_unit("headless", tmp_path, "camera", once=False)
    with pytest.raises(HardwareError, match="no frame for 5 s: check its cable"):
        run(unit)
    assert camera.calls[-2:] == ["cancel_all_and_flush", "close"] and min(pings) == 0
    assert (headlines(unit)[-1], events(unit)[-1], len(unit.outcomes)) == ("STOPPED", "fault", 1)

    camera.attached = []
    with pytest.raises(HardwareError, match="no camera is attached"):
        ran("headless", tmp_path, "camera", once=False)

    camera.attached, camera.frames_left = [{}], 8
    with pytest.raises(HardwareError, match="no frame"):
        ran("headless", tmp_path, "camera", once=False)
    assert [record["seq"] for record in unit.log.scores.records()] == [1, 2]


def test_the_camera_is_freed_whatever_ends_the_run(camera, tmp_path):
    unit = new_unit("headless", tmp_path, "camera", once=False)
    unit.on_record = lambda _: 1 / 0
    with pytest.raises(ZeroDivisionError):
        unit.run()
    assert (camera.calls[-1], camera.held) == ("close", 0)


def test_a_busy_camera_points_to_the_service(camera):
    camera.busy = True
    with pytest.raises(HardwareError, match=r"is the service using it.*resource busy"):
        CameraSource(CameraSettings())


def test_calibration_stores_the_focus_that_was_found_and_takes_ppi_from_the_target(
    camera, tmp_path
):
    camera.controls, camera.sees = MOTOR, np.array(target_page())[900:1700, 800:2208]
    with pytest.raises(SystemExit, match="0"):
        main(["calibrate", "--data", str(tmp_path)])
    calibration = load_calibration(tmp_path)
    assert (round(calibration.ppi), calibration.focus_dioptres) == (508, 11.5)
    assert camera.settings["controls"] == {"AfMode": 2}

    camera.frames_left = 0
    with pytest.raises(HardwareError, match="no frame"):
        ran("headless", tmp_path, "camera", once=False, camera=CameraSettings())
    assert camera.settings["controls"] == {"AfMode": 0, "LensPosition": 11.5}


def test_a_focus_that_cannot_be_set_is_refused_and_the_camera_freed(camera):
    with pytest.raises(HardwareError, match="no motor"):
        CameraSource(CameraSettings(focus_dioptres=10))
    assert camera.calls[-1] == "close"


@pytest.mark.parametrize("error", ["ImportError('no libcamera')", "ValueError('dtype size')"])
def test_a_failed_import_is_not_called_a_missing_camera(monkeypatch, tmp_path, error):
    (tmp_path / "picamera2.py").write_text(f"raise {error}")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(HardwareError, match=r"picamera2 cannot be imported \((no lib|dtype)"):
        CameraSource(CameraSettings())
