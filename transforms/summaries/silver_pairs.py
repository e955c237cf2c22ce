"""Training pairs made from unlabelled articles."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

from chronoglot.model.cgs.silver_pairs import cut_passages, translate_passages
from chronoglot.model.clues.extractors import load_extractor
from chronoglot.model.runtime.device import workers_device
from chronoglot.model.translation.translator import load_translator
from chronoglot.schemas.articles import Document
from chronoglot.schemas.checkpoints import PLAIN_CLUES
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.models import TranslationPlan
from chronoglot.schemas.summaries import Pair
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.counters import flat_map
from chronoglot.transforms.inference import RunModel
from chronoglot.transforms.summaries.articles import SENTENCES_AT_ONCE


@dataclass(eq=False)
class BuildSilverPairs(Stage):
    """`Document`s in, `Pair`s out: passages, and their AGC summaries translated into `target`."""

    plan: TranslationPlan
    target: str
    passage: int = 5
    """The most sentences in a passage."""
    sentences: int = 1
    device: str = "auto"
    accelerator: str = ""

    def expand(self, documents: PCollection) -> PCollection:
        check_lengths(self.passage, self.sentences)
        device = workers_device(self.device, self.accelerator)
        translate = RunModel(
            "translate",
            functools.partial(load_translator, self.plan, device),
            functools.partial(translate_passages, target=self.target),
            lambda pair: pair.extract.count("\n") + 1,
            SENTENCES_AT_ONCE,
            self.accelerator,
        )
        passages = documents | flat_map("passages", _cut_passages, self.passage, self.sentences)
        return passages | translate | flat_map("pairs", _drop_failed)


def check_lengths(passage: int, sentences: int) -> None:
    if not 1 <= sentences < passage:
        raise InputError(
            f"A passage of {passage} sentences cannot have a summary of {sentences}. "
            "Make --passage larger than --sentences."
        )


def _cut_passages(document: Document, passage: int, sentences: int) -> Iterator[Pair]:
    clues = load_extractor(PLAIN_CLUES, document.language)
    return cut_passages(document, clues, passage, sentences)


def _drop_failed(pair: Pair | None) -> list[Pair]:
    return [pair] if pair else []
