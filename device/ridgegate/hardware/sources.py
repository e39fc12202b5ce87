"""Choosing a frame source by its name."""

from pathlib import Path

from ridgegate.configuration import CameraSettings
from ridgegate.errors import UsageError
from ridgegate.folders import PICTURE_SUFFIXES
from ridgegate.hardware.camera import CameraSource
from ridgegate.hardware.folder import FolderSource
from ridgegate.hardware.frames import FrameSource
from ridgegate.hardware.video import VideoSource


def open_source(name: str, camera: CameraSettings, *, once: bool) -> FrameSource:
    """`name` is "camera", a folder or a video file."""
    if name == "camera":
        if once:
            raise UsageError("--once needs a folder or a video: a camera is never used up")
        return CameraSource(camera)
    if Path(name).is_dir():
        return FolderSource(Path(name), once=once)
    if Path(name).is_file():
        if Path(name).suffix.lower() in PICTURE_SUFFIXES:  # FFmpeg would play it, too briefly
            raise UsageError(f"the source {name} is one picture: give its folder")
        return VideoSource(Path(name), once=once)
    raise UsageError(f"the source {name} is not 'camera', a folder or a video file")
