"""The ConvLSTM of the paper on damaged prints, its LSTM baseline, and their training."""

from collections.abc import Iterator, Mapping
from typing import Literal

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor, nn

from ridgegate.arrays import Array
from ridgegate_export.progress import tracked

Architecture = Literal["ConvLSTM", "LSTM"]

SIDE_PX = 96
FILTERS = 64
DENSE_UNITS = 100
# The paper gives none of the following.
BANDS = 4
KERNEL_ROWS = 3
DROPOUT = 0.5
BATCH = 32


class ConvLstm(nn.Module):
    """Steps down the picture band by band. Its gates are convolutions along a band's rows."""

    width = FILTERS * (SIDE_PX // BANDS - KERNEL_ROWS + 1)

    def __init__(self) -> None:
        super().__init__()
        self.from_input = nn.Conv1d(SIDE_PX, 4 * FILTERS, KERNEL_ROWS)
        self.from_state = nn.Conv1d(FILTERS, 4 * FILTERS, KERNEL_ROWS, padding="same", bias=False)

    def forward(self, pictures: Tensor) -> Tensor:
        hidden = cell = None
        for band in pictures.transpose(1, 2).split(SIDE_PX // BANDS, 2):  # type: ignore[no-untyped-call]
            gates = self.from_input(band)
            gates = gates if hidden is None else gates + self.from_state(hidden)
            admit, forget, emit, candidate = gates.split(FILTERS, 1)
            added = admit.sigmoid() * candidate.relu()
            cell = added if cell is None else added + (forget + 1).sigmoid() * cell
            hidden = emit.sigmoid() * cell.relu()
        assert hidden is not None
        flat: Tensor = hidden.flatten(1)
        return flat


class Lstm(nn.Module):
    """Reads the picture row by row."""

    width = FILTERS

    def __init__(self) -> None:
        super().__init__()
        self.rows = nn.LSTM(SIDE_PX, FILTERS, batch_first=True)
        with torch.no_grad():
            self.rows.get_parameter("bias_ih_l0")[FILTERS : 2 * FILTERS] += (
                1  # begin by remembering
            )

    def forward(self, pictures: Tensor) -> Tensor:
        last: Tensor = self.rows(pictures)[0][:, -1]
        return last


def network(architecture: Architecture, subjects: int) -> nn.Sequential:
    torch.manual_seed(0)
    first = ConvLstm() if architecture == "ConvLSTM" else Lstm()
    dense = nn.Linear(first.width, DENSE_UNITS), nn.ReLU(), nn.Linear(DENSE_UNITS, subjects)
    return nn.Sequential(first, nn.Dropout(DROPOUT), *dense, nn.Softmax(1))


def epochs(
    model: nn.Sequential, pictures: Array, subjects: Array, count: int, name: str
) -> Iterator[float]:
    """Train with Adam, and yield the mean loss after each pass."""
    inputs, targets = torch.from_numpy(pictures), torch.from_numpy(subjects)
    adam, before_softmax = torch.optim.Adam(model.parameters(), fused=True), model[:-1]
    for _ in tracked(range(count), name):
        model.train()
        total = 0.0
        for batch in torch.randperm(len(inputs)).split(BATCH):  # type: ignore[no-untyped-call]
            loss = nn.functional.cross_entropy(before_softmax(inputs[batch]), targets[batch])
            adam.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            adam.step()
            total += loss.item() * len(batch)
        yield total / len(inputs)


@torch.no_grad()
def predicted(model: nn.Module, pictures: Array) -> Array:
    model.eval()
    return torch.cat([model(batch) for batch in torch.from_numpy(pictures).split(256)]).numpy()  # type: ignore[no-untyped-call]


def metrics(chances: Array, subjects: Array) -> Mapping[str, float | None]:
    """As Keras counts them: a subject is named if it gets more than half the probability."""
    truth, named = np.eye(chances.shape[1], dtype=bool)[subjects], chances > 0.5
    return {
        "accuracy": float(np.mean(chances.argmax(1) == subjects)),
        "precision": float(truth[named].mean()) if named.any() else None,
        "recall": float(named[truth].mean()),
        "auc": float(roc_auc_score(truth.ravel(), chances.ravel())),
    }
