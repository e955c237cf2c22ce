"""What a timeline and its phases are called."""

import functools
from collections.abc import Iterator, Sequence

from babel import localedata
from babel.lists import format_list

from chronoglot.model.brief.key_terms import KeyTerms, lines_in
from chronoglot.model.languages import language_data
from chronoglot.model.text.words import words
from chronoglot.schemas.articles import DEFAULT_TOPIC
from chronoglot.schemas.timelines import Entry, Timeline

_COLONS = {"fr": "\N{NO-BREAK SPACE}: ", "ja": "：", "zh": "："}


class Titles:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._language = timeline, timeline.language

    @functools.cached_property
    def _terms(self) -> KeyTerms:
        return KeyTerms(self._timeline.entries, self._language)

    def of_the_story(self) -> str:
        """As in "Michael Jackson: Conrad Murray and trial"."""
        topic, places = self._timeline.topic, range(len(self._timeline.entries))
        label = topic.replace("_", " ").strip() * (topic != DEFAULT_TOPIC)
        names, events = self._terms.names(places), self._terms.events(places)
        if not (subject := self._subject(names, label) or next(iter(events), label)):
            page = language_data(self._language).get("page") or language_data("en")["page"]
            return str(page["timeline"])
        rest = self._terms.distinct(names, 1, [subject])
        rest += self._terms.distinct(events, 2 - len(rest), [subject, *rest])
        return self._joined([subject], rest)

    def of_a_phase(self, own: Sequence[Entry], last: str) -> str:
        """As in "Benghazi: protests and clashes". It avoids the words of the `last` one's name."""
        days, entries, terms = {each.date for each in own}, self._timeline.entries, self._terms
        places = {n for n, each in enumerate(entries) if each.date in days}
        names = (
            terms.distinct(terms.names(places, fewest_days=2), 1, [last]) or terms.names(places)[:1]
        )
        events = terms.distinct(terms.events(places), 1, names)
        events += terms.distinct(terms.events(places), 1, [*names, *events, last])
        span = " – ".join(dict.fromkeys(map(str, (min(days), max(days)))))
        return self._joined(names, events) or span

    def _subject(self, names: Sequence[str], label: str) -> str:
        """The topic's name if the lines use it, or else the first to be told of the two best."""
        entries, wanted = self._timeline.entries, set(words(label))
        if wanted and wanted <= words_of(entries, self._language):
            return next((each for each in names if wanted <= set(words(each))), label)
        best, texts = self._terms.distinct(names, 2), _texts(entries, self._language)
        return next((each for text in texts for each in best if each.split()[-1] in text), "")

    def _joined(self, *parts: Sequence[str]) -> str:
        locale = self._language if localedata.exists(self._language) else "en"
        lists = (format_list(each, locale=locale) for each in parts if each)
        text = _COLONS.get(self._language, ": ").join(lists)
        return text[:1].upper() + text[1:]


def words_of(entries: Sequence[Entry], language: str) -> set[str]:
    return {word for text in _texts(entries, language) for word in words(text)}


def _texts(entries: Sequence[Entry], language: str) -> Iterator[str]:
    return (line.text for entry in entries for line, _ in lines_in(entry, language))
