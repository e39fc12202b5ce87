"""A picture with what the analysis saw in it: the mask, the local quality and the minutiae."""

from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ridgegate.arrays import Array, resized
from ridgegate.imaging.reading import Picture
from ridgegate.pipeline import Analysis
from ridgegate.ridges.view import Crop

_SHORTEST_PX, _LONGEST_PX = 700, 1400  # of the longer side, so that the markers are legible
_LEAST_SCALE = 0.75  # of the scale of analysis; below it the markers hide the ridges
_MIN_WIDTH_PX = 560  # of the caption
_CAPTION_PX = 58
_MARKER_PX = 6
_TINT = 0.3
_DOUBTFUL_TO_CLEAR = (0.5, 0.85)
_OUTSIDE_FADE = 0.55
# Orange to blue, which colour-blind readers can tell apart
_POOR, _GOOD = (255, 130, 0), (0, 140, 255)
_ENDING, _BIFURCATION, _OUTLINE = (220, 0, 60), (255, 235, 0), (0, 70, 150)


def annotated(analysis: Analysis) -> Image.Image:
    """The whole picture, unless the print would be too small in it."""
    factor = _LONGEST_PX / max(analysis.picture.grey.shape)
    too_small = analysis.found and factor < _LEAST_SCALE * analysis.crop.factor
    return annotated_part(analysis) if too_small else _drawn(analysis)


def annotated_part(analysis: Analysis) -> Image.Image:
    """The analysed part alone."""
    grey, places = analysis.crop.grey, analysis.template.minutiae["at_px"]
    minutiae = tuple(
        minutia._replace(x=at.real, y=at.imag)
        for minutia, at in zip(analysis.minutiae, places.tolist(), strict=True)
    )
    return _drawn(replace(analysis, picture=Picture(grey), crop=Crop(grey, 1), minutiae=minutiae))


def _drawn(analysis: Analysis) -> Image.Image:
    grey = analysis.picture.grey
    factor = np.clip(max(grey.shape), _SHORTEST_PX, _LONGEST_PX) / max(grey.shape)
    height, width = (max(1, round(size * factor)) for size in grey.shape)
    shown = np.asarray(Image.fromarray(grey).resize((width, height), Image.Resampling.BICUBIC))
    quality, mask = analysis.quality_map()
    inside = resized(mask.astype(np.uint8) * 255, shown.shape) > 127
    canvas = Image.new("RGB", (max(width, _MIN_WIDTH_PX), height + _CAPTION_PX), "white")
    left = (canvas.width - width) // 2
    canvas.paste(Image.fromarray(_tinted(shown, resized(quality, shown.shape), inside)), (left, 0))
    draw = ImageDraw.Draw(canvas)
    for minutia in analysis.minutiae:
        at = left + complex(minutia.x + 0.5, minutia.y + 0.5) * factor
        _marker(draw, at, minutia.angle_rad, minutia.type)
    _caption(draw, analysis, height)
    return canvas


def _tinted(grey: Array, quality: Array, inside: Array) -> Array:
    levels = grey[..., None].astype(np.float32)
    good = np.interp(quality, _DOUBTFUL_TO_CLEAR, (0, 1))[..., None]
    colour = np.array(_POOR) + good * np.subtract(_GOOD, _POOR)
    faded = levels + _OUTSIDE_FADE * (255 - levels)
    image = np.where(inside[..., None], levels + _TINT * (colour - levels), faded)
    for axis in 0, 1:
        image[np.diff(inside, axis=axis, prepend=False)] = _OUTLINE
    return image.astype(np.uint8)


def _marker(draw: ImageDraw.ImageDraw, at: complex, angle_rad: float, kind: str) -> None:
    """A circle for an ending and a square for a bifurcation, with a tail along the ridge."""
    along = np.exp(1j * angle_rad) * _MARKER_PX
    tail = [(point.real, point.imag) for point in (at + along, at + 3.3 * along)]
    shape, colour = (draw.ellipse, _ENDING) if kind == "ending" else (draw.rectangle, _BIFURCATION)
    for rim, ink in (1, "white" if kind == "ending" else "black"), (0, colour):
        reach = _MARKER_PX + rim
        draw.line(tail, ink, 2 + 2 * rim)
        shape(
            (at.real - reach, at.imag - reach, at.real + reach, at.imag + reach),
            None,
            ink,
            2 + 2 * rim,
        )


def _caption(draw: ImageDraw.ImageDraw, analysis: Analysis, top: int) -> None:
    font = ImageFont.load_default(15)
    draw.rectangle((0, top, draw.im.size[0], top + _CAPTION_PX), "white")  # over any marker's tail
    verdict = "accepted" if analysis.accepted else "rejected"
    ppi = f"{analysis.ppi:.0f} ppi ({analysis.ppi_source})" if analysis.ppi else "ppi unknown"
    summary = f"EV {analysis.ev:.2f}, {verdict}; {len(analysis.minutiae)} minutiae; {ppi}"
    draw.text((8, top + 6), summary, "black", font)
    y = top + 41
    for x, kind in (15, "ending"), (115, "bifurcation"):
        _marker(draw, complex(x, y), 0, kind)
        draw.text((x + 26, y), kind, "black", font, "lm")
    for x, colour, name in (245, _GOOD, "clear ridges"), (375, _POOR, "doubtful ridges"):
        draw.rectangle((x, y - 7, x + 14, y + 7), colour)
        draw.text((x + 21, y), name, "black", font, "lm")
