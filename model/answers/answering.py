"""From a question to the sentences that answer it. Each step reads fewer, and more closely."""

import datetime as dt
import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from chronoglot.model.answers.agreement import Agreement, dated_by, differing, figures
from chronoglot.model.answers.index import DATED, NEARBY, Index
from chronoglot.model.answers.passages import Passage
from chronoglot.model.answers.questions import Question, read_question
from chronoglot.model.answers.reranker import Reranker
from chronoglot.model.embedding import Embedder
from chronoglot.model.events.reports import event_of
from chronoglot.model.faithfulness.calendar import calendar_names
from chronoglot.model.faithfulness.doubt import Doubt
from chronoglot.model.faithfulness.entailment_model import EntailmentModel
from chronoglot.model.judge.network import verdicts
from chronoglot.schemas.answers import Finding

_FOUND, _RERANKED, _COMPARED, _CHECKED = 400, 80, 24, 12
_MOST_ANSWERS, _MOST_FIGURES = 5, 10
_WORTH_OF_WORDS, _WORTH_OF_A_DAY, _NAMED_NEARBY = 8, 0.15, 0.8
_CONTEXT_CHARACTERS = 250
# A sentence that the reranker puts this far behind another does not say the same.
_FAR_BEHIND = 6
# Fitted on the questions that docs/ask.md names, and to the entailment model's present tuning.
_WEIGHTS = {
    "alone": 0.25,
    "in_context": 0.22,
    "names": 2.2,
    "unsupported": -3.4,
    "missing": -6.0,
    "doubt": -0.46,
}
_LEAST_MERIT, _MARGIN, _STRONG_DOUBT, _MOST_MISSING = -1.15, 2.5, 3, 0.35


@dataclass(frozen=True)
class Answerer:
    embedder: Embedder
    reranker: Reranker
    entailment: EntailmentModel

    def answers(self, text: str, index: Index) -> list[Finding]:
        """Best first. None if no sentence bears out what the question takes for granted."""
        question = read_question(text, index, self.embedder)
        ranked = self._reranked(question, _shortlist(question, index))[:_COMPARED]
        agreement = Agreement(ranked, question.kind, self.embedder)
        checked = _unrepeated(range(len(ranked)), agreement)[:_CHECKED]
        merits = dict(
            zip(checked, self._merits(question, [ranked[n] for n in checked]), strict=True)
        )
        passed = {n: merit for n, merit in merits.items() if merit >= _LEAST_MERIT}
        days = _support_of_days(passed, ranked) if question.kind == "day" else {}
        own = {n: x + verdicts(ranked[n].sentence.judgement).clean for n, x in passed.items()}
        merits = {n: merit + days.get(ranked[n].day, 0) for n, merit in own.items()}
        # A well-known day may go first, but must not hide the answer about a lesser one.
        kept = sorted(_near_the_best(own) | _near_the_best(merits), key=lambda n: (-merits[n], n))

        def reports(own: int) -> list[Passage]:
            floor = ranked[own].sentence.merit - _FAR_BEHIND
            others = (
                n for n, each in enumerate(ranked) if each.sentence.merit > floor or n in kept
            )
            return [ranked[n] for n in others if agreement.agree(own, n, n in kept)]

        told = [_reported(ranked[n], reports(n), merits[n]) for n in kept[:_MOST_FIGURES]]
        differ = differing(told, question.kind)
        return [
            Finding(each.sentence, each.day, each.is_dated, differs, question.kind == "amount")
            for each, differs in zip(told, differ, strict=True)
        ][: _MOST_FIGURES if any(differ) else _MOST_ANSWERS]

    def _reranked(self, question: Question, passages: Sequence[Passage]) -> list[Passage]:
        texts = [_with_time(question, each, each.sentence.text) for each in passages]
        scores = self.reranker.scores(question.text, texts)
        scored = map(_with_merit, passages, scores)
        return sorted(
            scored, key=lambda p: -p.sentence.merit - _WORTH_OF_WORDS * _cover(question, p)
        )

    def _merits(self, question: Question, passages: Sequence[Passage]) -> list[float]:
        """A reranker likes any sentence on the subject. Entailment tells a near miss from a hit."""
        joined = (f"{p.before[:_CONTEXT_CHARACTERS]} {p.sentence.text}".strip() for p in passages)
        texts = [_with_time(question, *each) for each in zip(passages, joined, strict=True)]
        in_context = self.reranker.scores(question.text, texts)
        premises = [f"{_spelled(p.day, p.sentence.language)}. {p.sentence.text}" for p in passages]
        doubts = self.entailment.doubts([(each, question.text) for each in premises])
        merits = []
        for passage, score, doubt in zip(passages, in_context, doubts, strict=True):
            names = (w.in_passage(passage, _NAMED_NEARBY) for w in question.words if w.is_name)
            features = {
                "alone": passage.sentence.merit,
                "in_context": score,
                "names": min(names, default=1),
                "unsupported": math.sqrt(_unsupported(question, doubt)),
                "doubt": doubt.overall,
                "missing": _missing(question, passage, doubt),
            }
            merit = round(sum(_WEIGHTS[name] * x for name, x in features.items()), 3)
            merits.append(merit if features["missing"] <= _MOST_MISSING else -math.inf)
        return merits


def _shortlist(question: Question, index: Index) -> list[Passage]:
    concepts = [(each.concept, each.weight) for each in question.words]
    if question.kind == "amount":
        return list(itertools.islice(filter(figures, index.search(concepts, _FOUND)), _RERANKED))
    if question.kind == "day" and concepts:
        concepts.append(({DATED: 1.0}, _WORTH_OF_A_DAY * sum(weight for _, weight in concepts)))
    return index.search(concepts, _RERANKED)


def _cover(question: Question, passage: Passage) -> float:
    """The share of the question's words that it has, by their weights."""
    return _mean(question, [each.in_passage(passage, NEARBY) for each in question.words])


def _unsupported(question: Question, doubt: Doubt) -> float:
    """The share of the question's words that do not follow from the sentence."""
    return _mean(question, [_chance(doubt.within(*each.span)) for each in question.words])


def _missing(question: Question, passage: Passage, doubt: Doubt) -> float:
    """The share that is strongly doubted, and of which the sentence has no translation either."""
    shares = [
        _chance(doubt.within(*each.span) - _STRONG_DOUBT) * (1 - each.in_passage(passage, NEARBY))
        for each in question.words
    ]
    return _mean(question, shares)


def _chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))


def _mean(question: Question, values: Sequence[float]) -> float:
    weights = [each.weight for each in question.words]
    return sum(w * x for w, x in zip(weights, values, strict=True)) / sum(weights)


def _near_the_best(merits: Mapping[int, float]) -> set[int]:
    return {n for n, merit in merits.items() if merit >= max(merits.values()) - _MARGIN}


def _support_of_days(merits: Mapping[int, float], found: Sequence[Passage]) -> dict[dt.date, float]:
    """A day's answers vouch for each other, so that it comes before a namesake's lone day."""
    support = {}
    for day in {found[n].day for n in merits}:
        own = [merit for n, merit in merits.items() if found[n].day == day]
        reports = [each for each in found if each.day == day]
        pooled = sum(math.exp(merit - max(own)) for merit in own)
        voices = len({each.sentence.voice for each in reports})
        support[day] = math.log(pooled * voices) + any(each.is_dated for each in reports)
    return support


def _with_time(question: Question, passage: Passage, text: str) -> str:
    """A sentence seldom names the month or year that a question does."""
    return f"{_spelled(passage.day, question.language)}: {text}" if question.times else text


def _spelled(day: dt.date, language: str) -> str:
    months = calendar_names(language) or calendar_names("en")
    return f"{day.day} {months[f'month {day.month}']} {day.year}"


def _with_merit(passage: Passage, merit: float) -> Passage:
    return replace(passage, sentence=replace(passage.sentence, merit=merit))


def _unrepeated(places: Iterable[int], agreement: Agreement) -> list[int]:
    kept: list[int] = []
    for place in places:
        if not any(agreement.repeats(each, place) for each in kept):
            kept.append(place)
    return kept


def _reported(passage: Passage, reports: Sequence[Passage], merit: float) -> Passage:
    event = event_of(passage.sentence.id, [each.sentence for each in (passage, *reports)])
    # Only the best sentences were read, so nobody can say who was first, or who was silent.
    event = replace(event, first=None, unreported=False)
    sentence = replace(passage.sentence, merit=merit, event=event)
    return dated_by(replace(passage, sentence=sentence), reports)
