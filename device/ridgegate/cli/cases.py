"""Commands that list, label, export and erase a handheld's captures, case by case."""

from dataclasses import asdict
from functools import partial
from typing import Annotated

import typer
from typer import Argument, Option

from ridgegate.cli.bundles import Bundle, BundleKey, write_bundle
from ridgegate.cli.gallery import Yes, confirm
from ridgegate.cli.keys import opened_gallery
from ridgegate.cli.options import Data, Json, Key, Overwrite
from ridgegate.cli.output import Output, measures_text
from ridgegate.errors import UsageError
from ridgegate.text import counted, printable

app = typer.Typer(no_args_is_help=True, help="List, label, export and erase cases.")

Case = Annotated[str | None, Option(metavar="NAME", help="The case.")]
Text = Annotated[str | None, Option(metavar="TEXT")]


@app.command("list")
def list_captures(data: Data, case: Case = None, key: Key = None, as_json: Json = False) -> None:
    """List the captures, of all cases or of one."""
    from ridgegate.store.subjects import case_name

    with Output(as_json) as output, opened_gallery(data, key) as gallery:
        gallery.take_in_sealed()
        if case is not None and case_name(case) not in gallery.captures.cases():
            raise UsageError(f"there is no case {case}")
        for c in gallery.captures.all(case):
            columns = [
                f"#{c.number}" if c.number else None,
                c.reference,
                f"{c.captured_at[:19]}Z",
                *(c.label.case, c.label.exhibit, c.label.officer),
                measures_text(c.ev, c.ppi, c.ppi_source),
                f"match {c.subject}" if c.subject else c.decision,
            ]
            columns += ["retake"] * bool(c.retake_of) + ["elimination print"] * c.elimination
            output.result(asdict(c), "  ".join(column or "-" for column in columns))


@app.command()
def label(
    captures: Annotated[list[str], Argument(help="Their numbers, or their references.")],
    data: Data,
    case: Case = None,
    exhibit: Text = None,
    officer: Text = None,
    key: Key = None,
) -> None:
    """Label captures, with their retakes. What is not given stays as it is."""
    from ridgegate.evidence.exports import captures_named
    from ridgegate.store.captures import Label

    if (given := Label(officer, case, exhibit)) == Label():
        raise UsageError("give --case, --exhibit or --officer")
    with opened_gallery(data, key) as gallery:
        chosen = [capture for typed in captures for capture in captures_named(gallery, typed)]
        with gallery.database.writing():
            for capture in chosen:
                gallery.captures.relabel(capture.reference, given)
    print(f"labelled {counted(len(chosen), 'capture')}")


@app.command()
def export(
    bundle: Bundle,
    data: Data,
    case: Annotated[
        str | None, Option(metavar="NAME", help="[default: the captures without a case]")
    ] = None,
    key: Key = None,
    bundle_key: BundleKey = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a case to an encrypted bundle, which `gallery restore` reads."""
    from ridgegate.store.bundles import export_case

    write_bundle(partial(export_case, case=case), bundle, data, key, bundle_key, overwrite)


@app.command()
def erase(
    data: Data,
    case: Annotated[str, Option(metavar="NAME", help="The case.")],
    yes: Yes = False,
    key: Key = None,
) -> None:
    """Destroy a case's captures and elimination prints, for good."""
    with opened_gallery(data, key) as gallery:
        gallery.take_in_sealed()
        what = printable(f"case {case}, with {counted(len(gallery.captures.all(case)), 'capture')}")
        confirm(f"Erase {what}?", yes)
        gallery.erase_case(case)
    print(f"erased {what}")
