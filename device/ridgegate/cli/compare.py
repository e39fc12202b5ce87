"""Comparing two prints, and weighing their likeness against chance."""

from __future__ import annotations

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ridgegate.cli.options import (
    CohortFolder,
    Json,
    Key,
    KindOption,
    ModelsFolder,
    OptionalData,
    Ppi,
    Resolution,
)
from ridgegate.cli.output import Output, source_fields, source_text
from ridgegate.errors import ImageError, UsageError
from ridgegate.kinds import Kind

if TYPE_CHECKING:
    from ridgegate.cli.reader import Reader
    from ridgegate.evidence.atypicality import Atypicality
    from ridgegate.evidence.cohorts import Cohort
    from ridgegate.pipeline import Analysis


def compare(
    probe: Annotated[Path, Argument(metavar="A", readable=False, help="The print in question.")],
    reference: Annotated[Path, Argument(metavar="B", readable=False, help="The known print.")],
    ppi: Ppi = None,
    kind: KindOption = "print",
    reference_ppi: Annotated[
        float | None, Option(metavar="PPI", help="B's resolution. [default: --ppi]")
    ] = None,
    reference_kind: Annotated[
        Kind | None, Option(help="B's kind. [default: ballprint if A is one, else print]")
    ] = None,
    atypicality: Annotated[
        bool, Option("--atypicality", help="Say how far B stands out among known non-mates.")
    ] = False,
    cohort: CohortFolder = None,
    data: OptionalData = None,
    key: Key = None,
    resolution: Resolution = "auto",
    models: ModelsFolder = None,
    as_json: Json = False,
) -> None:
    """Compare two prints. One pair of strangers in 10,000 scores 40."""
    from ridgegate.cli.reader import Reader

    if cohort and not atypicality:
        raise UsageError("--cohort is for --atypicality")
    reference_kind = reference_kind or ("ballprint" if kind == "ballprint" else "print")
    reference_ppi = ppi if reference_ppi is None else reference_ppi
    with Output(as_json) as output:
        if folders := [path for path in (probe, reference) if path.is_dir()]:
            output.failure(folders[0], ImageError("a folder, not a picture"))
            return
        known = Reader(output, reference_ppi, reference_kind, resolution, models)
        marks = [a for _, a in Reader(output, ppi, kind, resolution, models).analyses([probe])]
        prints = [analysis for _, analysis in known.analyses([reference])]
        non_mates = None
        if atypicality and marks and prints:
            non_mates = _cohort(known, reference_kind, cohort, data, key)
        for mark in marks:
            _compare_with_each(output, probe, mark, reference, prints, non_mates)


def cohort_in(folder: Path, reader: Reader) -> Cohort:
    """The folder's first usable prints."""
    from ridgegate.evidence.cohorts import COHORT_SIZE, folder_cohort

    usable = (analysis.template for _, analysis in reader.analyses([folder]) if analysis.found)
    return folder_cohort(folder, islice(usable, COHORT_SIZE))


def _cohort(
    reader: Reader, kind: Kind, folder: Path | None, data: Path | None, key: Path | None
) -> Cohort:
    from ridgegate.evidence.cohorts import gallery_cohort, synthetic_cohort

    if folder:
        return cohort_in(folder, reader)
    if data is None:
        return synthetic_cohort(reader.models)
    from ridgegate.cli.keys import opened_gallery

    with opened_gallery(data, key, reader.models) as gallery:
        return gallery_cohort(gallery, kind)


def _compare_with_each(
    output: Output,
    probe: Path,
    mark: Analysis,
    reference: Path,
    prints: list[Analysis],
    cohort: Cohort | None,
) -> None:
    from ridgegate import pipeline
    from ridgegate.evidence.atypicality import EnrolledMark, has_ridges

    enrolled = EnrolledMark(mark, cohort) if cohort and has_ridges(mark) else None
    for known in prints:
        comparison = pipeline.compare(mark, known)
        unusable = [str(file) for file, a in ((probe, mark), (reference, known)) if not a.found]
        records = mark.picture.record, known.picture.record
        fields = source_fields(probe, records[0]) | {
            "reference": str(reference),
            **({"reference_record": records[1]} if records[1] else {}),
            "score": round(comparison.score, 1),
            "mirrored": comparison.mirrored,
            "unusable": unusable,
        }
        notes = [*map(source_text, (probe, reference), records)] if any(records) else []
        notes += [f"score {comparison.score:.1f}", *(["mirrored"] if comparison.mirrored else [])]
        notes += [f"no usable ridges in {file}" for file in unusable]
        if cohort:
            found = enrolled.atypicality(known.template) if enrolled and has_ridges(known) else None
            fields["atypicality"] = found and _atypicality_fields(found)
            notes += [_atypicality_text(found)] if found else []
        output.result(fields, "  ".join(notes))


def _atypicality_fields(found: Atypicality) -> dict[str, Any]:
    standing = found.standing
    return {
        "z": round(standing.z, 2),
        "p": float(f"{standing.p:.3g}"),
        "cohort": found.cohort.name,
        "cohort_size": len(standing.non_mates),
        "rank": standing.rank,
        "reward": round(standing.reward, 3),
        "extrapolated": standing.extrapolated,
        "aligned_by": "minutiae" if found.entry.attempt else "ridges",
    }


def _atypicality_text(found: Atypicality) -> str:
    standing = found.standing
    return (
        f"atypicality z {standing.z:.1f}, p {standing.p:.2g}"
        f"{' (extrapolated)' if standing.extrapolated else ''}; "
        f"rank {standing.rank} beside {len(standing.non_mates)} non-mates ({found.cohort.name})"
    )
