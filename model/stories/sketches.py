"""The names and terms of an article's first paragraphs, hashed."""

import functools
import zlib
from array import array
from collections import Counter

from chronoglot.model.stories.keys import calendar_words, countries, sound, spelling
from chronoglot.model.text.refusals import HEADLINE
from chronoglot.model.text.words import is_unspaced, runs, stop_words, terms
from chronoglot.schemas.articles import Document
from chronoglot.schemas.stories import Sketch

TERM, NAME, SOUND, COUNTRY = range(4)
"""A feature's kind is in its last two bits."""
USES_IN_THE_LEAD = 2
"""What one use of a word counts for in the first sentences."""

_BYTES_READ = 3000
_LEAD, _MOST_FEATURES, _OPENING_BYTES = 2, 400, 300
_SHORTEST_NAME = 4


def sketch(document: Document) -> Sketch:
    headline = _headline(document)
    told = [
        each for each in document.sentences if each.flaw in ("", HEADLINE) or each.text == headline
    ] or document.sentences
    fit = [each.text for each in told]
    opening = [each.text for each in told if not each.flaw or each.text == headline] or fit
    counts: Counter[int] = Counter()
    read = 0
    for place, text in enumerate(fit):
        uses = USES_IN_THE_LEAD if place < _LEAD else 1
        counts.update(features(text[:_BYTES_READ], document.language) * uses)
        if (read := read + len(text.encode())) > _BYTES_READ:
            break
    in_headline = set(features(headline[:_BYTES_READ], document.language))
    commonest = [each for each, _ in counts.most_common(_MOST_FEATURES)]
    kept = sorted(commonest, key=lambda each: each not in in_headline)
    return Sketch(
        document.published.toordinal() if document.published else 0,
        document.digest,
        document.id,
        document.language,
        "\n".join(opening[:_LEAD]).encode()[:_OPENING_BYTES].decode(errors="ignore"),
        array("I", kept).tobytes(),
        bytes(min(255, counts[each]) for each in kept),
        len(in_headline.intersection(kept)),
    )


def _headline(document: Document) -> str:
    """Its title, or a first line that has the shape of one."""
    first_lines = (each.text for each in document.sentences[:1] if each.flaw == HEADLINE)
    return document.title or next(first_lines, "")


def features(sentence: str, language: str) -> list[int]:
    words = runs(sentence)
    found = [feature(COUNTRY, code) for code in countries(words, language)]
    for place, word in enumerate(words):
        found += _of_word(word, language, place == 0)
    return found


def feature(kind: int, key: str) -> int:
    return zlib.crc32(key.encode()) & ~3 | kind


@functools.lru_cache(maxsize=200_000)
def _of_word(word: str, language: str, opens: bool) -> tuple[int, ...]:
    if is_unspaced(word):
        return tuple(feature(TERM, pair) for pair in terms(word, language))
    is_common = word.lower() in stop_words(language)
    is_name = word[0].isupper() and not (
        is_common and (opens or (len(word) < _SHORTEST_NAME and not word.isupper()))
    )
    is_date = word.isdigit() or word.lower() in calendar_words(language)
    if len(word) < 2 or is_date or (is_common and not is_name):
        return ()
    own = feature(NAME if is_name else TERM, spelling(word))
    # In a script with no capitals, any word may be a name.
    may_be_name = is_name or word.lower() == word.upper()
    return (own, feature(SOUND, sound(word))) if may_be_name and sound(word) else (own,)
