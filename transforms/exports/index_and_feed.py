"""A site's front page and feed, from a small card for each timeline."""

import datetime as dt
import itertools
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from chronoglot.schemas.site import FEED_FILE, INDEX_FILE, PAGE_FILE, Site, Stamp
from chronoglot.transforms.exports import facts
from chronoglot.transforms.exports.editions import Edition
from chronoglot.transforms.exports.localization import Wording
from chronoglot.transforms.exports.pages import render_page

_FEED_ITEMS, _FEED_ITEMS_OF_ONE = 300, 100


@dataclass(frozen=True, slots=True)
class Item:
    """An entry of the feed."""

    time: dt.datetime
    day: dt.date
    kind: str
    """As the page has it: "new", "changed" or "gone"."""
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
    silent_since: dt.date | None
    items: tuple[Item, ...]

    @classmethod
    def of(cls, edition: Edition, place: str, night: dt.date) -> "Card":
        timeline, history, changes = edition.timeline, edition.history, edition.changes
        entries = timeline.entries
        is_compared = history.built and history.built.night == night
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
            if is_compared and not changes.first_run
            else None,
            silent_since=edition.silent_since,
            items=tuple(sorted(_items(edition), key=_newest)[-_FEED_ITEMS_OF_ONE:]),
        )

    @property
    def has_news(self) -> bool:
        return self.is_new or any((self.changes or {}).values())


def _items(edition: Edition) -> Iterator[Item]:
    """Each has the day's lines as they are now, so that none repeats what has been taken back."""
    history, wording = edition.history, Wording(edition.timeline.language)
    texts = {
        entry.date: wording.marks.space.join(
            facts.marked_text(each, wording) for each in entry.sentences
        )
        or wording.say("no_sentence")
        for entry in edition.timeline.entries
    }
    for day in history.arrivals.keys() & texts.keys():
        yield Item(history.arrivals[day], day, "new", texts[day])
    for day, revision in history.revisions.items():
        if revision.reason:
            yield Item(revision.stamp.time, day, "gone", wording.say(f"gone_{revision.reason}"))
        elif day in texts:
            yield Item(revision.stamp.time, day, "changed", texts[day])


def _newest(item: Item) -> tuple[object, ...]:
    return item.time, item.day, item.kind != "new"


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
    feeds = {code: FEED_FILE.replace(".", f"-{code}.") for code in sorted(languages)}
    index = render_page(
        "index.html",
        wording,
        topics=topics,
        found=site.stories,
        links=links,
        built=site.stamp,
        feeds=feeds,
    )
    files = {INDEX_FILE: index.encode(), FEED_FILE: _feed(ordered, site, wording, FEED_FILE)}
    for code, name in feeds.items():
        own = [card for card in ordered if card.language == code]
        files[name] = _feed(own, site, Wording(code), name)
    return files


def _feed(cards: Sequence[Card], site: Site, wording: Wording, name: str) -> bytes:
    def urn(*names: object) -> str:
        return uuid.uuid5(uuid.NAMESPACE_URL, ascii((site.id, *map(str, names)))).urn

    items = [(card, item) for card in cards for item in card.items]
    items.sort(key=lambda pair: _newest(pair[1]), reverse=True)
    values = {"items": items[:_FEED_ITEMS], "site": site, "name": name, "urn": urn}
    return render_page("feed.xml", wording, wording_of=Wording, **values).encode()
