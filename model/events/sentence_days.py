"""Which days each sentence of an article is about."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass

from chronoglot.model.events.excerpts import LEAD, UNDER_A_DATE, heads_an_item
from chronoglot.model.events.sentence_filters import FRESH_DAYS
from chronoglot.schemas.articles import Document

_CHRONOLOGY_ITEMS = 4
# Further down come the side issues, and on many pages the readers' comments.
_STORY_SENTENCES = 15


@dataclass(frozen=True, slots=True)
class Place:
    index: int
    position: int
    """How many usable sentences come before it."""
    days: tuple[dt.date, ...]
    listed: bool
    """Whether it is an item of a chronology."""
    detail: bool
    """Whether it was written to be read after other sentences."""


def places(document: Document, published: dt.date) -> Iterator[Place]:
    """One for each usable sentence."""
    heads = [heads_an_item(sentence) for sentence in document.sentences]
    is_chronology = sum(heads) >= _CHRONOLOGY_ITEMS
    news_day = news_day_of(document, published)
    item_days: tuple[dt.date, ...] = ()
    position = left_in_item = item_start = 0
    for index, sentence in enumerate(document.sentences):
        if days := sentence.days:
            listed = is_chronology and heads[index] and (published - days[0]).days > FRESH_DAYS
            item_days, left_in_item, item_start = days, UNDER_A_DATE * listed, position
            detail = not listed and position > _STORY_SENTENCES
        elif listed := left_in_item > 0:
            days, left_in_item, detail = item_days, left_in_item - 1, position > item_start
        else:
            days = (news_day,) if position < LEAD and not is_chronology else ()
            detail = position > 0
        if not sentence.flaw:
            yield Place(index, position, days, listed, detail)
            position += 1


def news_day_of(document: Document, published: dt.date) -> dt.date:
    """The day that the article is about: a morning paper's is the day before its own."""
    lead = [sentence for sentence in document.sentences if not sentence.flaw][:LEAD]
    named = (m.day for sentence in lead for m in sentence.mentions if m.kind != "range")
    return next((day for day in named if 0 <= (published - day).days <= FRESH_DAYS), published)
