"""analyze() and compare(), each as a list of stages."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ridgegate.arrays import Array, resized
from ridgegate.errors import UsageError
from ridgegate.imaging.reading import Picture, PictureSource, read_picture
from ridgegate.imaging.resolution import STANDARD_PPI, stated_resolution
from ridgegate.kinds import KINDS, MIRRORABLE_KINDS, Kind, PpiSource, ResolutionMethod
from ridgegate.matching.comparison import Comparison, comparable, compared
from ridgegate.models import Models, load_models, loaded
from ridgegate.quality.advice import ADVICE, OF_THE_CAMERA, SOUND_EV, Cause, Symptoms, causes_of
from ridgegate.quality.eva import eva_features
from ridgegate.quality.features import Features, ridge_features
from ridgegate.ridges.description import described, framed_minutiae
from ridgegate.ridges.extraction import Sighting, sighted
from ridgegate.ridges.maps import FLOW_STEP_PX, NOMINAL_PERIOD_PX
from ridgegate.ridges.minutiae import Minutia, is_ending
from ridgegate.ridges.template import Template, encoded
from ridgegate.ridges.view import Crop

__all__ = ["Analysis", "Comparison", "analyze", "compare"]


@dataclass(frozen=True, eq=False)
class Analysis:
    kind: Kind
    ppi: float | None  # None where nothing states it and no adult's ridges suggest it
    ppi_source: PpiSource
    ev: float
    accepted: bool
    found: bool  # whether it has ridges enough to be compared
    causes: tuple[Cause, ...]
    minutiae: tuple[Minutia, ...] = field(repr=False)
    features: Mapping[str, float] = field(repr=False)
    picture: Picture = field(repr=False)
    crop: Crop = field(repr=False)  # the template's pixels, and where they lie in the picture
    template: Template = field(repr=False)
    models: Models = field(repr=False)

    @property
    def advice(self) -> tuple[str, ...]:
        return tuple(ADVICE[cause] for cause in self.causes)

    def quality_map(self) -> tuple[Array, Array]:
        """Local quality from 0 to 1, and the mask, in the picture's own pixels."""
        cells = self.template.cells[..., 3] / np.float32(255)
        quality = self.crop.spread_over(cells, self.picture.grey.shape)
        return quality, quality > 0.15


def analyze(
    source: PictureSource,
    ppi: float | None = None,
    kind: Kind = "print",
    *,
    calibration_ppi: float | None = None,
    resolution: ResolutionMethod = "auto",
    models: Models | None = None,
) -> Analysis:
    """Finds the print in a picture, and scores its evidential value. Raises `ImageError`."""
    if kind not in KINDS:
        raise UsageError(f"kind must be one of {', '.join(KINDS)}, not {kind!r}")
    models = loaded(models) if models else load_models()
    picture = read_picture(source)
    stated = stated_resolution(resolution, ppi, calibration_ppi, picture.tagged_ppi)
    sighting = sighted(picture.grey, stated, kind, models["ridges"])
    view = sighting.view
    minutiae = framed_minutiae(view.maps, view.period_px)[: None if sighting.found else 0]
    cells = encoded(view.maps)
    descriptors = described(cells, minutiae, models["descriptor"])
    # A scan states its resolution. What does not may be a photo of the finger, its mirror image.
    maybe_mirrored = kind in MIRRORABLE_KINDS or sighting.resolution.source == "rlaps"
    template = Template(cells, minutiae, descriptors, sighting.to_scale, maybe_mirrored)
    found = comparable(template)
    features = Features(ridge_features(view, minutiae), partial(_eva, view.crop.grey, cells))
    ev = min(max(models["ev"].predict(features), 0.0), 1.0) if found and sighting.resolved else 0.0
    accepted = ev > 0 and ev >= models["ev"].thresholds["accept"]
    causes = [] if accepted and ev >= SOUND_EV else _causes(picture, sighting, found)
    if accepted:
        causes = [cause for cause in causes if cause in OF_THE_CAMERA]
    if sighting.contradicted:
        causes.append("resolution_contradicted")
    return Analysis(
        kind,
        sighting.resolution.ppi,
        sighting.resolution.source,
        ev,
        accepted,
        found,
        tuple(causes),
        _in_picture(minutiae, sighting),
        features,
        picture,
        view.crop,
        template,
        models,
    )


def compare(first: Analysis, second: Analysis) -> Comparison:
    """The score is -10 log10 of the false match rate; 0 if either has no usable ridges."""
    if analysed(first).models.template_version != analysed(second).models.template_version:
        raise UsageError("the two prints were analyzed with different models")
    return compared(first.template, second.template, first.models["matcher"])


def analysed(given: object) -> Analysis:
    if not isinstance(given, Analysis):
        raise UsageError(f"expected the result of analyze(), not {type(given).__name__}")
    return given


def _eva(grey: Array, cells: Array) -> Mapping[str, float]:
    mask = resized(cells[..., 3], tuple(n * FLOW_STEP_PX for n in cells.shape)) > 40
    return eva_features(grey, mask[: grey.shape[0], : grey.shape[1]])


def _causes(picture: Picture, sighting: Sighting, found: bool) -> list[Cause]:
    view, ppi = sighting.view, sighting.resolution.ppi
    expected_px = ppi and NOMINAL_PERIOD_PX * ppi / STANDARD_PPI
    period_px = view.period_px / view.crop.factor if found else expected_px
    ridges = view.maps.quality[view.maps.quality > 0]
    return causes_of(Symptoms(picture.grey, period_px, found, ridges, view.clear_area))


def _in_picture(minutiae: Array, sighting: Sighting) -> tuple[Minutia, ...]:
    at = sighting.view.crop.in_picture(minutiae["at_px"])
    endings = is_ending(sighting.view.maps, minutiae["at_px"], minutiae["frame_px"])
    types = np.where(endings, "ending", "bifurcation")
    columns = at.real, at.imag, np.angle(minutiae["frame_px"]), types, minutiae["quality"]
    return tuple(map(Minutia, *(column.tolist() for column in columns)))
