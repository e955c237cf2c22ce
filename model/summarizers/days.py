"""Running a summarizer on a day's candidates, in whatever languages they are."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from chronoglot.model.embedding.vectors import vectors_of
from chronoglot.model.summarizers import (
    DEFAULT_EXTRACTOR,
    SUMMARIZERS,
    SentencePool,
    load_summarizer,
)
from chronoglot.schemas.articles import Document, Sentence
from chronoglot.schemas.candidates import CHOSEN, SPARES, Candidate, ChosenDay, DayDraft, DayPool
from chronoglot.schemas.edits import Edit
from chronoglot.schemas.settings import FUSION, Models, TimelineRequest


def summarize_dates(pool: DayPool, models: Models) -> Iterator[DayDraft]:
    for day in pool.chosen_by:
        kept = day.without_dropped(pool.candidates)
        request, candidates = day.request, tuple(day.with_pinned_first(kept))
        chosen = [each for each in candidates if each.merit > CHOSEN / 2]
        summarizer = load_summarizer(name := extractor_for(request))
        languages = _languages_to_show(candidates, request.target, models)
        if not SUMMARIZERS[name].multilingual:
            candidates = _in_one_language(candidates, request, languages)
        sentences = sentence_pool(candidates)
        usable = [each.language in languages for each in candidates]
        wanted = depth = min(sum(usable), request.sentences + request.more + SPARES)
        best: list[int] = []
        while len(best) < wanted and depth < 4 * len(candidates):
            best = [index for index in summarizer.rank(sentences, depth) if usable[index]]
            depth *= 4
        ranked = [candidates[index] for index in best[:wanted] if candidates[index] not in chosen]
        drafted = (replace(each, vector=b"") for each in (*_one_for_each_pin(chosen, day), *ranked))
        yield DayDraft(day=day, candidates=tuple(drafted))


def _one_for_each_pin(chosen: Sequence[Candidate], day: ChosenDay) -> Iterable[Candidate]:
    """A pin of an article names all of its sentences."""
    firsts: dict[tuple[Edit, ...], Candidate] = {}
    edits = day.edits
    for each in chosen:
        pins = edits.naming("pin", each.original or each.text, each.article_id, day.date)
        firsts.setdefault(tuple(pins), each)
    return firsts.values()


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


def best_as_documents(pool: DayPool, summarizer: str, sentences: int) -> Iterator[Document]:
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
            title=best.headline,
            outlet=best.outlet,
            extra=best.extra,
            sentences=(Sentence(best.text),),
        )


def extractor_for(request: TimelineRequest) -> str:
    """A request leaves the choice to its method by default, and outside fusion this is it."""
    return DEFAULT_EXTRACTOR if request.summarizer == FUSION else request.summarizer
