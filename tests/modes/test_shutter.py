import cv2
import numpy as np
import pytest
from studio import filmed, frame, photographed, scene

from ridgegate.modes.shutter import Shutter

PRINT, EMPTY = scene(("first", 600, 360)), scene()


def watch(*takes, shutter=None):
    shutter = shutter or Shutter()
    seen = [shutter.look(each) for each in filmed(*takes)]
    return [preview.hint for preview, _ in seen], [shot for _, shot in seen if shot]


def test_a_steady_scene_is_taken_once_and_a_moving_one_not_at_all():
    sliding = [(scene(("first", 200 + 40 * step, 360)), 1) for step in range(10)]
    hints, shots = watch(*sliding, (PRINT, 30))
    assert set(hints[1:11]) == {"moving"} and hints[-1] == "taken"
    assert [float(shot.name.split()[1]) > 1 for shot in shots] == [True]


def test_the_sharpest_frame_is_the_one_taken():
    focusing = [(cv2.GaussianBlur(PRINT, (0, 0), blur), 1) for blur in (2, 1.7, 1.4, 1.1, 0.3, 0.9)]
    assert [shot.name for shot in watch(*focusing)[1]] == ["at 0.4 s"]


def test_a_tremor_and_flickering_light_are_no_new_scene():
    takes = [
        ((np.roll(PRINT, step % 3, 1) * (0.9 + 0.1 * (step % 2))).astype(np.uint8), 1)
        for step in range(20)
    ]
    assert len(watch(*takes)[1]) == 1


def test_a_fan_in_the_corner_delays_capture_but_does_not_prevent_it():
    def with_fan(step):
        return cv2.circle(PRINT.copy(), (80 + 60 * (step % 2), 80), 25, 0, -1), 1

    assert len(watch(*map(with_fan, range(60)))[1]) == 1


@pytest.mark.parametrize(
    ("surface", "hint"),
    [
        (EMPTY, "empty"),
        (PRINT // 6, "too_dark"),
        (cv2.circle(PRINT.copy(), (700, 300), 120, 255, -1), "glare"),
        (cv2.GaussianBlur(PRINT, (0, 0), 5), "out_of_focus"),
        (PRINT, "steady"),
        (scene(("first", 600, 360), ground=255), "steady"),
    ],
    ids=["empty", "dark", "glare", "blurred", "good", "on white"],
)
def test_live_advice(surface, hint):
    assert Shutter().look(frame(photographed(surface, noise=1)))[0].hint == hint


def test_a_poor_picture_is_taken_in_the_end():
    assert [len(watch((PRINT // 6, frames))[1]) for frames in (10, 20)] == [0, 1]


def test_every_press_captures_even_when_paused_or_moving():
    shutter = Shutter()
    shutter.pause()
    assert watch((PRINT, 10), shutter=shutter)[1] == []
    shots = watch(shutter.press, shutter.press, *[(PRINT, 1), (EMPTY, 1)] * 8, shutter=shutter)[1]
    assert [shot.chosen for shot in shots] == [True, True]


def test_more_can_be_asked_for():
    assert len(watch((PRINT, 35), shutter=Shutter(repeat_s=1))[1]) == 3


def test_a_scene_without_prints_is_looked_at_again_ever_less_often():
    shutter, grey, taken_s = Shutter(), EMPTY[:90, :160], []
    for tenth in range(200):
        if shutter.look(frame(grey, tenth / 10))[1]:
            shutter.found_nothing()
            taken_s.append(tenth / 10)
    assert np.diff(taken_s) == pytest.approx([1.3, 2.3, 4.3, 8.3], abs=0.21)
