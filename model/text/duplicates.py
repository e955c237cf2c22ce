"""Which of the copies of an article is kept."""

import datetime as dt
import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

from chronoglot.model.text.documents import content_digest, fingerprint
from chronoglot.schemas.articles import Article, LeftOut

_UNDATED = dt.date.max.toordinal() + 1

Kept = TypeVar("Kept")


class Copy(NamedTuple):
    """All of an article but its text. The least comes first."""

    day: int
    lacks_url: bool
    id: str
    language: str
    title: str
    url: str
    outlet: str
    digest: str
    file: str
    position_length: int
    position: str
    has_words: bool
    topic: str
    fingerprint: str
    characters: int

    @classmethod
    def of(cls, article: Article) -> "Copy":
        day = article.date.toordinal() if article.date else _UNDATED
        names = (article.id, article.language, article.title, article.url, article.outlet)
        place = (article.file, len(article.position), article.position)
        has_words = any(map(str.isalpha, itertools.chain(article.text, article.title)))
        text = (has_words, article.topic, fingerprint(article), len(article.text))
        return cls._make((day, not article.url, *names, content_digest(article), *place, *text))

    @property
    def date(self) -> dt.date | None:
        return None if self.day == _UNDATED else dt.date.fromordinal(self.day)


def first_copy(copies: Iterable[tuple[Copy, Kept]]) -> Iterator[Kept | LeftOut]:
    """What comes with the earliest copy, and why the others go."""
    (first, kept), *others = ordered = sorted(copies, key=lambda copy: copy[0])
    if not first.has_words:
        yield from (LeftOut(c.file, c.position, "it has no words", "filtered") for c, _ in ordered)
        return
    yield kept
    for other, _ in others:
        yield LeftOut(other.file, other.position, f"same text as {first.id}", "duplicate")
