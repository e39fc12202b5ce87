"""The one training loop: a schedule, an average of the weights, and checkpoints to resume from."""

import copy
import logging
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

CHECKPOINT_EVERY = 250
WARM_UP_STEPS = 60
MOMENTUM = 0.93
WEIGHT_DECAY = 0.08

log = logging.getLogger(__name__)


class Fitting:
    """Adam for biases and gains. Weight matrices take orthogonalised momentum steps (Muon),
    which reach a given loss in far fewer steps; torch's own version refuses convolutions."""

    def __init__(self, network: nn.Module, checkpoint: Path, steps: int, rate: float) -> None:
        torch.set_num_threads(1)  # the other core makes the examples
        self.network = network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.average = copy.deepcopy(network).eval()
        self.matrices = [p for p in network.parameters() if p.ndim > 1]
        self.momenta = nn.ParameterList(torch.zeros_like(p) for p in self.matrices)
        vectors = [p for p in network.parameters() if p.ndim <= 1]
        self.adam = torch.optim.Adam(vectors, rate, (0.9, 0.98), fused=True)
        self.checkpoint, self.steps, self.rate, self.step = checkpoint, steps, rate, 0
        if checkpoint.exists():
            saved = torch.load(checkpoint)
            self.step = saved["step"]
            for name, part in self._parts().items():
                part.load_state_dict(saved[name])

    def run(self, batches: Iterable[Any], loss_of: Callable[[Any, Any], Tensor]) -> None:
        """One step for each batch. `loss_of` gives the loss's terms, which are summed."""
        terms = []
        for batch in batches:
            loss = loss_of(self.network, batch)
            self.network.zero_grad()
            loss.sum().backward()  # type: ignore[no-untyped-call]
            self._descend()
            self.step += 1
            terms.append(loss.detach())
            if self.step % 10 == 0:
                self._update_average()
            if self.step % CHECKPOINT_EVERY == 0 or self.step == self.steps:
                mean = torch.stack(terms).mean(0).numpy().round(4)
                name = self.checkpoint.stem
                log.info("%s: step %d of %d, loss %s", name, self.step, self.steps, mean)
                terms.clear()
                self._save()

    @torch.no_grad()
    def _descend(self) -> None:
        remaining = 1 - self.step / self.steps
        rate = self.rate * min((self.step + 1) / WARM_UP_STEPS, 1, 1.25 * remaining)
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        for weight, momentum in zip(self.matrices, self.momenta, strict=True):
            assert weight.grad is not None
            momentum.lerp_(weight.grad, 1 - MOMENTUM)
            step = _orthogonal(weight.grad.lerp(momentum, MOMENTUM).flatten(1))
            weight.mul_(1 - rate * WEIGHT_DECAY)
            weight.sub_(step.reshape(weight.shape), alpha=0.2 * rate * max(step.shape) ** 0.5)

    def _update_average(self) -> None:
        pull = max(0.08, 50 / (self.step + 40))
        averages, currents = self.average.state_dict(), self.network.state_dict()
        for name, average in averages.items():
            if average.is_floating_point():
                average.lerp_(currents[name], pull)

    def _parts(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("network", "average", "momenta", "adam")}

    def _save(self) -> None:
        state = {name: part.state_dict() for name, part in self._parts().items()}
        partial = self.checkpoint.with_suffix(".partial")
        torch.save(state | {"step": self.step}, partial)
        partial.replace(self.checkpoint)


def _orthogonal(matrix: Tensor) -> Tensor:
    """Newton-Schulz iterations, which bring every singular value near to one."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    x: Tensor = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x
