"""The evaluation of one labelled folder, as the sections of its page."""

from pathlib import Path

from ridgegate import __version__
from ridgegate.models import load_models
from ridgegate_export.evaluation.gate import against_labels, by_class
from ridgegate_export.evaluation.page import Section
from ridgegate_export.evaluation.recognition import (
    error_versus_discard,
    identification,
    verification,
)
from ridgegate_export.evaluation.searches import Protocol, Search
from ridgegate_export.samples.labels import read_labels
from ridgegate_export.samples.measuring import Reader


def evaluate_folder(protocol: Protocol, sheet: Path | None, reader: Reader) -> list[Section]:
    labels = {each.path: each for each in read_labels(sheet, protocol.folder)} if sheet else {}
    searches = [Search.of(probe, pairs) for probe, pairs in protocol.comparisons(reader)]
    sections = [
        verification(searches),
        identification(searches),
        error_versus_discard(searches),
        by_class(searches, labels, "Identifications against the gate", "gate"),
    ]
    if labels:
        sections.append(
            against_labels(searches, labels, "Evidential value against the labels", "labels")
        )
    return [_about(protocol, reader, searches), *sections]


def _about(protocol: Protocol, reader: Reader, searches: list[Search]) -> Section:
    models = (reader.models or load_models()).version
    strangers = sum(search.mate_score is None for search in searches)
    unreadable = sorted(path.name for path in reader.failed)
    against = (
        f"the references in {protocol.gallery.resolve().name}"
        if protocol.gallery
        else "the first impression of each finger in its own subfolder"
    )
    text = (
        f"{len(searches):,} probes of the kind '{reader.kind}' from "
        f"{protocol.folder.resolve().name}, each against {against}. "
        + (f"{strangers:,} have no mate there. " if strangers else "")
        + (f"Unreadable, and left out: {', '.join(unreadable)}. " if unreadable else "")
        + f"Ridgegate {__version__}, models {models}."
    )
    facts = {"probes": len(searches), "strangers": strangers, "unreadable": unreadable}
    return Section("Data", text, results={"version": __version__, "models": models, **facts})
