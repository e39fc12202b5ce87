"""Choosing a frame source by its name."""

from pathlib import Path

from ridgegate.configuration import Configuration
from ridgegate.errors import UsageError
from ridgegate.hardware.camera import CameraSource
from ridgegate.hardware.folder import FolderSource
from ridgegate.hardware.frames import FrameSource
from ridgegate.hardware.video import VideoSource


def open_source(name: str, configuration: Configuration, *, once: bool) -> FrameSource:
    """`name` is "camera", a folder or a video file."""
    interval_s = configuration.capture.interval_s
    if name == "camera":
        if once:
            raise UsageError("--once needs a folder or a video: a camera is never used up")
        return CameraSource(configuration.camera, interval_s)
    if Path(name).is_dir():
        return FolderSource(Path(name), once=once)
    if Path(name).is_file():
        return VideoSource(Path(name), interval_s)
    raise UsageError(f"the source {name} is not 'camera', a folder or a video file")
