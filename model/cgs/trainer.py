"""The training loop. Batches and dropout follow from the step's number, so resuming is exact."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from chronoglot.model.cgs.batches import batch_by_tokens
from chronoglot.model.cgs.joined import JoinedNetwork
from chronoglot.model.cgs.network import Network
from chronoglot.schemas.checkpoints import Precision, Schedule
from chronoglot.schemas.errors import ChronoglotError

_ADAM_BETAS, _ADAM_EPSILON = (0.9, 0.998), 1e-9
_LARGEST_GRADIENT_NORM = 1.0
_REPEATABLE_ATTENTION = {
    "cpu": [SDPBackend.FLASH_ATTENTION, SDPBackend.MATH],
    "cuda": [SDPBackend.MATH],
}


def learning_rate(step: int, schedule: Schedule) -> float:
    """The rate of the `step`th update, counted from 1."""
    share = min(step / schedule.warmup, math.sqrt(schedule.warmup / step))
    if schedule.cooldown:
        share *= min(1, (schedule.steps - step + 1) / (schedule.cooldown * schedule.steps))
    return schedule.learning_rate * share


@dataclass
class Trainer:
    network: Network | JoinedNetwork
    schedule: Schedule
    precision: Precision = "fp32"
    step: int = 0
    losses: dict[int, float] = field(default_factory=dict)
    """Validation loss by step, in nats per token."""
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.optimizer = torch.optim.Adam(
            self.network.parameters(), betas=_ADAM_BETAS, eps=_ADAM_EPSILON, fused=True
        )

    @property
    def best_step(self) -> int:
        return min(self.losses, key=self.losses.__getitem__)

    def train(self, examples: Sequence[Any]) -> Iterator[float]:
        """Makes the remaining updates, and yields the loss of each."""
        for batch in self._remaining_batches(examples):
            self.step += 1
            torch.manual_seed(self.schedule.seed * 2**32 + self.step)
            self.network.train()
            self.optimizer.zero_grad()
            # The fused attention kernels of a GPU add gradients up in no fixed order.
            with sdpa_kernel(_REPEATABLE_ATTENTION[self.network.device.type]):
                loss = -self._log_likelihood(batch).mean()
            loss.backward()  # type: ignore[no-untyped-call]
            norm = torch.nn.utils.clip_grad_norm_(self.network.parameters(), _LARGEST_GRADIENT_NORM)
            if not norm.isfinite():
                raise ChronoglotError(
                    f"Training diverged at step {self.step}. Start again with a lower "
                    "--set learning_rate=RATE."
                )
            for group in self.optimizer.param_groups:
                group["lr"] = learning_rate(self.step, self.schedule)
            self.optimizer.step()
            yield loss.item()

    @torch.no_grad()
    def validate(self, examples: Sequence[Any]) -> float:
        """Records the loss, and keeps the weights if it is the lowest so far."""
        self.network.eval()
        total = 0.0
        for batch in batch_by_tokens(
            examples, self.schedule.batch_tokens, np.random.default_rng(0)
        ):
            total -= self._log_likelihood([examples[index] for index in batch]).sum().item()
        self.losses[self.step] = total / sum(len(example.summary) for example in examples)
        if self.best_step == self.step:
            weights = self.network.state_dict()
            self.best_weights = {name: x.to("cpu", copy=True) for name, x in weights.items()}
        return self.losses[self.step]

    def serialize(self) -> bytes:
        """Everything that changes in training, as one safetensors file."""
        tensors = {f"weights/{name}": x for name, x in self.network.state_dict().items()}
        tensors |= {f"best/{name}": x for name, x in self.best_weights.items()}
        for index, moments in self.optimizer.state_dict()["state"].items():
            tensors |= {f"adam/{index}/{name}": x for name, x in moments.items()}
        progress = json.dumps([self.step, list(self.losses.items())]).encode()
        tensors["progress"] = torch.frombuffer(bytearray(progress), dtype=torch.uint8)
        return safetensors.torch.save({name: x.cpu() for name, x in tensors.items()})

    def restore(self, serialized: bytes) -> None:
        tensors = safetensors.torch.load(serialized)

        def under(prefix: str) -> dict[str, Tensor]:
            return {
                name.removeprefix(prefix): x.clone()
                for name, x in tensors.items()
                if name.startswith(prefix)
            }

        self.step, losses = json.loads(tensors["progress"].numpy().tobytes())
        self.losses = dict(losses)
        self.best_weights = under("best/")
        self.network.load_state_dict(under("weights/"))
        state = self.optimizer.state_dict()
        moments = {index: under(f"adam/{index}/") for index in state["param_groups"][0]["params"]}
        self.optimizer.load_state_dict(state | {"state": {i: m for i, m in moments.items() if m}})

    def _remaining_batches(self, examples: Sequence[Any]) -> Iterator[list[Any]]:
        epoch = passed = 0
        while passed < self.schedule.steps:
            random = np.random.default_rng([self.schedule.seed, epoch])
            for batch in batch_by_tokens(examples, self.schedule.batch_tokens, random):
                if self.step <= passed < self.schedule.steps:
                    yield [examples[index] for index in batch]
                passed += 1
            epoch += 1

    def _log_likelihood(self, batch: Sequence[Any]) -> Tensor:
        with torch.autocast(self.network.device.type, torch.bfloat16, self.precision == "bf16"):
            return self.network.likelihoods(batch)
