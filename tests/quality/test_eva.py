import cv2
import numpy as np
import pytest

from ridgegate.imaging.reading import read_picture
from ridgegate.quality.eva import EVA_FEATURES, eva_features, otsu_mask

# Ours, NIST's, and the difference allowed. The last three turn their blocks by the true angle,
# where NIST's code omits a factor of two.
AS_IN_NFIQ2 = [
    ("mu", "Mu", 0.001),
    ("sigma", "UniformImage", 0.001),
    ("mu_mu_block", "MMB", 0.001),
    ("orientation_certainty", "OCL_Bin10_Mean", 0.0001),
    ("frequency_domain", "FDA_Bin10_Mean", 0.03),
    ("local_clarity", "LCS_Bin10_Mean", 0.08),
    ("ridge_valley_uniformity", "RVUP_Bin10_StdDev", 0.08),
]


def ridges(angle_deg=30, period_px=10, amplitude=100, side=256):
    y, x = np.mgrid[:side, :side]
    across = x * np.cos(np.radians(angle_deg)) + y * np.sin(np.radians(angle_deg))
    return (128 + amplitude * np.sin(2 * np.pi * across / period_px)).round().astype(np.uint8)


def whole(grey):
    return eva_features(grey, np.ones(grey.shape, bool))


@pytest.mark.parametrize("number", range(1, 6))
def test_agrees_with_nfiq2(shared_data, number):
    stem = shared_data / f"formats/nfiq2/SFinGe_Test0{number}"
    lines = stem.with_name(f"{stem.name}_output.txt").read_text().splitlines()
    nist = dict(line.split(": ") for line in lines)
    ours = whole(read_picture(stem.with_suffix(".png")).grey)
    for name, theirs, tolerance in AS_IN_NFIQ2:
        assert ours[name] == pytest.approx(float(nist[theirs]), abs=tolerance), name


def test_gabor_equals_filtering_in_the_picture(demo_files):
    grey = read_picture(demo_files["first"]).grey[60:260, 60:260]
    picture = np.pad((grey - grey.mean()) / 255, 40)
    picture -= cv2.GaussianBlur(picture, (0, 0), 1)
    y, x = np.mgrid[-18:19, -18:19]
    magnitudes = []
    for angle in np.arange(8) * np.pi / 8:
        phase = 0.2 * np.pi * (x * np.cos(angle) + y * np.sin(angle))
        kernel = np.exp(-(x**2 + y**2) / 72 + 1j * phase)
        parts = (cv2.filter2D(picture, -1, part) for part in (kernel.real, kernel.imag))
        magnitudes.append(cv2.GaussianBlur(np.hypot(*parts), (0, 0), 4))
    expected = np.std(magnitudes, 0)[40:-40, 40:-40].mean()
    assert whole(grey)["gabor"] == pytest.approx(expected, rel=0.02)


def test_block_statistics_of_known_blocks():
    grey = np.tile(np.uint8([[40, 60]]), (64, 32))
    grey[32:] = 2 * grey[32:] + 50
    features = whole(grey)
    assert features["mu_mu_block"] == pytest.approx(100)
    assert features["sigma_mu_block"] == pytest.approx(50)
    assert features["mu_sigma_block"] == pytest.approx(15)
    assert features["mu_mu_sigma_block"] == pytest.approx(85)


@pytest.mark.parametrize("angle_deg", [0, 30, 89, 90, 135])
def test_clean_ridges_beat_noise_at_any_angle(angle_deg):
    clean = whole(ridges(angle_deg))
    noise = whole(np.random.default_rng(0).integers(100, 156, (256, 256), np.uint8))
    for name in "orientation_certainty", "orientation_flow", "local_clarity", "gabor_shen":
        assert clean[name] > 0.9 > 0.6 > noise[name], name
    for name in "frequency_domain", "gabor", "gabor_segment":
        assert clean[name] > 2 * noise[name], name
    assert clean["ridge_valley_uniformity"] < noise["ridge_valley_uniformity"] / 2


def test_radial_power_falls_when_ridges_are_blurred_away(demo_files):
    grey = read_picture(demo_files["first"]).grey
    sharp, soft = (whole(g)["radial_power_spectrum"] for g in (grey, cv2.blur(grey, (11, 11))))
    assert soft < 0.85 * sharp


def test_what_lies_outside_the_mask_does_not_count():
    grey, mask = ridges(), np.zeros((256, 256), bool)
    mask[40:200, 30:190] = True
    assert eva_features(np.where(mask, grey, ridges(100, 5)), mask) == eva_features(grey, mask)


def test_otsu_finds_a_print_on_paper():
    grey = np.pad(ridges(side=160), 60, constant_values=230)
    assert otsu_mask(grey)[65:215, 65:215].all()
    assert otsu_mask(grey).sum() < 170**2
    assert eva_features(grey)["mu"] == pytest.approx(128, abs=6)


@pytest.mark.parametrize("shape", [(1, 1), (3, 200), (33, 33), (40, 40), (130, 700)])
@pytest.mark.parametrize("levels", [(0, 1), (255, 256), (0, 256)])
@pytest.mark.filterwarnings("error")
def test_any_picture_gives_15_finite_features(shape, levels):
    grey = np.random.default_rng(0).integers(*levels, shape, np.uint8)
    for mask in None, np.ones(shape, bool), np.zeros(shape, bool), np.eye(*shape, dtype=bool):
        features = eva_features(grey, mask)
        assert tuple(features) == EVA_FEATURES
        assert np.isfinite(list(features.values())).sum() == 15
