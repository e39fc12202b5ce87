"""One HTML page that needs no other file, with its numbers in it and beside it as JSON."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from ridgegate_export.evaluation.charts import BarChart, LineChart

Results = dict[str, Any]

_STYLE = """
body{font:15px/1.5 system-ui,sans-serif;color:#1d232a;background:#fff;max-width:62rem;
margin:2rem auto;padding:0 1rem;overflow-wrap:break-word}
h2{margin:2.2rem 0 .3rem;border-bottom:1px solid #ccd2d9}
p{max-width:48rem}
.parts{display:flex;flex-wrap:wrap;gap:1.4rem 2.5rem;align-items:flex-start}
figure{margin:0;flex:0 1 460px}
figcaption,caption{font-weight:600;text-align:left;padding-bottom:.3rem}
svg{width:100%;font-size:12px}
polyline{fill:none;stroke-width:2;stroke-linejoin:round}
.grid{stroke:#dfe3e8}
.legend span{margin-right:1rem;font-size:13px;display:inline-block}
.legend i{display:inline-block;width:11px;height:11px;margin-right:5px}
.table{max-width:100%;overflow-x:auto}
table{border-collapse:collapse;font-variant-numeric:tabular-nums;min-width:20rem}
th,td{padding:.2rem .6rem;border-bottom:1px solid #dfe3e8;text-align:right}
th{font-size:13px;vertical-align:bottom}
.name{text-align:left}
"""


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    name_columns: int = 1  # the columns after these hold figures

    def html(self) -> str:
        rows = self._row("th", self.header) + "".join(self._row("td", row) for row in self.rows)
        caption = f"<caption>{escape(self.caption)}</caption>"
        return f'<div class="table"><table>{caption}{rows}</table></div>'

    def _row(self, tag: str, cells: Sequence[object]) -> str:
        kinds = [' class="name"'] * self.name_columns + [""] * len(cells)
        marked = (f"<{tag}{k}>{escape(str(c))}</{tag}>" for k, c in zip(kinds, cells, strict=False))
        return f"<tr>{''.join(marked)}</tr>"


Part = Table | LineChart | BarChart


@dataclass(frozen=True)
class Section:
    title: str
    text: str
    parts: Sequence[Part] = ()
    results: Results = field(default_factory=dict)  # the numbers behind it

    def html(self) -> str:
        parts = "".join(part.html() for part in self.parts)
        heading = f"<h2>{escape(self.title)}</h2><p>{escape(self.text)}</p>"
        return f'<section>{heading}<div class="parts">{parts}</div></section>'


def percent(fraction: float | None, decimals: int = 1) -> str:
    return "n/a" if fraction is None else f"{100 * fraction:.{decimals}f}\N{NO-BREAK SPACE}%"


def write_page(out: Path, title: str, sections: Sequence[Section]) -> Path:
    """Write `index.html` and `results.json`, and return the page's path."""
    results = {key: value for section in sections for key, value in section.results.items()}
    numbers = json.dumps(_plain(results), indent=1, allow_nan=False)
    embedded = numbers.replace("<", "\\u003c")  # so that no name can end the script element
    out.mkdir(parents=True, exist_ok=True)
    (out / "results.json").write_text(numbers + "\n", encoding="utf-8")
    page = out / "index.html"
    page.write_text(
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        f"<title>{escape(title)}</title><style>{_STYLE}</style><h1>{escape(title)}</h1>\n"
        + "\n".join(section.html() for section in sections)
        + f'\n<script type="application/json" id="results">{embedded}</script></html>\n',
        encoding="utf-8",
        errors="replace",
    )
    return page


def _plain(value: Any) -> Any:
    """As JSON's own types, to six significant digits."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return float(f"{value:.6g}") if isinstance(value, float) else value
