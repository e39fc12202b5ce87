"""The command that runs a unit."""

from __future__ import annotations

import faulthandler
import os
import signal
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from ridgegate.cli.options import Config, Data, Json, Key, ModelsFolder, Ppi
from ridgegate.cli.output import Output, complain
from ridgegate.configuration import DisplayDriver, ModeName, load_configuration
from ridgegate.errors import ImageError
from ridgegate.folders import pictures_in
from ridgegate.kinds import Kind
from ridgegate.text import counted

if TYPE_CHECKING:
    from ridgegate.modes.outcome import Outcome

STDERR_DESCRIPTOR = 2
POWER_OFF_STATUS = 10  # the service's unit powers the board off on this


def run(
    mode: Annotated[ModeName, Option(help="Which device this is.")],
    data: Data,
    source: Annotated[
        str, Option(metavar="camera|FOLDER|VIDEO", help="Where frames come from.")
    ] = "camera",
    once: Annotated[
        bool, Option("--once", help="End when the folder or video is used up.")
    ] = False,
    config: Config = None,
    display: Annotated[DisplayDriver | None, Option(help="[default: the mode's]")] = None,
    ppi: Ppi = None,
    kind: Annotated[Kind | None, Option(help="[default: the mode's]")] = None,
    key: Key = None,
    models: ModelsFolder = None,
    as_json: Json = False,
) -> None:
    """Capture, score, look up, show and log, until stopped."""
    from ridgegate.models import load_models
    from ridgegate.modes.profile import profile_of
    from ridgegate.modes.unit import Unit

    settings = load_configuration(config)
    display = display or profile_of(mode, settings).display
    if as_json and display == "terminal":
        display = "none"
    settings = replace(
        settings,
        capture=replace(settings.capture, kind=kind or settings.capture.kind),
        display=replace(settings.display, driver=display),
    )
    decisions: Counter[str] = Counter()
    output = Output(as_json)

    def on_record(outcome: Outcome) -> None:
        decisions[outcome.decision or "scored only"] += 1
        if as_json:
            more = asdict(outcome.receipt) | {"decision": outcome.decision}
            output.analysis(outcome.name, outcome.analysis, outcome.lookup, **more)

    def on_unreadable(name: str, error: ImageError) -> None:
        if once:
            output.failure(name, error)
            return
        cause = str(error).removeprefix(f"{name}: ")
        # A file's name may be a person's, and the journal is not encrypted.
        which = "a file" if "JOURNAL_STREAM" in os.environ else name
        complain(f"{which} waits until it changes: {cause}")

    unit = Unit(
        mode, settings, load_models(models), data, key, source, once, ppi, on_record, on_unreadable
    )

    def on_signal(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # a second one ends the run at once
        unit.stop()

    faulthandler.enable(STDERR_DESCRIPTOR)  # on the watchdog's SIGABRT, log the stuck line
    handlers = {n: signal.signal(n, on_signal) for n in (signal.SIGTERM, signal.SIGINT)}
    with output:
        try:
            unit.run()
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
        if not as_json:
            tally = [f"{count} {decision}" for decision, count in decisions.most_common()]
            if unit.logged_before:
                tally.append(f"{counted(unit.logged_before, 'file')} in the log already")
            elif once and not decisions and Path(source).is_dir() and not pictures_in(Path(source)):
                tally.append("the folder holds no pictures; for a video, give the file itself")
            print(", ".join([f"{counted(decisions.total(), 'capture')} logged", *tally]))
    if unit.powering_off:
        raise Exit(POWER_OFF_STATUS)
