"""`study damaged`: two recurrent networks and Ridgegate's gallery, on altered prints."""

import tempfile
import warnings
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import get_args

import numpy as np

from ridgegate.arrays import Array, resized
from ridgegate.pipeline import Analysis, analyze
from ridgegate.store.gallery import Gallery
from ridgegate_export.evaluation.charts import Axis, Line, LineChart
from ridgegate_export.evaluation.metrics import share
from ridgegate_export.evaluation.page import Part, Results, Section, Table, percent
from ridgegate_export.packaging import PARITY_TOLERANCE, check_parity, unwritten
from ridgegate_export.progress import tracked
from ridgegate_export.studies import recurrent
from ridgegate_export.studies.recurrent import SIDE_PX, Architecture
from ridgegate_export.studies.socofing import PPI, TURN_DEG, Print, Split, splits
from ridgegate_export.training.conversion import converted

GALLERY = "Ridgegate's gallery"
_METRICS = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "auc": "AUC"}


def study_damaged(
    prints: Sequence[Print], held_out: Sequence[str], epochs: int, out: Path
) -> list[Section]:
    """The networks of the paper's split go into `out` as ONNX."""
    subjects = sorted({each.subject for each in prints})
    analysed = cache(lambda each: analyze(each.grey, PPI))
    sections = [
        Section(
            "Method",
            f"Which of {len(subjects)} subjects left each of {len(prints):,} intact and altered "
            f"prints. The networks' figures are from the last of {epochs} epochs, and count a "
            "subject as named if it gets more than half the probability. The gallery enrols the "
            "training prints and names a subject by its decision 'match'; its accuracy is that of "
            "its first candidate. Test and training prints are edits of the same images, "
            f"which flatters all methods; turning them by {TURN_DEG[0]} to {TURN_DEG[1]} degrees "
            "shows which merely recognise pixels.",
            results={"subjects": subjects, "prints": len(prints), "epochs": epochs},
        )
    ]
    for number, split in enumerate(splits(prints, held_out)):
        methods: Results = {
            architecture: _network(architecture, split, subjects, epochs, None if number else out)
            for architecture in get_args(Architecture)
        }
        sections.append(_section(split, methods | {GALLERY: _lookup(split, analysed)}))
    return sections


def _network(
    architecture: Architecture, split: Split, subjects: list[str], epochs: int, out: Path | None
) -> Results:
    def arrays(prints: Sequence[Print]) -> tuple[Array, Array]:
        pictures = np.array([resized(each.grey, (SIDE_PX, SIDE_PX)) for each in prints], np.float32)
        return pictures / 127.5 - 1, np.searchsorted(subjects, [each.subject for each in prints])

    def measured(pictures: Array, truth: Array) -> Results:
        return dict(recurrent.metrics(recurrent.predicted(model, pictures), truth))

    model = recurrent.network(architecture, len(subjects))
    tests = {name: arrays(prints) for name, prints in split.tests.items()}
    followed = next(iter(tests.values()))
    losses = recurrent.epochs(model, *arrays(split.train), epochs, f"{architecture}, {split.name}")
    history = [{"training_loss": loss} | measured(*followed) for loss in losses]
    results: Results = {
        "tests": {name: measured(*test) for name, test in tests.items()},
        "by_epoch": history,
    }
    if out:
        pictures = followed[0]
        # torch doubts that an LSTM will take other batch sizes; the parity check shows it does.
        with warnings.catch_warnings(action="ignore"):
            onnx = converted(model, pictures[:1], {"pictures": [0], "subjects": [0]})
        gap = np.abs(unwritten(onnx).run(pictures)[0] - recurrent.predicted(model, pictures)).max()
        results["onnx_difference"] = check_parity(architecture, float(gap), PARITY_TOLERANCE)
        out.mkdir(parents=True, exist_ok=True)
        (out / f"{architecture.lower()}.onnx").write_bytes(onnx)
    return results


def _lookup(split: Split, analysed: Callable[[Print], Analysis]) -> Results:
    tests = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        Gallery(Path(folder, "gallery"), key_file=Path(folder, "key")) as gallery,
    ):
        for each in tracked(split.train, f"Enrolling, {split.name}"):
            if analysed(each).found:
                gallery.enroll(each.subject, analysed(each), position=each.position, force=True)
        for name, prints in split.tests.items():
            right, named = np.zeros((2, len(prints)), bool)
            for index, each in enumerate(tracked(prints, name)):
                result = gallery.identify(analysed(each), force=True)
                right[index] = any(c.subject == each.subject for c in result.candidates[:1])
                named[index] = result.decision == "match"
            recall = share(right & named)
            tests[name] = {
                "accuracy": share(right),
                "precision": share(right[named]),
                "recall": recall,
            }
    return {"tests": tests}


def _section(split: Split, methods: Results) -> Section:
    rows = [
        (test, method, *(percent(results["tests"][test].get(key), 2) for key in _METRICS))
        for test in split.tests
        for method, results in methods.items()
    ]
    parts: list[Part] = [Table("Results", ("Test", "Method", *_METRICS.values()), rows, 2)]
    histories = {name: r["by_epoch"] for name, r in methods.items() if "by_epoch" in r}
    for key, title in _METRICS.items():
        lines = [
            Line(
                name, np.arange(len(history)) + 1, np.array([epoch[key] or 0 for epoch in history])
            )
            for name, history in histories.items()
        ]
        across = Axis("Epoch", 0, len(lines[0].x), "number")
        parts.append(LineChart(f"{title} by epoch", across, Axis(title), lines))
    tested = len(next(iter(split.tests.values())))
    text = f"{len(split.train):,} prints to learn from, {tested:,} to test on."
    for name, results in methods.items():
        if "onnx_difference" in results:
            text += f" The {name} in ONNX differs by at most {results['onnx_difference']:g}."
    return Section(f"Split: {split.name}", text, parts, {split.name: methods})
