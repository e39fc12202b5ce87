"""Line and bar charts as inline SVG."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from statistics import NormalDist
from typing import Literal

import numpy as np

from ridgegate.arrays import Array

# Okabe and Ito's palette, which colour-blind readers can tell apart
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
_WIDTH, _HEIGHT = 460, 310
_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 444, 12, 266
_DET_TICKS = (1e-5, 1e-4, 0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95)
_BAR_PX, _BAR_LEFT = 11, 130


@dataclass(frozen=True)
class Axis:
    label: str
    low: float = 0
    high: float = 1
    scale: Literal["number", "percent", "det"] = "percent"  # a DET axis is in normal deviates

    def position(self, values: Array, start_px: float, end_px: float) -> Array:
        """Values beyond the axis lie on its ends."""
        at = np.clip([self.low, self.high, *values], self.low, self.high)
        if self.scale == "det":
            at = np.array([NormalDist().inv_cdf(value) for value in at])
        result: Array = start_px + (at[2:] - at[0]) / (at[1] - at[0]) * (end_px - start_px)
        return result

    def ticks(self, start_px: float, end_px: float) -> list[tuple[float, str]]:
        if self.scale == "det":
            values = np.array(_DET_TICKS)
        else:
            rough = (self.high - self.low) / 6
            steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(rough))
            step = steps[steps >= rough][0]
            values = np.arange(np.floor(self.low / step), self.high / step + 1) * step
        values = values[(values > self.low - 1e-9) & (values < self.high + 1e-9)]
        labels = [f"{value * (1 if self.scale == 'number' else 100):g}" for value in values]
        return list(zip(self.position(values, start_px, end_px), labels, strict=True))

    @property
    def title(self) -> str:
        return escape(self.label if self.scale == "number" else f"{self.label} (%)")


@dataclass(frozen=True)
class Line:
    name: str
    x: Array
    y: Array
    dashed: bool = False
    band: Array | None = None  # the low and the high bound at each x


@dataclass(frozen=True)
class LineChart:
    caption: str
    across: Axis
    up: Axis
    lines: Sequence[Line]

    def html(self) -> str:
        shapes = _upright_grid(self.across, _LEFT, _BOTTOM)
        for y, label in self.up.ticks(_BOTTOM, _TOP):
            shapes.append(f'<path class="grid" d="M{_LEFT} {y:.1f}H{_RIGHT}"/>')
            shapes.append(_text(_LEFT - 6, y + 4, label, "end"))
        shapes.append(f'<g transform="rotate(-90)">{_text(-_BOTTOM / 2, 14, self.up.title)}</g>')
        for index, line in enumerate(self.lines):
            colour = _colour(index)
            if line.band is not None:
                outline = self._points(
                    np.r_[line.x, line.x[::-1]], np.r_[line.band[0], line.band[1][::-1]]
                )
                shapes.append(f'<polygon points="{outline}" fill="{colour}" opacity=".18"/>')
            points, dashes = self._points(line.x, line.y), "5 4" if line.dashed else "none"
            shapes.append(
                f'<polyline points="{points}" stroke="{colour}" stroke-dasharray="{dashes}"/>'
            )
            if len(line.x) == 1:
                cx, cy = points.split(",")
                shapes.append(f'<circle cx="{cx}" cy="{cy}" r="4.5" fill="{colour}"/>')
        return _figure(self.caption, _HEIGHT, shapes, [line.name for line in self.lines])

    def _points(self, x: Array, y: Array) -> str:
        pairs = zip(
            self.across.position(x, _LEFT, _RIGHT), self.up.position(y, _BOTTOM, _TOP), strict=True
        )
        return " ".join(f"{across:.1f},{up:.1f}" for across, up in pairs)


@dataclass(frozen=True)
class BarChart:
    caption: str
    across: Axis
    categories: Sequence[str]
    series: Mapping[str, Sequence[float | None]]  # a value for each category

    def html(self) -> str:
        pitch = _BAR_PX * (len(self.series) + 1)
        bottom = _TOP + pitch * len(self.categories)
        shapes = _upright_grid(self.across, _BAR_LEFT, bottom)
        for row, category in enumerate(self.categories):
            label = category if len(category) <= 18 else category[:17] + "…"
            shapes.append(
                _text(_BAR_LEFT - 6, _TOP + (row + 0.5) * pitch + 4, escape(label), "end")
            )
        for index, values in enumerate(self.series.values()):
            lengths = np.array([value or 0 for value in values])
            for row, width in enumerate(self.across.position(lengths, 0, _RIGHT - _BAR_LEFT)):
                shapes.append(
                    f'<rect x="{_BAR_LEFT}" y="{_TOP + row * pitch + (index + 0.5) * _BAR_PX}" '
                    f'width="{width:.1f}" height="{_BAR_PX - 1}" fill="{_colour(index)}"/>'
                )
        return _figure(self.caption, bottom + _HEIGHT - _BOTTOM, shapes, list(self.series))


def _colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def _text(x: float, y: float, markup: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{markup}</text>'


def _upright_grid(axis: Axis, left: float, bottom: float) -> list[str]:
    shapes = [_text((left + _RIGHT) / 2, bottom + 36, axis.title)]
    for x, label in axis.ticks(left, _RIGHT):
        shapes.append(f'<path class="grid" d="M{x:.1f} {_TOP}V{bottom}"/>')
        shapes.append(_text(x, bottom + 16, label))
    return shapes


def _figure(caption: str, height: float, shapes: list[str], names: list[str]) -> str:
    legend = "".join(
        f'<span><i style="background:{_colour(index)}"></i>{escape(name)}</span>'
        for index, name in enumerate(names)
    )
    return (
        f"<figure><figcaption>{escape(caption)}</figcaption>"
        f'<svg viewBox="0 0 {_WIDTH} {height}" role="img" aria-label="{escape(caption)}">'
        f'{"".join(shapes)}</svg><div class="legend">{legend}</div></figure>'
    )
