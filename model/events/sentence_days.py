"""Which days each sentence of an article is about."""

import datetime as dt
from collections.abc import Iterator
from typing import NamedTuple

from chronoglot.model.events.date_labels import heads_an_item
from chronoglot.model.events.weights import Reach
from chronoglot.model.text.refusals import HEADLINE
from chronoglot.schemas.articles import Document


class Place(NamedTuple):
    number: int
    position: int
    """How many usable sentences come before it."""
    days: tuple[dt.date, ...]
    listed: bool
    """Whether it is an item of a chronology."""
    detail: bool
    """Whether it was written to be read after other sentences."""


def places(document: Document, published: dt.date) -> Iterator[Place]:
    """One for each usable sentence, and for a headline or an item that lacks only a full stop."""
    heads = list(map(heads_an_item, document.sentences))
    is_chronology = sum(heads) >= Reach.CHRONOLOGY_ITEMS
    news_day = news_day_of(document, published)
    item_days: tuple[dt.date, ...] = ()
    position = left_in_item = item_start = 0
    for number, sentence in enumerate(document.sentences):
        if sentence.mentions:
            days = sentence.days
            is_past = (published - days[0]).days > Reach.FRESH_DAYS
            # A page's stamp has the shape of an item, but comes before the story.
            listed = is_chronology and heads[number] and (is_past or position > Reach.LEAD)
            item_days, left_in_item, item_start = days, Reach.UNDER_A_DATE * listed, position
            detail = not listed and position > Reach.STORY
        elif listed := left_in_item > 0:
            days, left_in_item, detail = item_days, left_in_item - 1, position > item_start
        else:
            days = (news_day,) if position < Reach.LEAD and not is_chronology else ()
            detail = position > 0
        if not sentence.flaw or (sentence.flaw == HEADLINE and (listed or not number)):
            yield Place(number, position, days, listed, detail)
        position += not sentence.flaw


def news_day_of(document: Document, published: dt.date) -> dt.date:
    """The day that the article is about: a morning paper's is the day before its own."""
    lead = [sentence for sentence in document.sentences if not sentence.flaw][: Reach.LEAD]
    named = (m.day for sentence in lead for m in sentence.mentions if m.kind != "range")
    return next((d for d in named if 0 <= (published - d).days <= Reach.FRESH_DAYS), published)
