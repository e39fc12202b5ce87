"""The headless unit."""

import os
import shutil
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from studio import scene, write_video
from units import events, new_unit, ran, run, running, wait_until

from ridgegate import Gallery
from ridgegate.configuration import CameraSettings, CaptureSettings, LogSettings
from ridgegate.errors import StoreError
from ridgegate.hardware import folder
from ridgegate.imaging.calibration import Calibration
from ridgegate.imaging.locating import Box
from ridgegate.imaging.plane import Plane
from ridgegate.modes.in_view import Seen, recorded_already
from ridgegate.scene import FoundPrint
from ridgegate.store.logged_files import LoggedFiles

EMPTY, FIRST = scene(), scene(("first", 400, 360))


@pytest.fixture
def inbox(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "POLL_S", 0.01)
    monkeypatch.setattr(folder, "SETTLE_S", 0.05)
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


def test_an_empty_scene_is_never_recorded_and_no_key_is_made(tmp_path, default_key):
    unit = ran("headless", tmp_path, [(EMPTY, 20), (EMPTY // 8, 20)])
    assert list(unit.log.scores.records()) == [] and not default_key.exists()


def test_a_print_is_recorded_once_wherever_it_moves_and_again_once_it_has_left(tmp_path):
    moved, joined = scene(("first", 900, 300)), scene(("first", 900, 300), ("stranger", 300, 360))
    counts = []
    takes = [(FIRST, 12), (moved, 7), (joined, 7), (EMPTY, 7), (FIRST, 7)]
    film = [part for take in takes for part in (take, lambda: counts.append(len(unit.outcomes)))]
    unit = new_unit("headless", tmp_path, film)
    run(unit)
    assert counts == [1, 1, 2, 2, 3]


def test_a_poor_print_is_known_by_its_place_and_the_good_picture_after_it_is_new(demo_prints):
    def found(name, left, accepted):
        analysis = replace(demo_prints[name], accepted=accepted)
        return FoundPrint(analysis, analysis.picture, Box(left, 0, left + 300, 300))

    in_view = [Seen.of(found("first", 0, False), None)]
    assert recorded_already(found("smeared", 40, False), in_view)
    assert not recorded_already(found("smeared", 600, False), in_view)
    assert not recorded_already(found("first", 0, True), in_view)


def test_more_records_can_be_asked_for(tmp_path):
    unit = ran("headless", tmp_path, [(FIRST, 20)], capture=CaptureSettings(repeat_s=1))
    assert len(unit.outcomes) == 2


def test_from_a_video_to_a_match_with_nothing_kept_or_named(tmp_path, demo_prints):
    with Gallery(tmp_path / "d") as gallery:
        gallery.enroll("Subject-A", demo_prints["second"])
        write_video(tmp_path / "v.avi", (EMPTY, 3), (FIRST, 8), (scene(("stranger", 700, 300)), 8))
        records = list(ran("headless", gallery.folder, tmp_path / "v.avi").log.scores.records())
        assert [(r["seq"], r["decision"]) for r in records] == [(1, "match"), (2, "no_match")]
        assert records[0]["ppi_source"] == "rlaps"  # the calibration is the camera's alone
        assert records[0]["models"] == gallery.models.version and len(records[0]["unit"]) == 16
        assert not any(capture.has_image for capture in gallery.captures.all())
    assert "Subject-A" not in str(records) and "v.avi" not in str(records)


@pytest.mark.parametrize(("size", "source"), [((1280, 720), "calibration"), ((640, 480), "rlaps")])
def test_a_calibration_holds_only_for_the_camera_that_it_was_made_with(tmp_path, size, source):
    calibration = Calibration(Plane(np.diag([0.05, 0.05, 1])), size, None)
    (tmp_path / "calibration.json").write_bytes(calibration.file_bytes())
    (outcome,) = ran("headless", tmp_path, [(FIRST, 6)], camera=CameraSettings()).outcomes
    assert outcome.analysis.ppi_source == source


def test_a_half_written_file_waits_and_a_restart_neither_skips_nor_repeats(
    tmp_path, inbox, demo_files
):
    whole = demo_files["first"].read_bytes()
    with running(new_unit("headless", tmp_path / "d", inbox, once=False)) as unit:
        (inbox / "a.png").write_bytes(whole[:9000])
        wait_until(lambda: unit.unreadable)
        assert unit.outcomes == []
        (inbox / "a.png").write_bytes(whole)
        wait_until(lambda: unit.outcomes)
    shutil.copy(demo_files["second"], inbox / "0.png")
    os.utime(inbox / "0.png", (0, 0))  # older than all that is logged
    unit = ran("headless", tmp_path / "d", inbox.rename(tmp_path / "remounted"))
    assert [Path(o.name).name for o in unit.outcomes] == ["0.png"]
    assert [record["seq"] for record in unit.log.scores.records()] == [1, 2]


def test_a_power_cut_just_after_the_record_repeats_nothing(
    tmp_path, inbox, demo_files, monkeypatch
):
    shutil.copy(demo_files["first"], inbox)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(LoggedFiles, "add", lambda *_: 1 / 0)
        ran("headless", tmp_path / "d", inbox)
    unit = ran("headless", tmp_path / "d", inbox)
    assert (unit.logged_before, len(list(unit.log.scores.records()))) == (1, 1)


def test_a_second_unit_on_one_folder_is_refused(tmp_path, inbox):
    with running(new_unit("headless", tmp_path, inbox, once=False)) as unit:
        wait_until(lambda: unit.screens)
        with pytest.raises(StoreError, match="running on this folder already"):
            new_unit("headless", tmp_path, inbox).run()


@pytest.mark.parametrize(("surface", "view"), [(FIRST, "clear"), (EMPTY // 20, "dark")])
def test_the_heartbeat_tells_a_covered_lens(tmp_path, surface, view):
    unit = ran("headless", tmp_path, [(surface, 2)], log=LogSettings(heartbeat_s=1e-6))
    beat = next(r for r in unit.log.events.records() if r["event"] == "heartbeat")
    assert (beat["view"], beat["brightness"] > 100) == (view, view == "clear")
    assert beat["disk_free_mb"] > 0 and {"focus", "temperature_c", "cma_free_mb"} <= beat.keys()


def test_a_clock_that_jumps_is_noted_and_disturbs_nothing(tmp_path, monkeypatch):
    real = time.time

    def jump(by_s):
        return lambda: monkeypatch.setattr(time, "time", lambda: real() + by_s)

    film = [(FIRST, 6), jump(1e7), (FIRST, 6), jump(-1e7), (scene(("stranger", 800, 360)), 7)]
    unit = ran("headless", tmp_path, film)
    jumps = [r["by_s"] for r in unit.log.events.records() if r["event"] == "clock_jumped"]
    assert jumps == [1e7, -2e7] and events(unit).count("heartbeat") <= 1
    assert [record["seq"] for record in unit.log.scores.records()] == [1, 2]


def test_a_large_file_gives_a_record_for_each_print_and_is_kept_untouched(tmp_path, inbox):
    both = scene(("first", 400, 400), ("stranger", 1100, 500), shape=(900, 1500))
    Image.fromarray(both).save(inbox / "card.png", dpi=(500, 500))
    unit = ran("headless", tmp_path / "d", inbox, capture=CaptureSettings(keep_images=True))
    assert [(o.analysis.accepted, o.analysis.ppi_source) for o in unit.outcomes] == [
        (True, "tag")
    ] * 2
    with Gallery(tmp_path / "d") as gallery:
        originals = {gallery.captures.original(o.receipt.capture_ref) for o in unit.outcomes}
    assert originals == {(inbox / "card.png").read_bytes()}
