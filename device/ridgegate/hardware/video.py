"""Frames from a video file, as a camera would have taken them."""

from collections.abc import Iterator
from pathlib import Path

import cv2

from ridgegate.errors import ImageError
from ridgegate.hardware.frames import Frame


class VideoSource:
    """One frame for every `interval_s` of the video's own time, as fast as they are taken."""

    def __init__(self, path: Path, interval_s: float) -> None:
        self._path = path
        self._interval_ms = round(1000 * interval_s)
        # An absolute path, so that FFmpeg cannot take the name for a network address.
        self._video = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
        if not self._video.isOpened():
            raise ImageError(f"{path}: not a readable video")

    def frames(self) -> Iterator[Frame | None]:
        due_ms = 0
        while self._video.grab():
            at_ms = round(self._video.get(cv2.CAP_PROP_POS_MSEC))
            if at_ms < due_ms:
                yield None
                continue
            due_ms = at_ms + self._interval_ms
            decoded, colour = self._video.retrieve()
            name = f"{self._path} at {at_ms / 1000:.2f} s"
            if not decoded:
                raise ImageError(f"{name}: the video is damaged")
            yield Frame(name, cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY))

    def close(self) -> None:
        self._video.release()
