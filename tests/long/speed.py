"""Times a unit on simulated 12-megapixel frames, with 1,000 enrolled: `make speed`."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import studio

from ridgegate import Enrolment, Gallery, analyze
from ridgegate.configuration import CameraSettings, Configuration, DisplaySettings
from ridgegate.folders import pictures_in
from ridgegate.hardware.frames import Frame
from ridgegate.hardware.watchdog import Watchdog
from ridgegate.imaging.reading import read_picture
from ridgegate.models import load_models
from ridgegate.modes.shutter import Shutter
from ridgegate.modes.station import Station
from ridgegate.modes.unit import Unit

ENROLLED, SCENES, PPI = 1000, 20, 900


def finger_of(file):
    return f"{file.parent.name}/{file.stem.split('_')[0]}"


def prepare(prints, work):
    files, places = pictures_in(prints), np.random.default_rng(0)
    probes = files[:: max(1, len(files) // SCENES)][:SCENES]
    absent = {finger_of(file) for file in probes[::2]}  # a stranger's search is the longest
    kept = (file for file in files if file not in probes and finger_of(file) not in absent)
    others = islice(cycle(kept), ENROLLED)
    with Gallery(work / "data", work / "key") as gallery:
        fingers = ((finger_of(file), analyze(file)) for file in others)
        while batch := [Enrolment(*finger) for finger in islice(fingers, 50)]:
            gallery.enroll_many(batch, force=True)
    for number, picture in enumerate(map(read_picture, probes)):
        x, y = map(int, places.integers((700, 700), (3900, 1900)))
        ink = picture.grey, picture.tagged_ppi or 500
        grey = studio.photographed(studio.scene((ink, x, y), shape=studio.FULL, ppi=PPI), 1.0)
        np.save(work / f"{number}.full.npy", grey)
        np.save(work / f"{number}.small.npy", studio.frame(grey).small)


class Replay:
    """As from the camera, a full frame is a copy that is made only when asked for."""

    waits = False

    def __init__(self, work):
        self._work = work

    def frames(self):
        for tenth in range(10 * SCENES):
            small, full = (self._work / f"{tenth // 10}.{size}.npy" for size in ("small", "full"))
            yield Frame(
                "camera", np.load(small), partial(np.load, full), tenth / 10, own_camera=True
            )

    def close(self):
        pass


def measure(work, mode, ppi):
    times_ms, began_s = defaultdict(list), {}

    def timed(owner, method, since):
        real = getattr(owner, method)

        def wrapper(*arguments):
            began_s[method] = time.process_time()
            result = real(*arguments)
            times_ms[method].append(1000 * (time.process_time() - began_s[since]))
            return result

        setattr(owner, method, wrapper)

    timed(Shutter, "look", since="look")
    timed(Station, "capture", since="capture")
    timed(Station, "look_up", since="capture")
    Watchdog.ready = lambda _: print(f"  ready after {time.process_time():.2f} s")
    settings = Configuration(camera=CameraSettings(ppi), display=DisplaySettings("none"))
    Unit(mode, settings, load_models(), work / "data", work / "key", Replay(work), once=True).run()
    names = {"look": "preview frame", "look_up": "frame to decision", "capture": "frame to saved"}
    for method, name in names.items():
        median, high, most = np.percentile(times_ms[method], [50, 95, 100])
        count = len(times_ms[method])
        print(f"  {name}: median {median:.1f} ms, 95 % {high:.1f}, most {most:.1f} (n = {count})")
    peak_kib = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    print(f"  peak memory {int(peak_kib) * 1024 / 1e6:.0f} MB")


if __name__ == "__main__":
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    if len(sys.argv) > 2:
        measure(Path(sys.argv[1]), sys.argv[2], float(sys.argv[3]) or None)
        sys.exit()
    with tempfile.TemporaryDirectory() as work:
        prepare(Path(sys.argv[1]), Path(work))
        for mode, ppi in ("headless", PPI), ("field", PPI), ("field", 0):
            print(
                f"{mode}, {'' if ppi else 'not '}calibrated; processor time, one core", flush=True
            )
            subprocess.run([sys.executable, __file__, work, mode, str(ppi)], check=True)
