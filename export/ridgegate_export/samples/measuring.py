"""Running the device's own pipeline over many pictures."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ridgegate.arrays import Array
from ridgegate.errors import ImageError, UsageError
from ridgegate.kinds import Kind, ResolutionMethod
from ridgegate.models import Models
from ridgegate.pipeline import Analysis, Comparison, analyze, compare
from ridgegate_export.progress import tracked
from ridgegate_export.samples.folders import Sample

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reader:
    """How pictures are analysed. A file that cannot be read is reported once, and passed over."""

    kind: Kind = "print"
    ppi: float | None = None
    resolution: ResolutionMethod = "auto"
    models: Models | None = None
    failed: set[Path] = field(default_factory=set)  # shared with the copies that `replace` makes

    def analyses(self, paths: Sequence[Path], description: str) -> Iterator[tuple[Path, Analysis]]:
        for path in tracked([path for path in paths if path not in self.failed], description):
            try:
                analysis = analyze(
                    path, self.ppi, self.kind, resolution=self.resolution, models=self.models
                )
            except ImageError as error:
                log.error("%s", error)
                self.failed.add(path)
            else:
                yield path, analysis

    def read(self, samples: Sequence[Sample], description: str) -> Iterator["Analysed"]:
        by_path = {sample.path: sample for sample in samples}
        for path, analysis in self.analyses(list(by_path), description):
            yield Analysed(by_path[path], analysis)


@dataclass(frozen=True)
class Analysed:
    sample: Sample
    analysis: Analysis


@dataclass(frozen=True)
class Pair:
    reference: Analysed
    mated: bool
    comparison: Comparison


@dataclass(frozen=True)
class References:
    """The first readable impression of each finger."""

    members: Sequence[Analysed]
    by_subfolder: bool  # a probe meets only its own subfolder, which may be another sensor's
    non_mates: int  # the most that one probe meets

    def pairs(self, probe: Analysed) -> list[Pair]:
        """The probe's mate, if it has one, and then non-mates."""
        mates, others = [], []
        for member in self.members:
            if member.sample.finger == probe.sample.finger:
                mates.append(member)
            elif not self.by_subfolder or member.sample.subfolder == probe.sample.subfolder:
                others.append(member)
        rng = np.random.default_rng(list(probe.sample.finger.encode(errors="replace")))
        others = [others[index] for index in sorted(rng.permutation(len(others))[: self.non_mates])]
        return [
            Pair(member, member in mates, compare(probe.analysis, member.analysis))
            for member in (*mates, *others)
        ]


def first_impressions(samples: Sequence[Sample], reader: Reader) -> list[Analysed]:
    members: dict[str, Analysed] = {}
    while wanted := {
        sample.finger: sample
        for sample in reversed(samples)
        if sample.finger not in members and sample.path not in reader.failed
    }:
        for member in reader.read(list(wanted.values())[::-1], "References"):
            members[member.sample.finger] = member
    if len(members) < 2:
        raise UsageError("at least two fingers are needed, in files named FINGER_IMPRESSION")
    return list(members.values())


def feature_matrix(rows: Sequence[Mapping[str, float]], names: Sequence[str]) -> Array:
    """In single precision, as the device feeds a model."""
    return np.array([[row[name] for name in names] for row in rows], np.float32)
