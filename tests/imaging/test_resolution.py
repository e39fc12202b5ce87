import numpy as np
import pytest

from ridgegate import analyze, compare
from ridgegate.errors import UsageError
from ridgegate.imaging.reading import Picture
from ridgegate.imaging.resolution import Resolution, rescaled, rlaps_period_px, stated_resolution


@pytest.mark.parametrize(
    ("method", "given", "calibration", "tag", "expected"),
    [
        ("auto", 800, 900, 1000, Resolution(800, "given")),
        ("auto", None, 900, 1000, Resolution(900, "calibration")),
        ("auto", None, None, 1000, Resolution(1000, "tag")),
        ("auto", None, None, 72, Resolution(None, "unknown")),
        ("auto", None, None, 96, Resolution(None, "unknown")),
        ("auto", None, None, 300, Resolution(None, "unknown")),
        ("none", 800, 900, 1000, Resolution(500, "assumed")),
        ("global", None, 900, 1000, Resolution(900, "calibration")),
        ("rlaps", 800, 900, 1000, Resolution(None, "unknown")),
    ],
)
def test_the_most_trusted_figure_wins(method, given, calibration, tag, expected):
    assert stated_resolution(method, given, calibration, tag) == expected


@pytest.mark.parametrize("ppi", [0, -500, 5, 1e9, float("nan"), "500"])
def test_an_impossible_ppi_is_refused(ppi):
    with pytest.raises(UsageError, match="ppi must be"):
        stated_resolution("auto", ppi, None, None)


@pytest.mark.parametrize("period_px", [4, 9, 23])
def test_rlaps_finds_the_period_of_rings_under_shading(period_px):
    y, x = np.mgrid[:400, :500]
    grey = 60 + x / 5 + 30 * np.cos(2 * np.pi * np.hypot(x - 200, y - 150) / period_px)
    assert rlaps_period_px(grey.astype(np.uint8)) == pytest.approx(period_px, rel=0.04)


def test_rlaps_refuses_a_picture_without_a_peak():
    noise = np.random.default_rng(0).integers(0, 256, (300, 300), np.uint8)
    assert rlaps_period_px(noise) is None
    assert rlaps_period_px(np.full((300, 300), 90, np.uint8)) is None


@pytest.mark.parametrize("factor", [0.6, 1.4, 3.0])
def test_a_print_of_unknown_resolution_still_matches(demo_prints, factor):
    resized = analyze(rescaled(demo_prints["second"].picture.grey, factor))
    assert resized.ppi_source == "rlaps"
    assert resized.ppi == pytest.approx(500 * factor, rel=0.25)
    assert compare(resized, demo_prints["first"]).score > 60


@pytest.mark.parametrize(("factor", "claimed"), [(2, 500), (1, 1200), (1, 200)])
def test_ridges_overrule_a_wrong_tag_and_question_a_wrong_ppi(demo_prints, factor, claimed):
    grey = rescaled(demo_prints["second"].picture.grey, factor)
    tagged, given = analyze(Picture(grey, claimed)), analyze(grey, claimed)
    assert (tagged.ppi_source, given.ppi_source, given.ppi) == ("rlaps", "given", claimed)
    assert "resolution_contradicted" in given.causes
    assert min(compare(p, demo_prints["first"]).score for p in (tagged, given)) > 60


def test_a_ballprint_is_never_given_an_adults_resolution(demo_prints):
    ballprint = analyze(demo_prints["first"].picture.grey, kind="ballprint")
    assert (ballprint.ppi, ballprint.ppi_source, ballprint.found) == (None, "unknown", True)
