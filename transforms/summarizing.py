"""Choosing the sentences of each day."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from chronoglot.model.fusion.entries import vectors_of
from chronoglot.model.summarizers import SUMMARIZERS, SentencePool, load_summarizer
from chronoglot.schemas.articles import Document, Sentence
from chronoglot.schemas.selection import SPARES, Candidate, DayDraft, DayPool
from chronoglot.schemas.settings import Models, TimelineRequest
from chronoglot.transforms.stage import PCollection, Stage, flat_map


@dataclass(eq=False)
class SummarizeDates(Stage):
    """`DayPool`s in, a `DayDraft` for each timeline that chose the day out.

    All languages take part in the ranking. Those that `models` cannot translate are then skipped,
    unless a day has no others and a translator was sought for them.
    """

    models: Models

    def expand(self, pools: PCollection) -> PCollection:
        return pools | flat_map("summarize", summarize_dates, self.models)


@dataclass(eq=False)
class SummarizeEveryDay(Stage):
    """`DayPool`s in, their best sentences out, each as a `Document` of its own."""

    summarizer: str
    sentences: int

    def expand(self, pools: PCollection) -> PCollection:
        return pools | flat_map("summarize", _as_documents, self.summarizer, self.sentences)


def summarize_dates(pool: DayPool, models: Models) -> Iterator[DayDraft]:
    for day in pool.chosen_by:
        request, summarizer = day.request, load_summarizer(day.request.summarizer)
        candidates = pool.candidates
        languages = _languages_to_show(candidates, request.target, models)
        if not SUMMARIZERS[request.summarizer].multilingual:
            candidates = _in_one_language(candidates, request, languages)
        sentences = sentence_pool(candidates)
        usable = [each.language in languages for each in candidates]
        wanted = depth = min(sum(usable), request.sentences + request.more + SPARES)
        best: list[int] = []
        while len(best) < wanted and depth < 4 * len(candidates):
            best = [index for index in summarizer.rank(sentences, depth) if usable[index]]
            depth *= 4
        drafted = (replace(candidates[index], vector=b"") for index in best[:wanted])
        yield DayDraft(day=day, candidates=tuple(drafted))


def _languages_to_show(candidates: Sequence[Candidate], target: str, models: Models) -> set[str]:
    languages = {each.language for each in candidates}
    lacking = {each.source for each in models.translation.missing if each.target == target}
    return {each for each in languages if models.can_show(each, target)} or languages & lacking


def _in_one_language(
    candidates: Sequence[Candidate], request: TimelineRequest, languages: set[str]
) -> tuple[Candidate, ...]:
    """Those in the target language if they fill an entry, else in the best-covered other one."""
    target = request.target
    sizes = Counter(each.language for each in candidates if each.language in languages)
    enough = sizes[target] >= request.sentences
    language = target if enough else max(sorted(sizes), key=sizes.__getitem__, default=target)
    return tuple(each for each in candidates if each.language == language)


def sentence_pool(candidates: Sequence[Candidate]) -> SentencePool:
    vectors = vectors_of(candidates) if candidates and candidates[0].vector else None
    texts = [each.text for each in candidates]
    return SentencePool(texts, [each.language for each in candidates], vectors)


def _as_documents(pool: DayPool, summarizer: str, sentences: int) -> Iterator[Document]:
    if not pool.candidates:
        return
    for index in load_summarizer(summarizer).rank(sentence_pool(pool.candidates), sentences):
        best = pool.candidates[index]
        yield Document(
            id=best.article_id,
            topic=pool.topic,
            language=best.language,
            published=pool.date,
            url=best.url,
            sentences=(Sentence(best.text),),
        )
