"""Which stories go on from earlier ones, judged by their key terms and their days alone."""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from chronoglot.model.stories.naming import terms_of
from chronoglot.model.stories.sketches import COUNTRY, TERM, features
from chronoglot.schemas.stories import Story

_SAME_SUBJECT = 0.3
_WORTH_OF_A_TERM = 0.6
# A country, or its president, is in many stories.
_FEWEST_SHARED_TERMS = 2
_LONGEST_PAUSE = dt.timedelta(60)


class _Subject:
    """A story's key terms, and those of its name in every language."""

    def __init__(self, story: Story) -> None:
        commonest = max(sorted(story.articles), key=story.articles.__getitem__, default="")
        language = "en" if "en" in story.names else commonest
        lists = [(language, list(story.terms))]
        lists += [(code, terms_of(name)) for code, name in sorted(story.names.items())]
        self.terms = [set(features(each, language)) for each in story.terms]
        weights: dict[int, float] = defaultdict(float)
        for code, terms in lists:
            for rank, term in enumerate(terms, 1):
                for word in sorted(set(features(term, code))):
                    worth = _WORTH_OF_A_TERM if word & 3 == TERM else 1
                    weights[word] += worth / math.sqrt(rank)
        length = math.hypot(*weights.values())
        self.vector = {word: weight / length for word, weight in weights.items()}
        countries = [word for word in weights if word & 3 == COUNTRY]
        self.country = max(countries, key=weights.__getitem__, default=None)

    def is_told_in(self, other: "_Subject") -> bool:
        """Whether the other has its country, and half of the words of a few of its terms."""
        if self.country and other.country and self.country not in other.vector:
            return False
        shared = [
            each for each in self.terms if 0 < len(each) <= 2 * len(each & other.vector.keys())
        ]
        return len(shared) >= min(_FEWEST_SHARED_TERMS, len(self.terms))


def sequels(stories: Sequence[Story], earlier: Iterable[Story]) -> list[tuple[int, str]]:
    """Pairs of a story's place and the id of one that it plainly continues, the likest first."""
    subjects = list(map(_Subject, stories))
    bearers: dict[int, list[tuple[int, float]]] = defaultdict(list)
    for new, subject in enumerate(subjects):
        for word, weight in subject.vector.items():
            bearers[word].append((new, weight))
    pairs = []
    for old in earlier:
        subject = _Subject(old)
        cosines: dict[int, float] = defaultdict(float)
        for word, weight in subject.vector.items():
            for new, other_weight in bearers.get(word, ()):
                cosines[new] += weight * other_weight
        for new, cosine in cosines.items():
            if cosine < _SAME_SUBJECT or (pause := _pause(stories[new], old)) > _LONGEST_PAUSE:
                continue
            if subject.is_told_in(subjects[new]) and subjects[new].is_told_in(subject):
                pairs.append((-round(cosine, 4), pause, new, old.id))
    return [(new, name) for _, _, new, name in sorted(pairs)]


def _pause(one: Story, other: Story) -> dt.timedelta:
    """With no dates, nothing shows that they are close."""
    if not (one.first_day and one.last_day and other.first_day and other.last_day):
        return dt.timedelta.max
    return max(dt.timedelta(), one.first_day - other.last_day, other.first_day - one.last_day)
