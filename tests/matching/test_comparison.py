import cv2
import numpy as np
import pytest

from ridgegate import analyze, compare
from ridgegate.errors import UsageError
from ridgegate.matching.pairing import Pairs
from ridgegate.matching.warp import aligned
from ridgegate.ridges.template import MINUTIA


def turned(grey, degrees):
    padded = np.pad(grey, 60, "edge")
    matrix = cv2.getRotationMatrix2D((padded.shape[1] / 2, padded.shape[0] / 2), degrees, 1)
    return cv2.warpAffine(padded, matrix, padded.shape[::-1], borderMode=cv2.BORDER_REPLICATE)


def in_pieces(grey):
    result = grey.copy()
    result[130:260, 95:225] = np.rot90(grey[130:260, 95:225])
    return np.concatenate([result[:, 160:], result[:, :160]], axis=1)


CHANGES = {
    "turned 70": lambda grey: turned(grey, 70),
    "upside down": lambda grey: grey[::-1, ::-1],
    "inverted": lambda grey: 255 - grey,
    "faint": lambda grey: 100 + grey // 12,
    "half": lambda grey: grey[:200],
    "in pieces": in_pieces,
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_mate_matches_and_a_stranger_does_not(demo_prints, change):
    probe = analyze(CHANGES[change](demo_prints["second"].picture.grey), 500)
    assert compare(probe, demo_prints["first"]).score >= 40
    assert compare(probe, demo_prints["stranger"]).score < 30


@pytest.mark.parametrize(("kind", "tried"), [("mark", True), ("photo", True), ("print", False)])
def test_only_marks_and_photos_may_be_mirrored(demo_prints, kind, tried):
    result = compare(
        analyze(demo_prints["second"].picture.grey[:, ::-1], 500, kind), demo_prints["first"]
    )
    assert (result.mirrored, result.score >= 40) == (tried, tried)


def test_the_order_does_not_matter(demo_prints):
    for other in "second", "stranger":
        first, second = demo_prints["first"], demo_prints[other]
        assert compare(first, second).score == compare(second, first).score


def test_the_warp_grows_from_three_pairs_over_stretched_skin():
    rng = np.random.default_rng(0)
    ours = np.zeros(60, MINUTIA)
    ours["at_px"] = rng.uniform(0, 300, 60) + 1j * rng.uniform(0, 300, 60)
    ours["frame_px"] = 9 * np.exp(1j * rng.uniform(0, 7, 60))

    def moved(z):
        return (z + 10 * np.sin(z.imag / 110)) * 1.1 * np.exp(2j) + 500

    theirs = ours.copy()
    theirs["at_px"] = moved(ours["at_px"])
    theirs["frame_px"] = moved(ours["at_px"] + ours["frame_px"]) - theirs["at_px"]
    seed = np.argsort(np.abs(ours["at_px"] - 150 - 150j))[:3]
    result = aligned(ours, theirs, np.ones((60, 60), np.float32), Pairs(seed, seed))
    assert np.array_equal(result.pairs.probe, result.pairs.reference)
    assert len(result.pairs.probe) >= 57
    line = np.arange(50, 250, 20, dtype=np.float32)
    assert np.abs(result.warp.on_grid(line, line) - moved(line + 1j * line[:, None])).max() < 2


def test_a_photo_of_a_finger_is_found_though_nobody_says_that_it_is_one(demo_prints):
    photo = analyze(255 - demo_prints["second"].picture.grey[:, ::-1])
    comparison = compare(photo, demo_prints["first"])
    assert comparison.mirrored and comparison.score >= 40


def test_file_names_are_refused_where_analyses_or_models_belong(demo_files):
    with pytest.raises(UsageError, match="result of analyze"):
        compare(demo_files["first"], demo_files["second"])
    with pytest.raises(UsageError, match="result of load_models"):
        analyze(demo_files["first"], models="folder")
