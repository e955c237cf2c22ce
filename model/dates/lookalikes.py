"""Words that look like dates and are none: habits, and names of people, streets and papers."""

import re

import regex

from chronoglot.model.dates.language import Language

REACH = 48
"""How many characters on either side of a trigger word a pattern sees."""

_NAME_AFTER = regex.compile(r"\S{0,3} \p{Lu}\p{Ll}")
_NAME_BEFORE = regex.compile(r"(?r)\p{Lu}(?:\p{Ll}+|\.) ")
_IN_A_SENTENCE = re.compile(r"\w,? |[A-Z]\. ")
# As in "Domenica Russo, 54 anni".
_AGE_AFTER = regex.compile(r"(?: \p{Lu}\p{Ll}+){1,2}(?:,| ?\() ?(?:\p{Ll}{2} )?\d\d\b(?![.:]\d)")
_SMALL_WORD = regex.compile(r"(?<!\w)\p{Ll}{3}")


def covering(
    pattern: re.Pattern[str], text: str, earliest: int, start: int, end: int
) -> re.Match[str] | None:
    """The first match that overlaps `start:end`."""
    while (match := pattern.search(text, earliest, end + REACH)) and match.start() < end:
        if match.end() > start:
            return match
        earliest = match.start() + 1
    return None


def is_trapped(name: str, text: str, span: tuple[int, int], language: Language) -> bool:
    pattern = language.pattern("traps", name)
    return bool(covering(pattern, text, max(0, span[0] - REACH), *span))


def is_a_name(
    kind: str, sentence: str, text: str, span: tuple[int, int], language: Language
) -> bool:
    """Judged by its capitals, so never in a headline that has them on every word."""
    start, end = span
    if not sentence[start].isupper():
        return False
    earliest, is_small = max(0, start - REACH), text[start:end] in language.lower_case_names
    follows = _NAME_AFTER.match(sentence, end)
    precedes = kind == "weekday" and _NAME_BEFORE.match(sentence, earliest, start)
    if not (is_small or follows or precedes) or not _SMALL_WORD.search(sentence, earliest):
        return False
    # In a language that writes days and months small, two capitals in a row are a name.
    is_inside = is_small and _IN_A_SENTENCE.search(sentence, max(0, start - 3), start)
    if is_inside and follows:
        return True
    return bool(
        (
            (is_inside and precedes)
            or (kind == "weekday" and _AGE_AFTER.match(sentence, end))
            or covering(language.pattern("names", kind), sentence, earliest, *span)
        )
        and not language.pattern("before", "day").search(text, earliest, start)
    )
