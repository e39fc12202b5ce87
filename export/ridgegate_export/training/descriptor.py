"""Trains the descriptor: the same minutia in two impressions must be nearer than any other."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

from ridgegate.arrays import Array, turn
from ridgegate.matching.shortlist import SKETCH_DIMENSIONS
from ridgegate.models import Model
from ridgegate.ridges.description import patches
from ridgegate.ridges.template import DESCRIPTOR_SIZE
from ridgegate_export.training.corpus import Sample
from ridgegate_export.training.correspondence import by_finger, on_one_skin, true_pairs
from ridgegate_export.training.descriptor_network import DescriptorNetwork
from ridgegate_export.training.fitting import Fitting

BATCH_PAIRS = 256
PAIRS_PER_FINGER = 14
ALIGN_SCANS_AT = 0.08  # share of the training
TEMPERATURE = 0.07


class _Lessons(Dataset[tuple[Array, Array]]):
    def __init__(self, samples: Sequence[Sample], aligned: bool) -> None:
        self.fingers, self.aligned = by_finger(samples), aligned

    def __getitem__(self, step: int) -> tuple[Array, Array]:
        rng = np.random.default_rng([3, step])
        firsts, seconds, count = [], [], 0
        for finger in rng.permutation(len(self.fingers)):
            first, second = self._two_of(self.fingers[finger], rng)
            pairs = true_pairs(first, second)
            chosen = rng.permutation(len(pairs.probe))[: min(PAIRS_PER_FINGER, BATCH_PAIRS - count)]
            if len(pairs.probe) >= 3:
                firsts.append(_patches(first, pairs.probe[chosen], rng))
                seconds.append(_patches(second, pairs.reference[chosen], rng))
                count += len(chosen)
            if count == BATCH_PAIRS:
                break
        return np.concatenate(firsts), np.concatenate(seconds)

    def _two_of(self, finger: Sequence[Sample], rng: Generator) -> tuple[Sample, Sample]:
        """From different scans once they are aligned: those differ as only real skin does."""
        first = finger[int(rng.integers(len(finger)))]
        across = self.aligned and first.real
        others = [s for s in finger if s is not first and (s.source != first.source) == across]
        others = [s for s in others if s.kind != "mark"] or [first]
        return first, others[rng.integers(len(others))]


def _patches(sample: Sample, chosen: Array, rng: Generator) -> Array:
    minutiae = sample.template.minutiae
    anchors = minutiae[chosen]
    anchors["frame_px"] *= turn(rng.normal(0, 0.03, len(chosen))) * rng.lognormal(0, 0.02)
    return patches(sample.template.cells, minutiae, anchors)


def train_descriptor(
    samples: Sequence[Sample], work: Path, steps: int, runnable: Callable[[nn.Module], Model]
) -> nn.Module:
    torch.manual_seed(0)
    fitting = Fitting(DescriptorNetwork(), work / "descriptor.pt", steps, rate=2.5e-3)
    average = fitting.average
    assert isinstance(average, DescriptorNetwork)
    for aligned, end in (False, round(ALIGN_SCANS_AT * steps)), (True, steps):
        if remaining := range(fitting.step, end):
            known = on_one_skin(samples, runnable(average.deployed())) if aligned else samples
            fitting.run(
                DataLoader(_Lessons(known, aligned), None, sampler=remaining, num_workers=1),
                _Loss(),
            )
    return average.deployed()


class _Loss:
    """Recent batches and mirror images serve as further non-mates, at almost no cost."""

    def __init__(self) -> None:
        self.recent = torch.zeros(0, DESCRIPTOR_SIZE)
        self.signs = torch.tensor([1.0, -1.0]).repeat(DESCRIPTOR_SIZE // 2)

    def __call__(self, network: nn.Module, lesson: Sequence[Tensor]) -> Tensor:
        first, second = network(torch.cat(list(lesson))).chunk(2)
        others = torch.cat([second, second * self.signs, first * self.signs, self.recent])
        self.recent = torch.cat([second.detach(), self.recent])[: 6 * BATCH_PAIRS]
        terms = []
        for size in DESCRIPTOR_SIZE, SKETCH_DIMENSIONS:
            ours, theirs = (
                functional.normalize(first[:, :size]),
                functional.normalize(others[:, :size]),
            )
            logits = (ours / TEMPERATURE) @ theirs.T
            terms.append(functional.cross_entropy(logits, torch.arange(len(first))))
        return torch.stack(terms)
