"""Results, as lines for people or as JSON for scripts."""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING

import typer

from ridgegate.errors import RidgegateError
from ridgegate.text import printable

if TYPE_CHECKING:
    from ridgegate.lookup import Lookup
    from ridgegate.pipeline import Analysis


def complain(message: str) -> None:
    print(f"ridgegate: {printable(message)}", file=sys.stderr)


class Output:
    """Used in a `with` block, it ends the command with status 1 if any input failed."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._failed = False

    def __enter__(self) -> Output:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type is None and self._failed:
            raise typer.Exit(1)

    def result(self, fields: Mapping[str, object], text: str) -> None:
        print(json.dumps(fields) if self._as_json else printable(text), flush=True)

    def failure(self, file: object, error: RidgegateError, record: int | None = None) -> None:
        self._failed = True
        cause = str(error).removeprefix(f"{file}: ")
        if self._as_json:
            self.result({**source_fields(file, record), "error": cause}, "")
        else:
            complain(f"{source_text(file, record)}: {cause}")

    def analysis(
        self,
        file: object,
        analysis: Analysis,
        lookup: Lookup | None = None,
        verdict: str | None = None,
        **more: object,
    ) -> None:
        from ridgegate.modes.outcome import analysis_fields

        record = analysis.picture.record
        fields = source_fields(file, record) | analysis_fields(analysis)
        fields["advice"] = analysis.advice
        verdict = verdict or ("accepted" if analysis.accepted else "rejected")
        if lookup is not None:
            candidates = [asdict(c) | {"score": round(c.score, 1)} for c in lookup.candidates]
            fields["decision"], fields["candidates"] = lookup.decision, candidates
            fields["threshold"] = round(lookup.threshold, 1)
            verdict = _lookup_text(lookup)
        measures = measures_text(analysis.ev, analysis.ppi, analysis.ppi_source)
        columns = source_text(file, record), verdict, measures, *analysis.advice
        self.result(fields | more, "  ".join(columns))


def source_fields(file: object, record: int | None) -> dict[str, object]:
    """`record` tells apart the prints of a file that holds several."""
    return {"file": str(file)} | ({} if record is None else {"record": record})


def source_text(file: object, record: int | None) -> str:
    return str(file) if record is None else f"{file} #{record}"


def measures_text(ev: float, ppi: float | None, ppi_source: str) -> str:
    resolution = "ppi unknown" if ppi is None else f"{ppi:.0f} ppi ({ppi_source})"
    return f"EV {ev:.2f}  {resolution}"


def _lookup_text(lookup: Lookup) -> str:
    """Only a match is named: a name beside any other decision would be taken for one."""
    if not lookup.candidates:
        nothing = " (nothing to compare it with)" if lookup.decision != "unusable" else ""
        return f"{lookup.decision}{nothing}"
    best, *others = lookup.candidates
    if lookup.decision == "match":
        return f"match {best.subject} (score {best.score:.0f})"
    if others and best.score >= lookup.threshold:
        scores = f"{best.score:.0f} and {others[0].score:.0f}"
        return f"{lookup.decision} (two subjects are too close, at {scores}; --json names them)"
    return f"{lookup.decision} (best score {best.score:.0f}, threshold {lookup.threshold:.0f})"
