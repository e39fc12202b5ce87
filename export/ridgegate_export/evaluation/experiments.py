"""Kotzerke et al.'s two experiments, on simulated marks, for each feature set and resolution."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ridgegate.kinds import ResolutionMethod
from ridgegate_export.ev.candidates import FEATURE_SETS, PAPER_CLASSIFIERS
from ridgegate_export.ev.selection import Trial, run_trials
from ridgegate_export.evaluation.gate import against_labels, by_class, roc_chart, roc_line
from ridgegate_export.evaluation.page import Section, Table, percent
from ridgegate_export.evaluation.recognition import DISCARDS, retrieval, retrieval_chart
from ridgegate_export.evaluation.searches import Protocol, Search
from ridgegate_export.evaluation.simulation import MINUTIAE_OF_VALUE, STRANGERS, simulate
from ridgegate_export.samples.labels import Label, read_labels
from ridgegate_export.samples.measuring import Reader

MIN_FINGERS = 4  # fewer leave too few marks to train on
_METHODS: tuple[ResolutionMethod, ...] = ("none", "global", "rlaps")
_MOVED = ("smeared", "light_twist", "strong_twist")  # the second experiment leaves these out
_PAPERS_BEST = ("global", "fusion")

Searches = Mapping[ResolutionMethod, Sequence[Search]]


def simulated_experiments(fingers: int, ppi: float, reader: Reader) -> list[Section]:
    searches: dict[ResolutionMethod, list[Search]] = {method: [] for method in _METHODS}
    features: dict[ResolutionMethod, list[dict[str, float]]] = {method: [] for method in _METHODS}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        simulate(folder, fingers, ppi)
        labels = {each.path: each for each in read_labels(folder / "labels.csv", folder / "marks")}
        protocol = Protocol(folder / "marks", fingers + STRANGERS, folder / "references")
        for method in _METHODS:
            camera = replace(reader, kind="mark", ppi=ppi, resolution=method)
            for probe, pairs in protocol.comparisons(camera):
                searches[method].append(Search.of(probe, pairs))
                features[method].append(dict(probe.analysis.features))
    marks = [labels[search.sample.path] for search in searches["global"]]
    of_value = np.array([mark.of_value for mark in marks])
    persons = [str(mark.person) for mark in marks]
    trials = run_trials(features, of_value, persons, list(FEATURE_SETS), PAPER_CLASSIFIERS)
    best = [
        next(trial for trial in trials if (trial.resolution, trial.feature_set) == (method, name))
        for method in _METHODS
        for name in FEATURE_SETS
    ]
    about = Section(
        "Simulated marks",
        f"The sections below use {len(marks)} powdered marks of {fingers} synthetic fingers, as a "
        f"camera at about {ppi:g} ppi would see them, and {fingers + STRANGERS} references. "
        f"They are model-labelled: a mark is of value if {MINUTIAE_OF_VALUE} of its true minutiae "
        "were left unsmeared. The shipped models learnt from the same generator, so expect real "
        "marks to fare worse.",
        results={"simulation": {"fingers": fingers, "marks": len(marks), "ppi": ppi}},
    )
    known = searches["global"]
    return [
        about,
        by_class(known, labels, "Simulated: the gate, by distortion", "simulated_gate"),
        against_labels(known, labels, "Simulated: the gate against the labels", "simulated_labels"),
        _first_experiment(best, searches),
        _second_experiment(best, searches, marks),
    ]


def _first_experiment(trials: Sequence[Trial], searches: Searches) -> Section:
    results, rows = [], []
    for trial in trials:
        identified = np.array([search.identified for search in searches[trial.resolution]])
        accepted = trial.scores >= trial.curve.threshold()
        counts = {
            "identified": identified.sum(),
            "kept_by_classifier": (identified & accepted).sum(),
            "kept_by_labels": (identified & trial.of_value).sum(),
            "kept_by_either": (identified & (accepted | trial.of_value)).sum(),
        }
        results.append(trial.names | {"eer": trial.curve.eer} | counts)
        rows.append((*trial.names.values(), percent(trial.curve.eer), *counts.values()))
    header = ["Resolution", "Features", "Classifier", "EER", "Identified"]
    header += ["Kept by the classifier", "Kept by the labels", "Kept by either"]
    by_method = [roc_line(t.resolution, t.curve) for t in trials if t.feature_set == "fusion"]
    by_set = [roc_line(t.feature_set, t.curve) for t in trials if t.resolution == "global"]
    return Section(
        "Simulated: are identifiable marks kept?",
        "The paper's first experiment. Each row has the best of its classifiers, scored on fingers "
        "that it was not trained on, with the threshold at the EER against the labels.",
        [
            roc_chart("Fusion features, by resolution method", by_method),
            roc_chart("Global resolution, by feature set", by_set),
            Table("Correct and confident identifications", header, rows, name_columns=3),
        ],
        {"first_experiment": results},
    )


def _second_experiment(
    trials: Sequence[Trial], searches: Searches, marks: Sequence[Label]
) -> Section:
    still = [index for index, mark in enumerate(marks) if mark.columns["distortion"] not in _MOVED]
    rates = {
        trial: retrieval([searches[trial.resolution][i] for i in still], trial.scores[still])
        for trial in trials
    }
    header = ("Resolution", "Features", *(f"{percent(d, 0)} discarded" for d in DISCARDS))
    rows = [(t.resolution, t.feature_set, *map(percent, rates[t][:, 0])) for t in trials]
    shown = next(t for t in trials if (t.resolution, t.feature_set) == _PAPERS_BEST)
    results = [t.names | {"discarded": DISCARDS, "within_rank": rates[t]} for t in trials]
    return Section(
        "Simulated: does discarding by evidential value help a search?",
        f"The paper's second experiment, on the {len(still)} marks that are neither smeared nor "
        "twisted. The same classifiers' scores decide which are discarded.",
        [
            retrieval_chart("Fusion features, global resolution", rates[shown]),
            Table("Mates at rank 1", header, rows, name_columns=2),
        ],
        {"second_experiment": results},
    )
