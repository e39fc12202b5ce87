"""Whether the atypicality index finds the mate, and whether its p is honest for everyone else."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from ridgegate.arrays import Array
from ridgegate.errors import UsageError
from ridgegate.evidence.atypicality import has_ridges
from ridgegate.evidence.cohorts import synthetic_cohort
from ridgegate.folders import pictures_in
from ridgegate.imaging.reading import PictureSource, read_picture
from ridgegate.matching.competition.chance import chance_among, tail_of
from ridgegate.matching.competition.entries import Contest
from ridgegate.matching.competition.standing import COMPETITORS, standing_of
from ridgegate.models import Models
from ridgegate.pipeline import analyze
from ridgegate.ridges.template import Template
from ridgegate.ridges.view import ridge_maps
from ridgegate_export.synthetic.impression import impress
from ridgegate_export.synthetic.scenes import touch_for
from ridgegate_export.training.parallel import mapped
from ridgegate_export.training.scans import real_skin

FINGERS = 60
SIMULATED_PER_FINGER = 2
SYNTHETIC_EVERY = 4  # marks: a second cohort doubles the work
FURTHER_NON_MATES = 5


@dataclass(frozen=True)
class Outcome:
    """Of one mark."""

    mate_first: bool
    first_by_score: bool
    first_by_reward: bool
    non_mate_ps: list[float]
    synthetic_ps: list[float]  # of the same non-mates, among the synthetic cohort
    top_stranger_p: float
    excesses: Array


def study_atypicality(
    prints: Path, marks: Path | None, ppi: float | None, models: Models
) -> dict[str, str]:
    """A finger's first impression is its print. Without `marks`, they are made from its last."""
    files = _by_finger(prints)
    probes = _simulated(files, models) if marks is None else _listed(marks, files)
    fingers = sorted({finger for finger, _ in probes})
    if len(fingers) <= COMPETITORS + FURTHER_NON_MATES:
        raise UsageError(f"over {COMPETITORS + FURTHER_NON_MATES} fingers need a mark and a print")
    known = {finger: analyze(files[finger][0], ppi, models=models).template for finger in fingers}
    synthetic = [member.template for member in synthetic_cohort(models).members]

    def of_mark(number: int) -> Outcome | None:
        finger, source = probes[number]
        mark = analyze(source, ppi, "mark", models=models)
        order = np.random.default_rng(number).permutation(len(fingers))
        strangers = [known[fingers[n]] for n in order if fingers[n] != finger]
        contest = Contest(mark.template, models["matcher"])
        made_up = [] if number % SYNTHETIC_EVERY else synthetic
        return _outcome(contest, known[finger], strangers, made_up) if has_ridges(mark) else None

    outcomes = list(filter(None, mapped(of_mark, len(probes), "marks")))
    return _figures(outcomes, len(probes), len(fingers) - 1)


def fitted_prior(excesses: Sequence[Array]) -> tuple[float, float]:
    """The gamma's weight in excesses and their mean, by the marginal likelihood."""
    counts, totals = np.array([(len(each), each.sum()) for each in excesses]).T
    log_gamma = np.vectorize(math.lgamma)

    def likelihood(prior: tuple[float, float]) -> float:
        shape, rate = prior[0], prior[0] * prior[1]
        ours = log_gamma(shape + counts) - (shape + counts) * np.log(rate + totals)
        return float((ours + shape * math.log(rate) - math.lgamma(shape)).sum())

    shapes, means = np.geomspace(1, 64, 19).tolist(), np.arange(0.2, 3, 0.05).tolist()
    return max(((shape, mean) for shape in shapes for mean in means), key=likelihood)


def _outcome(
    contest: Contest, mate: Template, strangers: list[Template], synthetic: list[Template]
) -> Outcome:
    stand = partial(standing_of, weights=contest.weights)
    ours, others = contest.entry(mate), [contest.entry(each) for each in strangers]
    cohort, further = others[:COMPETITORS], others[COMPETITORS:]
    made_up = [contest.entry(each) for each in synthetic]
    mated = stand(ours, cohort)
    rewards = stand(replace(ours, score=0), [replace(entry, score=0) for entry in cohort])
    top = int(np.argmax([entry.score for entry in others]))
    return Outcome(
        mated.rank == 1,
        ours.score > max(entry.score for entry in cohort),
        rewards.rank == 1,
        [stand(entry, cohort).p for entry in further],
        [stand(entry, made_up, synthetic=True).p for entry in others if made_up],
        chance_among(stand(others[top], others[:top] + others[top + 1 :]).p, len(others)),
        tail_of(mated.non_mates)[1],
    )


def _figures(outcomes: list[Outcome], marks: int, strangers: int) -> dict[str, str]:
    def share(count: int, total: int) -> str:
        return f"{100 * count / max(total, 1):.1f} % ({count} of {total})"

    def below(ps: list[float], limit: float) -> str:
        return share(sum(p < limit for p in ps), len(ps))

    real = [p for outcome in outcomes for p in outcome.non_mate_ps]
    made_up = [p for outcome in outcomes for p in outcome.synthetic_ps]
    tops = [outcome.top_stranger_p for outcome in outcomes]
    shape, mean = fitted_prior([outcome.excesses for outcome in outcomes])
    return {
        "marks without ridges, counted as missed": share(marks - len(outcomes), marks),
        f"mate beats its {COMPETITORS} non-mates": share(
            sum(o.mate_first for o in outcomes), marks
        ),
        "  by the matcher's score alone": share(sum(o.first_by_score for o in outcomes), marks),
        "  by the rewards alone": share(sum(o.first_by_reward for o in outcomes), marks),
        "further non-mates with p < 0.05": below(real, 0.05),
        "  with p < 0.005": below(real, 0.005),
        f"best of {strangers} strangers with corrected p < 0.05": below(tops, 0.05),
        "non-mates with p < 0.05 by the synthetic cohort": below(made_up, 0.05),
        "  with p < 0.001": below(made_up, 0.001),
        "the prior that fits these marks": f"{shape:.1f} excesses of mean {mean:.2f}",
    }


def _by_finger(folder: Path) -> dict[str, list[Path]]:
    """SET/FINGER_IMPRESSION and SET-FINGER_IMPRESSION are the same finger."""
    files: dict[str, list[Path]] = {}
    for path in pictures_in(folder):
        name = "-".join(path.relative_to(folder).with_suffix("").parts)
        files.setdefault(name.rpartition("_")[0], []).append(path)
    return files


def _listed(marks: Path, files: dict[str, list[Path]]) -> list[tuple[str, PictureSource]]:
    own = _by_finger(marks).items()
    return [(finger, path) for finger, paths in own if finger in files for path in paths]


def _simulated(files: dict[str, list[Path]], models: Models) -> list[tuple[str, PictureSource]]:
    mated = [finger for finger, paths in files.items() if len(paths) > 1]
    marks: list[tuple[str, PictureSource]] = []
    rng = np.random.default_rng(6)
    for finger in mated[:: max(1, len(mated) // FINGERS)][:FINGERS]:
        scan = read_picture(files[finger][-1]).grey
        skin = real_skin(scan, partial(ridge_maps, network=models["ridges"]))
        for _ in range(SIMULATED_PER_FINGER):
            touch = replace(touch_for("mark", skin, rng), as_scanned=True)
            marks.append((finger, impress(skin, touch, rng).grey))
    return marks
