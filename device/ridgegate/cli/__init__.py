"""The `ridgegate` command. Commands import the engine when they run, so that --help is quick."""

import logging
import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from ridgegate import __version__
from ridgegate.cli import (
    calibrate,
    cases,
    compare,
    convert,
    demo,
    doctor,
    gallery,
    keys,
    log,
    lookups,
    prints,
    report,
    run,
    staff,
)
from ridgegate.cli.output import complain
from ridgegate.dumps import forbid_core_dumps
from ridgegate.errors import RidgegateError, UsageError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they would print local variables: IDs and keys
)
for command in (
    demo.demo,
    prints.score,
    compare.compare,
    convert.convert,
    report.report,
    gallery.enroll,
    lookups.identify,
    lookups.verify,
    run.run,
    doctor.doctor,
    calibrate.calibrate,
    calibrate.card,
):
    app.command()(command)
app.add_typer(gallery.app, name="gallery")
app.add_typer(cases.app, name="case")
app.add_typer(staff.app, name="staff")
app.add_typer(keys.app, name="key")
app.add_typer(log.app, name="log")


@app.callback(invoke_without_command=True)
def _before_any_command(
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Says whether a friction-ridge print is worth keeping, and whose it is."""
    if version:
        print(f"ridgegate {__version__}")
        raise typer.Exit


def main(arguments: Sequence[str] | None = None) -> None:
    forbid_core_dumps()
    logging.basicConfig(format="ridgegate: %(message)s")
    try:
        try:
            app(arguments, prog_name="ridgegate")
        finally:
            sys.stdout.flush()  # here, where a full disk can still be reported
    except RidgegateError as error:
        complain(str(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        # Or Python would try what is left in the buffer again as it ends, and complain itself.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
