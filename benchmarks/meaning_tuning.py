"""Tunes the entailment model on meaning_pairs.py, and writes what it has learned.

python benchmarks/meaning_tuning.py model/faithfulness/data/tuning.safetensors

Low-rank updates to the upper layers learn whether the second text of a pair follows from the first.
A new head learns which tokens of either text have no counterpart in the other. It takes bfloat16,
and a processor that has it.
"""

import argparse
import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from meaning_pairs import ADDED, Filled, Template, fill, read_templates
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch.nn import functional

from chronoglot.model.faithfulness.deberta import HEADS, LAYERS, WIDTH, position_buckets
from chronoglot.model.faithfulness.entailment_model import FAULTS, resolve_entailment_model
from chronoglot.model.runtime.model_files import model_folder
from chronoglot.schemas.warnings import Concern

RANK, FIRST_TUNED_LAYER = 8, 4
LINEARS = (
    *(f"attention.self.{name}_proj" for name in ("query", "key", "value")),
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)
LEARNING_RATE, WARM_UP_STEPS = 9e-4, 20
TEMPLATES_A_STEP = 4
SHARE_IN_ENGLISH = 0.08
# The kinds that the untuned model sees least are drawn more often.
KIND_WEIGHTS = {"r": 3.0, "h": 2.0, "m": 1.5, "k": 1.3}
FAULT_OF_KIND = {"h": Concern.HEDGE, "m": Concern.PLAN, "r": Concern.WHO}


class Example(NamedTuple):
    premise: Filled
    hypothesis: Filled
    changed: str = ""
    """The letter of the slots that differ."""
    is_false: bool = False


def examples_of(template: Template, rng: random.Random) -> Iterator[Example]:
    """A true pair and a false one that differ in one slot, so that the slot is what is learned."""
    sides = [template.original, template.english]
    rng.shuffle(sides)
    if rng.random() < SHARE_IN_ENGLISH:
        sides = [template.english, template.english]
    letters = list(template.sizes())
    [letter] = rng.choices(letters, [KIND_WEIGHTS.get(each, 1.0) for each in letters])
    stated = template.choose(rng)
    if letter == ADDED:
        stated[ADDED] = 1
    premise = fill(sides[0], stated, rng)
    if stated.get(ADDED) == 0 and rng.random() < 0.5:
        # What leaves a clause out still follows, though the clause has no counterpart.
        yield Example(premise, fill(sides[1], stated | {ADDED: 1}, rng), ADDED)
    else:
        yield Example(premise, fill(sides[1], stated, rng))
    yield Example(premise, fill(sides[1], template.change(stated, letter, rng), rng), letter, True)


class Network(torch.nn.Module):
    """DeBERTa-v3 as deberta_conversion.py runs it. transformers would project all 512 positions."""

    def __init__(self, weights: dict[str, torch.Tensor]) -> None:
        super().__init__()
        self.fixed = {
            name.removeprefix("deberta."): weights.pop(name).bfloat16() for name in list(weights)
        }
        self.tuned = {
            "doubt.weight": torch.zeros(1 + len(FAULTS), WIDTH),
            "doubt.bias": torch.tensor([-3.0] + [0.0] * len(FAULTS)),
        }
        for layer in range(FIRST_TUNED_LAYER, LAYERS):
            for name in (f"encoder.layer.{layer}.{each}" for each in LINEARS):
                outputs, inputs = self.fixed[f"{name}.weight"].shape
                self.tuned[f"{name}.down"] = torch.randn(RANK, inputs) / inputs**0.5
                self.tuned[f"{name}.up"] = torch.zeros(outputs, RANK)
        for tensor in self.tuned.values():
            tensor.requires_grad_()

    def forward(self, ids: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The log odds that each pair is false, and for each token those and its faults."""
        buckets = torch.from_numpy(position_buckets(ids.shape[1]))
        positions = self.fixed["encoder.rel_embeddings.weight"][buckets.min() : buckets.max() + 1]
        positions = self._norm("encoder", positions[None])
        buckets = (buckets - buckets.min()).expand(len(ids), HEADS, -1, -1)
        padding = (ids == 0)[:, None, None, :] * -1e4
        states = self._norm("embeddings", self.fixed["embeddings.word_embeddings.weight"][ids])
        for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
            heard = self._attend(f"{layer}.attention.self", states, positions, buckets, padding)
            heard = self._linear(f"{layer}.attention.output.dense", heard)
            states = self._norm(f"{layer}.attention.output", states + heard)
            wide = functional.gelu(self._linear(f"{layer}.intermediate.dense", states))
            states = self._norm(
                f"{layer}.output", states + self._linear(f"{layer}.output.dense", wide)
            )
        pooled = functional.gelu(self._linear("pooler.dense", states[:, 0]))
        labels = self._linear("classifier", pooled).float()
        tokens = functional.linear(
            states.float(), self.tuned["doubt.weight"], self.tuned["doubt.bias"]
        )
        return labels[:, 1:].logsumexp(-1) - labels[:, 0], tokens

    def _attend(
        self,
        name: str,
        states: torch.Tensor,
        positions: torch.Tensor,
        buckets: torch.Tensor,
        padding: torch.Tensor,
    ) -> torch.Tensor:
        def heads(kind: str, inputs: torch.Tensor) -> torch.Tensor:
            projected = self._linear(f"{name}.{kind}_proj", inputs)
            return projected.unflatten(-1, (HEADS, -1)).transpose(1, 2).float()

        query, key = heads("query", states), heads("key", states)
        scores = query @ key.mT
        scores = scores + (query @ heads("key", positions).mT).gather(-1, buckets)
        scores = scores + (key @ heads("query", positions).mT).gather(-1, buckets.mT).mT
        shares = (scores / (3 * WIDTH / HEADS) ** 0.5 + padding).softmax(-1)
        return (shares @ heads("value", states)).transpose(1, 2).flatten(2).bfloat16()

    def _linear(self, name: str, inputs: torch.Tensor) -> torch.Tensor:
        outputs = functional.linear(
            inputs, self.fixed[f"{name}.weight"], self.fixed[f"{name}.bias"]
        )
        if f"{name}.up" not in self.tuned:
            return outputs
        down, up = (self.tuned[f"{name}.{part}"].bfloat16() for part in ("down", "up"))
        return outputs + inputs @ down.T @ up.T

    def _norm(self, name: str, inputs: torch.Tensor) -> torch.Tensor:
        weight, bias = (self.fixed[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(inputs, (WIDTH,), weight, bias, 1e-7)


def loss_of(network: Network, tokenizer: Tokenizer, batch: list[Example]) -> torch.Tensor:
    encodings = tokenizer.encode_batch([(e.premise.text, e.hypothesis.text) for e in batch])
    # By example, side and token.
    judged = torch.tensor(
        [[[s == side for s in e.sequence_ids] for side in (0, 1)] for e in encodings]
    )
    wrong = torch.zeros_like(judged)
    for row, (example, encoding) in enumerate(zip(batch, encodings, strict=True)):
        starts, ends = torch.tensor(encoding.offsets).T
        for side, filled in enumerate((example.premise, example.hypothesis)):
            for start, end in filled.spans[example.changed]:
                wrong[row, side] |= (starts < end) & (ends > start) & judged[row, side]
    pairs, outputs = network(torch.tensor([each.ids for each in encodings]))
    tokens, faults = outputs[:, None, :, 0].expand_as(wrong), outputs[..., 1:]
    entropy = functional.binary_cross_entropy_with_logits
    is_false = torch.tensor([each.is_false for each in batch]).float()
    loss = entropy(pairs, 0.02 + 0.96 * is_false)
    # A slot holds right words too, so only its most doubted token need be doubted.
    has_wrong = wrong.any(2)
    worst = tokens.masked_fill(~torch.where(has_wrong[..., None], wrong, judged), -30).amax(2)
    loss = loss + 1.5 * entropy(worst, 0.02 + 0.96 * has_wrong.float())
    loss = loss + 2 * entropy(tokens[judged], wrong[judged].float())
    blamed = wrong.any(1)
    kinds = [FAULTS.index(FAULT_OF_KIND.get(each.changed, Concern.MEANING)) for each in batch]
    expected = torch.tensor(kinds)[:, None].expand_as(blamed)
    misnamed = functional.cross_entropy(faults[blamed], expected[blamed], reduction="sum")
    return loss + 0.3 * misnamed / blamed.sum().clamp(min=1)


def batches(rng: random.Random) -> Iterator[list[Example]]:
    """Templates of about one length go together, which saves padding."""
    templates = read_templates(held_out=False)
    while True:
        groups = [list(examples_of(each, rng)) for each in templates]
        groups.sort(key=lambda group: _length(group[0]) * rng.uniform(0.9, 1.1))
        starts = list(range(0, len(groups), TEMPLATES_A_STEP))
        rng.shuffle(starts)
        for start in starts:
            yield [each for group in groups[start : start + TEMPLATES_A_STEP] for each in group]


def _length(example: Example) -> int:
    return len((example.premise.text + example.hypothesis.text).encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--steps", type=int, default=750)
    args = parser.parse_args()

    torch.manual_seed(0)
    folder = model_folder(resolve_entailment_model())
    network = Network(load_file(folder / "model.safetensors"))
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    # Few shapes, since oneDNN prepares a kernel for each.
    tokenizer.enable_padding(pad_to_multiple_of=8)
    optimizer = torch.optim.AdamW(network.tuned.values(), LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / WARM_UP_STEPS, 1 - step / args.steps)
    )
    losses = []
    for step, batch in zip(range(1, args.steps + 1), batches(random.Random(0)), strict=False):
        loss = loss_of(network, tokenizer, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(list(network.tuned.values()), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        losses.append(loss.item())
        if step % 50 == 0 or step == args.steps:
            print(
                f"{step}: {np.mean(losses[-50:]):.3f}, {time.process_time():.0f} CPU s", flush=True
            )
            save_file({name: t.detach().half() for name, t in network.tuned.items()}, args.output)


if __name__ == "__main__":
    main()
