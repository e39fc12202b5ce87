import numpy as np
import pytest

from ridgegate import analyze, compare


@pytest.mark.parametrize("ppi", [500, None])
def test_the_best_print_is_found_on_a_large_sheet(demo_prints, ppi):
    sheet = np.full((1500, 2100), 240, np.uint8)
    sheet[1000:1384, 1600:1920] = demo_prints["second"].picture.grey
    sheet[100:250, 100:250] = demo_prints["stranger"].picture.grey[100:250, 100:250]
    found = analyze(sheet, ppi)
    assert compare(found, demo_prints["first"]).score > 60
    assert all(1600 < m.x < 1920 and 1000 < m.y < 1384 for m in found.minutiae)
    quality, mask = found.quality_map()
    assert quality.shape == sheet.shape
    assert mask[1190, 1760]
    assert not mask[:900].any()


def worthless_pictures():
    rng, (y, x) = np.random.default_rng(0), np.mgrid[:320, :320]
    yield "one pixel", np.zeros((1, 1))
    yield "a line", rng.integers(0, 256, (1, 3000))
    yield "a sliver", rng.integers(0, 256, (2500, 3))
    yield "white", np.full((300, 300), 255)
    yield "black", np.zeros((1200, 1200))
    yield "noise", rng.integers(0, 256, (320, 320))
    yield "stripes", 128 + 100 * np.cos((x + 0.3 * y) * 0.7)
    yield "rings", 128 + 100 * np.cos(np.hypot(x - 160, y - 160) * 0.7)
    yield "chequers", 255 * ((x // 5 + y // 5) % 2)


@pytest.mark.parametrize(
    ("name", "grey"), list(worthless_pictures()), ids=lambda v: v if isinstance(v, str) else ""
)
@pytest.mark.parametrize(("ppi", "kind"), [(None, "print"), (500, "mark"), (5000, "ballprint")])
def test_a_picture_without_a_print_is_refused_with_advice(demo_prints, name, grey, ppi, kind):
    analysis = analyze(grey.astype(np.uint8), ppi, kind)
    assert not analysis.accepted
    assert analysis.advice
    assert 0 <= analysis.ev <= 1
    assert np.isfinite(list(analysis.features.values())).all()
    assert compare(analysis, demo_prints["first"]).score < 30
