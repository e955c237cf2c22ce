"""A training run: from pairs to a checkpoint folder, resuming whatever that folder holds."""

import dataclasses
import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import msgspec
import torch

from chronoglot.model.cgs.checkpoint import join, save_checkpoint
from chronoglot.model.cgs.checkpoint_files import (
    MANIFEST,
    read_file,
)
from chronoglot.model.cgs.encoder_input import Example, encode_source, encode_summary
from chronoglot.model.cgs.joined import JoinedNetwork
from chronoglot.model.cgs.network import Network
from chronoglot.model.cgs.start import Corpus, Update, own_model, pair_graphs, study_pairs
from chronoglot.model.cgs.trainer import Trainer
from chronoglot.schemas.checkpoints import CheckpointRef, Manifest, Recipe
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.files import Folder
from chronoglot.schemas.summaries import Pair

RECIPE = "training/recipe.json"
STATE = "training/state.safetensors"


def train_checkpoint(
    corpus: Corpus,
    recipe: Recipe,
    output: str,
    device: str = "cpu",
    start: CheckpointRef | None = None,
    report: Callable[[Update], None] = lambda update: None,
) -> dict[int, float]:
    """Leaves the weights with the lowest validation loss in `output`, and gives each step's.

    With `start`, that checkpoint's weights, vocabulary and lexicon are fine-tuned.
    """
    corpus = Corpus(_in_order(corpus.training), _in_order(corpus.validation), corpus.parallel)
    _claim(output, _identity(corpus, recipe, start))
    resuming = Folder(output).exists(STATE)
    torch.manual_seed(recipe.schedule.seed)
    manifest = msgspec.convert(recipe, Manifest, from_attributes=True)
    pairs, vocabulary = [*corpus.training, *corpus.validation], None
    graphs = pair_graphs(pairs, manifest, output, report)
    network: Network | JoinedNetwork
    if recipe.backbone:
        network = join(manifest, start, device, recipe.precision)
        if recipe.schedule.frozen or not recipe.architecture.rank:
            network.freeze()
        examples: Sequence[Any] = study_pairs(pairs, graphs, network, report)
    else:
        vocabulary, network = own_model(corpus, recipe, output * resuming, start, report)
        manifest = dataclasses.replace(manifest, architecture=network.shape)
        shape = network.shape
        examples = [
            Example(
                encode_source(graph, vocabulary, shape),
                encode_summary(pair.summary, vocabulary, shape),
            )
            for pair, graph in zip(pairs, graphs, strict=True)
        ]
    training, validation = examples[: len(corpus.training)], examples[len(corpus.training) :]

    trainer = Trainer(network.to(device), recipe.schedule, recipe.precision)
    earlier_steps = start.manifest.steps if start else 0

    def publish() -> None:
        best = dataclasses.replace(manifest, steps=earlier_steps + trainer.best_step)
        save_checkpoint(output, best, trainer.best_weights, vocabulary)

    def validate_and_save() -> float:
        loss = trainer.validate(validation)
        if trainer.best_step == trainer.step:
            publish()
        Folder(output).write(STATE, trainer.serialize())
        return loss

    steps = recipe.schedule.steps
    try:
        if resuming:
            trainer.restore(read_file(output, STATE))
        else:
            report(Update("Training", 0, steps, validation_loss=validate_and_save()))
        for loss in trainer.train(training):
            is_due = trainer.step % recipe.schedule.validate_every == 0 or trainer.step == steps
            validation_loss = validate_and_save() if is_due else None
            report(Update("Training", trainer.step, steps, loss, validation_loss))
    except torch.OutOfMemoryError as error:
        raise ChronoglotError(
            f"A batch of {recipe.schedule.batch_tokens} tokens does not fit in the GPU's memory. "
            "Train into a new folder with a lower --set batch_tokens=N."
        ) from error
    publish()
    return trainer.losses


def _in_order(pairs: Iterable[Pair]) -> list[Pair]:
    return sorted(pairs, key=lambda pair: (pair.text, pair.summary, pair.extract))


def _identity(corpus: Corpus, recipe: Recipe, start: CheckpointRef | None) -> dict[str, Any]:
    """What must be the same for a run to continue another. More steps may be asked for."""
    data = hashlib.sha256()
    for part in (corpus.training, corpus.validation):
        for pair in part:
            data.update(json.dumps([pair.text, pair.summary, pair.extract]).encode())
        data.update(b"\n")
    data.update(json.dumps(sorted(corpus.parallel)).encode())
    fields = dataclasses.asdict(recipe)
    settings = fields.pop("architecture") | fields.pop("schedule") | fields
    del settings["steps"]
    origin = {"data": data.hexdigest(), "start": start and start.manifest.fingerprint}
    return {"format": 2 if recipe.backbone else 1, **settings, **origin}


def _claim(output: str, identity: dict[str, Any]) -> None:
    if Folder(output).exists(RECIPE):
        earlier = json.loads(read_file(output, RECIPE))
        # A setting that an earlier release did not have was off.
        if changed := [k for k, x in identity.items() if (earlier.get(k) or 0) != (x or 0)]:
            raise InputError(
                f"{output} holds a training run that differs in: {', '.join(changed)}. "
                f"Repeat its settings to resume it (see {RECIPE}), or choose another --output."
            )
    elif Folder(output).exists(MANIFEST):
        raise InputError(
            f"{output} already holds a checkpoint. To fine-tune it, pass it as --from and choose "
            "another --output."
        )
    else:
        Folder(output).write(RECIPE, json.dumps(identity, indent=2).encode())
