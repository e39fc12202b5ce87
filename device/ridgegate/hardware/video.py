"""Frames from a video file, as a camera would have taken them."""

import time
from collections.abc import Generator
from pathlib import Path

import cv2

from ridgegate.errors import ImageError
from ridgegate.hardware.frames import Frame, small_stream_divisor

FRAME_MS = 70  # as the camera's fastest; frames between are skipped
IDLE_S = 0.2


class VideoSource:
    """With `once`, as fast as it is taken; otherwise in real time, and then nothing more."""

    waits = True

    def __init__(self, path: Path, *, once: bool) -> None:
        self._path = path
        self._once = once
        # An absolute path, so that FFmpeg cannot take the name for a network address.
        self._video = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
        if not self._video.isOpened():
            raise ImageError(f"{path}: not a readable video")

    def frames(self) -> Generator[Frame | None, None, None]:
        last_ms, shown_s = -FRAME_MS, time.monotonic()
        while self._video.grab():
            at_ms = round(self._video.get(cv2.CAP_PROP_POS_MSEC))
            if 0 <= at_ms - last_ms < FRAME_MS:
                continue
            if not self._once:
                due_s = shown_s + min(1, (at_ms - last_ms) / 1000)
                time.sleep(max(0, due_s - time.monotonic()))
            last_ms, shown_s = at_ms, time.monotonic()
            yield self._frame(at_ms / 1000)
        while not self._once:
            yield None
            time.sleep(IDLE_S)

    def close(self) -> None:
        self._video.release()

    def _frame(self, at_s: float) -> Frame:
        decoded, colour = self._video.retrieve()
        name = f"{self._path} at {at_s:.2f} s"
        if not decoded:
            raise ImageError(f"{name}: the video is damaged")
        grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
        shrink = 1 / small_stream_divisor(grey.shape[1])
        small = cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        return Frame(name, small, lambda: grey, at_s)
