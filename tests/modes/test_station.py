import numpy as np
import pytest

from ridgegate import Gallery
from ridgegate.configuration import CameraSettings, Configuration
from ridgegate.hardware.frames import Frame
from ridgegate.modes.mode import configured_mode
from ridgegate.modes.station import Station
from ridgegate.store.score_log import ScoreLog

BLANK = np.full((300, 300), 200, np.uint8)


@pytest.fixture
def station_in(tmp_path):
    def station_in(name):
        configuration = Configuration(camera=CameraSettings(calibration_ppi=510))
        mode = configured_mode(name, configuration)
        return Station(mode, configuration, gallery.models, ScoreLog(tmp_path), gallery)

    with Gallery(tmp_path) as gallery:
        yield station_in


def test_an_empty_scene_is_kept_only_if_somebody_chose_it(station_in):
    station = station_in("field")
    assert station.handle(Frame("camera", BLANK)).headline == "READY"
    screen = station.handle(Frame("camera", BLANK, chosen=True))
    assert (screen.headline, screen.lines[0]) == ("RETAKE", "Still collect the mark")
    (record,) = station.log.records()
    assert record["decision"] == "unusable"
    assert station.gallery.captures.image(record["capture_ref"]).startswith(b"\x89PNG")


@pytest.mark.parametrize(("mode", "decision"), [("headless", "no_match"), ("kiosk", None)])
def test_other_modes_keep_no_image(station_in, demo_files, mode, decision):
    station = station_in(mode)
    station.handle(Frame("first", demo_files["first"], chosen=True))
    (record,) = station.log.records()
    assert record["decision"] == decision
    assert not station.gallery.captures.find(record["capture_ref"]).has_image


def test_calibration_holds_for_the_own_camera_only(station_in, demo_prints):
    station, grey = station_in("headless"), demo_prints["first"].picture.grey
    own = station.analyze(Frame("camera", grey, own_camera=True))
    assert (own.ppi, own.ppi_source) == (510, "calibration")
    assert station.analyze(Frame("video", grey)).ppi_source != "calibration"
