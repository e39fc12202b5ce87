"""The `study` commands."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from ridgegate.cli.options import KindOption, ModelsFolder, Overwrite, Ppi
from ridgegate.errors import UsageError
from ridgegate_export.cli.options import (
    NON_MATES,
    GalleryFolder,
    GalleryPpi,
    Labels,
    NonMates,
    Out,
    among,
    check_no_model,
    file_option,
    finish,
    folder_argument,
    folder_option,
    prepare,
)

app = typer.Typer(no_args_is_help=True, help="Rerun a comparison on your own data.")


@app.command()
def classifiers(
    out: Out,
    fingerprints: Annotated[
        list[Path] | None,
        folder_option("--fingerprints", "Prints named FINGER_IMPRESSION. May be repeated."),
    ] = None,
    signatures: Annotated[
        Path | None, Option(metavar="FILE", exists=True, help="SVC2004's zip file, or its folder.")
    ] = None,
    labels: Labels = None,
    images: Annotated[Path | None, folder_option("--images", "The marks in --labels.")] = None,
    ppi: Ppi = None,
    by: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Break the errors down. May be repeated.")
    ] = None,
    groups: Annotated[
        Path | None, file_option("--groups", "A sheet of more columns, by person or by file.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Compare eight classifiers on prints, on signatures, or on evidential value."""
    from ridgegate_export.evaluation.page import write_page
    from ridgegate_export.samples.labels import read_labels
    from ridgegate_export.samples.measuring import Reader
    from ridgegate_export.studies.classifier_study import METHOD, study_ev, study_identities
    from ridgegate_export.studies.minutia_vectors import fingerprint_datasets
    from ridgegate_export.studies.signatures import signature_dataset

    if bool(labels) != bool(images) or not (fingerprints or signatures or labels):
        raise UsageError("give --fingerprints, --signatures, or --labels with --images")
    if labels:
        check_no_model(out, "ev", overwrite)
    prepare(out)
    reader = Reader("print", ppi)
    decisions = read_labels(labels, images) if labels and images else []
    datasets = [signature_dataset(signatures)] if signatures else []
    datasets += [data for each in fingerprints or () for data in fingerprint_datasets(each, reader)]
    sections = [METHOD, *study_identities(datasets, by or (), groups)]
    if decisions:
        sections += study_ev(decisions, Reader("mark", ppi, failed=reader.failed), by or (), out)
    finish(write_page(out, "Eight classifiers compared", sections), reader.failed)


@app.command()
def damaged(
    folder: Annotated[Path, folder_argument("SOCOFing, with its Real and Altered folders.")],
    out: Out,
    epochs: Annotated[int, Option(metavar="N", min=1, help="Passes over the prints.")] = 100,
    hold_out: Annotated[
        list[str] | None,
        Option(metavar="KIND", help="obl, zcut or cr; may be repeated. [default: zcut]"),
    ] = None,
) -> None:
    """Compare a ConvLSTM, an LSTM and the gallery on deliberately altered prints."""
    from ridgegate_export.evaluation.page import write_page
    from ridgegate_export.studies.damaged import study_damaged
    from ridgegate_export.studies.socofing import ALTERATIONS, read_prints

    kinds = among(hold_out, ALTERATIONS, "--hold-out") or ["zcut"]
    failed: set[Path] = set()
    prepare(out)
    prints = read_prints(folder, failed)
    sections = study_damaged(prints, [ALTERATIONS[kind] for kind in kinds], epochs, out)
    finish(write_page(out, "Altered prints", sections), failed)


@app.command()
def mappings(
    folder: Annotated[Path, folder_argument("Pictures named FINGER_IMPRESSION.")],
    out: Out,
    ppi: Ppi = None,
    kind: KindOption = "print",
    models: ModelsFolder = None,
    gallery: GalleryFolder = None,
    gallery_ppi: GalleryPpi = None,
    non_mates: NonMates = NON_MATES,
) -> None:
    """Compare quality-aware matching with the matcher alone."""
    from ridgegate.models import load_models
    from ridgegate_export.evaluation.page import write_page
    from ridgegate_export.evaluation.searches import Protocol
    from ridgegate_export.quality_aware.study import study_mappings
    from ridgegate_export.samples.measuring import Reader

    reader = Reader(kind, ppi, models=load_models(models))
    prepare(out)
    sections = study_mappings(Protocol(folder, non_mates, gallery, gallery_ppi), reader)
    finish(write_page(out, "Quality-aware matching", sections), reader.failed)


@app.command()
def gallery(data: Annotated[Path, folder_option("--data", "The real prints.")], out: Out) -> None:
    """Measure lookups in a large gallery."""
    from ridgegate_export.large_gallery import study_gallery

    study_gallery(data, out)


@app.command()
def atypicality(
    prints: Annotated[Path, folder_argument("Prints named FINGER_IMPRESSION.")],
    marks: Annotated[
        Path | None, folder_option("--marks", "Marks of those fingers. [default: simulated]")
    ] = None,
    ppi: Ppi = None,
    models: ModelsFolder = None,
) -> None:
    """Measure how often the mate stands out, and whether p is honest for non-mates."""
    from ridgegate.models import load_models
    from ridgegate_export.studies.atypicality import study_atypicality

    for name, figure in study_atypicality(prints, marks, ppi, load_models(models)).items():
        print(f"{name:<52}{figure}")
