"""What every view of a timeline says about its days and sentences."""

from collections import Counter
from collections.abc import Mapping

from chronoglot.schemas.timelines import Entry, Event, Source, Timeline, TimelineSentence
from chronoglot.schemas.warnings import marked
from chronoglot.transforms.exports.escaping import one_line, site_name, web_link
from chronoglot.transforms.exports.localization import Wording

# An event's time is the week after it, or a month on both sides.
_SOON_AFTER, _AROUND = range(-1, 8), 30
_LONGEST_HEADLINE = 160


def reports(sentence: TimelineSentence, entry: Entry) -> Mapping[str, int]:
    """The articles that report a line's event, by language. Nobody counted an editor's own."""
    if sentence.edited == "written":
        return {}
    return sentence.event.articles if sentence.event else entry.articles


def is_missed(sentence: TimelineSentence, entry: Entry, timeline: Timeline) -> bool:
    """Whether the reader's language has articles from that time, and none reports the event."""
    if not (by_language := reports(sentence, entry)) or by_language.get(timeline.language):
        return False
    if sentence.event and sentence.event.unreported is False:
        return False
    own = (
        each for each in timeline.coverage if each.language == timeline.language and each.articles
    )
    near = [days for each in own if abs(days := (each.date - entry.date).days) <= _AROUND]
    return any(days in _SOON_AFTER for days in near) or min(near, default=0) < 0 < max(near)


def is_unreported(entry: Entry, timeline: Timeline) -> bool:
    return any(is_missed(sentence, entry, timeline) for sentence in entry.sentences)


def unreported_days(timeline: Timeline) -> int:
    return sum(is_unreported(entry, timeline) for entry in timeline.entries)


def events_by_language(timeline: Timeline) -> dict[str, tuple[int, int, int]]:
    """Of the events shown, how many each language reported, reported first, and reported alone."""
    events = {
        s.event.id: s.event for e in timeline.entries for s in e.sentences if s.event
    }.values()
    return {
        code: (
            sum(code in each.articles for each in events),
            sum(each.first is not None and each.first.language == code for each in events),
            sum(set(each.articles) == {code} for each in events),
        )
        for code, _ in (article_counts(timeline) if events else ())
    }


def coverage_of(event: Event, wording: Wording) -> str:
    """ "Reported in 5 articles (Spanish 3, French 2)"."""
    return wording.say("reported_in", articles=_counted(event.articles, wording))


def is_wholly_foreign(timeline: Timeline) -> bool:
    """Whether no article at all is in the reader's language."""
    counts = [dict(article_counts(timeline)), *(entry.articles for entry in timeline.entries)]
    return any(counts) and not any(count.get(timeline.language) for count in counts)


def is_translated(sentence: TimelineSentence, language: str) -> bool:
    return bool(sentence.translator) or sentence.language != text_language(sentence, language)


def text_language(sentence: TimelineSentence, reader: str) -> str:
    """The reader's, unless the sentence is shown as it was written."""
    is_as_written = sentence.text.split() == sentence.original.split()
    return sentence.language if is_as_written else reader


def warned_lines(timeline: Timeline) -> int:
    return sum(bool(each.warning) for entry in timeline.entries for each in entry.sentences)


def size_of(timeline: Timeline) -> dict[str, int]:
    """As run.json has it."""
    lines = sum(len(entry.sentences) for entry in timeline.entries)
    return {"entries": len(timeline.entries), "lines": lines, "warned": warned_lines(timeline)}


def caution(sentence: TimelineSentence, wording: Wording) -> str:
    """The warning as a reader sees it, or nothing."""
    return f"⚠ {wording.warning(sentence.warning)}" if sentence.warning else ""


def marked_text(sentence: TimelineSentence, wording: Wording) -> str:
    return marked(sentence.text, wording.warning(sentence.warning))


def most_first(counts: Mapping[str, int]) -> list[tuple[str, int]]:
    return sorted((pair for pair in counts.items() if pair[1]), key=lambda p: (-p[1], p[0]))


def article_counts(timeline: Timeline) -> list[tuple[str, int]]:
    """The articles of each language, the most first."""
    counts: Counter[str] = Counter()
    for coverage in timeline.coverage:
        counts[coverage.language] += coverage.articles
    return most_first(counts)


def sources_of(sentence: TimelineSentence) -> tuple[Source, ...]:
    """None for an editor's own line that gives no address."""
    return sentence.sources or (sentence.source,) * bool(sentence.article_id or sentence.url)


def source_name(source: Source) -> str:
    """With no address to follow, the headline is what a reader can look for."""
    outlet, headline = one_line(source.outlet) or site_name(source.url), one_line(source.headline)
    if headline and not web_link(source.url):
        return ", ".join(filter(None, [f"“{headline[:_LONGEST_HEADLINE]}”", outlet]))
    return outlet or one_line(source.article_id)


def provenance(sentence: TimelineSentence, wording: Wording) -> str:
    """Its language, or how it came to be in the reader's."""
    if sentence.edited:
        return wording.say(f"edit_{sentence.edited}", language=wording.name(sentence.language))
    if sentence.generated:
        return wording.say("generated", len(sources_of(sentence)))
    if is_translated(sentence, wording.reader):
        return wording.say("translated", language=wording.name(sentence.language))
    return wording.say("written", language=wording.name(sentence.language))


def marks(entry: Entry, wording: Wording) -> list[str]:
    return [wording.say(key) for key in ("major", "pinned") if getattr(entry, key)]


def reasons(entry: Entry, wording: Wording) -> str:
    """Why the day is there: "5 articles (Spanish 3, French 2)"."""
    return _counted(entry.articles, wording)


def _counted(articles: Mapping[str, int], wording: Wording) -> str:
    counts = most_first(articles)
    each = wording.marks.comma.join(f"{wording.name(c)} {wording.number(n)}" for c, n in counts)
    return wording.say("articles", sum(articles.values())) + wording.aside(each) if counts else ""


def event_note(sentence: TimelineSentence, wording: Wording) -> str:
    """Who else reported a line's event, and who was first. Empty if only its own article did."""
    event = sentence.event
    if event is None or sum(event.articles.values()) < 2:
        return ""
    if event.first is None:
        return coverage_of(event, wording)
    first = source_name(event.first) + wording.aside(wording.name(event.first.language))
    return f"{coverage_of(event, wording)} · {wording.say('first', source=first)}"


def overview(timeline: Timeline, wording: Wording) -> str:
    """How many days, from how many articles in which languages."""
    days = wording.say("days", len(timeline.entries))
    if not (counts := dict(article_counts(timeline))):
        return days
    articles = wording.say("articles", sum(counts.values()))
    return wording.say("overview", days=days, articles=articles, languages=wording.names(counts))
