"""What a sentence's words say of its worth: a change of state, a reaction, a citation."""

import functools
import re

from chronoglot.model.languages import fold, language_data, plain_forms
from chronoglot.schemas.articles import Mention

# "(Report, 24 December)", but not "on Monday (24 December)".
_OPEN_CITATION = re.compile(r"[(\[][^()\[\]]{2,80},[^()\[\],]{0,6}$")
_CLOSES_AT_ONCE = re.compile(r"[^()\[\]]{0,12}[)\]]")
_CITATION_REACH = 20
# Of the scripts whose words stand apart, with no particles joined to them.
_LETTER = "[a-zà-žά-ώа-џ]"


def tells_a_turn(text: str, language: str) -> bool:
    """A death, a verdict, an arrest, an election, a removal, a decision or an outbreak."""
    return bool(_pattern(language, "turns").search(fold(text)))


def tells_a_reaction(text: str, language: str) -> bool:
    return bool(_pattern(language, "reactions").search(fold(text)))


def is_cited(text: str, mention: Mention, language: str) -> bool:
    """Whether the day is that of a cited text, or of a page's last change."""
    before = text[: mention.start]
    if _OPEN_CITATION.search(before[-90:]) and _CLOSES_AT_ONCE.match(text, mention.end):
        return True
    is_written_out = mention.kind == "explicit"
    return is_written_out and bool(
        _pattern(language, "citations").search(fold(before[-_CITATION_REACH:]))
    )


@functools.lru_cache(maxsize=256)
def _pattern(language: str, name: str) -> re.Pattern[str]:
    words = language_data(language).get("events", {}).get(name, "(?!)")
    words = plain_forms(words).replace("*", r"\w*")
    return re.compile(f"(?<!{_LETTER})(?:{words})(?!{_LETTER})")
