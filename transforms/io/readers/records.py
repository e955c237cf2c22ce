"""From one record, of any format, to an article."""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from chronoglot.schemas.articles import DEFAULT_TOPIC, Article
from chronoglot.schemas.languages import normalize_language
from chronoglot.schemas.read_options import DateOrder, ReadOptions
from chronoglot.transforms.io.readers.days import parse_day
from chronoglot.transforms.io.readers.faults import (
    MAX_COLUMNS,
    MAX_NESTING,
    MAX_RECORD_SIZE,
    TOO_DEEP,
    TOO_LARGE,
    TOO_WIDE,
    BadRecordError,
    MissingFieldError,
    quoted,
)
from chronoglot.transforms.io.readers.fields import Fields
from chronoglot.transforms.io.readers.markup import plain_text, storable
from chronoglot.transforms.io.readers.pieces import Part

# NewsAPI ends its 200 characters of content with "… [+2345 chars]".
_CUT_OFF = re.compile(r"\[\+\d+ chars\]$")
_WHOLE_SENTENCES = re.compile(r".*(?:\w{3}[.!?][\"”»’]?(?=\s)|[。！？\n])", re.DOTALL)
_LONGEST_OUTLET = 100
_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)


@dataclass(frozen=True)
class ArticleMaker:
    """Makes the articles of one file."""

    part: Part
    options: ReadOptions
    fields: Fields
    order: Callable[[], DateOrder]

    def make(self, record: object, position: str) -> Article:
        if isinstance(record, BadRecordError):
            raise record
        if not isinstance(record, Mapping):
            raise BadRecordError(f"the record is a {type(record).__name__}, not an object")
        _check_limits(record)
        title = " ".join(self._prose(record, "title").split())
        text = self._text(record, title)
        # What is not a language ("und", "unknown") is left to detection.
        language = normalize_language(self._label(record, "language")[:60])
        language = language or self.part.language or self.options.language
        written = self.fields.first(record, "date")
        if self.part.date and "date" not in self.fields.among(record):
            written = self.part.date
        day = None if written is None else parse_day(written, language, self.order)
        if day is None and self.options.require_date:
            raise self._no_date(record)
        url = self._url(record)
        topic = self.options.topic or self._label(record, "topic") or self.part.topic
        return Article(
            id=self._label(record, "id") or _content_id(str(day), title, text, url),
            text=text,
            date=day,
            language=language,
            title=title,
            url=url,
            topic=storable(topic) or DEFAULT_TOPIC,
            file=storable(self.part.path),
            position=position,
            outlet=self._outlet(record),
        )

    def _text(self, record: Mapping[Any, Any], title: str) -> str:
        text = self._prose(record, "text")
        if _CUT_OFF.search(text[-30:]):
            whole = _WHOLE_SENTENCES.match(text)
            text = whole[0].strip() if whole else ""
            if (summary := self._summary(record)) not in text:
                text = summary if text in summary else f"{summary}\n{text}"
        if text:
            return text
        found = self.fields.among(record)
        if "text" not in found and (
            not self.fields.hold_an_article(record) or _has_unread_prose(record, found)
        ):
            raise MissingFieldError("text", record, self.fields.mapped.get("text", ""))
        if text := self._summary(record) or title:
            return text
        raise BadRecordError("the text is empty")

    def _summary(self, record: Mapping[Any, Any]) -> str:
        summary = self._prose(record, "summary")
        if summary.endswith(("…", "...")):
            whole = _WHOLE_SENTENCES.match(summary)
            return whole[0].strip() if whole else ""
        return summary

    def _prose(self, record: Mapping[Any, Any], field: str) -> str:
        texts = (plain_text("\n".join(_strings(v))) for v in self.fields.values(record, field))
        return next(filter(None, texts), "")

    def _label(self, record: Mapping[Any, Any], field: str) -> str:
        value = self.fields.first(record, field)
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if isinstance(value, Mapping | list | tuple):
            value = next(_strings(value), None)
        return "" if value is None else storable(str(value))

    def _url(self, record: Mapping[Any, Any]) -> str:
        source = self._label(record, "source")
        return self._label(record, "url") or (source if _WEB_ADDRESS.match(source) else "")

    def _outlet(self, record: Mapping[Any, Any]) -> str:
        for field in ("outlet", "source"):
            value = self.fields.first(record, field)
            name = value.get("name") if isinstance(value, Mapping) else value
            if isinstance(name, str) and not _WEB_ADDRESS.match(name):
                return storable(" ".join(name.split())[:_LONGEST_OUTLET])
        return ""

    def _no_date(self, record: Mapping[Any, Any]) -> BadRecordError:
        if self.part.format == "text":
            return BadRecordError("no date: put the file in a folder named like 2024-01-31")
        if "date" in self.fields.among(record):
            return BadRecordError("the date is empty")
        return MissingFieldError("date", record, self.fields.mapped.get("date", ""))


def _strings(value: object) -> Iterator[str]:
    """The text in a cell, which may be nested, as Fundus's sections and paragraphs are."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, bytes):
        raise BadRecordError(f"the value {quoted(value)} is bytes, not text")
    elif isinstance(value, Mapping):
        for inner in value.values():
            yield from _strings(inner)
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _strings(inner)
    elif hasattr(value, "tolist"):
        yield from _strings(value.tolist())


def _has_unread_prose(record: Mapping[Any, Any], found: Mapping[str, list[Any]]) -> bool:
    """Whether the body seems to be under an unknown name, so that the headline will not do."""
    known = {column for columns in found.values() for column in columns}
    return any(
        isinstance(value, str) and (value.count(" ") >= 12 or "。" in value)
        for column, value in record.items()
        if column not in known and "summary" not in found
    )


def _check_limits(record: Mapping[Any, Any]) -> None:
    if len(record) > MAX_COLUMNS:
        raise BadRecordError(TOO_WIDE)
    level: list[object] = list(record.values())
    size = 0
    for _ in range(MAX_NESTING):
        size += sum(len(value) if isinstance(value, str) else 1 for value in level)
        if size > MAX_RECORD_SIZE:
            raise BadRecordError(TOO_LARGE)
        level = [
            inner
            for value in level
            if isinstance(value, dict | list | tuple)
            for inner in (value.values() if isinstance(value, dict) else value)
        ]
        if not level:
            return
    raise BadRecordError(TOO_DEEP)


def _content_id(*content: str) -> str:
    return hashlib.blake2b("\0".join(content).encode(), digest_size=8).hexdigest()
