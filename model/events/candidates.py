"""An article's candidate sentences for each day, and what the article says of their worth."""

import datetime as dt
import math
from collections.abc import Callable, Iterator

from chronoglot.model.events.date_labels import without_label
from chronoglot.model.events.sentence_days import Place, places
from chronoglot.model.events.subject import is_on_subject
from chronoglot.model.events.weights import Features, Relevance, weigh
from chronoglot.model.judge.network import verdicts
from chronoglot.model.text.shapes import ends_a_sentence, rough_length
from chronoglot.schemas.articles import Document, Sentence
from chronoglot.schemas.candidates import Candidate


def find_candidates(
    document: Document, wanted: Callable[[dt.date], bool], weights: Features
) -> Iterator[tuple[dt.date, Candidate]]:
    """Sentences that name a wanted day, undated leads about it, and items listed under it."""
    if (published := document.published) is None:
        return
    sentences = document.sentences
    named = {mention.day for each in sentences for mention in each.mentions}
    if not any(map(wanted, (published, *named))):
        return
    of_the_article = {
        "chronicle": math.log1p(len(named)),
        "on_subject": float(is_on_subject(document)),
    }
    for place in places(document, published):
        sentence = sentences[place.number]
        for day in place.days:
            if day <= published and sentence.weight and wanted(day):
                features = of_the_article | _features(sentence, place, day, (published - day).days)
                around = sentences[max(0, place.number - 1) : place.number + 2]
                features["near_subject"] = float(any(each.names_subject for each in around))
                features |= judged_features(sentence.judgement, features)
                merit, text = weigh(features, weights), without_label(sentence, place.listed)
                yield (
                    day,
                    Candidate.of(document, place.number, place.position, merit, text, features),
                )


def judged_features(judgement: bytes, features: Features) -> dict[str, float]:
    """The judge speaks of a sentence's first day. If that is its event's, no later one is."""
    judged = verdicts(judgement)
    if features["later_day"]:
        judged = judged._replace(timely=(1 - judged.timely) / 2)
    sound = judged.event * judged.alone * judged.timely * judged.clean
    key = sound * (judged.major + judged.turning * features["names_subject"]) / 2
    return judged._asdict() | {"sound": math.log(sound + 0.02), "key": key}


def _features(sentence: Sentence, place: Place, day: dt.date, age: int) -> dict[str, float]:
    length = max(1, rough_length(sentence.text))
    kinds = {each.kind for each in sentence.mentions if each.day == day}
    return {
        "names_day": float(bool(kinds)),
        "names_date": float("explicit" in kinds),
        "later_day": float(day != place.days[0] or kinds == {"range"}),
        "late": math.log1p(age) * (not place.listed),
        # Across time zones, an article dated Friday tells of "Saturday", and means tomorrow.
        "week_old": float(age == 6 and "weekday" in kinds),
        "listed": float(place.listed),
        "fresh_lead": float(place.position == 0 and age <= 1),
        "detail": float(place.detail),
        "headline": float(not ends_a_sentence(sentence.text)),
        "short": max(0.0, math.log(14 / length)),
        "names_subject": float(sentence.names_subject),
        "irrelevance": 1 - sentence.weight,
        "off_query": float(sentence.weight <= Relevance.OFF_QUERY),
    }
