"""Low-rank updates to a backbone's linear layers (Hu et al., "LoRA", 2021)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

_SCALE = 2.0


class LowRankUpdates(nn.ModuleList):
    """Each adds to its layer's output, and starts at zero. The layers are not its parameters."""

    def __init__(self, layers: Sequence[nn.Linear], rank: int) -> None:
        super().__init__(_Update(layer, rank) for layer in layers)

    def merge(self) -> None:
        """Add them to the layers' own weights, after which they cost no time and learn no more."""
        for update in self.requires_grad_(False):
            assert isinstance(update, _Update)
            update.merge()


class _Update(nn.Module):
    def __init__(self, layer: nn.Linear, rank: int) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(rank, layer.in_features) * layer.in_features**-0.5)
        self.up = nn.Parameter(torch.zeros(layer.out_features, rank))
        self._weight, self._hook = layer.weight.data, layer.register_forward_hook(self._add)

    def merge(self) -> None:
        self._hook.remove()
        self._weight.add_(self.up @ self.down, alpha=_SCALE)
        del self._weight

    def _add(self, _: nn.Module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
        narrow = inputs[0].flatten(0, -2) @ self.down.T.to(output.dtype)
        rows = output.flatten(0, -2).addmm(narrow, self.up.T.to(output.dtype), alpha=_SCALE)
        return rows.view_as(output)
