import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ridgegate import Gallery
from ridgegate.errors import GalleryKeyError, StoreError
from ridgegate.store import database
from ridgegate.store.database import PAGE_BYTES


def python(*arguments, before=(), **options):
    command = [*before, sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, text=True, **options)


def test_kills_and_cut_writes_lose_nothing():
    run = python(Path(__file__).with_name("crashes.py"), "--kills", "5", "--cuts", "5")
    assert run.stdout.startswith("10 deaths, nothing lost"), run.stderr


def test_a_power_cut_in_a_commit_leaves_all_of_it_or_none(gallery, marked, on_the_card, tmp_path):
    gallery.enroll("A", marked("a"), force=True)
    before = on_the_card(gallery)
    gallery.enroll_together("B", [(marked(n, 40_000), None) for n in range(2)])
    log, rng = on_the_card(gallery)["gallery.db-wal"], random.Random(0)
    ends = range(len(before["gallery.db-wal"]), len(log))
    for end in [*rng.sample(ends, 12), len(log) - 1, len(log)]:
        junk = bytes(255 - byte for byte in log[end : end + rng.choice([0, 5000])])
        for name, content in (before | {"gallery.db-wal": log[:end] + junk}).items():
            (file := tmp_path / str(end) / name).parent.mkdir(exist_ok=True, parents=True)
            file.write_bytes(content)
        with Gallery(tmp_path / str(end)) as reopened:
            subjects = [impression.subject for impression in reopened.impressions()]
            assert subjects == (["A", "B", "B"] if end == len(log) else ["A"])
            assert reopened.custody.verify().problems == ()


ON_A_SMALL_DISK = """
import contextlib, pathlib, subprocess, sys, ridgegate
disk, print_ = pathlib.Path(sys.argv[1]), ridgegate.analyze(sys.argv[2])
mount = lambda *options: subprocess.run(["mount", *options, disk], check=True)

def attempt(work):
    try:
        work()
        print("done")
    except ridgegate.RidgegateError as error:
        print(str(error).rpartition(": ")[2])

mount("-t", "tmpfs", "-o", "size=30m", "none")
with ridgegate.Gallery(disk / "data") as gallery:
    gallery.enroll("A", print_)
    with contextlib.suppress(OSError):
        (disk / "filler").write_bytes(bytes(30 << 20))
    attempt(lambda: gallery.enroll("B", print_, force=True))
    attempt(lambda: gallery.identify(print_))
    attempt(lambda: gallery.erase("A"))
    (disk / "filler").write_bytes(bytes((29 << 20) - 1_800_000))
    attempt(lambda: gallery.captures.add("x", print_, frame=bytes(2_000_000)))
    attempt(lambda: gallery.identify(print_))
    (disk / "filler").unlink()
    attempt(lambda: gallery.enroll("C", print_, force=True))
mount("-o", "remount,ro")
attempt(lambda: ridgegate.Gallery(disk / "data").enroll("D", print_, force=True))
mount("-o", "remount,rw")
with ridgegate.Gallery(disk / "data") as gallery:
    print(*gallery.subjects(), *gallery.check(), *gallery.custody.verify().problems)
"""


def test_a_full_or_read_only_disk_is_named_and_loses_nothing(tmp_path, demo_files):
    own_mounts = "unshare", "--map-root-user", "--mount"
    if not shutil.which("unshare") or subprocess.run([*own_mounts, "true"]).returncode:
        pytest.skip("needs a mount namespace, for a small disk")
    run = python("-c", ON_A_SMALL_DISK, tmp_path, demo_files["first"], before=own_mounts)
    full, read_only = "the disk is full", "the disk is read-only"
    assert run.stdout.splitlines() == [*[full] * 4, "done", "done", read_only, "A C"], run.stderr


def test_damage_anywhere_is_named_and_never_blamed_on_the_key(gallery, open_gallery, marked):
    gallery.enroll("A", marked("a", 60_000), force=True)
    gallery.close()
    good = gallery.database.path.read_bytes()
    for at in [0, *range(100, len(good), 3 * PAGE_BYTES), len(good) - PAGE_BYTES - 9]:
        for damaged in good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :], good[:at]:
            gallery.database.path.write_bytes(damaged)
            try:
                with open_gallery() as opened:
                    findings = opened.check()
            except StoreError as error:
                assert not isinstance(error, GalleryKeyError)
                findings = [str(error)]
            assert "gallery restore" in findings[0]
            assert not damaged or gallery.database.path.read_bytes() == damaged
    gallery.database.path.write_bytes(good)
    assert (open_gallery().check(), open_gallery().subjects()) == ([], ["A"])


def test_a_writer_that_never_finishes_is_named(gallery, open_gallery, monkeypatch):
    monkeypatch.setattr(database, "BUSY_TIMEOUT_S", 0.05)
    other = open_gallery()
    with gallery.database.writing(), pytest.raises(StoreError, match="another process"):
        other.enroll_together("A", [])
    other.enroll_together("A", [])


SIDE_BY_SIDE = """
import sys, ridgegate
print_ = ridgegate.analyze(sys.argv[2])
with ridgegate.Gallery(sys.argv[1]) as gallery:
    for number in range(6):
        gallery.enroll(f"{sys.argv[3]}{number}", print_, force=True)
        gallery.identify(print_)
        if number % 2:
            gallery.erase(f"{sys.argv[3]}{number}")
"""


def test_two_processes_share_a_gallery_and_its_chain(open_gallery, tmp_path, demo_files):
    command = sys.executable, "-c", SIDE_BY_SIDE, tmp_path / "data", demo_files["first"]
    both = [subprocess.Popen([*command, name]) for name in "ab"]
    assert [process.wait() for process in both] == [0, 0]
    gallery = open_gallery()
    assert gallery.subjects() == ["a0", "a2", "a4", "b0", "b2", "b4"]
    audit = gallery.custody.verify()
    assert (audit.entries, len(audit.heads), audit.problems) == (30, 1, ())


UNTIL_A_CRASH = """
import os, pathlib, resource, sys, ridgegate
from ridgegate.store import bundles, captures, merging, sealed, subjects
resource.setrlimit(resource.RLIMIT_CORE, resource.getrlimit(resource.RLIMIT_CORE)[1:] * 2)
print_, gallery = ridgegate.analyze(sys.argv[1]), ridgegate.Gallery("data")
gallery.staff.add("secret nurse", "1234")
for subject in "secret one", "secret two":
    gallery.enroll_together(subject, [(print_, None)], consent=subjects.Consent("secret"))
gallery.erase("secret two")
bundles.back_up(gallery, pathlib.Path("backup"))
merging.restore(ridgegate.Gallery("restored"), pathlib.Path("backup"))
for keeper in gallery.captures, sealed.SealedCaptures(gallery.folder):
    keeper.add("secret.png", print_, label=captures.Label(*["secret"] * 3))
print(resource.getrlimit(resource.RLIMIT_CORE)[0], open("/proc/self/coredump_filter").read())
sys.stdout.flush()
os.abort()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_nothing_is_readable_in_the_folder_in_temporary_files_or_in_a_dump(
    tmp_path, demo_files, demo_prints
):
    (temporary := tmp_path / "tmp").mkdir()
    untouched = temporary.stat().st_mtime_ns  # it changes also for a file that is gone again
    environment = os.environ | dict.fromkeys(["TMPDIR", "SQLITE_TMPDIR"], str(temporary))
    run = python("-c", UNTIL_A_CRASH, demo_files["first"], cwd=tmp_path, env=environment)
    assert run.stdout.split() == ["0", "00000000"], run.stderr
    assert temporary.stat().st_mtime_ns == untouched
    assert {file.name for file in tmp_path.iterdir()} == {"tmp", "data", "backup", "restored"}
    stored = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    first = demo_prints["first"]
    for plain in b"secret", first.picture.original[100:132], first.template.to_bytes()[:32]:
        assert plain not in stored
