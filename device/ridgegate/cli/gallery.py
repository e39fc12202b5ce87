"""Commands that change or list the gallery."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from ridgegate.cli import bundles
from ridgegate.cli.keys import opened_gallery
from ridgegate.cli.options import (
    Data,
    Json,
    Key,
    KindOption,
    ModelsFolder,
    Overwrite,
    Paths,
    Ppi,
    Resolution,
    Subject,
)
from ridgegate.cli.output import Output, complain, measures_text
from ridgegate.cli.progress import counting
from ridgegate.errors import EnrolmentError, StoreError, UsageError
from ridgegate.positions import POSITIONS, Position
from ridgegate.text import counted, printable, timestamp

if TYPE_CHECKING:
    from ridgegate.store.gallery import Gallery
    from ridgegate.store.impressions import Enrolment

BATCH = 8  # prints to a commit; each is held in memory until then

app = typer.Typer(no_args_is_help=True, help="List, correct, erase, back up and merge subjects.")

Force = Annotated[bool, Option("--force", help="Skip the gate, and the checks of whose it is.")]
Yes = Annotated[bool, Option("--yes", help="Do not ask, even at a terminal.")]
PositionOption = Annotated[
    Position | None, Option(metavar="NAME", help=f"One of {', '.join(POSITIONS)}.")
]
Elimination = Annotated[
    str | None,
    Option("--case", metavar="NAME", help="As elimination prints, searched in this case only."),
]


def enroll(
    paths: Paths,
    data: Data,
    subject: Subject,
    position: PositionOption = None,
    case: Elimination = None,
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
    from ridgegate.store.impressions import Enrolment
    from ridgegate.store.subjects import case_name, subject_id

    subject, case = subject_id(subject), case_name(case)
    with Output(as_json) as output:
        reader = Reader(output, ppi, kind, resolution, models)
        prints = (
            (file, Enrolment(subject, a, position or a.picture.position, case))
            for file, a in reader.analyses(paths)
        )
        with opened_gallery(data, key, reader.models, create=True) as gallery:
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
    ] = r"^(?P<subject>[^/]+?)(/[^/]+|\.[^./]+)$",
    case: Elimination = None,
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
    from ridgegate.store.impressions import Enrolment

    def prints() -> Iterator[tuple[Path, Enrolment]]:
        for file, analysis in reader.analyses(named):
            subject, position = named[file]
            try:
                if subject not in gallery and (day := gallery.erased_at(subject)):
                    raise EnrolmentError(f"{subject} was erased on {day}: only `enroll` adds them")
                yield (
                    file,
                    Enrolment(subject, analysis, position or analysis.picture.position, case),
                )
            except (EnrolmentError, UsageError) as error:
                output.failure(file, error, analysis.picture.record)

    with Output(as_json) as output:
        reader = Reader(output, ppi, kind, resolution, models)
        named = _named_by(pattern, folder, list(reader.files([folder])))
        with opened_gallery(data, key, reader.models, create=True) as gallery:
            _enroll_all(gallery, prints(), force, output)


@app.command("list")
def list_impressions(
    data: Data,
    subject: Annotated[str | None, Option(metavar="ID", help="Only this subject's.")] = None,
    key: Key = None,
    as_json: Json = False,
) -> None:
    """List the enrolled impressions."""
    with Output(as_json) as output, opened_gallery(data, key) as gallery:
        for i in gallery.impressions(subject):
            measures = measures_text(i.ev, i.ppi, i.ppi_source)
            columns = i.subject, i.kind, i.position or "-", i.enrolled_at[:10], measures
            notes = [f"case {i.case}"] * bool(i.case) + ["held apart"] * i.held
            output.result(asdict(i), "  ".join([*columns, f"impression {i.impression}", *notes]))


@app.command()
def discard(
    impression: Annotated[int, Argument(min=1, max=2**63 - 1, help="As `gallery list` shows it.")],
    data: Data,
    subject: Subject,
    yes: Yes = False,
    key: Key = None,
) -> None:
    """Destroy one impression of a subject, for good."""
    with opened_gallery(data, key) as gallery:
        if impression not in (own.impression for own in gallery.impressions(subject)):
            raise UsageError(f"{subject} has no impression {impression}")
        what = printable(f"impression {impression} of {subject}")
        confirm(f"Discard {what}?", yes)
        gallery.discard(impression)
    print(f"discarded {what}")


@app.command()
def erase(
    data: Data,
    subject: Subject,
    marks: Annotated[
        Literal["keep", "erase"] | None,
        Option(help="Needed if marks in a case matched them: what becomes of that evidence."),
    ] = None,
    yes: Yes = False,
    key: Key = None,
) -> None:
    """Destroy a subject's ID, prints and matched captures, for good."""
    with opened_gallery(data, key) as gallery:
        impressions = counted(len(gallery.impressions(subject)), "impression")
        what = printable(f"{subject}, with {impressions}")
        confirm(f"Erase {what} and the captures that matched them?", yes)
        gallery.erase(subject, marks=marks)
    print(f"erased {what}")


@app.command()
def rename(
    new_id: Annotated[str, Argument(metavar="NEW_ID")],
    data: Data,
    subject: Subject,
    key: Key = None,
) -> None:
    """Correct a subject's ID."""
    with opened_gallery(data, key) as gallery:
        gallery.rename(subject, new_id)
    print(printable(f"{subject} is now {new_id}"))


@app.command()
def record(
    file: Annotated[Path, Argument(metavar="FILE.zip")],
    data: Data,
    subject: Subject,
    overwrite: Overwrite = False,
    key: Key = None,
) -> None:
    """Write all that is kept of one subject to a ZIP file, which is not encrypted."""
    from ridgegate.evidence.exports import check_free, check_outside
    from ridgegate.store.disk import store_errors, write_whole

    if file.suffix.lower() != ".zip":  # so that --overwrite cannot cost a key or a print
        raise UsageError(f"{file}: the name must end in .zip")
    check_outside(file, data)
    if not overwrite:
        check_free(file)
    with opened_gallery(data, key) as gallery, store_errors(file):
        write_whole(file, gallery.export_subject(subject))
    print(printable(f"wrote {file}"))


@app.command()
def retention(
    data: Data,
    days: Annotated[
        int | None,
        Option(min=0, metavar="N", help="Days after the last enrolment; 0 keeps everyone."),
    ] = None,
    erase_expired: Annotated[bool, Option("--erase", help="Erase those who are due.")] = False,
    yes: Annotated[bool, Option("--yes", help="The clock is right; do not ask.")] = False,
    key: Key = None,
) -> None:
    """Show or set how long subjects are kept, and erase those who are due."""
    with opened_gallery(data, key) as gallery:
        if days is not None:
            gallery.retention.set(days or None)
        period, due = gallery.retention.days, counted(len(gallery.retention.expired()), "subject")
        print(f"kept for {counted(period, 'day')}: {due} due" if period else "kept for good")
        if erase_expired and period:
            confirm(f"Today is {timestamp()[:10]}. Erase {due}?", yes)
            erased = gallery.retention.erase_expired(confirmed=yes or sys.stdin.isatty())
            print(f"erased {counted(erased, 'subject')}")


@app.command()
def rebuild(data: Data, key: Key = None, models: ModelsFolder = None) -> None:
    """Remake the templates that other models made."""
    from ridgegate.models import load_models

    with opened_gallery(data, key, load_models(models)) as gallery:
        print(f"rebuilt {counted(rebuild_with_progress(gallery), 'template')}")


@app.command()
def check(data: Data, key: Key = None) -> None:
    """Read the whole database, and say whether it is damaged."""
    with opened_gallery(data, key) as gallery:
        if findings := gallery.check():
            raise StoreError(findings[0])
    print("the database is intact")


for command in bundles.backup, bundles.restore, bundles.export, bundles.merge:
    app.command()(command)


def confirm(question: str, yes: bool) -> None:
    if sys.stdin.isatty() and not yes:
        typer.confirm(question, abort=True)


def rebuild_with_progress(gallery: Gallery) -> int:
    """A command waits for it, where a unit does it in the background."""
    if not gallery.outdated():
        return 0
    with counting("templates rebuilt") as advance:
        return gallery.rebuild_templates(advance)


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
        raise UsageError(f"--pattern fits no picture in {folder}, such as {files[0]}")
    if skipped := [file for file in files if file not in named]:
        complain(f"--pattern leaves out {counted(len(skipped), 'file')}, such as {skipped[0]}")
    return named


def _enroll_all(
    gallery: Gallery, prints: Iterator[tuple[Path, Enrolment]], force: bool, output: Output
) -> None:
    if not force:
        rebuild_with_progress(gallery)
    while batch := list(islice(prints, BATCH)):
        outcomes = gallery.enroll_many([enrolment for _, enrolment in batch], force=force)
        for (file, enrolment), outcome in zip(batch, outcomes, strict=True):
            if isinstance(outcome, EnrolmentError):
                output.failure(file, outcome, enrolment.analysis.picture.record)
            else:
                output.analysis(
                    file,
                    enrolment.analysis,
                    verdict=f"enrolled as {outcome.subject}",
                    subject=outcome.subject,
                    position=outcome.position,
                    impression=outcome.impression,
                )
