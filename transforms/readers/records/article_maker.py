"""From one record, of any format, to an article."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from chronoglot.schemas.articles import DEFAULT_TOPIC, Article
from chronoglot.schemas.languages import normalize_language
from chronoglot.schemas.read_options import DateOrder, ReadOptions
from chronoglot.transforms.readers.faults import (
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
from chronoglot.transforms.readers.pieces import Part
from chronoglot.transforms.readers.records.clock import in_utc, parse_clock
from chronoglot.transforms.readers.records.days import parse_day
from chronoglot.transforms.readers.records.fields import Fields
from chronoglot.transforms.readers.records.markup import plain_text, storable

# NewsAPI and GNews end the start of a text with "… [+2345 chars]", and feeds with "[…]".
_CUT_OFF = re.compile(r"\s*(?:(?:…|\.\.\.)?\s*\[\+?\d+ chars\]|\[(?:…|\.\.\.)\])$")
# What WordPress adds to each item of a feed, and the link that ends a teaser.
_FOOTER = re.compile(
    r"(?:The post|La entrada|L[’']article|Cet article|Der Beitrag|L[’']articolo|O post|Het bericht)"
    r" .{1,300} (?:appeared first|first appeared|se publicó primero|aparece primero|est apparu en"
    r"|erschien zuerst|proviene da|apareceu primeiro|verscheen eerst) .{1,120}$"
    r"|(?:Continue reading|Read more)\W{0,4}$"
)
# Where a text is one of several values in an object.
_MAIN_VALUES = ("value", "main", "rendered")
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
        if isinstance(inner := self.fields.first(record, "inner"), Mapping):
            record = {**inner, **record}
        outlet = self._outlet(record)
        title = _without_outlet(" ".join(self._prose(record, "title").split()), outlet)
        text = self._text(record, title)
        # Google News describes an article by its headline and its outlet.
        text = title if text.split() == f"{title} {outlet}".split() else text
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
            outlet=outlet,
            extra=self._extra(record),
            time=in_utc(parse_clock(written, day)) if day else None,
        )

    def _extra(self, record: Mapping[Any, Any]) -> dict[str, str]:
        def as_text(field: str) -> str:
            value = self.fields.first(record, field)
            if isinstance(value, Mapping | list | tuple):
                return storable(json.dumps(value, ensure_ascii=False, default=str))
            return self._label(record, field)

        return {name: text for field, name in self.fields.kept.items() if (text := as_text(field))}

    def _text(self, record: Mapping[Any, Any], title: str) -> str:
        text = self._prose(record, "text")
        if (cut := _CUT_OFF.search(text, len(text) - 30)) or not text:
            text = _whole_sentences(text[: cut.start()]) if cut else self._prose(record, "lead")
            if (cut or text) and (summary := self._summary(record)) not in text:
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
        is_cut = summary.endswith(("…", "...", "…]", "...]"))
        return _whole_sentences(summary.rstrip(".…[] ")) if is_cut else summary

    def _prose(self, record: Mapping[Any, Any], field: str) -> str:
        texts = (plain_text("\n".join(_strings(v))) for v in self.fields.values(record, field))
        text = next(filter(None, texts), "")
        footer = _FOOTER.search(text, max(text.rfind("\n"), len(text) - 500))
        return text[: footer.start()].rstrip() if footer else text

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
            name = value.get("name") or value.get("title") if isinstance(value, Mapping) else value
            if isinstance(name, str) and not _WEB_ADDRESS.match(name):
                return storable(" ".join(name.split())[:_LONGEST_OUTLET])
        return ""

    def _no_date(self, record: Mapping[Any, Any]) -> BadRecordError:
        if self.part.id and "date" not in self.fields.among(record):
            return BadRecordError("no date: put the file in a folder named like 2024-01-31")
        if "date" in self.fields.among(record):
            return BadRecordError("the date is empty")
        return MissingFieldError("date", record, self.fields.mapped.get("date", ""))


def _whole_sentences(start_of_a_text: str) -> str:
    whole = _WHOLE_SENTENCES.match(f"{start_of_a_text} ")
    return whole[0].strip() if whole else ""


def _without_outlet(title: str, outlet: str) -> str:
    return re.sub(rf" [-–—|] {re.escape(outlet)}$", "", title) if outlet in title else title


def _strings(value: object) -> Iterator[str]:
    """The text in a cell, which may be nested, as Fundus's sections and paragraphs are."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, bytes):
        raise BadRecordError(f"the value {quoted(value)} is bytes, not text")
    elif isinstance(value, Mapping):
        main = [value[key] for key in _MAIN_VALUES if key in value]
        for inner in main[:1] or value.values():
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
        isinstance(value, str)
        and ("。" in value or (value.count(" ") >= 12 and not _is_a_list(value)))
        for column, value in record.items()
        if column not in known and "summary" not in found
    )


def _is_a_list(text: str) -> bool:
    """Of themes or keywords."""
    return not re.search(r"[.!?](?: |$)", text) and len(re.findall("[,;|]", text)) * 5 > text.count(
        " "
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
