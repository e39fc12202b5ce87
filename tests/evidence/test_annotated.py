from dataclasses import replace

import numpy as np
import pytest

from ridgegate import analyze
from ridgegate.evidence.annotated import annotated


def test_each_minutia_is_drawn_where_it_lies(demo_prints):
    analysis = demo_prints["first"]
    bare = np.asarray(annotated(replace(analysis, minutiae=())))[:700]
    factor = 700 / max(analysis.picture.grey.shape)
    for minutia in analysis.minutiae[:3]:
        drawn = np.asarray(annotated(replace(analysis, minutiae=(minutia,))))[: len(bare)]
        rows, columns = np.nonzero((drawn != bare).any(2)[:-60])
        offsets = columns + 1j * rows - complex(minutia.x, minutia.y) * factor
        assert np.abs(offsets).max() < 25
        tail = offsets[np.abs(offsets) > 13].mean()
        assert np.cos(np.angle(tail) - minutia.angle_rad) > 0.95


def test_ridges_are_tinted_and_the_background_is_not(demo_prints):
    grey = demo_prints["first"].picture.grey
    analysis = analyze(np.pad(grey, ((0, 0), (0, 400)), constant_values=255), ppi=500)
    red, _, blue = np.asarray(annotated(analysis), int)[:-60].transpose(2, 0, 1)
    assert (blue - red)[150:200, 130:180].mean() > 30
    assert (blue == red)[:, -200:].all()


@pytest.mark.parametrize("shape", [(1, 1), (2, 3000), (300, 300)])
def test_a_picture_without_a_print_is_drawn_too(shape):
    drawing = annotated(analyze(np.full(shape, 200, np.uint8), ppi=500))
    assert max(drawing.size) <= 1500
    assert np.asarray(drawing)[-50:].min() < 50  # the caption


def test_a_small_print_in_a_large_picture_is_drawn_large(demo_prints):
    grey = np.pad(demo_prints["first"].picture.grey, ((0, 0), (2500, 0)), constant_values=255)
    red, _, blue = np.asarray(annotated(analyze(grey, ppi=500)), int)[:-60].transpose(2, 0, 1)
    assert (blue - red > 30).mean() > 0.3
