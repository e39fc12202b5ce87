"""Commands that need no gallery."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ridgegate.cli.options import Json, KindOption, ModelsFolder, Paths, Ppi, Resolution
from ridgegate.cli.output import Output
from ridgegate.kinds import Kind


def score(
    paths: Paths,
    ppi: Ppi = None,
    kind: KindOption = "print",
    resolution: Resolution = "auto",
    models: ModelsFolder = None,
    picture: Annotated[
        Path | None,
        Option(
            metavar="PATH",
            help="Draw the mask, local quality and minutiae: into a folder, or one .png file.",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Score each print's evidential value, and say what to change."""
    from ridgegate.cli.drawings import Drawings
    from ridgegate.cli.reader import Reader

    drawings = Drawings(picture, paths) if picture else None
    with Output(as_json) as output:
        for file, analysis in Reader(output, ppi, kind, resolution, models).analyses(paths):
            more: dict[str, Any] = {"minutiae": [m._asdict() for m in analysis.minutiae]}
            if drawings:
                more["picture"] = str(drawings.save(file, analysis))
            output.analysis(file, analysis, **more)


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
    resolution: Resolution = "auto",
    models: ModelsFolder = None,
    as_json: Json = False,
) -> None:
    """Compare two prints. One pair of strangers in 10,000 scores 40."""
    from ridgegate import pipeline
    from ridgegate.cli.reader import Reader

    reference_kind = reference_kind or ("ballprint" if kind == "ballprint" else "print")
    reference_ppi = ppi if reference_ppi is None else reference_ppi
    with Output(as_json) as output:
        first = Reader(output, ppi, kind, resolution, models).analysis(probe)
        second = Reader(output, reference_ppi, reference_kind, resolution, models).analysis(
            reference
        )
        if first is None or second is None:
            return
        comparison = pipeline.compare(first, second)
        unusable = [str(f) for f, a in ((probe, first), (reference, second)) if not a.found]
        notes = [f"no usable ridges in {file}" for file in unusable]
        notes += ["mirrored"] if comparison.mirrored else []
        output.result(
            {
                "file": str(probe),
                "reference": str(reference),
                "score": round(comparison.score, 1),
                "mirrored": comparison.mirrored,
                "unusable": unusable,
            },
            "  ".join([f"score {comparison.score:.1f}", *notes]),
        )
