"""Frames from a Raspberry Pi camera, through picamera2."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from ridgegate.arrays import Array
from ridgegate.configuration import CameraSettings
from ridgegate.errors import HardwareError
from ridgegate.hardware.frames import Frame

FRAME_DURATION_US = (100, 200_000)  # a still's default allows frames of 1,000 seconds
IDLE_STEP_S = 0.5
_NOISE_REDUCTION_OFF = _FOCUS_MANUAL = 0  # values of libcamera's enumerations


class CameraSource:
    """Configured once, at the sensor's full size: switching modes exhausts a small Pi's memory."""

    def __init__(self, settings: CameraSettings, interval_s: float) -> None:
        self._settings = settings
        self._interval_s = interval_s
        self._camera = _open_camera()
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            self._start()
            on_failure.pop_all()

    def frames(self) -> Iterator[Frame | None]:
        while True:
            due_s = time.monotonic() + self._interval_s
            yield Frame("camera", self._capture(), own_camera=True)
            while (left_s := due_s - time.monotonic()) > 0:
                time.sleep(min(left_s, IDLE_STEP_S))
                yield None

    def close(self) -> None:
        self._camera.cancel_all_and_flush()  # or stopping hangs after a capture that timed out
        self._camera.close()

    def _start(self) -> None:
        camera = self._camera
        # Denoising and sharpening invent and erase ridge detail.
        wanted: dict[str, object] = {
            "NoiseReductionMode": _NOISE_REDUCTION_OFF,
            "Sharpness": 0.0,
            "FrameDurationLimits": FRAME_DURATION_US,
        }
        controls = {name: value for name, value in wanted.items() if name in camera.camera_controls}
        if self._settings.focus_dioptres is not None:
            if "LensPosition" not in camera.camera_controls:
                raise HardwareError("camera.focus_dioptres is set, but this lens has no motor")
            controls |= {"AfMode": _FOCUS_MANUAL, "LensPosition": self._settings.focus_dioptres}
        try:
            camera.configure(
                camera.create_still_configuration(
                    main={"format": "YUV420"}, buffer_count=2, controls=controls
                )
            )
            camera.start()
        except (RuntimeError, OSError) as error:
            raise HardwareError(f"the camera does not start: {error}") from error

    def _capture(self) -> Array:
        timeout_s = self._settings.timeout_s
        try:
            with self._camera.captured_request(wait=timeout_s) as request:
                planes: Array = request.make_array("main")
        except TimeoutError as error:
            raise HardwareError(
                f"the camera gave no frame for {timeout_s:g} s: check its cable"
            ) from error
        width, height = self._camera.camera_configuration()["main"]["size"]
        return planes[:height, :width]  # the brightness plane, without the rows' padding


def _open_camera() -> Any:
    try:
        from picamera2 import Picamera2
    except (ImportError, ValueError) as error:  # a numpy that it was not built for: ValueError
        raise HardwareError(
            f"picamera2 cannot be imported ({error}); --source also takes a folder or a video"
        ) from error
    if not Picamera2.global_camera_info():
        raise HardwareError("no camera is attached: check its cable, then reboot")
    try:
        return Picamera2()
    except RuntimeError as error:
        raise HardwareError(
            f"the camera does not open; is the service using it? ({error.__cause__ or error})"
        ) from error
