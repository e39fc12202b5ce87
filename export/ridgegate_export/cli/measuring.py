"""Commands that measure pictures and models."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ridgegate.cli.options import KindOption, ModelsFolder, Overwrite, Ppi, Resolution
from ridgegate.errors import UsageError
from ridgegate.text import counted
from ridgegate_export.cli.options import (
    NON_MATES,
    GalleryFolder,
    GalleryPpi,
    Labels,
    NonMates,
    Out,
    RoleOption,
    finish,
    folder_argument,
    folder_option,
    prepare,
)

PHONE_PPI = 890  # the paper's phone

SimulatedPpi = Annotated[
    float, Option(metavar="PPI", min=250, max=2000, help="The simulated camera's resolution.")
]


def features(
    folder: Annotated[Path, folder_argument("Pictures; for the matcher, named FINGER_IMPRESSION.")],
    role: RoleOption,
    out: Annotated[Path, Option(metavar="FILE", dir_okay=False, help="The CSV file to write.")],
    labels: Labels = None,
    ppi: Ppi = None,
    kind: KindOption = "print",
    resolution: Resolution = "auto",
    gallery: GalleryFolder = None,
    gallery_ppi: GalleryPpi = None,
    non_mates: NonMates = NON_MATES,
    overwrite: Overwrite = False,
) -> None:
    """Write the features of each picture, or of each comparison, as a table."""
    from ridgegate.evidence.exports import check_free
    from ridgegate_export.ev.tables import write_ev_table, write_matcher_table
    from ridgegate_export.evaluation.searches import Protocol
    from ridgegate_export.samples.measuring import Reader

    if gallery if role == "ev" else labels:
        raise UsageError("--labels goes with --role ev, and --gallery with --role matcher")
    if labels and out.exists() and out.samefile(labels):
        raise UsageError(f"{out}: that would overwrite the sheet of decisions")
    if not overwrite:
        check_free(out)
    reader = Reader(kind, ppi, resolution)
    prepare(out.parent)
    if role == "ev":
        rows = write_ev_table(folder, labels, reader, out)
    else:
        rows = write_matcher_table(Protocol(folder, non_mates, gallery, gallery_ppi), reader, out)
    finish(f"{out}: {counted(rows, 'row')}", reader.failed)


def evaluate(
    out: Out,
    folder: Annotated[Path | None, folder_argument("Pictures named FINGER_IMPRESSION.")] = None,
    labels: Labels = None,
    ppi: Ppi = None,
    kind: KindOption = "print",
    resolution: Resolution = "auto",
    models: ModelsFolder = None,
    gallery: GalleryFolder = None,
    gallery_ppi: GalleryPpi = None,
    non_mates: NonMates = NON_MATES,
    simulated_fingers: Annotated[
        int, Option(metavar="N", min=0, help="With 17 marks each; 0 leaves the simulation out.")
    ] = 10,
    simulated_ppi: SimulatedPpi = PHONE_PPI,
    overwrite: Overwrite = False,
) -> None:
    """Write a page of error rates: on DIR if it is given, and on simulated marks."""
    from ridgegate.evidence.exports import check_free
    from ridgegate.models import load_models
    from ridgegate_export.evaluation.experiments import MIN_FINGERS, simulated_experiments
    from ridgegate_export.evaluation.folder import evaluate_folder
    from ridgegate_export.evaluation.page import write_page
    from ridgegate_export.evaluation.searches import Protocol
    from ridgegate_export.samples.measuring import Reader

    if folder is None and (labels or gallery or not simulated_fingers):
        raise UsageError("give the folder to evaluate")
    if 0 < simulated_fingers < MIN_FINGERS:
        raise UsageError(f"--simulated-fingers must be 0, or at least {MIN_FINGERS}")
    if not overwrite:
        check_free(out / "index.html", out / "results.json")
    reader, sections = Reader(kind, ppi, resolution, load_models(models)), []
    prepare(out)
    if folder:
        protocol = Protocol(folder, non_mates, gallery, gallery_ppi)
        sections += evaluate_folder(protocol, labels, reader)
    if simulated_fingers:
        sections += simulated_experiments(simulated_fingers, simulated_ppi, reader)
    finish(write_page(out, "Ridgegate evaluation", sections), reader.failed)


def simulate(
    out: Out,
    fingers: Annotated[int, Option(metavar="N", min=1, help="With 17 marks each.")] = 10,
    ppi: SimulatedPpi = PHONE_PPI,
) -> None:
    """Write simulated marks, their references and a sheet of labels, to try the commands on."""
    from ridgegate_export.evaluation import simulation

    simulation.simulate(out, fingers, ppi)
    print(out)


def bench(data: Annotated[Path, folder_option("--data", "The benchmark's prints.")]) -> None:
    """Measure speed and memory, beside NBIS."""
    from ridgegate_export.bench import run_bench

    run_bench(data)
