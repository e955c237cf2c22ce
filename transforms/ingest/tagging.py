"""Date tagging."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

from chronoglot.model.dates import check_tagger, tagger_revision
from chronoglot.model.dates.tagging import Mentions, find_mentions, with_mentions
from chronoglot.schemas.articles import Document
from chronoglot.schemas.cache_rows import dated_key
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.cache.cache import Cache
from chronoglot.transforms.counters import flat_map_batches, map_all


@dataclass(eq=False)
class TagDates(Stage):
    """Fills in the days that each sentence of a `Document` mentions."""

    tagger: str = "builtin"
    store: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        check_tagger(self.tagger)

    def expand(self, documents: PCollection) -> PCollection:
        cache = Cache.of(self.store, "tag", Mentions, tagger_revision(self.tagger))
        return documents | flat_map_batches("", _tag_batch, self.tagger, cache)


def _tag_batch(documents: list[Document], tagger: str, cache: Cache) -> Iterator[Document]:
    found = cache.get(documents, lambda new: map_all("tag", find_mentions, new, tagger), _key)
    return map(with_mentions, documents, found)


def _key(document: Document) -> str:
    texts = (sentence.text for sentence in document.sentences)
    return dated_key("\0".join([document.language, *texts]), document.published)
