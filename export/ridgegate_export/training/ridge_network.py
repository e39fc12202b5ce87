"""The ridge network: a small U-Net from local contrast to the ridge wave and its flow."""

import torch
from torch import Tensor, nn
from torch.nn import functional

# Left unbounded, a few activations grow a hundredfold, and 8 bits cannot hold the others.
BOUND = 10.0


def rectified(x: Tensor) -> Tensor:
    return functional.hardtanh(x, 0.0, BOUND)


def bounded(x: Tensor) -> Tensor:
    return functional.hardtanh(x, -BOUND, BOUND)


def conv(inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1) -> nn.Module:
    # Even kernels for the strided layers keep each cell centred on the pixels that it stands for.
    padding = dilation * (size - 1) // 2
    layer = nn.Conv2d(inputs, outputs, size, stride, padding, dilation, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs))


class Residual(nn.Module):
    def __init__(self, channels: int, dilation: int = 1) -> None:
        super().__init__()
        self.first = conv(channels, channels, dilation=dilation)
        self.second = conv(channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        return rectified(x + bounded(self.second(rectified(self.first(x)))))


class RidgeNetwork(nn.Module):
    """Channel counts are multiples of 16, which onnxruntime's fastest kernels need."""

    def __init__(self) -> None:
        super().__init__()
        relu = nn.Hardtanh(0.0, BOUND)
        self.quarter = nn.Sequential(conv(1, 16, 6, 2), relu, conv(16, 48, 4, 2), relu)
        self.eighth = nn.Sequential(conv(48, 64, 4, 2), relu, Residual(64))
        self.sixteenth = nn.Sequential(
            conv(64, 80, 2, 2), relu, Residual(80), Residual(80, 2), conv(80, 64, 1)
        )
        self.back_to_eighth = Residual(64)
        # The ridge phase changes within a cell, so each of its quarters gets weights of its own.
        self.spread = nn.Sequential(
            nn.ConvTranspose2d(64, 32, 2, 2, bias=False), nn.BatchNorm2d(32)
        )
        self.skip = conv(48, 32, 1)
        self.back_to_quarter = nn.Sequential(Residual(32), conv(32, 32), relu)
        self.head = nn.Conv2d(32, 16, 3, padding=1)

    def forward(self, picture: Tensor) -> tuple[Tensor, Tensor]:
        """Channels come last, as in RidgeMaps. The fourth flow channel is a logit."""
        quarter = self.quarter(picture[:, None].contiguous(memory_format=torch.channels_last))
        eighth = self.eighth(quarter)
        context = functional.interpolate(bounded(self.sixteenth(eighth)), scale_factor=2)
        eighth = self.back_to_eighth(rectified(eighth + context))
        quarter = rectified(self.skip(quarter) + bounded(self.spread(eighth)))
        quarter = self.back_to_quarter(quarter)
        out = self.head(quarter).float()
        wave = functional.pixel_shuffle(out[:, :12], 2)
        return wave.permute(0, 2, 3, 1), out[:, 12:].permute(0, 2, 3, 1)


class DeployedRidgeNetwork(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, picture: Tensor) -> tuple[Tensor, Tensor]:
        wave, flow = self.network(picture)
        return wave, torch.cat([flow[..., :3], flow[..., 3:].sigmoid()], -1)
