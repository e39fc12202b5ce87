"""The report for an examiner."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ridgegate.cli.compare import cohort_in
from ridgegate.cli.options import CohortFolder, Data, Json, Key, ModelsFolder, Overwrite
from ridgegate.cli.output import Output
from ridgegate.errors import UsageError
from ridgegate.text import counted


def report(
    target: Annotated[
        Path, Argument(metavar="OUT", readable=False, help="A name ending in .html.")
    ],
    data: Data,
    capture: Annotated[
        str | None, Option(metavar="REF", help="A capture's reference, or its running number.")
    ] = None,
    case: Annotated[str | None, Option(metavar="NAME", help="Every capture of this case.")] = None,
    marks_only: Annotated[
        bool, Option("--marks-only", help="Leave out the candidates, for a blind examination.")
    ] = False,
    cohort: CohortFolder = None,
    key: Key = None,
    overwrite: Overwrite = False,
    models: ModelsFolder = None,
    as_json: Json = False,
) -> None:
    """Write a printable report of a capture or a case."""
    from ridgegate.cli.keys import opened_gallery
    from ridgegate.cli.reader import Reader
    from ridgegate.evidence.exports import captures_named, captures_of_case, check_free, export
    from ridgegate.evidence.report import Report

    if (capture is None) == (case is None):
        raise UsageError("give either --capture or --case; `ridgegate case list` shows them")
    if target.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{target}: the name must end in .html")
    if not overwrite:
        check_free(target)
    with Output(as_json) as output:
        reader = Reader(output, None, "print", "auto", models)
        with opened_gallery(data, key, reader.models) as gallery:
            if case is None:
                captures = captures_named(gallery, str(capture))
            else:
                captures = captures_of_case(gallery, case)
            non_mates = cohort_in(cohort, reader) if cohort and not marks_only else None
            pages = Report(gallery, captures, not marks_only, non_mates).html()
            sha256 = export(target, (page.encode() for page in pages), gallery, captures)
        output.result(
            {"output": str(target), "captures": [c.reference for c in captures], "sha256": sha256},
            f"{target}  {counted(len(captures), 'capture')}  SHA-256 {sha256}",
        )
