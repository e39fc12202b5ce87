"""Commands that make models."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ridgegate.cli.options import KindOption, Overwrite, Ppi
from ridgegate.errors import UsageError
from ridgegate.kinds import RESOLUTION_METHODS
from ridgegate_export.cli.options import (
    FalseAccepts,
    Out,
    RoleOption,
    among,
    check_no_model,
    file_option,
    finish,
    folder_option,
    prepare,
)

app = typer.Typer()


@app.callback(invoke_without_command=True)
def train(
    context: typer.Context,
    data: Annotated[
        Path | None, folder_option("--data", "Prints named PERSON-FINGER_IMPRESSION, at 500 ppi.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Where the models go.")] = None,
    work: Annotated[Path | None, Option(metavar="DIR", help="Checkpoints to resume from.")] = None,
) -> None:
    """Train all the models; or with `ev`, only the gate."""
    if context.invoked_subcommand:
        if data or out or work:
            raise UsageError(f"give the options after '{context.invoked_subcommand}'")
        return
    if not (data and out and work):
        raise UsageError("train needs --data, --out and --work; for the gate alone, see 'train ev'")
    from ridgegate_export.training.recipe import train_all

    train_all(data, out, work)


@app.command()
def ev(
    labels: Annotated[Path, file_option("--labels", "A sheet of examiners' decisions.")],
    images: Annotated[Path, folder_option("--images", "The marks that it names.")],
    out: Out,
    ppi: Ppi = None,
    kind: KindOption = "mark",
    false_accepts: FalseAccepts = None,
    classifier: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Try only: svm, lda, qda, knn, logistic, forest or boosting."),
    ] = None,
    features: Annotated[
        list[str] | None,
        Option(metavar="SET", help="Try only: image, extractor, fusion, ridge or all."),
    ] = None,
    resolution: Annotated[
        list[str] | None, Option(metavar="METHOD", help="Try only: auto, none, global or rlaps.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Train the gate on an agency's own decisions. Each 'try only' option may be repeated."""
    from ridgegate_export.ev.candidates import CLASSIFIERS, FEATURE_SETS
    from ridgegate_export.ev.training import Choices, train_ev
    from ridgegate_export.samples.labels import read_labels
    from ridgegate_export.samples.measuring import Reader

    check_no_model(out, "ev", overwrite)
    choices = Choices(
        among(resolution, RESOLUTION_METHODS, "--resolution"),
        among(features, FEATURE_SETS, "--features"),
        among(classifier, CLASSIFIERS, "--classifier"),
        false_accepts,
    )
    decisions, reader = read_labels(labels, images), Reader(kind, ppi)
    prepare(out)
    summary = train_ev(decisions, reader, choices, out)
    finish(f"{summary}\nUse it with --models {out}, at that resolution.", reader.failed)


def onnx(
    model: Annotated[
        Path,
        Argument(
            metavar="MODEL",
            exists=True,
            dir_okay=False,
            help="Saved by joblib or pickle. Loading it runs its code, so it must be trusted.",
        ),
    ],
    role: RoleOption,
    out: Out,
    table: Annotated[
        Path | None,
        file_option("--table", "Rows from 'features' that it was not trained on."),
    ] = None,
    inputs: Annotated[
        str, Option(metavar="NAMES", help="Its features in order, with commas; or a set's name.")
    ] = "",
    threshold: Annotated[
        float | None, Option(metavar="EV", min=0, max=1, help="Where the gate accepts.")
    ] = None,
    false_accepts: FalseAccepts = None,
    overwrite: Overwrite = False,
) -> None:
    """Convert your own scikit-learn classifier for the device."""
    from ridgegate_export.ev.conversion import Conversion, convert

    if sum((threshold is not None, false_accepts is not None, role == "matcher")) > 1:
        raise UsageError("give --threshold or --false-accepts, and those only with --role ev")
    check_no_model(out, role, overwrite)
    names = inputs.replace(",", " ").split()
    summary = convert(model, Conversion(role, table, names, threshold, false_accepts), out)
    print(f"{summary}\nUse it with --models {out}")
