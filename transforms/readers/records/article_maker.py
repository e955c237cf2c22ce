"""From one record, of any format, to an article."""

import contextlib
import datetime as dt
import hashlib
import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from chronoglot.model.text.addresses import public_address
from chronoglot.model.text.language import confirmed_language
from chronoglot.model.text.stubs import is_a_notice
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
from chronoglot.transforms.readers.records.clock import in_utc, is_utc_or_unzoned, parse_clock
from chronoglot.transforms.readers.records.date_lines import dateline_day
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

    def make(self, record: object, position: str, sequence: int = 0) -> Article:
        if isinstance(record, BadRecordError):
            raise record
        if not isinstance(record, Mapping):
            raise BadRecordError(f"the record is a {type(record).__name__}, not an object")
        if (fields := self.fields.of(record)) is not self.fields:
            return replace(self, fields=fields).make(dict(record), position, sequence)
        _check_limits(record)
        if isinstance(inner := self.fields.first(record, "inner"), Mapping):
            record = {**inner, **record}
        outlet = self._outlet(record)
        title = _without_outlet(" ".join(self._prose(record, "title").split()), outlet)
        text = self._text(record, title)
        # Google News describes an article by its headline and its outlet.
        credited = f"{title} {outlet}".split()
        text = title if text.split(maxsplit=len(credited)) == credited else text
        # What is not a language ("und", "unknown") is left to detection.
        language = normalize_language(self._label(record, "language")[:60])
        if not language and self.part.language:
            language = confirmed_language(f"{title} {text}".strip(), self.part.language)
        language = language or self.part.language or self.options.language
        day, clock = self._published(record, text, language)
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
            time=in_utc(clock),
            revised=self._revised(record, clock, language),
            delivered=self.part.delivered,
            sequence=sequence,
        )

    def _published(
        self, record: Mapping[Any, Any], text: str, language: str
    ) -> tuple[dt.date | None, dt.datetime | None]:
        """The local day, and the time as it is written."""
        written = self.fields.first(record, "date")
        is_in_doubt = isinstance(written, BadRecordError)
        if self.part.date and (is_in_doubt or "date" not in self.fields.among(record)):
            written = self.part.date
        if isinstance(written, BadRecordError) and self.options.uses_dates:
            raise written
        if written is None or isinstance(written, BadRecordError):
            return None, None
        day = parse_day(written, language, self.order)
        if not (clock := parse_clock(written, day)):
            return day, parse_clock(self.fields.first(record, "clock") or "", day)
        return (is_utc_or_unzoned(clock) and dateline_day(clock, text, language)) or day, clock

    def _revised(
        self, record: Mapping[Any, Any], published: dt.datetime | None, language: str
    ) -> dt.datetime | None:
        times = [published] if published else []
        for written in filter(None, (self.fields.first(record, f) for f in ("revised", "fetched"))):
            # It only orders versions, so it is not worth an article or a second look at the file.
            with contextlib.suppress(BadRecordError):
                day = parse_day(written, language or "en", self._known_order)
                times.append(parse_clock(written, day) or dt.datetime.combine(day, dt.time()))
        return max((in_utc(each) or each.replace(tzinfo=dt.UTC) for each in times), default=None)

    def _known_order(self) -> DateOrder:
        if not self.part.date_order:
            raise BadRecordError("the order of day and month is not known")
        return self.part.date_order

    def _extra(self, record: Mapping[Any, Any]) -> dict[str, str]:
        def as_text(field: str) -> str:
            value = self.fields.first(record, field)
            if isinstance(value, Mapping | list | tuple):
                return storable(json.dumps(value, ensure_ascii=False, default=str))
            return self._label(record, field)

        return {name: text for field, name in self.fields.kept.items() if (text := as_text(field))}

    def _text(self, record: Mapping[Any, Any], title: str) -> str:
        text = self._prose(record, "text")
        if is_a_notice(text, title) and (instead := self._summary(record) or title):
            return instead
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
        summary, hit = (_uncut(self._prose(record, field)) for field in ("summary", "hit"))
        summary = "" if is_a_notice(summary, self._prose(record, "title")) else summary
        is_new = hit not in summary and not hit.startswith(("…", "..."))
        return f"{summary}\n{hit}".strip() if is_new else summary

    def _prose(self, record: Mapping[Any, Any], field: str) -> str:
        if field not in self.fields.among(record):
            return ""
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
        url = self._label(record, "url") or (source if _WEB_ADDRESS.match(source) else "")
        return public_address(url)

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


def _uncut(text: str) -> str:
    is_cut = text.endswith(("…", "...", "…]", "...]"))
    return _whole_sentences(text.rstrip(".…[] ")) if is_cut else text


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
