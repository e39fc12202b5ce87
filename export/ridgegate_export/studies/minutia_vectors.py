"""The paper's fixed-length vectors of minutiae, and Ridgegate's matcher on the same folds."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.random import Generator

from ridgegate.arrays import TAU, Array
from ridgegate.lookup import LEAD_FACTOR
from ridgegate.pipeline import compare
from ridgegate.ridges.minutiae import Minutia
from ridgegate_export.ev.selection import Folds
from ridgegate_export.progress import tracked
from ridgegate_export.samples.folders import read_samples
from ridgegate_export.samples.measuring import Analysed, Reader
from ridgegate_export.studies.classifiers import SEED, Dataset, Outcome, dealt_folds


def minutia_vector(
    minutiae: Sequence[Minutia], count: int, shape: tuple[int, ...], rng: Generator
) -> Array:
    """Eight numbers for each of `count` minutiae: some are dropped, or invented, at random."""
    rows = np.array([(m.x, m.y, m.angle_rad, m.quality, m.type == "ending") for m in minutiae])
    rows = rng.permutation(rows.reshape(-1, 5))[:count]
    rows = rows[np.lexsort(rows.T[:2])]  # from the top down
    invented = rng.random((count - len(rows), 5)) * (shape[1], shape[0], TAU, 1, 1)
    x, y, angle_rad, reliability, ending = np.concatenate([rows, invented]).T
    # MINDTCT says whether a ridge appears or disappears along its scan, and by which pattern.
    quadrant = (angle_rad / (TAU / 4) + 0.5) % 4 // 1
    appearing, pattern = quadrant < 2, 4 * ending.round() + quadrant
    columns = np.arange(count), x, y, angle_rad % TAU, reliability, ending.round()
    return np.stack([*columns, appearing, pattern], 1).ravel()


def fingerprint_datasets(folder: Path, reader: Reader) -> Iterator[Dataset]:
    """One for each subfolder of pictures named FINGER_IMPRESSION."""
    samples = sorted(read_samples(folder), key=lambda sample: sample.subfolder)
    for subfolder, members in groupby(samples, lambda sample: sample.subfolder):
        name = folder.resolve().name if subfolder == "." else subfolder
        yield _dataset(name, list(reader.read(list(members), f"{name}: minutiae")))


def _dataset(name: str, prints: Sequence[Analysed]) -> Dataset:
    fingers = np.array([each.sample.finger for each in prints])
    folds, rng = dealt_folds(fingers), np.random.default_rng(SEED)
    count = max(1, int(np.median([len(each.analysis.minutiae) for each in prints])))
    vectors = np.array(
        [
            minutia_vector(each.analysis.minutiae, count, each.analysis.picture.grey.shape, rng)
            for each in prints
        ]
    )
    columns = [
        {"file": s.path.name, "person": s.finger, "finger": s.finger, "impression": s.impression}
        for s in (each.sample for each in prints)
    ]
    description = (
        f"Which of {len(set(fingers))} fingers left each of {len(prints)} prints, from {count} "
        "minutiae of eight numbers each."
    )
    matcher = _matcher_outcome(name, prints, fingers, folds)
    return Dataset(name, description, vectors, fingers, folds, columns, [matcher])


def _matcher_outcome(
    name: str, prints: Sequence[Analysed], fingers: Array, folds: Folds
) -> Outcome:
    """Each test print takes the finger of the training print that it matches best."""

    @cache
    def score(first: int, second: int) -> float:
        return compare(prints[first].analysis, prints[second].analysis).score

    wrong, confident = np.zeros((2, len(prints)), bool)
    for train, test in tracked(folds, f"{name}: matcher"):
        for probe in test:
            scores = np.array([score(*sorted((probe, other))) for other in train])
            named = fingers[train][scores.argmax()]
            wrong[probe] = named != fingers[probe] or not scores.any()
            confident[probe] = scores.max() > LEAD_FACTOR * scores[fingers[train] != named].max()
    return Outcome("Ridgegate's matcher", "best score", wrong & confident, wrong & ~confident)
