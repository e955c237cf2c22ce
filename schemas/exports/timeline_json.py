"""timeline.json, which holds all that a timeline does."""

import datetime as dt
import json
from dataclasses import asdict
from typing import Any, TypeVar

from chronoglot.schemas.errors import InputError
from chronoglot.schemas.exports.safety import json_bytes
from chronoglot.schemas.timelines import Coverage, Entry, Source, Timeline, TimelineSentence

FORMAT = 1

_T = TypeVar("_T")


def entry_record(entry: Entry) -> dict[str, Any]:
    return {
        "date": entry.date,
        "score": float(entry.score),
        "sentences": [asdict(sentence) for sentence in entry.sentences],
        "more": [asdict(sentence) for sentence in entry.more],
        "articles": {language: int(count) for language, count in sorted(entry.articles.items())},
    }


def timeline_to_json(timeline: Timeline) -> bytes:
    return json_bytes(
        {
            "format": FORMAT,
            "topic": timeline.topic,
            "language": timeline.language,
            "entries": [entry_record(entry) for entry in timeline.entries],
            "coverage": [asdict(coverage) for coverage in timeline.coverage],
        }
    )


def timeline_from_json(content: bytes | str, name: str = "timeline.json") -> Timeline:
    """The timeline in a timeline.json. Errors call the file `name`."""
    try:
        record = json.loads(content)
        if (version := _typed(record["format"], int)) > FORMAT:
            raise InputError(
                f"{name} has format {version}, but this Chronoglot reads up to format {FORMAT}. "
                "Upgrade Chronoglot."
            )
        return Timeline(
            topic=_typed(record["topic"], str),
            language=_typed(record["language"], str),
            entries=tuple(map(_entry, _typed(record["entries"], list))),
            coverage=tuple(map(_coverage, record.get("coverage", ()))),
        )
    except KeyError as error:
        raise InputError(f"{name} is not a timeline: the field {error} is missing.") from None
    except (ValueError, TypeError, AttributeError, RecursionError, OverflowError) as error:
        raise InputError(f"{name} is damaged or not a timeline: {error}.") from None


def _entry(record: Any) -> Entry:
    return Entry(
        date=dt.date.fromisoformat(record["date"]),
        score=float(record["score"]),
        sentences=tuple(map(_sentence, _typed(record["sentences"], list))),
        more=tuple(map(_sentence, record.get("more", ()))),
        articles={code: _typed(n, int) for code, n in record.get("articles", {}).items()},
    )


def _sentence(record: Any) -> TimelineSentence:
    source = _source(record)
    return TimelineSentence(
        text=_typed(record["text"], str),
        original=_typed(record["original"], str),
        language=source.language,
        article_id=source.article_id,
        published=source.published,
        url=source.url,
        translator=_typed(record.get("translator", ""), str),
        generated=_typed(record.get("generated", False), bool),
        sources=tuple(map(_source, record.get("sources", ()))),
        warning=_typed(record.get("warning", ""), str),
    )


def _source(record: Any) -> Source:
    published = record.get("published")
    return Source(
        article_id=_typed(record["article_id"], str),
        language=_typed(record["language"], str),
        published=None if published is None else dt.date.fromisoformat(published),
        url=_typed(record.get("url") or "", str),
    )


def _coverage(record: Any) -> Coverage:
    day = dt.date.fromisoformat(record["date"])
    return Coverage(day, _typed(record["language"], str), _typed(record["articles"], int))


def _typed(value: object, kind: type[_T]) -> _T:
    if not isinstance(value, kind):
        raise TypeError(f"found {type(value).__name__} in place of {kind.__name__}")
    return value
