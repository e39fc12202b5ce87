"""Times the kiosk's pages and the commands on a store of the usual size, and of ten times that."""

import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path

from strangers import strangers
from ward import PINS, Kiosk, ballprint, frame

from ridgegate import Enrolment, Gallery, analyze
from ridgegate.modes.outcome import Outcome
from ridgegate.store.captures import Label
from ridgegate.store.score_log import ScoreLog

SUBJECTS = 1_000, 10_000
SUBJECTS_PER_MARK, RECORDS_PER_SUBJECT = 1_000, 10
COMMANDS = [
    "gallery list",
    "gallery check",
    "gallery rename --subject NB-2 NB-two",
    "gallery erase --subject NB-4 --yes",
    "gallery backup all.ridgegate",
    "gallery restore all.ridgegate --data other",
    "case list",
    "report --case C report.html",
    "report --case C --marks-only marks.html",
    "log",
    "log --csv",
    "log summary",
    "log verify",
]

times_s = defaultdict(list)


@contextmanager
def timed(name):
    began_s = time.perf_counter()
    yield
    times_s[name].append(time.perf_counter() - began_s)


def fill(folder, subjects):
    """Half are feet and half fingers; a few dozen pictures are repeated."""
    feet = [analyze(ballprint(n), kind="ballprint") for n in range(10, 40)]
    fingers = [analyze(grey, 500) for grey in strangers(30)]
    mark = analyze(files("ridgegate.cli") / "demo_prints" / "second.png", kind="mark")
    with Gallery(folder) as gallery:
        for name, pin in PINS.items():
            gallery.staff.add(name, pin, name.lower())
        for first in range(0, subjects, 100):
            batch = [(n, (feet, fingers)[n % 2][n // 2 % 30]) for n in range(first, first + 100)]
            gallery.enroll_many([Enrolment(f"NB-{n}", each) for n, each in batch], force=True)
        for _ in range(subjects // SUBJECTS_PER_MARK):
            receipt = gallery.captures.add("mark", mark, label=Label(case="C"))
    record = {"mode": "field", "file_ref": None, **Outcome("", mark, None, receipt).log_fields()}
    ScoreLog(folder).append(*[record] * RECORDS_PER_SUBJECT * subjects)


def use_the_kiosk(work):
    pictures = [frame(foot, take) for foot in (0, 1) for take in range(6)]
    with closing(Kiosk(work)) as kiosk:
        steps = {
            "sign in": lambda: kiosk.sign_in("Supervisor"),
            "scan a new wristband": lambda: kiosk.do("scan", id="new"),
            "consent": lambda: kiosk.do("consent", "mother"),
            "six impressions": lambda: kiosk.show(*pictures[:6]),
            "the other foot": lambda: (kiosk.do("other_foot"), kiosk.show(*pictures[6:])),
            "refresh the page": kiosk.look,
            "duplicate check and save": lambda: kiosk.do("finish"),
            "check an identity": lambda: (
                kiosk.do("scan", id="new"),
                kiosk.do("check"),
                kiosk.show(pictures[1]),
            ),
            "supervisor's menu": lambda: (kiosk.do("home"), kiosk.do("menu")),
            "held apart": lambda: (kiosk.do("waiting"), kiosk.do("back")),
            "search by foot": lambda: (kiosk.do("search"), kiosk.show(pictures[2])),
            "a child's record": lambda: kiosk.do("record", "new"),
            "erase": lambda: (kiosk.do("ask_erase"), kiosk.do("agree")),
        }
        for name, step in steps.items():
            with timed(f"kiosk: {name}"):
                step()
        assert "Erased" in kiosk.text


if __name__ == "__main__":
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    for subjects in SUBJECTS:
        with tempfile.TemporaryDirectory() as work:
            os.environ |= {"RIDGEGATE_KEY_FILE": f"{work}/key", "RIDGEGATE_DATA": f"{work}/unit"}
            fill(Path(work, "unit"), subjects)
            use_the_kiosk(Path(work))
            for line in COMMANDS:
                with timed(line):
                    command = [sys.executable, "-m", "ridgegate", *line.split()]
                    subprocess.run(command, cwd=work, stdout=subprocess.DEVNULL, check=True)
    print(f"{'seconds on one core, by subjects':<44}", *(f"{n:>8,}" for n in SUBJECTS))
    for name, taken_s in times_s.items():
        print(f"{name:<44}", *(f"{s:8.2f}" for s in taken_s))
