"""Commands that change or list the gallery."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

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
from ridgegate.cli.output import Output, complain, measures_text
from ridgegate.errors import EnrolmentError, UsageError
from ridgegate.positions import POSITIONS, Position
from ridgegate.text import counted, printable

if TYPE_CHECKING:
    from ridgegate.store.gallery import Gallery
    from ridgegate.store.impressions import Enrolment

BATCH = 8  # prints to a commit; each is held in memory until then

app = typer.Typer(no_args_is_help=True, help="List, import and erase subjects.")

Force = Annotated[bool, Option("--force", help="Skip the gate and the duplicate check.")]


def enroll(
    paths: Paths,
    data: Data,
    subject: Subject,
    position: Annotated[
        Position | None, Option(metavar="NAME", help=f"One of {', '.join(POSITIONS)}.")
    ] = None,
    force: Force = False,
    ppi: Ppi = None,
    kind: KindOption = "print",
    resolution: Resolution = "auto",
    key: Key = None,
    models: ModelsFolder = None,
    as_json: Json = False,
) -> None:
    """Add prints of one subject to the gallery."""
    from ridgegate.cli.reader import Reader
    from ridgegate.store.gallery import Gallery
    from ridgegate.store.impressions import Enrolment
    from ridgegate.store.subjects import subject_id

    subject = subject_id(subject)
    with Output(as_json) as output:
        reader = Reader(output, ppi, kind, resolution, models)
        prints = ((file, Enrolment(subject, a, position)) for file, a in reader.analyses(paths))
        with Gallery(data, key, models=reader.models) as gallery:
            _enroll_all(gallery, prints, force, output)


@app.command("import")
def import_folder(
    folder: Annotated[Path, Argument(metavar="FOLDER", exists=True, file_okay=False)],
    data: Data,
    pattern: Annotated[
        str,
        Option(
            metavar="REGEX",
            show_default=False,
            help="Searched for in each path below FOLDER. Its group (?P<subject>...) is the ID, "
            "and (?P<position>...) the position. Files that do not fit are skipped.",
        ),
    ] = r"^(?P<subject>[^/]+?)(/|\.[^./]+$)",
    force: Force = False,
    ppi: Ppi = None,
    kind: KindOption = "print",
    resolution: Resolution = "auto",
    key: Key = None,
    models: ModelsFolder = None,
    as_json: Json = False,
) -> None:
    """Enrol a folder of FOLDER/ID.png or FOLDER/ID/*.png."""
    from ridgegate.cli.reader import Reader
    from ridgegate.store.gallery import Gallery
    from ridgegate.store.impressions import Enrolment

    def prints() -> Iterator[tuple[Path, Enrolment]]:
        for file, (subject, position) in named.items():
            if analysis := reader.analysis(file):
                try:
                    yield file, Enrolment(subject, analysis, position)
                except UsageError as error:
                    output.failure(file, error)

    with Output(as_json) as output:
        reader = Reader(output, ppi, kind, resolution, models)
        named = _named_by(pattern, folder, list(reader.files([folder])))
        with Gallery(data, key, models=reader.models) as gallery:
            _enroll_all(gallery, prints(), force, output)


@app.command("list")
def list_impressions(
    data: Data,
    subject: Annotated[str | None, Option(metavar="ID", help="Only this subject's.")] = None,
    key: Key = None,
    as_json: Json = False,
) -> None:
    """List the enrolled impressions."""
    from ridgegate.store.gallery import Gallery

    with Output(as_json) as output, Gallery(data, key, create=False) as gallery:
        for i in gallery.impressions(subject):
            measures = measures_text(i.ev, i.ppi, i.ppi_source)
            columns = i.subject, i.kind, i.position or "-", i.enrolled_at[:10], measures
            output.result(asdict(i), "  ".join(columns))


@app.command()
def erase(
    data: Data,
    subject: Subject,
    yes: Annotated[bool, Option("--yes", help="Do not ask, even at a terminal.")] = False,
    key: Key = None,
) -> None:
    """Destroy a subject's ID, prints and matched captures, for good."""
    from ridgegate.store.gallery import Gallery

    with Gallery(data, key, create=False) as gallery:
        impressions = counted(len(gallery.impressions(subject)), "impression")
        what = printable(f"{subject}, with {impressions}")
        if sys.stdin.isatty() and not yes:
            typer.confirm(f"Erase {what}?", abort=True)
        gallery.erase(subject)
    print(f"erased {what}")


def _named_by(pattern: str, folder: Path, files: list[Path]) -> dict[Path, tuple[str, Any]]:
    """The subject and the position of each file that fits the pattern."""
    try:
        naming = re.compile(pattern)
    except re.error as error:
        raise UsageError(f"--pattern is not a regular expression: {error}") from error
    if "subject" not in naming.groupindex:
        raise UsageError("--pattern needs a group (?P<subject>...)")
    named = {
        file: (found["subject"] or "", found.groupdict().get("position"))
        for file in files
        if (found := naming.search(file.relative_to(folder).as_posix()))
    }
    if files and not named:
        raise UsageError(f"--pattern fits no picture in {folder}")
    if skipped := len(files) - len(named):
        complain(f"--pattern leaves out {counted(skipped, 'file')}")
    return named


def _enroll_all(
    gallery: Gallery, prints: Iterator[tuple[Path, Enrolment]], force: bool, output: Output
) -> None:
    while batch := list(islice(prints, BATCH)):
        outcomes = gallery.enroll_many([enrolment for _, enrolment in batch], force=force)
        for (file, enrolment), outcome in zip(batch, outcomes, strict=True):
            if isinstance(outcome, EnrolmentError):
                output.failure(file, outcome)
            else:
                output.analysis(
                    file,
                    enrolment.analysis,
                    verdict=f"enrolled as {outcome.subject}",
                    subject=outcome.subject,
                    position=outcome.position,
                    impression=outcome.impression,
                )
