"""The arguments and options that commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ridgegate.kinds import Kind, ResolutionMethod

# A path that cannot be read is that input's failure, not a wrong call.
Paths = Annotated[list[Path], Argument(readable=False, help="Pictures, or folders of them.")]
_DATA = Option("--data", metavar="DIR", envvar="RIDGEGATE_DATA", help="The data folder.")
Data = Annotated[Path, _DATA]
OptionalData = Annotated[Path | None, _DATA]
Config = Annotated[
    Path | None,
    Option("--config", metavar="FILE", envvar="RIDGEGATE_CONFIG", help="Settings, in TOML."),
]
Key = Annotated[
    Path | None,
    Option(
        "--key",
        metavar="FILE",
        readable=False,
        help="The gallery's key. [default: $RIDGEGATE_KEY_FILE, or ~/.config/ridgegate/key]",
    ),
]
Subject = Annotated[str, Option("--subject", metavar="ID", help="The subject's ID.")]
Ppi = Annotated[
    float | None, Option("--ppi", metavar="PPI", help="The pictures' resolution, if it is known.")
]
KindOption = Annotated[
    Kind, Option("--kind", help="A scan or inked print, a latent mark, a finger itself, a foot.")
]
Resolution = Annotated[
    ResolutionMethod,
    Option("--resolution", help="How to find the resolution; none and rlaps ignore --ppi."),
]
ModelsFolder = Annotated[
    Path | None,
    Option(
        "--models",
        metavar="DIR",
        envvar="RIDGEGATE_MODELS",
        help="Retrained models, instead of those that ship.",
    ),
]
CohortFolder = Annotated[
    Path | None,
    Option(
        "--cohort",
        metavar="DIR",
        exists=True,
        file_okay=False,
        help="Prints of known non-mates. [default: the gallery's, or synthetic ones]",
    ),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace a file that is there already.")]
Json = Annotated[bool, Option("--json", help="Write one JSON object a line.")]
