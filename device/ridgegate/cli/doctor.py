"""The command that examines a unit."""

from dataclasses import asdict
from typing import Annotated

from typer import Exit, Option

from ridgegate.cli.demo import PRINTS
from ridgegate.cli.options import Config, Json, Key, ModelsFolder, OptionalData
from ridgegate.cli.output import Output
from ridgegate.configuration import ModeName

_LABELS = {"ok": "ok", "warning": "WARNING", "fault": "FAULT"}


def doctor(
    data: OptionalData = None,
    mode: Annotated[
        ModeName, Option(envvar="RIDGEGATE_MODE", help="Which device this is.")
    ] = "headless",
    source: Annotated[
        str,
        Option(
            metavar="camera|FOLDER|VIDEO", envvar="RIDGEGATE_SOURCE", help="Where frames come from."
        ),
    ] = "camera",
    config: Config = None,
    key: Key = None,
    models: ModelsFolder = None,
    as_json: Json = False,
) -> None:
    """Check the unit, time it, and say how to mend what is wrong."""
    from ridgegate.modes.checkup import Checkup

    output, faulty = Output(as_json), False
    for check, finding in Checkup(mode, source, config, data, key, models, PRINTS).findings():
        faulty |= finding.status == "fault"
        line = f"{_LABELS[finding.status]:<9}{check:<13}{finding.detail}"
        output.result({"check": check, **asdict(finding)}, line)
        if finding.remedy and not as_json:
            print(f"{'':<22}To mend: {finding.remedy}")
    raise Exit(int(faulty))
