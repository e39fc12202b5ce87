"""From a whole frame to each print in it: scale, locate, flatten, analyze."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

import numpy as np

from ridgegate.arrays import Array
from ridgegate.imaging.glance import glance_at
from ridgegate.imaging.locating import Box, RidgeSurvey, whole
from ridgegate.imaging.plane import MM_PER_INCH, Flattened, Plane, cut, mapped
from ridgegate.imaging.reading import Picture, PictureSource, read_picture
from ridgegate.imaging.resolution import PPI_RANGE, stated_resolution
from ridgegate.imaging.targets import ScaleCard, find_scale_card
from ridgegate.kinds import Kind, ResolutionMethod
from ridgegate.models import Models
from ridgegate.pipeline import Analysis, analyze

ONE_PRINT_PIXELS = 1e6  # a smaller file is taken for one print, already cropped
MAX_PATCHES = 16  # a tenprint card has 14 prints
MAX_EMPTY_PATCHES = 3
MIDDLE_MM = 40
SAME_PRINT_OVERLAP = 0.5
EVIDENT_EV = 0.55
EVIDENT_QUALITY = 0.71
EVIDENT_QUALITY_IF_ACCEPTED = 0.65
BLANK_REACH_PX = 48


@dataclass(frozen=True, eq=False)
class FoundPrint:
    analysis: Analysis  # of the crop
    picture: Picture  # the whole
    box: Box  # where the print lies in it

    @property
    def evident(self) -> bool:
        """Whether this is surely skin. Type and rough surfaces can pass for unclear ridges."""
        analysis = self.analysis
        needed = EVIDENT_QUALITY_IF_ACCEPTED if analysis.accepted else EVIDENT_QUALITY
        clear = analysis.found and analysis.features["extractor_quality"] >= needed
        return clear or analysis.ev >= EVIDENT_EV


class _Analyzer(Protocol):
    def __call__(
        self, source: PictureSource, *, calibration_ppi: float | None = None
    ) -> Analysis: ...


def analyze_picture(
    source: PictureSource,
    ppi: float | None = None,
    kind: Kind = "print",
    *,
    calibration_ppi: float | None = None,
    resolution: ResolutionMethod = "auto",
    models: Models | None = None,
) -> Analysis:
    """As `analyze`; but beside a scale card, the best print, to scale and with its tilt undone."""
    picture = read_picture(source)
    analyzer = partial(analyze, ppi=ppi, kind=kind, resolution=resolution, models=models)
    if card := _card_in(picture, ppi, resolution):
        return _Scene(picture, analyzer, card.plane, card).prints()[0].analysis
    return analyzer(picture, calibration_ppi=calibration_ppi)


def find_prints(
    picture: Picture,
    ppi: float | None = None,
    kind: Kind = "print",
    *,
    calibration: Plane | None = None,
    resolution: ResolutionMethod = "auto",
    models: Models | None = None,
    ruled_out_px: Sequence[Array] = (),
) -> list[FoundPrint]:
    """Best first. Where there is none, the nearest thing, which is not `evident`."""
    analyzer = partial(analyze, ppi=ppi, kind=kind, resolution=resolution, models=models)
    card = _card_in(picture, ppi, resolution)
    if not card and picture.original is not None and picture.grey.size <= ONE_PRINT_PIXELS:
        return [FoundPrint(analyzer(picture), picture, whole(picture.grey))]
    if card:
        return _Scene(picture, analyzer, card.plane, card).prints(ruled_out_px)
    centre_px = whole(picture.grey).corners_px.mean(axis=0)
    calibration_ppi = calibration.ppi_at(centre_px) if calibration else None
    stated = stated_resolution(resolution, ppi, calibration_ppi, None)
    plane = calibration if stated.source == "calibration" else None
    adult_ppi = None if kind == "ballprint" else stated.ppi
    return _Scene(picture, analyzer, plane, None, adult_ppi).prints(ruled_out_px)


def _card_in(picture: Picture, ppi: float | None, method: ResolutionMethod) -> ScaleCard | None:
    return find_scale_card(picture.grey) if ppi is None and method == "auto" else None


@dataclass(frozen=True, eq=False)
class _Scene:
    picture: Picture
    analyzer: _Analyzer
    plane: Plane | None
    card: ScaleCard | None
    adult_ppi: float | None = None  # known where it tells which ridge period to look for

    def prints(self, ruled_out_px: Sequence[Array] = ()) -> list[FoundPrint]:
        card, ppi = self.card, self.adult_ppi
        if card:
            ppi = card.plane.ppi_at(card.between_arms_px.mean(axis=0))
        survey = RidgeSurvey(self.picture.grey, ppi)
        for outline_px in [*ruled_out_px, *([card.outline_px] if card else [])]:
            survey.rule_out(outline_px)
        tried = list(self._surveyed(survey))
        if not any(found.evident for found in tried):  # the network sees fainter marks
            tried.insert(0, self._print_in(self._middle(ppi)))
        tried.sort(key=lambda found: -found.analysis.ev)
        return [found for found in tried if found.evident] or tried[:1]

    def _surveyed(self, survey: RidgeSurvey) -> Iterator[FoundPrint]:
        boxes: list[Box] = []
        for tried in range(MAX_PATCHES):
            patch = survey.next_patch(even_faint=not boxes)
            if patch is None or tried - len(boxes) >= MAX_EMPTY_PATCHES:
                return
            seen = self._print_in(patch)
            new = all(seen.box.overlap(box) < SAME_PRINT_OVERLAP for box in boxes)
            # The rest of a print's patch may hold its neighbour.
            survey.rule_out((seen.box if new and seen.evident else patch).corners_px)
            if new:
                boxes += [seen.box] * seen.evident
                yield seen

    def _middle(self, ppi: float | None) -> Box:
        frame = whole(self.picture.grey)
        if self.card and (between := Box.around(self.card.between_arms_px).within(frame)).area:
            return between
        centre_px = frame.corners_px.mean(axis=0)
        reach_px = MIDDLE_MM / MM_PER_INCH * ppi / 2 if ppi else max(400, frame.bottom / 5)
        middle, speck = (
            Box.around(centre_px + np.array([[-reach], [reach]])).within(frame)
            for reach in (reach_px, BLANK_REACH_PX)
        )
        return speck if glance_at(middle.cut_from(self.picture.grey)).blank else middle

    def _print_in(self, box: Box) -> FoundPrint:
        flat = self._flattened(box)
        changes = [f"cut from ({box.left}, {box.top}) to ({box.right}, {box.bottom})"]
        if flat.resampled:
            by = "scale card" if self.card else "unit's calibration"
            changes.append(f"resampled to undo the tilt that the {by} shows")
        crop = replace(
            self.picture,
            grey=flat.grey,
            tagged_ppi=flat.ppi or self.picture.tagged_ppi,
            original=None,
            changes=(*self.picture.changes, *changes),
        )
        analysis = self.analyzer(crop, calibration_ppi=flat.ppi)
        if self.card and analysis.ppi_source == "calibration":
            analysis = replace(analysis, ppi_source="scale")
        corners = whole(analysis.crop.grey).corners_px @ [1, 1j]
        in_crop = analysis.crop.in_picture(corners)
        in_picture = mapped(flat.to_picture, np.column_stack([in_crop.real, in_crop.imag]))
        return FoundPrint(analysis, self.picture, Box.around(in_picture).within(box))

    def _flattened(self, box: Box) -> Flattened:
        grey, plane = self.picture.grey, self.plane
        if plane and PPI_RANGE[0] < plane.ppi_at(box.corners_px.mean(axis=0)) < PPI_RANGE[1]:
            return plane.flattened(grey, box)
        return cut(grey, box, None)
