"""`study mappings`: each of the three networks against the matcher without it."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from ridgegate.arrays import Array
from ridgegate.errors import UsageError
from ridgegate.lookup import MIN_THRESHOLD
from ridgegate.pipeline import Analysis, compare
from ridgegate.quality.mappings import enhanced_score, sample_quality, score_confidence
from ridgegate_export.evaluation.metrics import (
    ErrorCurve,
    errors_left,
    interval,
    rate_after_discard,
)
from ridgegate_export.evaluation.page import Results, Section, Table
from ridgegate_export.evaluation.recognition import lowest_scores
from ridgegate_export.evaluation.searches import Protocol
from ridgegate_export.progress import tracked
from ridgegate_export.samples.measuring import Analysed, Pair, Reader

SET_ASIDE = 0.05
FMR = 0.001

Finger = Sequence[tuple[Analysed, list[Pair]]]  # its probes, each with its comparisons
Measure = Callable[[Array], Sequence[float]]  # from rows, to a figure without and one with


def study_mappings(protocol: Protocol, reader: Reader) -> list[Section]:
    by_finger = defaultdict(list)
    for probe, pairs in protocol.comparisons(reader):
        if len(pairs) > 1 and pairs[0].mated:
            by_finger[probe.sample.finger].append((probe, pairs))
    fingers = list(by_finger.values())
    if not fingers:
        raise UsageError("no probe has both a mate and a non-mate")
    mates = [_mated_rows(finger) for finger in fingers]
    enrolments = [_enrolment_rows(finger) for finger in tracked(fingers, "Choosing impressions")]
    lookups = [_lookup_rows(finger) for finger in fingers]
    scores = [_score_rows(finger) for finger in fingers]
    figures = {
        "Sample quality: errors left after discarding": _compared(mates, _errors_left),
        "Sample quality: mean score against the impression it ranks first": _compared(
            enrolments, lambda rows: rows.mean(0)
        ),
        "Confidence: wrong lookups, %": _compared(lookups, _wrong_lookups),
        "Enhanced decision: EER, %": _compared(scores, _rate(lambda curve: curve.eer)),
        f"Enhanced decision: mates missed at FMR {100 * FMR:g} %, %": _compared(
            scores, _rate(lambda curve: float(curve.false_rejects_at(np.array(FMR))))
        ),
    }
    rows = [
        (name, *(f"{value:.2f}" for value in (f["without"], f["with"], *f["change_interval"])))
        for name, f in figures.items()
    ]
    header = ("", "Without", "With", "Change, from", "Change, to")
    return [
        Section(
            "Each network against the matcher without it",
            f"{sum(map(len, fingers)):,} probes of {len(fingers)} fingers. Without sample quality, "
            "evidential value ranks the samples. Each probe is looked up with its mate enrolled "
            f"and as a stranger, at the score {MIN_THRESHOLD:g}, and {100 * SET_ASIDE:g} % of "
            "lookups are set aside as inconclusive: those of lowest predicted confidence, or else "
            "those nearest that score. Lower is better, but for the mean score. The change has a "
            "95 % interval, from resampling fingers.",
            [Table("Results", header, rows)],
            figures,
        )
    ]


def _compared(groups: Sequence[Array], measure: Measure) -> Results:
    without, with_it = measure(np.concatenate(groups))
    change = interval(groups, lambda drawn: np.diff(measure(np.concatenate(drawn))))
    return {"without": without, "with": with_it, "change_interval": change[:, 0]}


def _qualities(analysis: Analysis) -> tuple[float, float]:
    predicted = sample_quality(analysis.features, analysis.models) if analysis.found else 0
    return analysis.ev, predicted


def _mated_rows(finger: Finger) -> Array:
    """The mate's score, then the pair's lower EV and lower sample quality."""
    rows = []
    for probe, (mate, *_) in finger:
        lower = np.minimum(_qualities(probe.analysis), _qualities(mate.reference.analysis))
        rows.append((mate.comparison.score, *lower))
    return np.array(rows)


def _errors_left(rows: Array) -> list[float]:
    missed = lowest_scores(rows[:, 0])
    return [1 if missed.all() else errors_left(quality, missed) for quality in rows.T[1:]]


def _enrolment_rows(finger: Finger) -> Array:
    """The other impressions' mean score against the best by EV, and the best by sample quality."""
    prints = [finger[0][1][0].reference.analysis, *(probe.analysis for probe, _ in finger)]
    best = np.argmax([_qualities(each) for each in prints], 0)
    totals = {
        n: np.mean([compare(prints[n], other).score for other in prints if other is not prints[n]])
        for n in set(best)
    }
    return np.array([[totals[n] for n in best]])


def _lookup_rows(finger: Finger) -> Array:
    """Whether the lookup is wrong, its distance from the threshold, and its confidence."""
    rows = []
    for probe, pairs in finger:
        ours = probe.analysis
        for enrolled, gallery in (True, pairs), (False, pairs[1:]):
            best = max(gallery, key=lambda pair: pair.comparison.score)
            margin = best.comparison.score - MIN_THRESHOLD
            wrong = not best.mated if margin >= 0 else enrolled
            theirs = best.reference.analysis.features
            rows.append((wrong, abs(margin), score_confidence(ours.features, theirs, ours.models)))
    return np.array(rows)


def _wrong_lookups(rows: Array) -> list[float]:
    return [100 * rate_after_discard(x, rows[:, 0], np.array([SET_ASIDE]))[0] for x in rows.T[1:]]


def _score_rows(finger: Finger) -> Array:
    """Whether the pair is mated, its score, and its enhanced score."""
    rows = []
    for probe, pairs in finger:
        for pair in pairs:
            both, score = (
                (probe.analysis.features, pair.reference.analysis.features),
                pair.comparison.score,
            )
            rows.append((pair.mated, score, enhanced_score(*both, score, probe.analysis.models)))
    return np.array(rows)


def _rate(of: Callable[[ErrorCurve], float]) -> Measure:
    return lambda rows: [100 * of(ErrorCurve.of_labels(s, rows[:, 0] > 0)) for s in rows.T[1:]]
