"""Simulated camera frames: prints and cards on a surface, seen through a lens, with noise."""

from importlib.resources import files

import cv2
import numpy as np
from PIL import Image

from ridgegate.hardware.frames import Frame, small_stream_divisor

FULL = (2592, 4608)
SMALL = (720, 1280)
PAPER = 190


def demo_print(name):
    with Image.open(files("ridgegate.cli") / "demo_prints" / f"{name}.png") as image:
        return np.array(image.convert("L"))


def scene(*things, shape=SMALL, ppi=500, ground=PAPER):
    """Each thing is a demo print's name or (grey, its ppi), and then its centre's x and y."""
    surface = np.broadcast_to(np.asarray(ground, np.uint8), shape).copy()
    for thing, x, y in things:
        grey, own_ppi = (demo_print(thing), 500) if isinstance(thing, str) else thing
        zoom = ppi / own_ppi
        method = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
        ink = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=method)
        top, left = y - ink.shape[0] // 2, x - ink.shape[1] // 2
        under = surface[top : top + ink.shape[0], left : left + ink.shape[1]]
        under[:] = under * np.minimum(1, ink / np.percentile(ink, 97))
    return surface


def photographed(surface, blur_px=0.6, noise=2.0, seed=0):
    grain = np.empty(surface.shape, np.int8)
    cv2.setRNGSeed(seed)
    cv2.randn(grain, 0, noise)
    return cv2.add(cv2.GaussianBlur(surface, (0, 0), blur_px), grain, dtype=cv2.CV_8U)


def tilted(surface, degrees, distance_px=3400, turn_degrees=0):
    """As a pinhole camera sees it, with the homography from the surface to that picture."""
    height, width = surface.shape
    about_x, _ = cv2.Rodrigues(np.radians([degrees, 0.0, 0.0]))
    about_z, _ = cv2.Rodrigues(np.radians([0.0, 0.0, turn_degrees]))
    pose = about_x @ about_z
    pose[:, 2] = 0, 0, distance_px
    lens = np.array([[distance_px, 0, width / 2], [0, distance_px, height / 2], [0, 0, 1]])
    view = lens @ pose @ np.array([[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, 1]])
    return cv2.warpPerspective(surface, view, (width, height), borderValue=PAPER), view


def frame(grey, at_s=0.0, own_camera=False):
    shrink = 1 / small_stream_divisor(grey.shape[1])
    small = cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    return Frame(f"at {at_s:.1f} s", small, grey.copy, at_s, own_camera)


def filmed(*takes):
    """Ten frames a second. A take is a surface and how many frames it stays, or a function to
    call between two frames."""
    number = 0
    for take in takes:
        if callable(take):
            take()
            continue
        surface, count = take
        for _ in range(count):
            yield frame(photographed(surface, seed=number), number / 10, own_camera=True)
            number += 1


class Film:
    """A frame source."""

    waits = False

    def __init__(self, *takes):
        self._takes = takes

    def frames(self):
        return filmed(*self._takes)

    def close(self):
        pass


def write_video(path, *takes):
    height, width = takes[0][0].shape
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 10, (width, height))
    for shown in filmed(*takes):
        video.write(cv2.cvtColor(shown.full(), cv2.COLOR_GRAY2BGR))
    video.release()
