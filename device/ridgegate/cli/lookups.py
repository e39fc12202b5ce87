"""Commands that ask the gallery whose a print is."""

from typing import Annotated

from typer import Option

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

Force = Annotated[bool, Option("--force", help="Search though the gate said no.")]


def identify(
    paths: Paths,
    data: Data,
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
    from ridgegate.store.gallery import Gallery

    with Output(as_json) as output:
        reader = Reader(output, ppi, kind, resolution, models)
        with Gallery(data, key, models=reader.models, create=False) as gallery:
            for file, analysis in reader.analyses(paths):
                output.analysis(file, analysis, gallery.identify(analysis, force=force))


def verify(
    paths: Paths,
    data: Data,
    subject: Subject,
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
    from ridgegate.store.gallery import Gallery

    with Output(as_json) as output:
        reader = Reader(output, ppi, kind, resolution, models)
        with Gallery(data, key, models=reader.models, create=False) as gallery:
            for file, analysis in reader.analyses(paths):
                output.analysis(file, analysis, gallery.verify(subject, analysis, force=force))
