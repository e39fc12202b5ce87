"""Each probe of a labelled folder, searched among the references."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from ridgegate.arrays import Array
from ridgegate.errors import UsageError
from ridgegate.kinds import Kind
from ridgegate.lookup import LEAD_FACTOR
from ridgegate_export.samples.folders import Sample, read_samples
from ridgegate_export.samples.measuring import (
    Analysed,
    Pair,
    Reader,
    References,
    first_impressions,
)


@dataclass(frozen=True)
class Protocol:
    """Without a gallery folder, each finger's first impression is its reference."""

    folder: Path
    non_mates: int  # the most that one probe meets
    gallery: Path | None = None
    gallery_ppi: float | None = None

    def comparisons(self, reader: Reader) -> Iterator[tuple[Analysed, list[Pair]]]:
        samples = read_samples(self.folder)
        if self.gallery is None:
            members = first_impressions(samples, reader)
        else:
            kind: Kind = "ballprint" if reader.kind == "ballprint" else "print"
            scanner = replace(reader, kind=kind, ppi=self.gallery_ppi, resolution="auto")
            members = first_impressions(read_samples(self.gallery), scanner)
        references = References(members, self.gallery is None, self.non_mates)
        enrolled = {member.sample.path for member in members}
        probes = [sample for sample in samples if sample.path not in enrolled]
        if not {s.finger for s in probes} & {member.sample.finger for member in members}:
            raise UsageError(
                f"{self.folder}: no picture has a mate; name the files FINGER_IMPRESSION, "
                "such as 101_1.png and 101_2.png"
            )
        for probe in reader.read(probes, f"Searching ({reader.resolution})"):
            yield probe, references.pairs(probe)


@dataclass(frozen=True, eq=False)
class Search:
    sample: Sample
    ev: float
    accepted: bool
    other_scores: Array
    mate_score: float | None = None  # None for a stranger
    mate_ev: float = 0

    @classmethod
    def of(cls, probe: Analysed, pairs: Sequence[Pair]) -> Self:
        others = np.array([pair.comparison.score for pair in pairs if not pair.mated])
        mate = [(p.comparison.score, p.reference.analysis.ev) for p in pairs if p.mated]
        found = mate[0] if mate else ()
        return cls(probe.sample, probe.analysis.ev, probe.analysis.accepted, others, *found)

    @property
    def rank(self) -> float:
        """A tie counts against the mate, and a mate that scores nothing has no rank."""
        return 1 + (self.other_scores >= self.mate_score).sum() if self.mate_score else np.inf

    @property
    def identified(self) -> bool:
        """Correctly and with confidence."""
        return (self.mate_score or 0) > LEAD_FACTOR * float(self.other_scores.max(initial=0))
