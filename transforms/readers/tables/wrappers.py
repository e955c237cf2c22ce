"""The articles inside a JSON value, as NewsAPI, GDELT, Fundus and pandas wrap them."""

from typing import Any

from chronoglot.transforms.readers.records.fields import Fields

# How far down a wrapper may hold its articles, as in {"response": {"docs": [...]}}.
WRAPPER_DEPTH = 3


def unwrapped(value: object, fields: Fields) -> list[Any]:
    """The records that a value wraps, or else the value itself."""
    if isinstance(value, dict) and value.get("articles") == []:
        return []
    if isinstance(value, dict) and "jsonfeed.org" in str(value.get("version", "")).lower():
        return _feed_items(value)
    return _transposed(value, fields) or _inside(value, fields, WRAPPER_DEPTH) or [value]


def _feed_items(feed: dict[str, Any]) -> list[Any]:
    """A JSON Feed names its outlet and its language once, for all its items."""
    shared = {"outlet": feed.get("title"), "language": feed.get("language")}
    items = feed["items"] if isinstance(feed.get("items"), list) else []
    return [shared | item if isinstance(item, dict) else item for item in items]


def _transposed(value: object, fields: Fields) -> list[Any]:
    """The rows of pandas' default layout, {column: {index: cell}}."""
    if not isinstance(value, dict) or not _is_dated_article(value, fields):
        return []
    first = next(iter(value.values()))
    if not all(
        isinstance(cells, dict) and cells.keys() == first.keys() for cells in value.values()
    ):
        return []
    return [{column: cells[index] for column, cells in value.items()} for index in first]


def _inside(value: object, fields: Fields, depth: int) -> list[Any]:
    if isinstance(value, list):
        holds_articles = any(isinstance(v, dict) and fields.hold_an_article(v) for v in value)
        return value if holds_articles else []
    if not isinstance(value, dict) or not depth:
        return []
    if {"text", "date"} <= fields.among(value).keys():
        return [value]
    inner = [record for member in value.values() for record in _inside(member, fields, depth - 1)]
    if not fields.hold_an_article(value):
        return inner
    # A title of its own may name an export, or be an article's, whose images have titles too.
    if any(_is_dated_article(record, fields) for record in inner):
        return inner
    return [value] if "text" in fields.among(value) or "date" in fields.among(value) else []


def _is_dated_article(value: object, fields: Fields) -> bool:
    return (
        isinstance(value, dict) and fields.hold_an_article(value) and "date" in fields.among(value)
    )
