"""The weekdays, months and words such as "yesterday" in a sentence."""

import functools
from collections.abc import Iterator

import regex
from babel import Locale, localedata

from chronoglot.model.dates.language import load_language
from chronoglot.model.faithfulness.detail import Detail
from chronoglot.model.languages import fold
from chronoglot.model.text.words import stemmer
from chronoglot.schemas.warnings import Concern

# "Today" is often dropped or added for "now", and Spanish has one word for tomorrow and morning.
_YESTERDAY = -1
_SHORTEST_STEM = 3


def reads_calendar_words(language: str) -> bool:
    return not load_language(language).from_locale


@functools.cache
def calendar_names(language: str) -> dict[str, str]:
    """The full name of each "weekday 1" (Monday) and "month 1", as it stands inside a sentence."""
    code = {"tl": "fil"}.get(language, language)
    if not localedata.exists(code):
        return {}
    locale = Locale.parse(code)
    days, months = locale.days["format"]["wide"], locale.months["format"]["wide"]
    return {
        **{f"weekday {number + 1}": name for number, name in days.items()},
        **{f"month {number}": name for number, name in months.items()},
    }


def find_calendar_words(text: str, language: str) -> Iterator[Detail]:
    pattern, meanings = _words(language)
    needs_capital = load_language(language).capitalized
    for found in pattern.finditer(fold(text)):
        word = _key(found[1])
        reading, certain = meanings[word]
        if word in needs_capital:
            # "May" and "March" may also open a sentence, or be a name.
            if text[found.start()].islower():
                continue
            certain = certain and word != "may"
        yield Detail(Concern.DATE, found.span(), (reading,), certain)


def _key(word: str) -> str:
    return " ".join(regex.split(r"[\s-]+", word))


@functools.cache
def _words(language: str) -> tuple[regex.Pattern[str], dict[str, tuple[str, bool]]]:
    """A pattern, and for each word that it finds, the reading and whether that is certain."""
    known, names = load_language(language), calendar_names(language)
    meanings = {_key(fold(name)): (reading, True) for reading, name in names.items()}
    ending = ""
    if reads_calendar_words(language):
        for kind in ("weekday", "month", "relative"):
            plainest: dict[int, str] = {}
            for word, value in known.words[kind].items():
                first = plainest.setdefault(value, word)
                if kind == "relative":
                    certain = word == first and value == _YESTERDAY
                else:
                    # An abbreviation may be another word. A compound, as in Montagabend, is not.
                    certain = len(word) >= len(first)
                meanings.setdefault(word, (f"{kind} {value}", certain))
    elif known.spaced:
        # Nobody has listed this language's inflections, so a stem takes a short ending.
        stems = {stemmer(language)(word): meaning for word, meaning in meanings.items()}
        meanings |= {stem: each for stem, each in stems.items() if len(stem) >= _SHORTEST_STEM}
        ending = r"\w{0,3}"
    longest_first = sorted(meanings, key=lambda word: (-len(word), word))
    words = "|".join(regex.escape(w, literal_spaces=True) for w in longest_first) or "(?!)"
    words = words.replace(" ", r"[\s-]+")
    pattern = rf"(?<!\w)({words}){ending}(?!\w)" if known.spaced else f"({words})"
    return regex.compile(pattern), meanings
