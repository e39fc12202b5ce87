"""The descriptor network: from a minutia's surroundings to a vector of unit length.

Each filter has a twin that is its mirror image. A mirrored patch therefore gives the same
vector with every second sign changed, and a template can be mirrored without its picture.
"""

import copy

import torch
from torch import Tensor, nn
from torch.nn import functional

from ridgegate.ridges.description import PATCH_ODD_CHANNELS
from ridgegate.ridges.template import DESCRIPTOR_SIZE


class TwinConv(nn.Module):
    def __init__(
        self, inputs: int, outputs: int, size: int, stride: int, padding: int, first: bool = False
    ) -> None:
        super().__init__()
        self.weight = nn.Parameter(
            torch.randn(outputs // 2, inputs, size, size) * (1.5 / (inputs * size**2)) ** 0.5
        )
        self.bias = nn.Parameter(torch.zeros(outputs // 2))
        self.stride, self.padding, self.first = stride, padding, first

    def forward(self, x: Tensor) -> Tensor:
        return _convolved(x, self._weights(), self.bias.repeat(2), self.stride, self.padding)

    def frozen(self) -> nn.Module:
        return _Frozen(
            self._weights().detach(), self.bias.detach().repeat(2), self.stride, self.padding
        )

    def _weights(self) -> Tensor:
        twin, inputs = self.weight.flip(2), self.weight.shape[1]
        if self.first:
            signs = [-1.0 if c in PATCH_ODD_CHANNELS else 1.0 for c in range(inputs)]
            twin = twin * torch.tensor(signs)[:, None, None]
        else:
            twin = twin.roll(inputs // 2, 1)
        return torch.cat([self.weight, twin]).contiguous(memory_format=torch.channels_last)


class _Frozen(nn.Module):
    def __init__(self, weights: Tensor, bias: Tensor, stride: int, padding: int) -> None:
        super().__init__()
        self.weights, self.bias = nn.Parameter(weights.contiguous()), nn.Parameter(bias)
        self.stride, self.padding = stride, padding

    def forward(self, x: Tensor) -> Tensor:
        return _convolved(x, self.weights, self.bias, self.stride, self.padding)


def _convolved(x: Tensor, weights: Tensor, bias: Tensor, stride: int, padding: int) -> Tensor:
    if padding:
        return functional.conv2d(x, weights, bias, stride, padding)
    # An unpadded filter here covers its whole input, and a matrix product is much faster.
    return functional.linear(x.flatten(1), weights.flatten(1), bias)


class DescriptorNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.eight = TwinConv(8, 48, 4, 2, 1, first=True)
        self.four = TwinConv(48, 64, 4, 2, 1)
        self.mix = TwinConv(64, 64, 3, 1, 1)
        self.whole = TwinConv(64, 384, 4, 1, 0)
        self.head = TwinConv(384, DESCRIPTOR_SIZE, 1, 1, 0)

    def deployed(self) -> nn.Module:
        """With each twin written out, so that the ONNX graph holds plain layers."""
        result = copy.deepcopy(self)
        for name, layer in self.named_children():
            assert isinstance(layer, TwinConv)
            setattr(result, name, layer.frozen())
        return result

    def forward(self, patches: Tensor) -> Tensor:
        x = self.four(self.eight(patches.permute(0, 3, 1, 2)).relu()).relu()
        x = (x + self.mix(x)).relu()
        own, twin = self.head(self.whole(x).relu()).chunk(2, 1)
        return functional.normalize(torch.stack([own + twin, own - twin], 2).flatten(1))
