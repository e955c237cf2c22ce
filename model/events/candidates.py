"""An article's candidate sentences for each day, and what the article says of their worth."""

import datetime as dt
import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import regex

from chronoglot.model.events.cue_words import tells_a_reaction, tells_a_turn
from chronoglot.model.events.date_labels import without_label
from chronoglot.model.events.parallel_articles import PROFILE_DAYS, profile
from chronoglot.model.events.sentence_days import Place, places
from chronoglot.model.events.sentence_filters import BEARABLE, doubt
from chronoglot.model.events.subject import opening_sentences
from chronoglot.model.events.weights import Features, weigh
from chronoglot.model.text.flaws import ends_a_sentence
from chronoglot.model.text.standalone import dependence
from chronoglot.model.text.words import length_in_words
from chronoglot.schemas.articles import Document, Sentence
from chronoglot.schemas.candidates import Candidate

_DOUBT = 1.0
# After the first word. Any letter of a script with no capitals counts.
_NAME = regex.compile(r"(?<=\S\W+)\p{Lu}|\p{Lo}")
_ENOUGH_WORDS, _MANY_WORDS = 14, 40


def find_candidates(
    document: Document, wanted: Callable[[dt.date], bool], weights: Features
) -> Iterator[tuple[dt.date, Candidate]]:
    """Sentences that name a wanted day, undated leads about it, and items listed under it.

    Those with an objection that is not `BEARABLE` are never shown, but may still report an event.
    """
    if (published := document.published) is None:
        return
    language = document.language
    breadth = math.log1p(len({m.day for each in document.sentences for m in each.mentions}))
    opens_on_subject = any(each.names_subject for each in opening_sentences(document))
    if own := profile(document):
        week = (
            published - dt.timedelta(back)
            for back in range(min(PROFILE_DAYS + 1, published.toordinal()))
        )
        yield from ((day, own) for day in week if wanted(day))
    for place in places(document, published):
        sentence, listed = document.sentences[place.index], place.listed
        for day in place.days:
            age = (published - day).days
            if age < 0 or not sentence.weight or not wanted(day):
                continue
            text = without_label(sentence, listed)
            reason = dependence(text, language) or doubt(sentence, language, day, age, listed)
            features = _features(sentence, language, place, age, breadth)
            features["on_subject"] = float(opens_on_subject or sentence.names_subject)
            candidate = Candidate.of(
                document, place.index, place.position, merit(features, reason, weights)
            )
            yield day, replace(candidate, text=text, features=features, doubt=reason)


def merit(features: Features, reason: str, weights: Features) -> float:
    return weigh(features, weights) - _DOUBT * (bool(reason) + (reason not in BEARABLE))


def _features(
    sentence: Sentence, language: str, place: Place, age: int, breadth: float
) -> dict[str, float]:
    length = max(1, length_in_words(sentence.text))
    return {
        "names_day": float(bool(sentence.mentions)),
        "listed": float(place.listed),
        "chronicle": breadth,
        "depth": 0.0 if place.listed else math.log1p(place.position),
        "fresh_lead": (place.position == 0 and age <= 1) * (1.0 if sentence.mentions else 0.3),
        "detail": float(place.detail),
        "headline": float(not ends_a_sentence(sentence.text)),
        "short": max(0.0, math.log(_ENOUGH_WORDS / length)),
        "long": max(0.0, math.log(length / _MANY_WORDS)),
        "names_subject": float(sentence.names_subject),
        "nameless": float(not _NAME.search(sentence.text)),
        "turn": float(tells_a_turn(sentence.text, language)),
        "reaction": float(tells_a_reaction(sentence.text, language)),
        "irrelevance": 1 - sentence.weight,
    }
