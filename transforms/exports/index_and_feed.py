"""A site's front page and feed, from a small card for each timeline."""

import datetime as dt
import itertools
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from urllib.parse import quote

from chronoglot.schemas.site import FEED_FILE, INDEX_FILE, PAGE_FILE, Site, Stamp
from chronoglot.transforms.exports import facts
from chronoglot.transforms.exports.editions import Edition
from chronoglot.transforms.exports.localization import Wording
from chronoglot.transforms.exports.pages import render_page

_FEED_ITEMS, _FEED_ITEMS_OF_ONE = 300, 50


@dataclass(frozen=True, slots=True)
class Arrival:
    time: dt.datetime
    day: dt.date
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Card:
    topic: str
    title: str
    language: str
    link: str
    articles: Mapping[str, int]
    days: int
    period: tuple[dt.date, dt.date] | None
    unreported: int
    built: Stamp | None
    is_rebuilt: bool
    is_new: bool
    changes: Mapping[str, int] | None
    """How many days are new, changed and gone. None if it was not compared tonight."""
    arrivals: tuple[Arrival, ...]

    @classmethod
    def of(cls, edition: Edition, place: str, night: dt.date) -> "Card":
        timeline, history, changes = edition.timeline, edition.history, edition.changes
        wording, entries = Wording(timeline.language), timeline.entries
        is_compared = history.built and history.built.night == night
        arrivals = [
            Arrival(
                time, each.date, " ".join(facts.marked_text(s, wording) for s in each.sentences)
            )
            for each in entries
            if (time := history.arrivals.get(each.date))
        ]
        return cls(
            topic=timeline.topic,
            title=timeline.title,
            language=timeline.language,
            link=f"{quote(place)}/{PAGE_FILE}",
            articles=dict(facts.article_counts(timeline)),
            days=len(entries),
            period=(entries[0].date, entries[-1].date) if entries else None,
            unreported=facts.unreported_days(timeline),
            built=history.built,
            is_rebuilt=edition.is_rebuilt,
            is_new=history.joined == night,
            changes={kind: len(getattr(changes, kind)) for kind in ("new", "changed", "gone")}
            if changes and is_compared and not changes.first_run
            else None,
            arrivals=tuple(
                sorted(arrivals, key=lambda each: (each.time, each.day))[-_FEED_ITEMS_OF_ONE:]
            ),
        )

    @property
    def has_news(self) -> bool:
        return self.is_new or any((self.changes or {}).values())


def front_files(cards: Iterable[Card], site: Site) -> dict[str, bytes]:
    """Topics with news come first, and those not rebuilt last. Stories keep their rank."""
    ordered = sorted(cards, key=lambda card: (card.topic.casefold(), card.topic, card.language))
    ranks = {story.id: n for n, story in enumerate(site.stories.stories if site.stories else ())}
    topics = sorted(
        (list(group) for _, group in itertools.groupby(ordered, lambda card: card.topic)),
        key=lambda group: (
            not any(card.is_rebuilt for card in group),
            ranks.get(group[0].topic, len(ranks)),
            not any(card.has_news for card in group),
        ),
    )
    languages = {card.language for card in ordered}
    wording = Wording(min(languages) if len(languages) == 1 else "en")
    links = {
        card.topic: card.link
        for card in sorted(ordered, key=lambda c: c.language == wording.reader)
    }
    index = render_page(
        "index.html", wording, topics=topics, found=site.stories, links=links, built=site.stamp
    )
    items = sorted(
        ((card, each) for card in ordered for each in card.arrivals),
        key=lambda item: (item[1].time, item[1].day),
        reverse=True,
    )
    feed = render_page(
        "feed.xml", wording, items=items[:_FEED_ITEMS], site=site, urn=_urn, wording_of=Wording
    )
    return {INDEX_FILE: index.encode(), FEED_FILE: feed.encode()}


def _urn(*names: object) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, ascii(tuple(map(str, names)))).urn
