"""One self-contained HTML file: first the marks alone, then their candidates."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import jinja2

from ridgegate import __version__
from ridgegate.evidence import figures
from ridgegate.evidence.atypicality import Atypicality, EnrolledMark, has_ridges
from ridgegate.evidence.cohorts import Cohort, gallery_cohort
from ridgegate.evidence.exchange import Scale, scale_of
from ridgegate.evidence.figures import Figure, Panels
from ridgegate.imaging.reading import read_picture
from ridgegate.lookup import Candidate, Lookup
from ridgegate.pipeline import Analysis
from ridgegate.store.captures import Capture
from ridgegate.store.gallery import Gallery
from ridgegate.store.impressions import Impression
from ridgegate.text import counted, printable, timestamp


@dataclass(frozen=True)
class MarkSheet:
    """Nothing here may depend on the gallery: an examiner sees it first."""

    capture: Capture
    analysis: Analysis
    scale: Scale
    original: Figure
    original_size: tuple[int, ...]
    box: Sequence[int] | None  # the mark's place in the original
    analysed_box: Sequence[int]
    close_up: Figure
    enhanced: Figure
    quality: Figure
    changes: Sequence[str]


@dataclass(frozen=True)
class CandidateSheet:
    candidate: Candidate
    impression: Impression
    atypicality: Atypicality
    panels: Panels


@dataclass(frozen=True)
class SearchSheet:
    lookup: Lookup
    accepted: bool
    searched: int
    candidates: list[CandidateSheet]


@dataclass(frozen=True)
class Report:
    gallery: Gallery
    captures: Sequence[Capture]
    with_candidates: bool = True
    cohort: Cohort | None = None  # instead of the gallery's

    def html(self) -> Iterator[str]:
        """Piece by piece, so that only one capture's pictures are in memory."""
        template = _environment().get_template("report.html")
        return template.generate(
            report=self,
            written_at=timestamp(),
            version=__version__,
            models=self.gallery.models,
            colours=list(figures.REWARD_COLOURS.values()),
        )

    def mark(self, capture: Capture) -> MarkSheet:
        analysis = self.gallery.capture_analysis(capture.reference)
        stored = self.gallery.captures.frame(capture.reference)
        original = read_picture(stored) if stored else analysis.picture
        analysed = figures.analysed_box(analysis)
        return MarkSheet(
            capture,
            analysis,
            scale_of(analysis),
            figures.photograph(original.grey),
            original.grey.shape[::-1],
            capture.details.get("box") if stored else analysed,
            analysed,
            figures.close_up(analysis),
            figures.enhanced(analysis),
            figures.quality_map(analysis),
            capture.details.get("changes", original.changes),
        )

    def search(self, capture: Capture) -> SearchSheet:
        """Made afresh, whatever the gate says: the gallery may have grown since the capture."""
        gallery, case = self.gallery, capture.label.case
        mark = gallery.capture_analysis(capture.reference)
        gallery.rebuild_templates()
        lookup = gallery.identify(mark, case=case, force=True)
        sheets = []
        if lookup.candidates:
            enrolled = EnrolledMark(mark, self.cohort or gallery_cohort(gallery, mark.kind))
            for candidate in lookup.candidates:
                known = gallery.analysis(candidate.impression)
                if has_ridges(known):
                    found = enrolled.atypicality(known.template, candidate.subject)
                    panels = figures.panels(mark, known, found)
                    sheets.append(CandidateSheet(candidate, self._row(candidate), found, panels))
        return SearchSheet(lookup, mark.accepted, gallery.searched(mark.kind, case), sheets)

    def custody(self, capture: Capture) -> list[dict[str, Any]]:
        return self.gallery.custody.entries(about=capture.reference)

    def _row(self, candidate: Candidate) -> Impression:
        own = self.gallery.impressions(candidate.subject)
        return next(each for each in own if each.impression == candidate.impression)


def frequency_text(p: float) -> str:
    """With no more digits than an estimate of a tail deserves."""
    if p > 0.5:
        return "more often than not"
    if p < 1e-6:
        return "less than once in a million"
    times = 1 / p
    unit = 10 ** math.floor(math.log10(times))
    return f"about once in {int(times // unit * unit):,}"


def p_text(p: float) -> str:
    if p < 1e-6:
        return "p < 0.000001"
    if p > 0.9:
        return "p > 0.9"
    return f"p = {p:.{1 - math.floor(math.log10(p))}f}"


def turn_text(motion: complex, mirrored: bool) -> str:
    """The shorter way round. In a picture, whose y runs down, a positive angle is clockwise."""
    degrees = round(math.degrees(math.atan2(motion.imag, motion.real))) * (-1 if mirrored else 1)
    return f"{abs(degrees)}° {'anticlockwise' if degrees < 0 else 'clockwise'}"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ridgegate.evidence"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "printable": printable,
        "counted": counted,
        "frequency": frequency_text,
        "p": p_text,
        "utc": lambda time: f"{time[:10]} {time[11:19]} UTC",
        "turn": turn_text,
    }
    return environment
