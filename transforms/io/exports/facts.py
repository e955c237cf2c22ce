"""What every view of a timeline says about its days and sentences."""

from collections import Counter
from collections.abc import Mapping

from chronoglot.schemas.timelines import Entry, Source, Timeline, TimelineSentence
from chronoglot.schemas.warnings import marked
from chronoglot.transforms.io.exports.safety import one_line, site_name
from chronoglot.transforms.io.exports.wording import Wording


def is_unreported(entry: Entry, language: str) -> bool:
    """Whether only other languages reported the day. An entry with no counts says nothing."""
    return bool(entry.articles) and entry.articles.get(language, 0) == 0


def unreported_days(timeline: Timeline) -> int:
    return sum(is_unreported(entry, timeline.language) for entry in timeline.entries)


def is_wholly_foreign(timeline: Timeline) -> bool:
    """Whether no article at all is in the reader's language."""
    counts = [dict(article_counts(timeline)), *(entry.articles for entry in timeline.entries)]
    return any(counts) and not any(count.get(timeline.language) for count in counts)


def is_translated(sentence: TimelineSentence, language: str) -> bool:
    return bool(sentence.translator) or sentence.language != text_language(sentence, language)


def text_language(sentence: TimelineSentence, reader: str) -> str:
    """The reader's, unless the sentence is shown as it was written."""
    untranslated = sentence.warning and sentence.text.split() == sentence.original.split()
    return sentence.language if untranslated else reader


def warned_lines(timeline: Timeline) -> int:
    return sum(bool(each.warning) for entry in timeline.entries for each in entry.sentences)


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
    own = Source(sentence.article_id, sentence.language, sentence.published, sentence.url)
    return sentence.sources or (own,)


def source_name(source: Source) -> str:
    return site_name(source.url) or one_line(source.article_id)


def provenance(sentence: TimelineSentence, wording: Wording) -> str:
    """Its language, or how it came to be in the reader's."""
    if sentence.generated:
        return wording.say("generated", len(sources_of(sentence)))
    if is_translated(sentence, wording.reader):
        return wording.say("translated", language=wording.name(sentence.language))
    return wording.say("written", language=wording.name(sentence.language))


def reasons(entry: Entry, wording: Wording) -> str:
    """Why the day is there: "5 articles (Spanish 3, French 2)"."""
    counts = most_first(entry.articles)
    each = ", ".join(f"{wording.name(code)} {wording.number(n)}" for code, n in counts)
    return f"{wording.say('articles', sum(entry.articles.values()))} ({each})" if counts else ""


def overview(timeline: Timeline, wording: Wording) -> str:
    """How many days, from how many articles in which languages."""
    days = wording.say("days", len(timeline.entries))
    if not (counts := dict(article_counts(timeline))):
        return days
    articles = wording.say("articles", sum(counts.values()))
    return wording.say("overview", days=days, articles=articles, languages=wording.names(counts))
