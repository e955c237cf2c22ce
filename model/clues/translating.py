"""Translating articles before they are summarized, and summaries after."""

import dataclasses
from collections.abc import Mapping, Sequence

from chronoglot.model.clues.articles import keep_sentences
from chronoglot.model.faithfulness import Claim, Passage
from chronoglot.model.text.sentences import split_sentences
from chronoglot.model.text.words import join_sentences
from chronoglot.model.translation.rendering import Job, Renderer, Rendering
from chronoglot.schemas.summaries import ArticleSummary, ArticleText
from chronoglot.schemas.warnings import joined


def translate_articles(
    articles: Sequence[ArticleText], renderer: Renderer, target: str
) -> list[ArticleText]:
    """Drops the sentences whose translation fails. If all do, the article stays as it is."""
    jobs = [[Job(text, each.language, target) for text in each.sentences] for each in articles]
    done = renderer.translate(job for some in jobs for job in some)

    def translated(article: ArticleText, texts: list[str | None]) -> ArticleText:
        if article.language == target or not any(texts):
            return article
        kept = keep_sentences(article, [place for place, text in enumerate(texts) if text])
        return ArticleText(
            article_id=article.article_id,
            language=target,
            sentences=tuple(filter(None, texts)),
            translated_from=article.translated_from or article.language,
            originals=kept.originals or kept.sentences,
        )

    return list(map(translated, articles, ([done[job] for job in some] for some in jobs)))


def translate_summaries(
    summaries: Sequence[ArticleSummary], renderer: Renderer, target: str
) -> list[ArticleSummary]:
    """Each in `target`, with a warning if it fails the check. One with no translation stays."""
    done = renderer.render(job for each in summaries for job in _sentences(each, target))
    failed = [
        s for s in summaries if any(_gives_way(s, done, job) for job in _sentences(s, target))
    ]
    done |= renderer.render(job for each in failed for job in _runners_up(each, target))
    results = [_translated(each, done, target) for each in summaries]
    # What a model wrote may be translated well, and still not be what the article says.
    written = [place for place, each in enumerate(results) if each.generated and each.original]
    verdicts = renderer.check([_claim(results[place]) for place in written])
    for place, verdict in zip(written, verdicts, strict=True):
        warning = joined([verdict.warning, results[place].warning])
        results[place] = dataclasses.replace(results[place], warning=warning)
    return results


def _sentences(summary: ArticleSummary, target: str) -> list[Job]:
    """An extract is translated from the article's own words, whatever was done to choose them."""
    language = summary.language if summary.generated else summary.source_language
    if language == target:
        return []
    texts = split_sentences(summary.summary, language) if summary.generated else summary.original
    return [Job(text, language, target) for text in texts]


def _runners_up(summary: ArticleSummary, target: str) -> list[Job]:
    return [Job(text, summary.source_language, target) for text in summary.runners_up]


def _gives_way(summary: ArticleSummary, done: Mapping[Job, Rendering], job: Job) -> bool:
    """The others lean on the first sentence, so that one stays unless it has no translation."""
    is_first = (job.text,) == summary.original[:1]
    return done[job].is_untranslated if is_first else bool(done[job].warning)


def _translated(
    summary: ArticleSummary, done: Mapping[Job, Rendering], target: str
) -> ArticleSummary:
    if not (chosen := _sentences(summary, target)):
        return summary
    weak = [job for job in chosen if _gives_way(summary, done, job)]
    spares = [job for job in _runners_up(summary, target) if weak and not done[job].warning]
    replaced = weak[: len(spares)]
    jobs = [*(job for job in chosen if job not in replaced), *spares[: len(replaced)]]
    jobs = [job for job in jobs if not done[job].is_untranslated] or chosen
    language = jobs[0].source if done[jobs[0]].is_untranslated else target
    if not summary.generated:
        original = tuple(job.text for job in jobs)
        runners_up = tuple(each for each in summary.runners_up if each not in original)
        summary = dataclasses.replace(summary, original=original, runners_up=runners_up)
    return dataclasses.replace(
        summary,
        language=language,
        summary=join_sentences((done[job].text for job in jobs), language),
        warning=joined(done[job].warning for job in jobs),
    )


def _claim(summary: ArticleSummary) -> Claim:
    sources = tuple(Passage(text, summary.source_language) for text in summary.original)
    return Claim(Passage(summary.summary, summary.language), sources, whole=False, may_invent=True)
