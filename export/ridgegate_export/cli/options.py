"""What the commands share."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from ridgegate.errors import UsageError

NON_MATES = 200


def folder_option(name: str, text: str) -> Any:
    return Option(name, metavar="DIR", exists=True, file_okay=False, help=text)


def file_option(name: str, text: str) -> Any:
    return Option(name, metavar="FILE", exists=True, dir_okay=False, help=text)


def folder_argument(text: str) -> Any:
    return Argument(metavar="DIR", exists=True, file_okay=False, help=text)


Out = Annotated[Path, Option("--out", metavar="DIR", file_okay=False, help="Where to write.")]
Labels = Annotated[Path | None, file_option("--labels", "A sheet of decisions on the pictures.")]
RoleOption = Annotated[
    Literal["ev", "matcher"], Option("--role", help="Evidential value, or the match score.")
]
FalseAccepts = Annotated[
    float | None,
    Option(
        "--false-accepts",
        metavar="SHARE",
        min=0,
        max=0.99,
        help="The share of marks without value that may pass, such as 0.05. [default: the EER]",
    ),
]
GalleryFolder = Annotated[
    Path | None,
    folder_option("--gallery", "Reference prints. [default: each finger's first impression]"),
]
GalleryPpi = Annotated[
    float | None, Option("--gallery-ppi", metavar="PPI", help="The resolution of --gallery.")
]
NonMates = Annotated[
    int, Option("--non-mates", metavar="N", min=1, help="The most that one probe is compared with.")
]


def among(values: Sequence[str] | None, known: Collection[str], option: str) -> list[Any]:
    """The values of a repeated option, each once."""
    if unknown := [value for value in values or () if value not in known]:
        raise UsageError(f"{option} must be one of {', '.join(known)}, not '{unknown[0]}'")
    return list(dict.fromkeys(values or ()))


def prepare(out: Path) -> None:
    """Fail before a long run, not after it."""
    out.mkdir(parents=True, exist_ok=True)


def check_no_model(out: Path, role: str, overwrite: bool) -> None:
    if not overwrite and (out / f"{role}.onnx").exists():
        raise UsageError(f"{out} holds an earlier {role} model; --overwrite replaces it")


def finish(message: object, failed: Collection[Path]) -> None:
    print(message)
    raise typer.Exit(1 if failed else 0)
