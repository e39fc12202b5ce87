"""The command that runs a unit."""

from __future__ import annotations

import faulthandler
import signal
from collections import Counter
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ridgegate.cli.options import Data, Json, Key, ModelsFolder, Ppi
from ridgegate.cli.output import Output
from ridgegate.configuration import DisplayDriver, ModeName, load_configuration
from ridgegate.kinds import Kind
from ridgegate.text import counted

if TYPE_CHECKING:
    from ridgegate.modes.station import Outcome


STDERR_DESCRIPTOR = 2


def run(
    mode: Annotated[ModeName, Option(help="Which device this is.")],
    data: Data,
    source: Annotated[
        str, Option(metavar="camera|FOLDER|VIDEO", help="Where frames come from.")
    ] = "camera",
    once: Annotated[bool, Option("--once", help="End when the folder is used up.")] = False,
    config: Annotated[Path | None, Option(metavar="FILE", help="Settings, in TOML.")] = None,
    display: Annotated[DisplayDriver | None, Option(help="[default: the mode's]")] = None,
    ppi: Ppi = None,
    kind: Annotated[Kind | None, Option(help="[default: the mode's]")] = None,
    key: Key = None,
    models: ModelsFolder = None,
    as_json: Json = False,
) -> None:
    """Capture, score, look up, show and log, until stopped."""
    from ridgegate.models import load_models
    from ridgegate.modes.mode import configured_mode
    from ridgegate.modes.unit import Unit

    settings = load_configuration(config)
    display = display or configured_mode(mode, settings).display
    if as_json and display == "terminal":
        display = "none"
    settings = replace(
        settings,
        capture=replace(settings.capture, kind=kind or settings.capture.kind),
        display=replace(settings.display, driver=display),
    )
    unit = Unit(mode, settings, load_models(models), data, key, source, once, ppi)
    decisions: Counter[str] = Counter()

    def on_record(outcome: Outcome) -> None:
        decisions[outcome.lookup.decision if outcome.lookup else "scored only"] += 1
        if as_json:
            more = asdict(outcome.receipt) | ({} if outcome.lookup else {"decision": None})
            output.analysis(outcome.name, outcome.analysis, outcome.lookup, **more)

    faulthandler.enable(STDERR_DESCRIPTOR)  # on the watchdog's SIGABRT, log the stuck line
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop as on Ctrl-C
    with Output(as_json) as output:
        with suppress(KeyboardInterrupt):
            unit.run(on_record, output.failure)
        if not as_json:
            tally = [f"{count} {decision}" for decision, count in decisions.most_common()]
            print(", ".join([f"{counted(decisions.total(), 'capture')} logged", *tally]))
