"""A training run: from pairs to a checkpoint folder, resuming whatever that folder holds."""

import dataclasses
import gzip
import hashlib
import json
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from chronoglot.model.cgs.checkpoint import load_checkpoint, save_checkpoint
from chronoglot.model.cgs.checkpoint_files import (
    MANIFEST,
    VOCABULARY,
    CheckpointRef,
    has_file,
    read_file,
    write_file,
)
from chronoglot.model.cgs.encoder_input import Example, encode_source, encode_summary
from chronoglot.model.cgs.lexicon import learn_lexicon
from chronoglot.model.cgs.network import Network
from chronoglot.model.cgs.preparation import clues_for_model
from chronoglot.model.cgs.pretrained import pretrained_embeddings
from chronoglot.model.cgs.trainer import Trainer
from chronoglot.model.cgs.vocabulary import Vocabulary, learn_vocabulary
from chronoglot.model.clues.articles import article_text
from chronoglot.model.clues.graph import build_article_graph
from chronoglot.model.runtime.model_files import model_folder
from chronoglot.model.text.documents import clean_article
from chronoglot.schemas.articles import Article
from chronoglot.schemas.checkpoints import CHECKPOINT_FORMAT, Manifest, Recipe
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.summaries import ArticleClues, Pair

RECIPE = "training/recipe.json"
CLUES = "training/clues.json.gz"
STATE = "training/state.safetensors"
_OPENING_CHARACTERS = 400


@dataclass(frozen=True, slots=True)
class Corpus:
    training: Sequence[Pair]
    validation: Sequence[Pair]
    parallel: Sequence[tuple[str, str]] = ()
    """Sentences and their translations, for the lexicon."""


@dataclass(frozen=True, slots=True)
class Update:
    """How far a stage has come."""

    stage: str
    done: int = 0
    total: int = 0
    loss: float | None = None
    validation_loss: float | None = None


@dataclass(frozen=True, slots=True)
class Outcome:
    manifest: Manifest
    losses: dict[int, float]
    """Validation loss by step."""
    resumed_at: int


def train_checkpoint(
    corpus: Corpus,
    recipe: Recipe,
    output: str,
    device: str = "cpu",
    start: CheckpointRef | None = None,
    report: Callable[[Update], None] = lambda update: None,
) -> Outcome:
    """Leaves the weights with the lowest validation loss in `output`.

    With `start`, that checkpoint's weights, vocabulary and lexicon are fine-tuned.
    """
    corpus = Corpus(_in_order(corpus.training), _in_order(corpus.validation), corpus.parallel)
    _claim(output, _identity(corpus, recipe, start))
    resuming = has_file(output, STATE)
    torch.manual_seed(recipe.schedule.seed)
    if resuming:
        vocabulary = Vocabulary(read_file(output, VOCABULARY))
        network = Network(dataclasses.replace(recipe.architecture, vocabulary=len(vocabulary)))
    elif start:
        previous = load_checkpoint(start)
        vocabulary, network = previous.vocabulary, Network(recipe.architecture)
        network.load_state_dict(previous.network.state_dict())
    else:
        vocabulary, network = _new_model(corpus, recipe, report)
    manifest = Manifest(
        source_language=recipe.source_language,
        target_language=recipe.target_language,
        architecture=network.shape,
        clue_extractor=recipe.clue_extractor,
    )
    examples = _examples(
        [*corpus.training, *corpus.validation], manifest, vocabulary, output, report
    )
    training, validation = examples[: len(corpus.training)], examples[len(corpus.training) :]

    trainer = Trainer(network.to(device), recipe.schedule, recipe.precision)
    earlier_steps = start.manifest.steps if start else 0

    def publish() -> Manifest:
        best = dataclasses.replace(manifest, steps=earlier_steps + trainer.best_step)
        return save_checkpoint(output, best, trainer.best_weights, vocabulary)

    def validate_and_save() -> float:
        loss = trainer.validate(validation)
        if trainer.best_step == trainer.step:
            publish()
        write_file(output, STATE, trainer.serialize())
        return loss

    steps = recipe.schedule.steps
    try:
        if resuming:
            trainer.restore(read_file(output, STATE))
        else:
            report(Update("Training", 0, steps, validation_loss=validate_and_save()))
        resumed_at = trainer.step
        for loss in trainer.train(training):
            is_due = trainer.step % recipe.schedule.validate_every == 0 or trainer.step == steps
            validation_loss = validate_and_save() if is_due else None
            report(Update("Training", trainer.step, steps, loss, validation_loss))
    except torch.OutOfMemoryError as error:
        raise ChronoglotError(
            f"A batch of {recipe.schedule.batch_tokens} tokens does not fit in the GPU's memory. "
            "Train into a new folder with a lower --set batch_tokens=N."
        ) from error
    return Outcome(publish(), trainer.losses, resumed_at)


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
    return {"format": CHECKPOINT_FORMAT, **settings, **origin}


def _claim(output: str, identity: dict[str, Any]) -> None:
    if has_file(output, RECIPE):
        earlier = json.loads(read_file(output, RECIPE))
        if changed := [name for name, value in identity.items() if earlier.get(name) != value]:
            raise InputError(
                f"{output} holds a training run that differs in: {', '.join(changed)}. "
                f"Repeat its settings to resume it (see {RECIPE}), or choose another --output."
            )
    elif has_file(output, MANIFEST):
        raise InputError(
            f"{output} already holds a checkpoint. To fine-tune it, pass it as --from and choose "
            "another --output."
        )
    else:
        write_file(output, RECIPE, json.dumps(identity, indent=2).encode())


def _new_model(
    corpus: Corpus, recipe: Recipe, report: Callable[[Update], None]
) -> tuple[Vocabulary, Network]:
    report(Update("Learning the vocabulary"))
    vocabulary = learn_vocabulary(
        (pair.text for pair in corpus.training),
        (pair.summary for pair in corpus.training),
        recipe.architecture.vocabulary,
    )
    shape = dataclasses.replace(recipe.architecture, vocabulary=len(vocabulary))
    network = Network(shape)
    if shape.parts.lexicon:
        report(Update("Learning the lexicon"))
        parallel = parallel_text(corpus, recipe)
        # The aligner reads a bounded amount, which should be a fair sample.
        random.Random(recipe.schedule.seed).shuffle(parallel)
        encoded = ((vocabulary.encode(a), vocabulary.encode(b)) for a, b in parallel)
        lexicon = learn_lexicon(encoded, shape.vocabulary, shape.candidates)
        network.candidates.copy_(torch.from_numpy(lexicon.candidates))
        network.chances.copy_(torch.from_numpy(lexicon.chances))
    if recipe.embeddings:
        report(Update(f"Reading the embeddings of {recipe.embeddings.name}"))
        weight = network.embedding.weight
        weight.data = pretrained_embeddings(model_folder(recipe.embeddings), vocabulary, weight)
    return vocabulary, network


def parallel_text(corpus: Corpus, recipe: Recipe) -> list[tuple[str, str]]:
    """The parallel text given, and the pairs' extracts with their translations.

    Failing both, a text's opening says much of what its summary does. Within one language nothing
    is aligned, and the lexicon copies.
    """
    found = {(pair.extract, pair.summary) for pair in corpus.training if pair.extract}
    found.update(corpus.parallel)
    if not found and recipe.source_language != recipe.target_language:
        found = {(pair.text[:_OPENING_CHARACTERS], pair.summary) for pair in corpus.training}
    return sorted(found)


def _examples(
    pairs: Sequence[Pair],
    manifest: Manifest,
    vocabulary: Vocabulary,
    output: str,
    report: Callable[[Update], None],
) -> list[Example]:
    """Clues are kept in the folder, because spaCy can take hours to find them again."""
    language, shape = manifest.source_language, manifest.architecture
    if has_file(output, CLUES):
        found = json.loads(gzip.decompress(read_file(output, CLUES)))
    else:
        found = []
        for pair in pairs:
            document = clean_article(Article(text=pair.text, language=language))
            article = clues_for_model(article_text(document), manifest)
            found.append((article.sentences, article.clues))
            report(Update("Finding clues", len(found), len(pairs)))
        write_file(output, CLUES, gzip.compress(json.dumps(found).encode(), 1))
    examples = []
    for pair, (sentences, clues) in zip(pairs, found, strict=True):
        graph = build_article_graph(
            ArticleClues(
                article_id="", language=language, sentences=tuple(sentences), clues=tuple(clues)
            )
        )
        summary = encode_summary(pair.summary, vocabulary, shape)
        examples.append(Example(encode_source(graph, vocabulary, shape), summary))
        report(Update("Building graphs", len(examples), len(pairs)))
    return examples
