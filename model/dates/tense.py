"""Whether a clause speaks of the past or the future, judged by its verbs."""

import re
from collections.abc import Iterator

from chronoglot.model.dates.language import Language, load_language
from chronoglot.model.languages import fold

_REACH = 160
_MAIN_CLAUSE_REACH = 600
_QUOTATION = re.compile(r'"[^"]*"|“[^”]*”|„[^“”]*[“”]|«[^»]*»|»[^«]*«|``.*?\'\'|「[^」]*」')
_NAME_FOLLOWS = re.compile(r"[\w,]\s?[\s-]\Z")
_LOWER_CASE_WORD = re.compile(r"\s[a-zß-žά-ώа-џ]{5}")


def _cues(
    sentence: str, text: str, start: int, end: int, language: Language
) -> Iterator[re.Match[str]]:
    """Verbs whose `lastgroup` is their tense. Names that look like verbs are passed over."""
    for cue in language.pattern("tense", "cues").finditer(text, start, end):
        at = cue.start()
        is_name = (
            sentence[at].isupper()
            and _NAME_FOLLOWS.search(sentence, max(0, at - 3), at)
            and _LOWER_CASE_WORD.search(sentence, start, end)
        )
        if cue.lastgroup != "none" and not is_name:
            yield cue


def tense_at(
    sentence: str, text: str, start: int, end: int, language: Language, in_clause: bool = False
) -> str:
    """The tense of the verb that governs `start:end`, or "" if none shows.

    That is the last verb before it in its clause, or else the next in its clause, or else the
    nearest outside, with earlier ones first. Where verbs come last, it is the next.
    """
    before = after = None
    for cue in _cues(sentence, text, max(0, start - _REACH), end + _REACH, language):
        if cue.start() >= end:
            after = cue
            break
        before = cue
    breaks = language.pattern("tense", "clause_break")
    is_before = before and not breaks.search(text, before.end(), start)
    is_after = after and not breaks.search(text, end + 2, after.start())
    if in_clause:
        before, after = (before if is_before else None), (after if is_after else None)
    if after and (language.verb_last or (is_after and not is_before)):
        before = None
    chosen = before or after
    return (chosen.lastgroup or "") if chosen else ""


def looks_ahead(sentence: str, language: str) -> bool:
    """Whether the main statement is a forecast or a plan, and not a report that holds one."""
    return main_tense(sentence, language) == "future"


def main_tense(sentence: str, language: str) -> str:
    """The tense of the main clause's first verb, such as "past"; empty if none shows."""
    rules = load_language(language)
    sentence = sentence[:_MAIN_CLAUSE_REACH]
    whole = fold(sentence)
    main = _QUOTATION.sub(_blank, rules.pattern("tense", "aside").sub(_blank, whole))
    for text in (main, whole):
        for cue in _cues(sentence, text, 0, len(text), rules):
            return cue.lastgroup or ""
    return ""


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])
