import numpy as np

from ridgegate.arrays import cell_centres
from ridgegate.ridges.description import described
from ridgegate.ridges.template import Template


def test_a_template_survives_storage(demo_prints):
    template = demo_prints["first"].template
    again = Template.from_bytes(template.to_bytes())
    for part in "cells", "minutiae", "descriptors", "to_scale", "maybe_mirrored":
        assert np.array_equal(getattr(again, part), getattr(template, part))


def test_mirroring_by_signs_equals_describing_the_mirror_image(demo_prints):
    mirrored = demo_prints["first"].template.mirrored
    network = demo_prints["first"].models["descriptor"]
    fresh = described(mirrored.cells, mirrored.minutiae, network)
    assert np.abs(fresh.astype(int) - mirrored.descriptors).max() <= 2


def test_the_ridges_redrawn_from_a_template_follow_the_picture(demo_prints):
    analysis = demo_prints["first"]
    ridges = analysis.template.ridges_at(cell_centres(analysis.crop.grey.shape, 1))
    sure = ridges.quality > 0.8
    assert np.corrcoef(np.cos(ridges.phase_rad[sure]), analysis.crop.grey[sure])[0, 1] < -0.6
