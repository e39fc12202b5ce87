"""The page's sections on the matcher, and on how its errors fall as poor samples go."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ridgegate.arrays import Array
from ridgegate.errors import UsageError
from ridgegate_export.evaluation.charts import Axis, Line, LineChart
from ridgegate_export.evaluation.metrics import (
    DISCARD_LIMIT,
    ErrorCurve,
    errors_left,
    ideal_after_discard,
    interval,
    rate_after_discard,
)
from ridgegate_export.evaluation.page import Section, Table, percent
from ridgegate_export.evaluation.searches import Search

DISCARDS = np.array([0, 0.1, 0.25, 0.5])
STARTING_MISSES = 0.05
_RANKS = 10
_REPORTED_FMR = (0.01, 0.001)


def verification(searches: Sequence[Search]) -> Section:
    mated, other = _scores(searches)
    if not (len(mated) and len(other)):
        raise UsageError("no subfolder has both two fingers and two impressions of one finger")
    by_finger = defaultdict(list)
    for search in searches:
        by_finger[search.sample.finger].append(search)
    groups = [_scores(group) for group in by_finger.values()]
    reported = [fmr for fmr in _REPORTED_FMR if fmr * len(other) >= 1]
    grid = np.geomspace(min(1 / len(other), 0.01), 0.5, 60)

    def rates(drawn: list[tuple[Array, Array]]) -> Array:
        positive, negative = (np.concatenate(side) for side in zip(*drawn, strict=True))
        # A draw of strangers alone says nothing of mates, so it takes them all.
        curve = ErrorCurve.of(
            *(a if len(a) else b for a, b in [(positive, mated), (negative, other)])
        )
        return np.array([curve.eer, *curve.false_rejects_at(np.r_[reported, grid])])

    values, bounds = rates(groups), interval(groups, rates)
    names = {"eer": "EER"} | {
        f"missed_at_fmr_{fmr:g}": f"Mates missed at FMR {100 * fmr:g} %" for fmr in reported
    }
    count = len(names)
    rows = [
        (name, *(percent(value, 2) for value in (values[index], *bounds[:, index])))
        for index, name in enumerate(names.values())
    ]
    across = Axis("False match rate", grid[0], 0.5, "det")
    up = Axis("Mates missed", 0.001, 0.8, "det")
    line = Line("With its 95 % band", grid, values[count:], band=bounds[:, count:])
    results = {key: {"value": values[i], "interval": bounds[:, i]} for i, key in enumerate(names)}
    det = {"fmr": grid, "missed": values[count:], "interval": bounds[:, count:]}
    return Section(
        "Verification",
        f"{len(mated):,} mated and {len(other):,} non-mated comparisons, with nothing discarded. "
        f"The intervals come from resampling the {len(groups)} fingers, and cannot show errors "
        "that this sample lacks. Rates below an axis lie on its edge.",
        [
            LineChart("Detection error trade-off", across, up, [line]),
            Table("Error rates, with 95 % intervals", ("", "Rate", "From", "To"), rows),
        ],
        {"verification": {"mated": len(mated), "non_mated": len(other), **results, "det": det}},
    )


def _scores(searches: Sequence[Search]) -> tuple[Array, Array]:
    mated = np.array([s.mate_score for s in searches if s.mate_score is not None])
    return mated, np.concatenate([np.empty(0), *(s.other_scores for s in searches)])


def retrieval(searches: Sequence[Search], quality: Array) -> Array:
    """The share of mates within each rank (columns), as the poorest probes go (rows)."""
    ranks = np.array([search.rank for search in searches])
    within = [rate_after_discard(quality, ranks <= k, DISCARDS) for k in range(1, _RANKS + 1)]
    return np.transpose(within)


def retrieval_chart(caption: str, rates: Array) -> LineChart:
    lines = [
        Line(f"{percent(discard, 0)} discarded", np.arange(1, _RANKS + 1), row)
        for discard, row in zip(DISCARDS, rates, strict=True)
    ]
    up = Axis("Mates retrieved", min(np.floor(20 * rates.min()) / 20, 0.95))
    return LineChart(caption, Axis("Rank", 1, _RANKS, "number"), up, lines)


def identification(searches: Sequence[Search]) -> Section:
    known = [search for search in searches if search.mate_score is not None]
    rates = retrieval(known, np.array([search.ev for search in known]))
    rows = [
        (percent(discard, 0), *(percent(row[k - 1]) for k in (1, 5, _RANKS)))
        for discard, row in zip(DISCARDS, rates, strict=True)
    ]
    return Section(
        "Identification as poor samples are discarded",
        f"{len(known):,} probes, each ranked among up to "
        f"{1 + max(len(search.other_scores) for search in known)} references. "
        "The probes of lowest evidential value are discarded first.",
        [
            retrieval_chart("Retrieval within a rank", rates),
            Table("Mates retrieved", ("Discarded", "Rank 1", "Rank 5", f"Rank {_RANKS}"), rows),
        ],
        {"identification": {"discarded": DISCARDS, "within_rank": rates}},
    )


def lowest_scores(scores: Array) -> Array:
    """The mates that a threshold misses, if it is set to miss a fixed share of them."""
    missed: Array = scores <= np.quantile(scores, STARTING_MISSES, method="lower")
    return missed


def error_versus_discard(searches: Sequence[Search]) -> Section:
    known = [search for search in searches if search.mate_score is not None]
    quality = np.array([min(search.ev, search.mate_ev) for search in known])
    missed = lowest_scores(_scores(known)[0])
    title = "Error versus discard"
    if missed.all():
        return Section(title, "All mates have the same score, so there is nothing to foretell.")
    discarded = np.linspace(0, 0.5, 101)
    rates, left = rate_after_discard(quality, missed, discarded), errors_left(quality, missed)
    lines = [
        Line("By evidential value", discarded, rates),
        Line("At random", discarded, np.full_like(discarded, missed.mean()), dashed=True),
        Line("Ideal", discarded, ideal_after_discard(missed, discarded), dashed=True),
    ]
    up = Axis("Mates missed", 0, 1.2 * rates.max())
    return Section(
        title,
        f"One threshold misses {percent(missed.mean())} of the mates. Each pair has the lower of "
        f"its two evidential values. Up to {percent(DISCARD_LIMIT, 0)} discarded, the errors left "
        f"are {left:.2f}, where 1 is chance and 0 is ideal.",
        [LineChart("Misses among the pairs kept", Axis("Pairs discarded", 0, 0.5), up, lines)],
        {"error_versus_discard": {"errors_left": left, "discarded": discarded, "missed": rates}},
    )
