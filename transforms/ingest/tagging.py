"""Date tagging."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from chronoglot.model.dates import check_tagger, tagger_revision
from chronoglot.model.dates.tagging import Mentions, find_mentions, with_mentions
from chronoglot.schemas.articles import CLEANED, TAGGED, Document
from chronoglot.schemas.cache_rows import dated_key
from chronoglot.transforms.base import PCollection, Stage, WiringError, with_all
from chronoglot.transforms.batches import Batch, Unbatch, flat_map_batches
from chronoglot.transforms.cache.cache import Cache
from chronoglot.transforms.counters import map_all
from chronoglot.transforms.ingest.deferred import followed_by

_UNTAGGED = "documents whose dates are not tagged"


@dataclass(eq=False)
class TagDates(Stage):
    """Fills in the days that each sentence mentions."""

    takes, gives, follows = (Document,), Document, "CleanArticles()"

    tagger: str = "builtin"
    store: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        check_tagger(self.tagger)

    def expand(self, documents: PCollection) -> PCollection:
        revision = tagger_revision(self.tagger)
        cache = Cache.of(self.store, "tag", Mentions, revision)
        return (
            documents
            | flat_map_batches("batches", _tag_batch, self.tagger, revision, cache)
            | Unbatch()
        )


class RequireDates(Stage):
    """Fails the pipeline if nothing has tagged the documents. A user's own tagger will do."""

    def expand(self, documents: PCollection) -> PCollection:
        return documents | flat_map_batches("rank", _are_tagged) | with_all(_require)


def refuse_untagged(stage: Stage, documents: PCollection) -> None:
    """Before the pipeline runs, for documents that come straight from `CleanArticles`."""
    if getattr(documents, "is_untagged", False):
        raise stage.miswired(_UNTAGGED)


def _are_tagged(documents: Batch) -> Iterator[bool]:
    yield any(
        CLEANED not in each.steps or TAGGED in each.steps or any(s.mentions for s in each.sentences)
        for each in documents
    )


def _require(are_tagged: Sequence[bool]) -> None:
    if are_tagged and not any(are_tagged):
        raise WiringError(f"Days cannot be chosen from {_UNTAGGED}. Apply TagDates() first.")


def _tag_batch(documents: Batch, tagger: str, revision: str, cache: Cache) -> list[Batch]:
    def tag(some: Sequence[Document]) -> Iterator[Document]:
        found = cache.get(some, lambda new: map_all("tag", find_mentions, new, tagger), _key)
        return map(with_mentions, some, found)

    return [followed_by(documents, tag, revision)]


def _key(document: Document) -> str:
    texts = (sentence.text for sentence in document.sentences)
    return dated_key("\0".join([document.language, *texts]), document.published)
