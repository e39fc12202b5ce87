"""The pictures of a report."""

import base64
import io
from dataclasses import dataclass, field

import cv2
import numpy as np
from PIL import Image

from ridgegate.arrays import Array, cell_centres, sampled
from ridgegate.evidence.annotated import annotated_part
from ridgegate.evidence.atypicality import Atypicality
from ridgegate.imaging.resolution import rescaled
from ridgegate.matching.overlay import FIRST_PX, STEP_PX
from ridgegate.pipeline import Analysis
from ridgegate.ridges.maps import FLOW_STEP_PX
from ridgegate.ridges.template import Template

MAX_SIDE_PX = 1400
PANEL_PX = 600
MIN_WINDOW_PX = 200
WINDOW_MARGIN = 1.15
# Orange through grey to blue, which colour-blind readers can tell apart
REWARD_COLOURS = {0.25: (235, 110, 0), 0.55: (130, 130, 130), 0.85: (0, 85, 225)}
PRINT_FADE = 0.5


@dataclass(frozen=True)
class Figure:
    uri: str = field(repr=False)
    width: int
    height: int
    reduced: bool = False


@dataclass(frozen=True)
class Pair:
    """A minutia of the mark and its partner, in the pixels of their panels."""

    on_mark: complex
    on_print: complex


@dataclass(frozen=True)
class Panels:
    """One part of the print, three times at one scale; and where that part lies."""

    mark: Figure
    print: Figure
    overlay: Figure
    pairs: list[Pair]
    whole_print: Figure
    window: tuple[float, float, float, float]  # left, top, width and height, in `whole_print`


def photograph(grey: Array) -> Figure:
    """Pixel for pixel, unless it is too large for a page."""
    factor = MAX_SIDE_PX / max(grey.shape)
    if factor >= 1:
        return _figure(Image.fromarray(grey))
    return _figure(Image.fromarray(rescaled(grey, factor)), "JPEG", reduced=True)


def enhanced(analysis: Analysis) -> Figure:
    """The ridges as the network read them, paler where it was unsure."""
    rows, columns = (n * FLOW_STEP_PX for n in analysis.template.cells.shape[:2])
    zoom = max(1, PANEL_PX / max(rows, columns))
    at = cell_centres((round(rows * zoom), round(columns * zoom)), 1 / zoom)
    return _figure(Image.fromarray((255 * (1 - _ink(analysis.template, at))).astype(np.uint8)))


def analysed_box(analysis: Analysis) -> tuple[int, int, int, int]:
    """Left, top, right and bottom, in the picture."""
    crop = analysis.crop
    low = crop.origin_px / crop.factor
    high = low + complex(*crop.grey.shape[::-1]) / crop.factor
    left, top = int(low.real), int(low.imag)
    return left, top, max(left + 1, round(high.real)), max(top + 1, round(high.imag))


def close_up(analysis: Analysis) -> Figure:
    left, top, right, bottom = analysed_box(analysis)
    return photograph(analysis.picture.grey[top:bottom, left:right])


def quality_map(analysis: Analysis) -> Figure:
    return _figure(annotated_part(analysis), "JPEG")


def panels(mark: Analysis, known: Analysis, found: Atypicality) -> Panels:
    entry, inside = found.entry, mark.template.cells[..., 3] > 0
    footprint = entry.to_print(cell_centres(inside.shape, FLOW_STEP_PX))[inside]
    low = complex(footprint.real.min(), footprint.imag.min())
    high = complex(footprint.real.max(), footprint.imag.max())
    side = max(MIN_WINDOW_PX, WINDOW_MARGIN * max((high - low).real, (high - low).imag))
    corner, zoom = (low + high - side * (1 + 1j)) / 2, PANEL_PX / side
    at = corner + cell_centres((PANEL_PX, PANEL_PX), 1 / zoom)
    print_grey = _grey_at(known, at)
    pairs = []
    if entry.attempt:
        ours, theirs = entry.attempt.alignment.pairs
        on_mark = entry.to_print_unbent(mark.template.minutiae["at_px"][ours])
        on_print = known.template.minutiae["at_px"][theirs]
        places = ((points - corner + (0.5 + 0.5j)) * zoom for points in (on_mark, on_print))
        pairs = [Pair(*map(complex, both)) for both in zip(*places, strict=True)]
    return Panels(
        _figure(Image.fromarray(_grey_at(mark, entry.to_mark_unbent(at))), "JPEG"),
        _figure(Image.fromarray(print_grey), "JPEG"),
        _figure(Image.fromarray(_overlay(mark, found, entry.to_mark(at), print_grey)), "JPEG"),
        sorted(pairs, key=lambda pair: pair.on_print.imag),
        _figure(Image.fromarray(known.crop.grey)),
        _window(corner, side, known.crop.grey.shape),
    )


def _window(
    corner: complex, side: float, shape: tuple[int, ...]
) -> tuple[float, float, float, float]:
    """Cut to the picture, or a box that overhangs it would show as one stray line."""
    left, right = np.clip((corner.real, corner.real + side), 1, shape[1] - 1).tolist()
    top, bottom = np.clip((corner.imag, corner.imag + side), 1, shape[0] - 1).tolist()
    return left, top, right - left, bottom - top


def _overlay(mark: Analysis, found: Atypicality, on_mark_px: Array, print_grey: Array) -> Array:
    """The mark's warped ridges on the faded print, coloured by their reward."""
    to_centre = ((STEP_PX - 1) / 2 - FIRST_PX) * (1 + 1j)
    rewards = sampled(found.standing.rewards.astype(np.float32), on_mark_px + to_centre, STEP_PX)
    steps, colours = list(REWARD_COLOURS), np.array(list(REWARD_COLOURS.values()))
    colour = np.stack([np.interp(rewards, steps, channel) for channel in colours.T], -1)
    ink = _ink(mark.template, on_mark_px, found.entry.inverted, narrow=True)[..., None]
    paper = 255 - (255.0 - print_grey[..., None]) * PRINT_FADE
    result: Array = (paper + ink * (colour - paper)).astype(np.uint8)
    return result


def _ink(template: Template, at_px: Array, inverted: bool = False, narrow: bool = False) -> Array:
    ridges = template.ridges_at(at_px.astype(np.complex64))
    crest = cv2.GaussianBlur(np.cos(ridges.phase_rad + np.pi * inverted), (0, 0), 1.5)
    quality = sampled(template.cells, at_px, FLOW_STEP_PX)[..., 3] / 255
    line = np.clip(2.5 * (crest - 0.45 * narrow) + 0.5, 0, 1)
    result: Array = line * np.minimum(quality * (2 if narrow else 1.2), 1)
    return result


def _grey_at(analysis: Analysis, at_px: Array) -> Array:
    """White beyond its edges."""
    return 255 - sampled(255 - analysis.crop.grey, at_px, 1, cv2.INTER_CUBIC)


def _figure(image: Image.Image, form: str = "PNG", reduced: bool = False) -> Figure:
    file = io.BytesIO()
    image.save(file, form, quality=90, subsampling=0)
    uri = f"data:image/{form.lower()};base64,{base64.b64encode(file.getvalue()).decode()}"
    return Figure(uri, *image.size, reduced)
