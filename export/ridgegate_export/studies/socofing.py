"""SOCOFing's prints, and the ways to split them."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np
from PIL import Image
from sklearn.model_selection import train_test_split

from ridgegate.arrays import Array
from ridgegate.errors import ImageError, UsageError
from ridgegate.imaging.reading import read_picture
from ridgegate.positions import Position
from ridgegate_export.progress import tracked
from ridgegate_export.samples.folders import picture_paths

PPI = 170
ALTERATIONS = {"obl": "obliteration", "zcut": "Z-cut", "cr": "central rotation"}
TURN_DEG = (10, 30)
_NAME = re.compile(
    r"(\d+)__[MF]_(left|right)_(thumb|index|middle|ring|little)_finger(?:_(obl|zcut|cr))?",
    re.IGNORECASE,
)
_INSIDE_FRAME = np.s_[2:-4, 2:-4]

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Print:
    subject: str
    position: Position
    alteration: str | None
    grey: Array


@dataclass(frozen=True, eq=False)
class Split:
    name: str
    train: Sequence[Print]
    tests: dict[str, Sequence[Print]]  # by name; the first is followed by epoch


def read_prints(folder: Path, failed: set[Path]) -> list[Print]:
    prints = []
    for path in tracked(picture_paths(folder), "Reading"):
        if not (name := _NAME.fullmatch(path.stem)):
            raise UsageError(f"{path}: not named like 1__M_Left_index_finger_Zcut")
        try:
            grey = read_picture(path).grey[_INSIDE_FRAME]
        except ImageError as error:
            log.error("%s", error)
            failed.add(path)
        else:
            position = cast(Position, f"{name[2]}-{name[3]}".lower())
            alteration = ALTERATIONS[name[4].lower()] if name[4] else None
            prints.append(Print(name[1], position, alteration, grey))
    counts = np.unique([each.subject for each in prints], return_counts=True)[1]
    if len(counts) < 2 or counts.min() < 3:
        raise UsageError(f"{folder}: two subjects or more are needed, with three prints of each")
    return prints


def splits(prints: Sequence[Print], held_out: Sequence[str]) -> list[Split]:
    """The paper's stratified third, as it is and turned; then each alteration held out whole."""
    subjects = [each.subject for each in prints]
    train, test = train_test_split(prints, test_size=1 / 3, stratify=subjects, random_state=0)
    rng = np.random.default_rng(0)
    tests: dict[str, Sequence[Print]] = {
        "A stratified third": test,
        "The same third, turned": [_turned(each, rng) for each in test],
    }
    result = [Split("stratified", train, tests)]
    for alteration in held_out:
        test = [each for each in prints if each.alteration == alteration]
        if not test or len(test) == len(prints):
            raise UsageError(f"holding out {alteration} needs prints with it and without")
        train = [each for each in prints if each.alteration != alteration]
        result.append(Split(f"without {alteration}", train, {f"Every {alteration}": test}))
    return result


def _turned(original: Print, rng: np.random.Generator) -> Print:
    """As a second capture would be: an edit of the same image shares its very pixels."""
    degrees = rng.choice([-1, 1]) * rng.uniform(*TURN_DEG)
    image = Image.fromarray(original.grey).rotate(degrees, Image.Resampling.BICUBIC, fillcolor=255)
    return replace(original, grey=np.asarray(image))
