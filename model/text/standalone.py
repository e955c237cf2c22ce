"""Whether a sentence can be understood, as news, without the article around it."""

import functools
import re

import regex

from chronoglot.model.dates import looks_ahead
from chronoglot.model.text.phrases import phrases
from chronoglot.model.text.words import is_latin, stop_words, words

_OPENS_WITH_QUOTE = re.compile(r"\W*[\"“„«‘'`「]")
_QUOTE_MARKS = re.compile(r"``|''|[\"“”„«»「」]")
_QUOTED = re.compile(r"``.*?''|[\"“„«「].*?[\"”“»」]")
_ASIDE = re.compile(r"[(\[（*•–—-]")
_EXCLAIMS = re.compile(r"[?!？！]")
_CLOSING_BREAK = re.compile(r"[,，\"”»]|''")
_NAME = regex.compile(r"(?<=\S )\p{Lu}\p{L}+")
# "... over the spill The company said": a headline that was joined to the lead.
_RESTART = regex.compile(
    r"(?<=\b(\p{L}{0,20}\p{Ll}{2})(?: ')? )(\p{Lu}\p{Ll}{1,2}(?= \p{Ll})|\p{Lu}(?= [\p{L}\d]{3}))"
)
_BYLINE = regex.compile(r"By (?:\p{Lu}\S* ){3}")
_LETTER = regex.compile(r"\p{L}")
_LONGEST_PHRASE, _FIRST_WORDS = 4, 7
_SCRIPTS = {"zh": "Han", "ar": "Arabic", "fa": "Arabic", "ru": "Cyrillic", "uk": "Cyrillic"}
_SCRIPTS |= dict.fromkeys(("en", "es", "fr", "it", "de", "pt", "nl", "ca", "pl", "tr"), "Latin")


def dependence(sentence: str, language: str) -> str:
    """Why the sentence does not stand alone as a report of what happened; empty if it does."""
    known, tokens = phrases(language), words(sentence)
    if _ASIDE.match(sentence):
        return "aside"
    if _EXCLAIMS.search(sentence):
        return "question"
    quoted = sum(map(len, _QUOTED.findall(sentence)))
    unclosed = len(_QUOTE_MARKS.findall(sentence)) % 2
    if _OPENS_WITH_QUOTE.match(sentence) or unclosed or quoted * 2 > len(sentence):
        return "quotation"
    if any(" ".join(tokens[:n]) in known.back_references for n in range(1, _LONGEST_PHRASE + 1)):
        return "back reference"
    if _dangles(sentence, known.pronouns) or known.sequels.intersection(_opening(sentence)[-1:]):
        return "back reference"
    if known.additives.intersection(tokens[:_FIRST_WORDS]):
        return "back reference"
    restarts = {
        word.lower()
        for last, word in _RESTART.findall(sentence)
        if len(word) > 1 or last.lower() not in known.lettered
    }
    if restarts & known.articles or _BYLINE.match(sentence):
        return "run-on"
    if contains(words(_QUOTED.sub(" ", sentence)) if quoted else tokens, known.personal):
        return "personal"
    if contains(tokens, known.captions):
        return "caption"
    return "forecast" if looks_ahead(sentence, language) else ""


def _dangles(sentence: str, pronouns: frozenset[str]) -> bool:
    """A pronoun before any name, as the subject after an opening phrase, or in an attribution."""
    name = _NAME.search(sentence)
    nameless = words(sentence[: name.start()] if name else sentence)
    subject = words(sentence.partition(",")[2][:20])[:1]
    closing = words(_CLOSING_BREAK.split(sentence.rstrip(' .”"»'))[-1])
    attribution = closing if len(closing) <= _LONGEST_PHRASE else []
    return bool(pronouns.intersection(nameless[1:5] + subject + attribution))


def _opening(sentence: str) -> list[str]:
    """The words of a short phrase before the first comma."""
    phrase = words(sentence.partition(",")[0])
    return phrase if len(phrase) <= _LONGEST_PHRASE else []


def contains(tokens: list[str], wanted: frozenset[str]) -> bool:
    text = f" {' '.join(tokens)} "
    return any(f" {phrase} " in text for phrase in wanted)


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
