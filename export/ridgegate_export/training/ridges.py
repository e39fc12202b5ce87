"""Trains the ridge network: on synthetic skin first, then also on real scans that it labels."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

from ridgegate.arrays import Array
from ridgegate.ridges.maps import RidgeMaps, local_contrast
from ridgegate_export.synthetic.skin import Skin, grow_ballprint, grow_finger
from ridgegate_export.training import crops
from ridgegate_export.training.fitting import Fitting
from ridgegate_export.training.ridge_network import DeployedRidgeNetwork, RidgeNetwork
from ridgegate_export.training.scans import Scan, real_skin

BATCH = 12
RELABEL_AT = (0.1, 0.3, 0.6)  # shares of the training


class _Lessons(Dataset[crops.Lesson]):
    def __init__(self, skins: Sequence[Skin]) -> None:
        self.skins = skins

    def __getitem__(self, step: int) -> crops.Lesson:
        return crops.batch(self.skins, BATCH, np.random.default_rng([1, step]))


def train_ridge_network(scans: Sequence[Scan], work: Path, steps: int) -> nn.Module:
    cv2.setNumThreads(0)
    torch.manual_seed(0)
    fitting = Fitting(RidgeNetwork(), work / "ridges.pt", steps, rate=3e-3)
    deployed = DeployedRidgeNetwork(fitting.average).eval()
    for stage, share in enumerate((*RELABEL_AT, 1)):
        remaining = range(fitting.step, round(share * steps))
        if not remaining:
            continue
        rng = np.random.default_rng([0, stage])
        skins = [
            (grow_finger if n % 8 else grow_ballprint)(rng) for n in range(len(scans) * 3 // 4)
        ]
        if stage:
            skins += [real_skin(scan.grey, partial(_see, deployed)) for scan in scans]
        fitting.run(DataLoader(_Lessons(skins), None, sampler=remaining, num_workers=1), _loss)
    return deployed


@torch.no_grad()
def _see(network: nn.Module, grey: Array) -> RidgeMaps:
    wave, flow = network(torch.from_numpy(local_contrast(grey))[None])
    return RidgeMaps(wave[0].numpy(), flow[0].numpy())


def _loss(network: nn.Module, lesson: Sequence[Tensor]) -> Tensor:
    """Squared errors, so that the wave's length comes to mean its expected agreement."""
    picture, true_wave, wave_weight, true_flow, flow_weight = lesson
    wave, flow = network(picture)
    miss = flow - true_flow
    return torch.stack(
        [
            (wave_weight[..., None] * (wave - true_wave) ** 2).mean() * 3,
            (flow_weight[..., None] * miss[..., :2] ** 2).mean() * 1.5,
            (flow_weight * miss[..., 2].abs()).mean() * 0.8,
            functional.binary_cross_entropy_with_logits(flow[..., 3], true_flow[..., 3]) * 0.3,
        ]
    )
