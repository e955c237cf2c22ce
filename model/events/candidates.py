"""An article's candidate sentences for each day, and what the article says of their worth."""

import datetime as dt
import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from chronoglot.model.events.labels import without_label
from chronoglot.model.events.objections import BEARABLE, doubt
from chronoglot.model.events.sentence_days import Place, places
from chronoglot.model.events.weights import Features, weigh
from chronoglot.model.text.flaws import ends_a_sentence
from chronoglot.model.text.standalone import dependence
from chronoglot.model.text.words import length_in_words
from chronoglot.schemas.articles import Document, Sentence
from chronoglot.schemas.candidates import Candidate

_DOUBT = 1.0
_ENOUGH_WORDS, _MANY_WORDS = 14, 40


def find_candidates(
    document: Document, wanted: Callable[[dt.date], bool], weights: Features
) -> Iterator[tuple[dt.date, Candidate]]:
    """Sentences that name a wanted day, undated leads about it, and items listed under it."""
    if (published := document.published) is None:
        return
    language = document.language
    breadth = math.log1p(len({m.day for each in document.sentences for m in each.mentions}))
    for place in places(document, published):
        sentence, listed = document.sentences[place.index], place.listed
        for day in place.days:
            age = (published - day).days
            if age < 0 or not sentence.weight or not wanted(day):
                continue
            text = without_label(sentence, listed)
            reason = dependence(text, language) or doubt(sentence, language, day, age, listed)
            if reason in BEARABLE:
                features = _features(sentence, place, age, breadth)
                worth = merit(features, reason, weights)
                candidate = Candidate.of(document, place.index, place.position, worth)
                yield day, replace(candidate, text=text, features=features, doubt=reason)


def merit(features: Features, reason: str, weights: Features) -> float:
    return weigh(features, weights) - _DOUBT * bool(reason)


def _features(sentence: Sentence, place: Place, age: int, breadth: float) -> Features:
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
        "irrelevance": 1 - sentence.weight,
    }
