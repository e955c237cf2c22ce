"""Documents that are made only when a step looks at them.

A night's job wants only the excerpts of old articles. It finds those in the store by their
headers, and so never loads their whole texts or sentences.
"""

import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from chronoglot.model.text.duplicates import Header
from chronoglot.schemas.articles import Document
from chronoglot.schemas.cache_rows import dated_key
from chronoglot.transforms.batches import Batch
from chronoglot.transforms.cache.cache import Cache
from chronoglot.transforms.exports.escaping import site_name

Step = Callable[[Sequence[Document]], Iterable[Document]]


@dataclass(frozen=True)
class DeferredDocuments(Batch):
    headers: Sequence[Header]
    make: Callable[[Sequence[Header]], Sequence[Document]]
    recipe: str = ""
    """All that `make` depends on, but for the articles."""

    def __len__(self) -> int:
        return len(self.headers)

    @functools.cached_property
    def records(self) -> list[Document]:
        return list(self.make(self.headers))

    def __reduce__(self) -> tuple[object, ...]:
        return Batch, (self.records,)

    def stored_in(self, cache: Cache) -> "DeferredDocuments":
        """The same documents, of which only those that `cache` lacks will be made."""

        def key(header: Header) -> str:
            return dated_key(self.recipe + header.digest, header.date)

        def look_up(headers: Sequence[Header]) -> list[Document]:
            return list(map(_in_place_of, headers, cache.get(headers, self.make, key)))

        return DeferredDocuments(self.headers, look_up, self.recipe + cache.table)


def followed_by(documents: Batch, step: Step, recipe: str = "") -> Batch:
    """The documents after `step`, which is put off too if they are."""
    if not isinstance(documents, DeferredDocuments):
        return Batch(step(documents))
    make = documents.make
    return DeferredDocuments(
        documents.headers, lambda headers: list(step(make(headers))), documents.recipe + recipe
    )


def _in_place_of(header: Header, document: Document) -> Document:
    """A stored document may have been made from another copy of the text."""
    return replace(
        document,
        id=header.id or header.fingerprint,
        outlet=header.outlet or site_name(header.url),
        topic=header.topic,
        url=header.url,
        file=header.file,
        position=header.position,
        extra=dict(header.extra),
        time=header.time,
    )
