"""Commands that ask the gallery whose a print is."""

from typing import Annotated

from typer import Option

from ridgegate.cli.gallery import PositionOption, rebuild_with_progress
from ridgegate.cli.keys import opened_gallery
from ridgegate.cli.options import (
    Data,
    Json,
    Key,
    KindOption,
    ModelsFolder,
    Paths,
    Ppi,
    Resolution,
    Subject,
)
from ridgegate.cli.output import Output
from ridgegate.errors import UsageError
from ridgegate.kinds import Kind

Force = Annotated[bool, Option("--force", help="Search though the gate said no.")]


def identify(
    paths: Paths,
    data: Data,
    case: Annotated[
        str | None, Option(metavar="NAME", help="Also search this case's elimination prints.")
    ] = None,
    force: Force = False,
    ppi: Ppi = None,
    kind: KindOption = "print",
    resolution: Resolution = "auto",
    key: Key = None,
    models: ModelsFolder = None,
    as_json: Json = False,
) -> None:
    """Search the gallery for each print."""
    from ridgegate.cli.reader import Reader
    from ridgegate.store.subjects import case_name

    with Output(as_json) as output:
        reader = Reader(output, ppi, kind, resolution, models)
        with opened_gallery(data, key, reader.models) as gallery:
            if case is not None and case_name(case) not in gallery.captures.cases():
                raise UsageError(f"there is no case {case}")
            rebuild_with_progress(gallery)
            other: Kind = "print" if kind == "ballprint" else "ballprint"
            if not gallery.searched(kind, case) and gallery.searched(other, case):
                raise UsageError(f"this gallery holds only {other}s: give --kind {other}")
            for file, analysis in reader.analyses(paths):
                output.analysis(file, analysis, gallery.identify(analysis, case=case, force=force))


def verify(
    paths: Paths,
    data: Data,
    subject: Subject,
    position: PositionOption = None,
    force: Force = False,
    ppi: Ppi = None,
    kind: KindOption = "print",
    resolution: Resolution = "auto",
    key: Key = None,
    models: ModelsFolder = None,
    as_json: Json = False,
) -> None:
    """Check each print against one subject."""
    from ridgegate.cli.reader import Reader

    with Output(as_json) as output:
        reader = Reader(output, ppi, kind, resolution, models)
        with opened_gallery(data, key, reader.models) as gallery:
            for file, analysis in reader.analyses(paths):
                found = gallery.verify(subject, analysis, position=position, force=force)
                output.analysis(file, analysis, found)
