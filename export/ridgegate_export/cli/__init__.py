"""The `ridgegate-export` command. Each imports its work when it runs, so that --help is quick."""

import logging
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer
from rich.highlighter import NullHighlighter
from rich.logging import RichHandler

from ridgegate import __version__  # which also turns onnxruntime's telemetry off
from ridgegate.errors import RidgegateError, UsageError
from ridgegate.text import printable
from ridgegate_export.cli import measuring, studies, training
from ridgegate_export.progress import console

_EXTRA_OF_MODULE = {
    **dict.fromkeys(("sklearn", "skl2onnx", "onnx", "scipy", "joblib"), "export"),
    **dict.fromkeys(("charset_normalizer", "wittgenstein"), "export"),
    "torch": "train",
    "nbis": "bench",
}

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    training.onnx,
    measuring.features,
    measuring.evaluate,
    measuring.simulate,
    measuring.bench,
):
    app.command()(command)
app.add_typer(training.app, name="train")
app.add_typer(studies.app, name="study")


@app.callback(invoke_without_command=True)
def _before_any_command(
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Trains, converts and evaluates Ridgegate's models, away from the device."""
    if version:
        print(f"ridgegate-export {__version__}")
        raise typer.Exit


def main(arguments: Sequence[str] | None = None) -> None:
    handler = RichHandler(console=console, show_path=False, highlighter=NullHighlighter())
    handlers = [handler] if console.is_terminal else None  # it writes above the progress bars
    logging.basicConfig(format="%(message)s", handlers=handlers)
    logging.getLogger("ridgegate_export").setLevel(logging.INFO)
    warnings.filterwarnings("ignore", "Attribute `prob[AB]_`")  # skl2onnx reads them from an SVM
    try:
        app(arguments, prog_name="ridgegate-export")
    except ModuleNotFoundError as error:
        if not (extra := _EXTRA_OF_MODULE.get(str(error.name).partition(".")[0])):
            raise
        _fail(f"this needs {error.name}; install it with: pip install 'ridgegate[{extra}]'", 1)
    except RidgegateError as error:
        _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)


def _fail(message: str, status: int) -> NoReturn:
    print(f"ridgegate-export: {printable(message)}", file=sys.stderr)
    sys.exit(status)
