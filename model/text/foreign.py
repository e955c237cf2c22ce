"""Whether a sentence is in another language than its article."""

import functools

import regex

from chronoglot.model.text.words import is_latin, stop_words, words

_LETTER = regex.compile(r"\p{L}")
_SCRIPTS = {"zh": "Han", "ar": "Arabic", "fa": "Arabic", "ru": "Cyrillic", "uk": "Cyrillic"}
_SCRIPTS |= dict.fromkeys(("en", "es", "fr", "it", "de", "pt", "nl", "ca", "pl", "tr"), "Latin")


def is_foreign(sentence: str, language: str) -> bool:
    """Whether a sentence is in another script than its article, or is quoted English."""
    if (script := _SCRIPTS.get(language)) and not (script == "Latin" and is_latin(sentence)):
        native = len(_letters_of(script).findall(sentence))
        if native < len(_LETTER.findall(sentence)) * (0.8 if script == "Latin" else 0.3):
            return True
    own, tokens = stop_words(language), set(words(sentence))
    rivals = (stop_words(rival) for rival in ("en", "es", "fr", "it", "de", "pt"))
    return bool(own) and any(len(tokens & other) > len(tokens & own) + 1 for other in rivals)


@functools.cache
def _letters_of(script: str) -> "regex.Pattern[str]":
    return regex.compile(rf"\p{{{script}}}")
