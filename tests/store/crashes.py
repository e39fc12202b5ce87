"""Kills a process that works on a store, at random moments, and checks what is left.

    python tests/store/crashes.py --kills 500 --cuts 100

A kill is SIGKILL after a random time. A cut ends the process inside a write, at a random byte.
Neither loses what the kernel has taken, as a power cut can.
"""

import argparse
import os
import random
import resource
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from dataclasses import replace
from importlib.resources import files
from itertools import cycle
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"  # so that there are no threads for a fork to lose

from ridgegate import Gallery, analyze
from ridgegate.store.bundles import export_gallery
from ridgegate.store.captures import Label
from ridgegate.store.keys import create_key, read_key
from ridgegate.store.merging import merge
from ridgegate.store.score_log import ScoreLog
from ridgegate.store.sealed import SealedCaptures
from ridgegate.store.subjects import Consent

OLD = [f"old-{n}" for n in range(4)]
NEW = [f"new-{n}" for n in range(4)]


class Scene:
    """Each activity yields what it has been told is done; its check gets those."""

    def __init__(self, folder):
        self.data, self.start, self.bundle = folder / "data", folder / "start", folder / "bundle"
        create_key(folder / "key")
        self.key = read_key(folder / "key")
        demo = files("ridgegate.cli") / "demo_prints"
        self.prints = [analyze(demo / f"{name}.png") for name in ("first", "stranger")]
        self.probe = analyze(demo / "second.png")
        models = self.probe.models
        ridges = replace(models["ridges"], sha256="retrained")
        self.newer = replace(models, by_role={**models.by_role, "ridges": ridges})
        with Gallery(self.start, self.key) as start, Gallery(folder / "other", self.key) as other:
            for subject in OLD:
                self.enrol(start, subject)
            export_gallery(start, self.bundle)
            merge(other, self.bundle)
            other.erase(OLD[0])
            for subject in NEW:
                self.enrol(other, subject)
            export_gallery(other, self.bundle)

    def enrol(self, gallery, subject):
        gallery.enroll_together(subject, [(p, None) for p in self.prints], consent=Consent("G"))

    def enrolment(self, gallery):
        for subject in NEW:
            self.enrol(gallery, subject)
            yield subject

    def after_enrolment(self, gallery, done):
        assert {*OLD, *done} <= set(gallery.subjects())

    def logging(self, gallery):
        for keeper in [gallery.captures, SealedCaptures(self.data)] * 3:
            receipt = keeper.add("x", self.probe, label=Label(), frame=os.urandom(50_000))
            ScoreLog(self.data).append({"capture_ref": receipt.capture_ref})
            yield receipt.capture_ref
        gallery.take_in_sealed()

    def after_logging(self, gallery, done):
        gallery.take_in_sealed()
        ScoreLog(self.data).append({"capture_ref": None})
        *logged, last = (record["capture_ref"] for record in ScoreLog(self.data).scores.records())
        kept = {capture.reference: capture.number for capture in gallery.captures.all()}
        assert last is None and set(done) <= set(logged) <= set(kept)
        assert len(set(kept.values())) == len(kept)

    def erasure(self, gallery):
        for subject in OLD[:3]:
            gallery.erase(subject)
            yield subject

    def after_erasure(self, gallery, done):
        gone = set(OLD) - set(gallery.subjects())
        assert set(done) <= gone <= set(OLD[: len(done) + 1]) - {OLD[3]}
        assert {subject for subject in OLD if gallery.erased_at(subject)} == gone

    def merging(self, gallery):
        merge(gallery, self.bundle)
        yield "merged"

    def after_merging(self, gallery, done):
        assert set(OLD[1:]) <= set(gallery.subjects())
        again = merge(gallery, self.bundle)
        assert not (done and again.impressions) and gallery.subjects() == NEW + OLD[1:]

    def rebuild(self, gallery):
        for subject in OLD[:2]:
            gallery.search.rebuild.run(lambda: None, gallery.subject(subject).reference)
            yield subject

    def after_rebuild(self, gallery, done):
        assert gallery.outdated() <= 2 * (len(OLD) - len(done))
        assert gallery.searched("print") + gallery.outdated() == 2 * len(OLD)
        found = gallery.verify(OLD[len(done)], replace(self.probe, models=self.newer))
        assert found.decision == "match"

    def opened(self, activity):
        return Gallery(self.data, self.key, models=self.newer if activity == "rebuild" else None)

    def play(self, activity, kill_after_s=None, cut_at_byte=None):
        """Whether the process died before its end, and for how long it ran."""
        shutil.rmtree(self.data, ignore_errors=True)
        shutil.copytree(self.start, self.data)
        (heard, told), began = os.pipe(), time.monotonic()
        if (child := os.fork()) == 0:
            self.work(activity, told, cut_at_byte)
        os.close(told)
        if kill_after_s is not None:
            time.sleep(kill_after_s)
            os.kill(child, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        ran_s = time.monotonic() - began
        assert status in (0, -signal.SIGKILL, -signal.SIGXFSZ), f"{activity} ended with {status}"
        with os.fdopen(heard) as lines:
            self.check(activity, lines.read().split())
        return status != 0, ran_s

    def work(self, activity, told, cut_at_byte):
        try:
            with self.opened(activity) as gallery:
                if cut_at_byte is not None:
                    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
                    resource.setrlimit(resource.RLIMIT_FSIZE, (cut_at_byte, cut_at_byte))
                for done in getattr(self, activity)(gallery):
                    os.write(told, f"{done}\n".encode())
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)

    def check(self, activity, done):
        with self.opened(activity) as gallery:
            for subject in gallery.subjects():
                images = [gallery.image(i.impression) for i in gallery.impressions(subject)]
                assert images == [each.picture.original for each in self.prints]
                assert len(gallery.subject(subject).consents) == 1
            getattr(self, f"after_{activity}")(gallery, done)
            assert gallery.searched("print") + gallery.outdated() == len(gallery.impressions())
            assert (gallery.check(), gallery.custody.verify().problems) == ([], ())


ACTIVITIES = "enrolment", "logging", "erasure", "merging", "rebuild"


def main(kills, cuts, seed):
    rng, deaths = random.Random(seed), Counter()
    with tempfile.TemporaryDirectory() as folder:
        scene = Scene(Path(folder))
        lasts_s = {activity: scene.play(activity)[1] for activity in ACTIVITIES}
        for number, activity in zip(range(kills + cuts), cycle(ACTIVITIES)):
            for _ in range(200):  # a round in which it got to its end does not count
                if number < kills:
                    died, _ = scene.play(activity, kill_after_s=rng.uniform(0, lasts_s[activity]))
                else:
                    died, _ = scene.play(activity, cut_at_byte=rng.randrange(1_500_000))
                if died:
                    deaths[activity] += 1
                    break
    print(f"{deaths.total()} deaths, nothing lost: {dict(deaths)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in ("kills", 500), ("cuts", 100), ("seed", 0):
        parser.add_argument(f"--{name}", type=int, default=default)
    sys.exit(main(**vars(parser.parse_args())))
