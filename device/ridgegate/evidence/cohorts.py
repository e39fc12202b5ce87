"""Known non-mates, to show how much resemblance comes by chance."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ridgegate.errors import UsageError
from ridgegate.kinds import Kind
from ridgegate.models import Models
from ridgegate.ridges.description import described
from ridgegate.ridges.template import Template

if TYPE_CHECKING:
    from ridgegate.store.gallery import Gallery

COHORT_SIZE = 60
MIN_COHORT_SIZE = 20
GALLERY, SYNTHETIC = "gallery", "synthetic"
SYNTHETIC_FILE = Path(__file__).with_name("synthetic_cohort.npz")


@dataclass(frozen=True, eq=False)
class Member:
    template: Template
    subject: str | None = None


@dataclass(frozen=True, eq=False)
class Cohort:
    name: str  # GALLERY, SYNTHETIC or a folder's path
    members: tuple[Member, ...] = field(repr=False)
    synthetic: bool = False


def folder_cohort(folder: Path, templates: Iterable[Template]) -> Cohort:
    members = tuple(map(Member, templates))
    if len(members) < MIN_COHORT_SIZE:
        raise UsageError(
            f"{folder}: a cohort needs {MIN_COHORT_SIZE} usable prints or more, not {len(members)}"
        )
    return Cohort(str(folder), members)


def gallery_cohort(gallery: "Gallery", kind: Kind) -> Cohort:
    """The synthetic one, if too few subjects would be left beside a candidate."""
    references = gallery.references(kind, limit=COHORT_SIZE + 1)
    members = tuple(Member(reference.template, reference.subject) for reference in references)
    if len(members) <= MIN_COHORT_SIZE:
        return synthetic_cohort(gallery.models)
    return Cohort(GALLERY, members)


def synthetic_cohort(models: Models) -> Cohort:
    """Only ridges and minutiae are stored: they are described by the models in use."""
    members = []
    with np.load(SYNTHETIC_FILE) as stored:
        for number in range(COHORT_SIZE):
            cells = np.ascontiguousarray(np.moveaxis(stored[f"cells{number}"], 0, -1))
            minutiae = stored[f"minutiae{number}"]
            descriptors = described(cells, minutiae, models["descriptor"])
            members.append(Member(Template(cells, minutiae, descriptors, True, False)))
    return Cohort(SYNTHETIC, tuple(members), synthetic=True)
