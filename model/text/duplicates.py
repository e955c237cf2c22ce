"""Which of the copies of an article is kept."""

import datetime as dt
import hashlib
import itertools
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

from chronoglot.schemas.articles import Article, LeftOut, Omission

_UNDATED = dt.date.max.toordinal() + 1
_UNTIMED = 1 << 40

Kept = TypeVar("Kept")


def fingerprint(article: Article) -> str:
    """Equal for articles whose text differs only in case, spacing or Unicode form."""
    text = unicodedata.normalize("NFC", article.text.strip() or article.title).lower()
    return hashlib.blake2b("".join(text.split()).encode(), digest_size=16).hexdigest()


def content_digest(article: Article) -> str:
    """Equal for articles that give the same tagged sentences."""
    parts = (str(article.date), article.language, str(len(article.title)), article.title)
    content = "\0".join((*parts, article.text)).encode()
    return hashlib.blake2b(content, digest_size=16).hexdigest()


class Header(NamedTuple):
    """All of an article but its text. The least comes first."""

    day: int
    second: int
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
    extra: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, article: Article) -> "Header":
        day = article.date.toordinal() if article.date else _UNDATED
        second = int(article.time.timestamp()) if article.time else _UNTIMED
        names = (article.id, article.language, article.title, article.url, article.outlet)
        place = (article.file, len(article.position), article.position)
        has_words = any(map(str.isalpha, itertools.chain(article.text, article.title)))
        text = (has_words, article.topic, fingerprint(article), len(article.text))
        extra = tuple(article.extra.items())
        digest = content_digest(article)
        return cls._make((day, second, not article.url, *names, digest, *place, *text, extra))

    def left_out(self, reason: str, kind: Omission) -> LeftOut:
        return LeftOut(self.file, self.position, reason, kind, self.topic)

    def with_text(self, text: str) -> Article:
        return Article(
            text=text,
            id=self.id,
            date=self.date,
            language=self.language,
            title=self.title,
            url=self.url,
            topic=self.topic,
            file=self.file,
            position=self.position,
            outlet=self.outlet,
            extra=dict(self.extra),
            time=self.time,
        )

    @property
    def date(self) -> dt.date | None:
        return None if self.day == _UNDATED else dt.date.fromordinal(self.day)

    @property
    def time(self) -> dt.datetime | None:
        return None if self.second == _UNTIMED else dt.datetime.fromtimestamp(self.second, dt.UTC)


def first_copy(copies: Iterable[tuple[Header, Kept]]) -> Iterator[Kept | LeftOut]:
    """What comes with the earliest copy, and why the others go."""
    (first, kept), *others = ordered = sorted(copies, key=lambda copy: copy[0])
    if not first.has_words:
        yield from (each.left_out("it has no words", "filtered") for each, _ in ordered)
        return
    yield kept
    for other, _ in others:
        yield other.left_out(f"same text as {first.id}", "duplicate")
