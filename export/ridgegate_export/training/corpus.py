"""Many impressions of each finger, as the trained ridge network sees them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Literal

import numpy as np
from numpy.random import Generator

from ridgegate.arrays import Array, cell_centres, sampled
from ridgegate.imaging.resolution import STANDARD_PPI, Resolution
from ridgegate.kinds import MIRRORABLE_KINDS, Kind
from ridgegate.models import Model
from ridgegate.quality.features import ridge_features
from ridgegate.ridges.description import described, framed_minutiae
from ridgegate.ridges.extraction import sighted
from ridgegate.ridges.maps import WAVE_STEP_PX
from ridgegate.ridges.template import DESCRIPTOR_SIZE, Template, encoded
from ridgegate.ridges.view import ridge_maps
from ridgegate_export.synthetic.scenes import KIND_OF, UNKNOWN_SCALE, Scene, capture
from ridgegate_export.synthetic.skin import Skin, grow_ballprint, grow_finger
from ridgegate_export.training.parallel import mapped
from ridgegate_export.training.scans import Scan, real_skin

SCENES: tuple[Scene, ...] = ("flat", "flat", "mark", "mark")
RARER_SCENES: tuple[Scene, ...] = ("unscaled", "altered", "photo", "unscaled", "altered")


@dataclass(frozen=True, eq=False)
class Sample:
    finger: int
    person: str
    real: bool
    source: int  # which of a real finger's scans it was made from
    scene: Scene | Literal["scan"]
    template: Template
    on_skin_px: Array  # for each minutia, where it and the tip of its frame lie on the source
    features: dict[str, float]

    @property
    def kind(self) -> Kind:
        return "print" if self.scene == "scan" else KIND_OF[self.scene]

    def described_by(self, network: Model) -> "Sample":
        descriptors = described(self.template.cells, self.template.minutiae, network)
        return replace(self, template=replace(self.template, descriptors=descriptors))


def gather(scans: Sequence[Scan], synthetic: int, network: Model) -> list[Sample]:
    """Descriptors are left at zero: they are learnt from these samples."""
    fingers = [list(group) for _, group in groupby(scans, lambda scan: scan.finger)]

    def of_finger(finger: int) -> list[Sample]:
        rng = np.random.default_rng([2, finger])
        if finger < len(fingers):
            return _of_real(finger, fingers[finger], network, rng)
        return _of_synthetic(finger, network, rng)

    return [s for part in mapped(of_finger, len(fingers) + synthetic, "samples") for s in part]


def _of_real(finger: int, scans: Sequence[Scan], network: Model, rng: Generator) -> list[Sample]:
    samples = []
    for source, scan in enumerate(scans):
        seen = partial(_sample, network, finger, scan.person, True, source)
        cells = tuple(n // WAVE_STEP_PX + 16 for n in scan.grey.shape)
        samples.append(seen("scan", scan.grey, cell_centres(cells, WAVE_STEP_PX)))
        skin = real_skin(scan.grey, partial(ridge_maps, network=network))
        for scene in (*SCENES, *_rarer(rng)):
            samples.append(seen(scene, *_captured(scene, skin, rng)))
    return samples


def _of_synthetic(finger: int, network: Model, rng: Generator) -> list[Sample]:
    ballprint = finger % 4 == 0
    skin = (grow_ballprint if ballprint else grow_finger)(rng)
    scenes: tuple[Scene, ...] = (
        ("ballprint",) * 5 if ballprint else ("flat", *SCENES[:3], *_rarer(rng))
    )
    return [
        _sample(
            network, finger, f"synthetic {finger}", False, 0, scene, *_captured(scene, skin, rng)
        )
        for scene in scenes
    ]


def _rarer(rng: Generator) -> list[Scene]:
    return ["spoilt", RARER_SCENES[rng.integers(len(RARER_SCENES))]]


def _captured(scene: Scene, skin: Skin, rng: Generator) -> tuple[Array, Array]:
    impression = capture(scene, skin, rng)
    return impression.grey, impression.skin_px


def _sample(
    network: Model,
    finger: int,
    person: str,
    real: bool,
    source: int,
    scene: Scene | Literal["scan"],
    grey: Array,
    skin_px: Array,
) -> Sample:
    kind = "print" if scene == "scan" else KIND_OF[scene]
    known = scene not in UNKNOWN_SCALE
    stated = Resolution(STANDARD_PPI, "assumed") if known else Resolution(None, "unknown")
    sighting = sighted(grey, stated, kind, network)
    view = sighting.view
    minutiae = framed_minutiae(view.maps, view.period_px)[: None if sighting.found else 0]
    blank = np.zeros((len(minutiae), DESCRIPTOR_SIZE), np.int8)
    template = Template(encoded(view.maps), minutiae, blank, known, kind in MIRRORABLE_KINDS)
    ends = np.stack([minutiae["at_px"], minutiae["at_px"] + 0.4 * minutiae["frame_px"]], 1)
    on_skin = positions_at(skin_px, view.crop.in_picture(ends), WAVE_STEP_PX)
    features = ridge_features(view, minutiae)
    return Sample(finger, person, real, source, scene, template, on_skin, features)


def positions_at(grid_px: Array, at_px: Array, step_px: float) -> Array:
    if not at_px.size:
        return at_px
    pairs = np.ascontiguousarray(grid_px, np.complex64).view(np.float32).reshape(*grid_px.shape, 2)
    return sampled(pairs, at_px, step_px).view(np.complex64)[..., 0]
