"""The networks and examples that a training run starts from."""

import dataclasses
import gzip
import json
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import torch

from chronoglot.model.cgs.checkpoint import load_checkpoint
from chronoglot.model.cgs.checkpoint_files import VOCABULARY, read_file
from chronoglot.model.cgs.joined import JoinedNetwork, Studied
from chronoglot.model.cgs.lexicon import learn_lexicon
from chronoglot.model.cgs.network import Network
from chronoglot.model.cgs.preparation import clues_for_model
from chronoglot.model.cgs.pretrained import pretrained_embeddings
from chronoglot.model.cgs.vocabulary import Vocabulary, learn_vocabulary
from chronoglot.model.clues.articles import article_text
from chronoglot.model.clues.graph import build_article_graph
from chronoglot.model.runtime.model_files import model_folder
from chronoglot.model.text.documents import clean_article
from chronoglot.schemas.articles import Article
from chronoglot.schemas.checkpoints import CheckpointRef, Manifest, Recipe
from chronoglot.schemas.files import Folder
from chronoglot.schemas.summaries import ArticleClues, ArticleGraph, Pair

CLUES = "training/clues.json.gz"
_OPENING_CHARACTERS = 400
_STUDIED_AT_ONCE = 8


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


def own_model(
    corpus: Corpus,
    recipe: Recipe,
    resumed: str,
    start: CheckpointRef | None,
    report: Callable[[Update], None],
) -> tuple[Vocabulary, Network]:
    if resumed:
        vocabulary = Vocabulary(read_file(resumed, VOCABULARY))
        return vocabulary, Network(
            dataclasses.replace(recipe.architecture, vocabulary=len(vocabulary))
        )
    if start:
        previous, network = load_checkpoint(start), Network(recipe.architecture)
        network.load_state_dict(previous.network.state_dict())
        return previous.vocabulary, network
    return _new_model(corpus, recipe, report)


def study_pairs(
    pairs: Sequence[Pair],
    graphs: Iterable[ArticleGraph],
    network: JoinedNetwork,
    report: Callable[[Update], None],
) -> list[Studied]:
    read = [(network.read(graph), pair.summary) for pair, graph in zip(pairs, graphs, strict=True)]
    order = sorted(range(len(read)), key=lambda place: read[place][0].length)
    studied: dict[int, Studied] = {}
    for first in range(0, len(order), _STUDIED_AT_ONCE):
        places = order[first : first + _STUDIED_AT_ONCE]
        studied.update(zip(places, network.study([read[n] for n in places]), strict=True))
        report(Update("Running the backbone", len(studied), len(read)))
    return [studied[place] for place in range(len(read))]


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
        candidates, chances = learn_lexicon(encoded, shape.vocabulary, shape.candidates)
        network.candidates.copy_(torch.from_numpy(candidates))
        network.chances.copy_(torch.from_numpy(chances))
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


def pair_graphs(
    pairs: Sequence[Pair],
    manifest: Manifest,
    output: str,
    report: Callable[[Update], None],
) -> Iterator[ArticleGraph]:
    """Clues are kept in the folder, because spaCy can take hours to find them again."""
    language = manifest.source_language
    if Folder(output).exists(CLUES):
        found = json.loads(gzip.decompress(read_file(output, CLUES)))
    else:
        found = []
        for pair in pairs:
            document = clean_article(Article(text=pair.text, language=language))
            article = clues_for_model(article_text(document), manifest)
            found.append((article.sentences, article.clues))
            report(Update("Finding clues", len(found), len(pairs)))
        Folder(output).write(CLUES, gzip.compress(json.dumps(found).encode(), 1))
    for done, (sentences, clues) in enumerate(found, 1):
        article = ArticleClues(
            article_id="", language=language, sentences=tuple(sentences), clues=tuple(clues)
        )
        yield build_article_graph(article)
        report(Update("Building graphs", done, len(pairs)))
