"""Which of the copies of an article is kept."""

import datetime as dt
import hashlib
import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

from chronoglot.model.text.addresses import public_address, without_credentials
from chronoglot.model.text.stubs import may_be_a_stub
from chronoglot.model.text.versions import Version, sketch_of
from chronoglot.schemas.articles import Article, LeftOut, Omission

_UNDATED = dt.date.max.toordinal() + 1
_UNTIMED = 1 << 40
_EPOCH, _DAY = dt.date(1970, 1, 1).toordinal(), 86_400
_LONGEST_LONE_STUB = 300

Kept = TypeVar("Kept")


def fingerprint(article: Article) -> str:
    """Equal for articles whose text differs only in case, spacing or Unicode form."""
    return _hashed(_bare(article.text.strip() or article.title))


def _bare(text: str) -> str:
    return "".join(unicodedata.normalize("NFC", text).lower().split())


def _hashed(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def content_digest(article: Article) -> str:
    """Equal for articles that give the same tagged sentences."""
    parts = (str(article.date), article.language, str(len(article.title)), article.title)
    return _hashed("\0".join((*parts, article.text)))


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
    revised_second: int
    delivered_day: int
    sequence: int
    may_be_a_stub: bool
    sketch: bytes

    @classmethod
    def of(cls, article: Article) -> "Header":
        url, bare = public_address(article.url), _bare(article.text.strip() or article.title)
        return cls(
            day=article.date.toordinal() if article.date else _UNDATED,
            second=_second(article.time),
            lacks_url=not url,
            id=without_credentials(article.id),
            language=article.language,
            title=article.title,
            url=url,
            outlet=article.outlet,
            digest=content_digest(article),
            file=article.file,
            position_length=len(article.position),
            position=article.position,
            has_words=any(map(str.isalpha, itertools.chain(article.text, article.title))),
            topic=article.topic,
            fingerprint=_hashed(bare),
            characters=len(article.text),
            extra=tuple(article.extra.items()),
            revised_second=_second(article.revised),
            delivered_day=article.delivered.toordinal() if article.delivered else 0,
            sequence=article.sequence,
            may_be_a_stub=may_be_a_stub(article.text, article.title),
            sketch=sketch_of(bare),
        )

    def version(self) -> Version:
        start_of_day = 0 if self.day == _UNDATED else (self.day - _EPOCH) * _DAY
        times = [each for each in (self.second, self.revised_second) if each != _UNTIMED]
        file = re.sub(r"\d+", lambda number: number[0].zfill(12), self.file)
        return Version(
            second=max(times, default=start_of_day),
            delivered=self.delivered_day,
            file=file,
            sequence=self.sequence,
            digest=self.digest,
            fingerprint=self.fingerprint,
            title=_bare(self.title),
            may_be_a_stub=self.may_be_a_stub,
            sketch=self.sketch,
        )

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
            revised=_time(self.revised_second),
            delivered=dt.date.fromordinal(self.delivered_day) if self.delivered_day else None,
            sequence=self.sequence,
        )

    @property
    def date(self) -> dt.date | None:
        return None if self.day == _UNDATED else dt.date.fromordinal(self.day)

    @property
    def time(self) -> dt.datetime | None:
        return _time(self.second)


def _second(time: dt.datetime | None) -> int:
    return int(time.timestamp()) if time else _UNTIMED


def _time(second: int) -> dt.datetime | None:
    return None if second == _UNTIMED else dt.datetime.fromtimestamp(second, dt.UTC)


def stubs_among(copies: Iterable[Header]) -> set[str]:
    """The headlines under which one text stands, if it has nothing to do with any of them.

    Of just two, the first keeps the text: it may be a brief with an oblique headline.
    """
    ordered = sorted(copies)
    titles = list(dict.fromkeys(each.title for each in ordered if each.title))
    unrelated = {each.title for each in ordered if each.may_be_a_stub}
    if len(set(map(_bare, unrelated))) < 2 or len(unrelated) * 3 < len(titles) * 2:
        return set()
    if len(titles) > 2:
        return set(titles)
    return set(titles[1:]) if ordered[0].characters <= _LONGEST_LONE_STUB else set()


def first_copy(copies: Iterable[tuple[Header, Kept]]) -> Iterator[Kept | LeftOut]:
    """What comes with the earliest copy, and why the others go."""
    (first, kept), *others = ordered = sorted(copies, key=lambda copy: copy[0])
    if not first.has_words:
        yield from (each.left_out("it has no words", "filtered") for each, _ in ordered)
        return
    yield kept
    for other, _ in others:
        yield other.left_out(f"same text as {first.id}", "duplicate")
