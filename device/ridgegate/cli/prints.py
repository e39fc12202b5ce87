"""Scoring prints."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ridgegate.cli.options import Json, KindOption, ModelsFolder, Paths, Ppi, Resolution
from ridgegate.cli.output import Output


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
