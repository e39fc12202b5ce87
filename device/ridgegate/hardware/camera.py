"""Frames from a Raspberry Pi camera, through picamera2."""

import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from ridgegate.arrays import Array
from ridgegate.configuration import CameraSettings
from ridgegate.errors import HardwareError
from ridgegate.hardware.frames import Frame, small_stream_divisor

FRAME_DURATION_US = (70_000, 100_000)  # a still's default allows frames of 1,000 seconds
FOCUS_TIMEOUT_S = 15.0
# Values of libcamera's enumerations.
_NOISE_REDUCTION_OFF = _FOCUS_MANUAL = 0
_FOCUS_CONTINUOUS = _FOCUS_RANGE_FULL = 2


class CameraSource:
    """Configured once, at the sensor's full size: switching modes exhausts a small Pi's memory."""

    waits = False

    def __init__(self, settings: CameraSettings) -> None:
        self._settings = settings
        self._camera = _open_camera()
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            self._start()
            on_failure.pop_all()

    def frames(self) -> Generator[Frame, None, None]:
        while True:
            with self._request() as request:
                small, full = self._grey(request, "lores"), partial(self._grey, request, "main")
                yield Frame("camera", small, full, time.monotonic(), own_camera=True)

    def focus(self) -> float | None:
        """Focus once and hold it. The lens's position in dioptres; None if it has no motor."""
        if self._settings.focus_dioptres is not None or not self._has_motor:
            return self._settings.focus_dioptres
        with _deadline(FOCUS_TIMEOUT_S):
            if not self._camera.autofocus_cycle(wait=FOCUS_TIMEOUT_S):
                raise HardwareError("the lens finds no focus: add light, or move further away")
        with self._request() as request:
            return float(request.get_metadata()["LensPosition"])

    def close(self) -> None:
        self._camera.cancel_all_and_flush()  # or stopping hangs after a capture that timed out
        self._camera.close()

    @property
    def _has_motor(self) -> bool:
        return "LensPosition" in self._camera.camera_controls

    def _start(self) -> None:
        camera = self._camera
        # Denoising and sharpening invent and erase ridge detail.
        wanted: dict[str, object] = {
            "NoiseReductionMode": _NOISE_REDUCTION_OFF,
            "Sharpness": 0.0,
            "FrameDurationLimits": FRAME_DURATION_US,
            "AfMode": _FOCUS_CONTINUOUS,
            "AfRange": _FOCUS_RANGE_FULL,
        }
        controls = {name: value for name, value in wanted.items() if name in camera.camera_controls}
        if self._settings.focus_dioptres is not None:
            if not self._has_motor:
                raise HardwareError("a focus is set or calibrated, but this lens has no motor")
            controls |= {"AfMode": _FOCUS_MANUAL, "LensPosition": self._settings.focus_dioptres}
        divisor = small_stream_divisor(camera.sensor_resolution[0])
        small = tuple(n // divisor // 2 * 2 for n in camera.sensor_resolution)
        try:
            camera.configure(
                camera.create_still_configuration(
                    main={"format": "YUV420"},
                    lores={"format": "YUV420", "size": small},
                    buffer_count=2,
                    queue=False,  # never a frame from before the call
                    controls=controls,
                )
            )
            camera.start()
        except (RuntimeError, OSError) as error:
            raise HardwareError(f"the camera does not start: {error}") from error

    @contextmanager
    def _request(self) -> Iterator[Any]:
        """Both streams of one exposure."""
        with _deadline(self._settings.timeout_s):
            request = self._camera.capture_request(wait=self._settings.timeout_s)
        try:
            yield request
        finally:
            request.release()

    def _grey(self, request: Any, stream: str) -> Array:
        """A copy of the brightness plane alone, without the rows' padding."""
        from picamera2 import MappedArray

        width, height = self._camera.camera_configuration()[stream]["size"]
        with MappedArray(request, stream, write=False) as planes:
            grey: Array = planes.array[:height, :width].copy()
        return grey


@contextmanager
def _deadline(timeout_s: float) -> Iterator[None]:
    try:
        yield
    except TimeoutError as error:
        raise HardwareError(
            f"the camera gave no frame for {timeout_s:g} s: check its cable"
        ) from error


def _open_camera() -> Any:
    try:
        from picamera2 import Picamera2
    except (ImportError, ValueError) as error:  # a numpy that it was not built for: ValueError
        raise HardwareError(
            f"picamera2 cannot be imported ({error}); without a camera, give --source"
        ) from error
    if not Picamera2.global_camera_info():
        raise HardwareError("no camera is attached: check its cable, then reboot")
    try:
        return Picamera2()
    except RuntimeError as error:
        raise HardwareError(
            f"the camera does not open; is the service using it? ({error.__cause__ or error})"
        ) from error
