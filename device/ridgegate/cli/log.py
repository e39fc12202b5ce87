"""The commands that read the score log, the unit's events and the chain of custody."""

from __future__ import annotations

import csv
import re
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from ridgegate.cli.options import Data, Json, Key, OptionalData
from ridgegate.cli.output import Output, complain, measures_text
from ridgegate.errors import StoreError, UsageError
from ridgegate.text import counted, printable

if TYPE_CHECKING:
    from ridgegate.store.gallery import Gallery
    from ridgegate.store.journal import Journal, Record
    from ridgegate.store.log_summary import Summary
    from ridgegate.store.score_log import ScoreLog

FOLLOW_POLL_S = 0.3
COLUMNS = (
    "unit", "seq", "time", "clock_set", "boot", "uptime_s", "mode", "kind", "ev", "accepted", "ppi",
    "ppi_source", "decision", "score", "models", "capture_ref", "subject_ref", "file", "subject",
)  # fmt: skip
_STAMP = {"format", "seq", "unit", "time", "clock_set", "boot", "uptime_s", "event"}

Follow = Annotated[bool, Option("--follow", "-f", help="Go on with each new record, until Ctrl-C.")]

app = typer.Typer()


@app.callback(invoke_without_command=True)
def log(
    context: typer.Context,
    data: OptionalData = None,
    key: Key = None,
    follow: Follow = False,
    as_csv: Annotated[bool, Option("--csv", help="Write a table for a spreadsheet.")] = False,
    as_json: Json = False,
) -> None:
    """Show the score log; with the key, also its files and subjects."""
    if context.invoked_subcommand:
        _refuse_options(context)
        return
    if data is None or (as_csv and as_json):
        raise UsageError("give --data DIR, and at most one of --csv and --json")
    journal = _score_log(data).scores
    if not follow and next(iter(journal.records()), None) is None:
        complain("the score log is empty: only `ridgegate run` writes to it")
    with ExitStack() as stack:
        gallery = _gallery_if_any(data, key, stack)
        records = (_resolved(record, gallery) for record in _records(journal, follow))
        if as_csv:
            _write_csv(records)
        else:
            for record in records:
                Output(as_json).result(record, _text(record))


@app.command()
def events(data: Data, follow: Follow = False, as_json: Json = False) -> None:
    """Show starts, stops, faults, heartbeats, clock jumps and what the size cap dropped."""
    for record in _records(_score_log(data).events, follow):
        Output(as_json).result(record, f"{_time(record)}  {record['event']}  {_details(record)}")


@app.command()
def summary(
    folders: Annotated[list[Path] | None, Argument(help="Data folders, or copies of them.")] = None,
    data: OptionalData = None,
    as_json: Json = False,
) -> None:
    """Sum up one unit or many."""
    from ridgegate.store.log_summary import summaries

    if not (folders or data):
        raise UsageError("give --data DIR, or the data folders of several units")
    units = summaries([_score_log(folder) for folder in folders or filter(None, [data])])
    for unit in units:
        for line in [""] if as_json else _summary_lines(unit):
            Output(as_json).result(asdict(unit), line)
    if len(units) > 1 and not as_json:
        captures, accepted = sum(u.captures for u in units), sum(u.accepted for u in units)
        print(f"{len(units)} units: {counted(captures, 'capture')}, {accepted} accepted")


@app.command()
def verify(
    data: Data,
    key: Key = None,
    expect: Annotated[
        list[str] | None, Option(metavar="HASH", help="A hash noted earlier, which must be there.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Check the chain of custody for edited, removed and reordered entries."""
    from ridgegate.cli.keys import opened_gallery

    with opened_gallery(data, key) as gallery:
        audit = gallery.custody.verify(expect or ())
    heads = [f"Unit {unit} ends at entry {n}, hash {end}" for unit, (n, end) in audit.heads.items()]
    verdict = "BROKEN" if audit.problems else "Intact"
    lines = [f"{verdict}: {audit.entries} entries checked", *audit.problems, *heads]
    for line in [""] if as_json else lines:
        Output(as_json).result({"intact": not audit.problems, **asdict(audit)}, line)
    if audit.problems:
        raise typer.Exit(1)


def _refuse_options(context: typer.Context) -> None:
    """A subcommand never sees those before it, and would go on with another folder or key."""
    for option in context.command.params:
        source = context.get_parameter_source(str(option.name))
        if source and source.name == "COMMANDLINE":
            raise UsageError(f"{option.opts[0]} must come after `{context.invoked_subcommand}`")


def _score_log(data: Path) -> ScoreLog:
    from ridgegate.store.database import has_gallery
    from ridgegate.store.score_log import ScoreLog

    found = ScoreLog(data)
    if not (has_gallery(data) or found.scores.folder.is_dir() or found.events.folder.is_dir()):
        raise StoreError(f"{data}: there is no score log here")
    return found


def _gallery_if_any(data: Path, key: Path | None, stack: ExitStack) -> Gallery | None:
    from ridgegate.cli.keys import opened_gallery
    from ridgegate.store.database import has_gallery

    try:
        gallery = stack.enter_context(opened_gallery(data, key)) if has_gallery(data) else None
    except StoreError as error:
        complain(f"files and subjects are left out: {error}")
        return None
    if gallery:
        with suppress(StoreError):  # a full or read-only card can still be read
            gallery.take_in_sealed()
    return gallery


def _records(journal: Journal, follow: bool) -> Iterator[Record]:
    if not follow:
        yield from journal.records()
        return
    with suppress(KeyboardInterrupt):
        for record in journal.follow():
            if record:
                yield record
            else:
                time.sleep(FOLLOW_POLL_S)


def _resolved(record: Record, gallery: Gallery | None) -> Record:
    reference = record["capture_ref"]
    capture = gallery.captures.find(reference) if gallery and reference else None
    subject = capture.subject if capture else None
    if gallery and not reference and record["subject_ref"]:  # a kiosk keeps no captures
        subject = gallery.subject_of(record["subject_ref"])
    return record | {"file": capture and capture.name, "subject": subject}


def _write_csv(records: Iterable[Record]) -> None:
    print("\ufeff", end="")  # by which Excel knows UTF-8
    table = csv.writer(sys.stdout, quoting=csv.QUOTE_NONNUMERIC)
    table.writerow(COLUMNS)
    for record in records:
        table.writerow(_cell(record[column]) for column in COLUMNS)
        sys.stdout.flush()


def _cell(value: Any) -> Any:
    """A spreadsheet runs text that starts like a formula, and may also split it at a semicolon."""
    if not isinstance(value, str):
        return value
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@])", r"\1'", printable(value))


def _text(record: Record) -> str:
    verdict = record["decision"] or ("accepted" if record["accepted"] else "rejected")
    if verdict == "match":
        whom = record["subject"] or f"ref:{record['subject_ref']}"
        verdict = f"match {whom} (score {record['score']:.0f})"
    measures = measures_text(record["ev"], record["ppi"], record["ppi_source"])
    return "  ".join([_time(record), record["file"] or "-", verdict, measures])


def _time(record: Record) -> str:
    return f"{record['seq']:>5}  {record['time']}{'' if record['clock_set'] else '?'}"


def _details(event: Record) -> str:
    return ", ".join(f"{k} {v}" for k, v in event.items() if k not in _STAMP and v is not None)


def _summary_lines(unit: Summary) -> list[str]:
    decisions = ", ".join(f"{count} {name}" for name, count in unit.decisions.items())
    beat = unit.last_heartbeat
    rows = {
        "captures": f"{unit.captures}, {unit.accepted} accepted"
        + (f", mean EV {unit.mean_ev:.2f}" if unit.captures else ""),
        "decisions": decisions,
        "period": unit.captures and f"{unit.first_time} to {unit.last_time}",
        "clock not set": unit.clock_not_set and counted(unit.clock_not_set, "record"),
        "dropped": unit.dropped and f"{counted(unit.dropped, 'record')}, by the size cap",
        "missing": unit.missing and counted(unit.missing, "record"),
        "starts": f"{unit.starts}, {unit.faults} ended by a fault",
        "last heartbeat": f"{beat['time']}: {_details(beat)}" if beat else "none",
    }
    return [f"Unit {unit.unit}", *(f"  {name:<16}{text}" for name, text in rows.items() if text)]
