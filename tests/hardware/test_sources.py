from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from ridgegate.configuration import CameraSettings
from ridgegate.errors import ImageError, UsageError
from ridgegate.hardware import folder
from ridgegate.hardware.sources import open_source


def frames_of(source, once=True):
    return open_source(str(source), CameraSettings(), once=once).frames()


def test_a_folder_gives_its_pictures_in_natural_order(tmp_path):
    for name in "10.png", "2.JPG", "notes.txt", "._2.JPG", "sub/1.wsq", ".trash/3.png":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [frame.content.name for frame in frames_of(tmp_path)] == ["2.JPG", "10.png", "1.wsq"]


def test_a_watched_file_is_taken_once_after_it_stops_growing(tmp_path, monkeypatch):
    seconds = iter(range(1000))
    clock = SimpleNamespace(monotonic=lambda: next(seconds) // 2, sleep=lambda _: None)
    monkeypatch.setattr(folder, "time", clock)
    frames = frames_of(tmp_path, once=False)
    for size in 1, 2, 3:
        (tmp_path / "new.png").write_bytes(bytes(size))
        assert next(frames) is None
    assert next(frames).content.name == "new.png"
    assert [next(frames) for _ in range(4)] == [None] * 4


def test_a_video_is_thinned_to_a_camera_s_rate_and_has_a_small_stream(tmp_path):
    size = 2600, 48
    video = cv2.VideoWriter(str(tmp_path / "v.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 30, size)
    for number in range(7):
        video.write(np.full((48, 2600, 3), 30 * number, np.uint8))
    video.release()
    frames = list(frames_of(tmp_path / "v.avi"))
    assert [frame.full().mean() for frame in frames] == pytest.approx([0, 90, 180], abs=4)
    assert [frame.at_s for frame in frames] == [0, 0.1, 0.2]
    assert frames[0].small.shape == (12, 650)


def test_a_wrong_source_is_named(tmp_path):
    (tmp_path / "v.mp4").write_text("not a video")
    with pytest.raises(ImageError, match="not a readable video"):
        frames_of(tmp_path / "v.mp4")
    with pytest.raises(UsageError, match="not 'camera', a folder or a video"):
        frames_of(tmp_path / "absent")
    (tmp_path / "mark.JPG").touch()
    with pytest.raises(UsageError, match="one picture: give its folder"):
        frames_of(tmp_path / "mark.JPG")
    with pytest.raises(UsageError, match="never used up"):
        frames_of("camera")
