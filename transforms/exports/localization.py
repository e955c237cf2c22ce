"""The words, dates and numbers around a timeline, in the reader's language."""

import datetime as dt
import functools
from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol

from babel import Locale, dates, lists, localedata, numbers

from chronoglot.model.languages import language_data
from chronoglot.schemas.articles import DEFAULT_TOPIC
from chronoglot.schemas.site import Stamp
from chronoglot.schemas.warnings import Concern
from chronoglot.transforms.exports.escaping import one_line

_PLURALS = ("zero", "one", "two", "few", "many")
_CONCERN_KEYS = {each.value: f"warn_{each.name.lower()}" for each in Concern}


class Punctuation(NamedTuple):
    comma: str = ", "
    colon: str = ": "
    opening: str = " ("
    closing: str = ")"
    space: str = " "
    """Between sentences."""


_PUNCTUATION = {
    "ar": Punctuation(comma="، "),
    "fa": Punctuation(comma="، "),
    "ja": Punctuation("、", "：", "（", "）", ""),
    "zh": Punctuation("，", "：", "（", "）", ""),
}


@functools.cache
def page_phrases(language: str) -> dict[str, Any]:
    """Empty for a language that has none. A warning is stored in English."""
    if not (own := language_data(language).get("page")):
        return {}
    warnings = {key: concern for concern, key in _CONCERN_KEYS.items()}
    return {**warnings, **language_data("en")["page"], **own}


@functools.lru_cache(maxsize=256)
def direction(language: str) -> str:
    return _locale(language).text_direction if localedata.exists(language) else "auto"


@functools.lru_cache(maxsize=256)
def _locale(language: str) -> Locale:
    return Locale.parse(language) if localedata.exists(language) else Locale("en")


@functools.lru_cache(maxsize=20_000)
def _formatted(day: dt.date, style: str, language: str) -> str:
    return dates.format_date(day, style, _locale(language))


def own_name(language: str) -> str:
    """What its speakers call it."""
    return str(_locale(language).languages.get(language, language))


class Titled(Protocol):
    @property
    def topic(self) -> str: ...

    @property
    def title(self) -> str: ...


class Wording:
    """Phrases are in `language`: the reader's if the table has it, or else English."""

    def __init__(self, reader: str, language: str = "") -> None:
        """With `language`, phrases and dates are in that, for someone other than the reader."""
        self.reader, spoken = reader, language or reader
        self.language = spoken if page_phrases(spoken) else "en"
        self.date_language = spoken if localedata.exists(spoken) else "en"
        self.marks = _PUNCTUATION.get(self.language, Punctuation())
        self._locale, self._date_locale = _locale(self.language), _locale(spoken)

    def say(self, key: str, count: int = 0, **values: str) -> str:
        """A phrase, in the form for `count`. {language} is the reader's unless it is given."""
        phrase = page_phrases(self.language)[key]
        if isinstance(phrase, list):
            kinds = [kind for kind in _PLURALS if kind in self._locale.plural_form.tags]
            kind = self._locale.plural_form(count)
            phrase = phrase[min(len(phrase) - 1, [*kinds, "other"].index(kind))]
        known = {"count": self.number(count), "language": self.name(self.reader)}
        return str(phrase).format(**known | values)

    def warning(self, warning: str) -> str:
        """A line's `warning`, which is stored in English. An unknown one stays as it is."""
        return "".join(self.warning_parts(warning))

    def warning_parts(self, warning: str) -> tuple[str, str]:
        """The concern, and the words in doubt, which may run in another direction."""
        concern, _, words = warning.partition(": ")
        if concern not in _CONCERN_KEYS:
            return "", warning
        return self.say(_CONCERN_KEYS[concern]) + self.marks.colon * bool(words), words

    def aside(self, text: str) -> str:
        """In brackets, to follow other words."""
        return f"{self.marks.opening}{text}{self.marks.closing}"

    def title(self, timeline: Titled) -> str:
        topic = timeline.topic.replace("_", " ") * (timeline.topic != DEFAULT_TOPIC)
        title = one_line(timeline.title or topic) or self.say("timeline")
        return title[0].upper() + title[1:] if title.islower() else title

    def name(self, language: str) -> str:
        """What a language is called, as it is written inside a sentence."""
        return str(self._locale.languages.get(language or "und", one_line(language)))

    def names(self, languages: Iterable[str]) -> str:
        return lists.format_list(list(map(self.name, languages)), locale=self._locale)

    def number(self, count: int) -> str:
        return numbers.format_decimal(count, locale=self._locale)

    def date(self, day: dt.date, style: str = "long") -> str:
        return _formatted(day, style, self.date_language)

    def date_part(self, day: dt.date, skeleton: str) -> str:
        """Some fields of a date, named as in CLDR: "yMMM" gives "Feb 2011"."""
        moment = dt.datetime(day.year, day.month, day.day)
        return dates.format_skeleton(skeleton, moment, locale=self._date_locale)

    def weekday(self, day: dt.date) -> str:
        return _formatted(day, "cccc", self.date_language)

    def stamp(self, stamp: Stamp) -> str:
        """With the night that the build stood for, where that is another day."""
        clock = "\N{LEFT-TO-RIGHT MARK}" * (direction(self.language) == "rtl")
        time = f"{self.date(stamp.time.date())}{self.marks.comma}{clock}{stamp.time:%H:%M} UTC"
        is_that_day = stamp.night == stamp.time.date()
        return time if is_that_day else self.date(stamp.night) + self.aside(time)

    def span(self, first: dt.date, last: dt.date) -> str:
        return " – ".join(dict.fromkeys((self.date(first), self.date(last))))
