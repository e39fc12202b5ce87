"""20,000 captures in one run, in which nothing may grow: `make soak`.

Every capture passes the shutter, the survey, the analysis, a lookup, the gallery and the log,
which rotates. The pictures are small, so that it takes minutes.
"""

import re
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import numpy as np
import studio

from ridgegate import Gallery, analyze
from ridgegate.configuration import CameraSettings, Configuration, DisplaySettings, LogSettings
from ridgegate.hardware.frames import Frame
from ridgegate.modes.unit import Unit

CAPTURES = int(sys.argv[1]) if len(sys.argv) > 1 else 20_000
STRETCHES = 10
MAX_GROWTH_MB, MAX_SLOWDOWN = 10, 1.25


class Visitors:
    waits = False

    def frames(self):
        middles = (studio.demo_print(name)[104:280, 72:248] for name in ("second", "stranger"))
        views = [studio.scene(((grey, 500), 96, 96), shape=(192, 192)) for grey in middles]
        for number, grey in enumerate(cycle(view for view in views for _ in range(3))):
            yield Frame("camera", grey, grey.copy, number / 2, own_camera=True)

    def close(self):
        pass


def on_record(_outcome):
    ends_s.append(time.process_time())
    if len(ends_s) > CAPTURES // STRETCHES:
        kib = re.search(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[1]
        files = len(list(Path("/proc/self/fd").iterdir()))
        rows.append((int(kib) * 1024 / 1e6, files, 1000 * np.median(np.diff(ends_s))))
        done = len(rows) * (CAPTURES // STRETCHES)
        print("{:8} {:10.1f} {:11} {:10.1f}".format(done, *rows[-1]), flush=True)
        del ends_s[:-1]
    if len(rows) == STRETCHES:
        unit.stop()


if __name__ == "__main__":
    rows, ends_s = [], [time.process_time()]
    print("captures  memory MB  open files  median ms")
    with tempfile.TemporaryDirectory() as work:
        data, key = Path(work, "data"), Path(work, "key")
        with Gallery(data, key) as gallery:
            gallery.enroll("first", analyze(studio.demo_print("first"), 500))
        settings = Configuration(
            camera=CameraSettings(calibration_ppi=500),
            display=DisplaySettings("none"),
            log=LogSettings(max_megabytes=2, heartbeat_s=5),
        )
        unit = Unit("headless", settings, gallery.models, data, key, Visitors())
        unit.on_record = on_record
        unit.run()
        assert unit.log.scores.last()["seq"] == CAPTURES
        print(f"The gallery grew to {(data / 'gallery.db').stat().st_size / 1e6:.1f} MB.")
    (first_mb, first_files, first_ms), *_, (last_mb, last_files, last_ms) = rows
    assert last_mb - first_mb < MAX_GROWTH_MB, "memory grows"
    assert last_files == first_files, "files stay open"
    assert last_ms < MAX_SLOWDOWN * first_ms, "captures slow down"
    print("Flat.")
