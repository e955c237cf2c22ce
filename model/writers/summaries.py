"""Writing an article's summary, with translation before or after, and checking it."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from chronoglot.model.clues.articles import keep_sentences
from chronoglot.model.summarizers.articles import as_written
from chronoglot.model.text.words import join_sentences
from chronoglot.model.translation.rendering import Job, Renderer, Rendering
from chronoglot.model.writers.tools import Tools, claim_of, closest, reads_as_news, written_lines
from chronoglot.schemas.summaries import ArticleGraph, ArticleSummary, ArticleText, Brief, Passage
from chronoglot.schemas.warnings import joined


def translate_articles(
    articles: Sequence[ArticleText], renderer: Renderer, target: str
) -> list[ArticleText]:
    """Drops the sentences whose translation is warned. If all are, the article stays as it is."""
    jobs = [[Job(text, each.language, target) for text in each.sentences] for each in articles]
    rendered = renderer.render(job for some in jobs for job in some)
    done = {job: None if each.warning else each.text for job, each in rendered.items()}

    def translated(article: ArticleText, texts: list[str | None]) -> ArticleText:
        if article.language == target or not any(texts):
            return article
        kept = keep_sentences(article, [place for place, text in enumerate(texts) if text])
        return ArticleText(
            **article.heading,
            language=target,
            sentences=tuple(filter(None, texts)),
            translated_from=article.translated_from or article.language,
            originals=kept.originals or kept.sentences,
        )

    return list(map(translated, articles, ([done[job] for job in some] for some in jobs)))


def write_summaries(
    graphs: Sequence[ArticleGraph], tools: Tools, target: str, sentences: int
) -> list[ArticleSummary]:
    """An article that could not be put into a checkpoint's language is extracted."""
    manifest = tools.models.checkpoint.manifest if tools.models.checkpoint else None
    language = manifest.target_language if manifest else target
    briefs = {
        place: Brief(
            tuple(Passage(text, graph.language) for text in graph.sentences), language, sentences
        )
        for place, graph in enumerate(graphs)
        if graph.sentences and (not manifest or graph.language == manifest.source_language)
    }
    texts = dict(zip(briefs, tools.author(list(briefs.values())), strict=True))
    return [
        as_written(graph, texts.get(place, ""), language, sentences)
        for place, graph in enumerate(graphs)
    ]


def translate_summaries(
    summaries: Sequence[ArticleSummary], renderer: Renderer, target: str
) -> list[ArticleSummary]:
    """Each in `target`, with a warning if it fails the check. One with no translation stays."""
    drafts = _checked_lines(summaries, renderer, target)
    done = renderer.render(line.job for lines in drafts for line in lines)
    failed = [s for s, lines in zip(summaries, drafts, strict=True) if _weak(lines, done)]
    done |= renderer.render(
        line.job for each in failed for line in _extracts(each.runners_up, each, target)
    )
    return [
        _finished(each, lines, done, target) for each, lines in zip(summaries, drafts, strict=True)
    ]


class _Line(NamedTuple):
    job: Job
    original: str
    is_written: bool = False


def _extracts(texts: Sequence[str], summary: ArticleSummary, target: str) -> list[_Line]:
    """An extract is translated from the article's own words, whatever was done to choose them."""
    return [_Line(Job(text, summary.source_language, target), text) for text in texts]


def _checked_lines(
    summaries: Sequence[ArticleSummary], renderer: Renderer, target: str
) -> list[list[_Line]]:
    """A written sentence that fails the check gives way to the sentence that it is closest to."""
    claims = [
        [
            claim_of(
                Passage(text, each.language),
                [Passage(s, each.source_language) for s in each.original],
            )
            for text in written_lines(each.summary, each.language)
            if each.generated and each.original
        ]
        for each in summaries
    ]
    verdicts = iter(renderer.check([claim for own in claims for claim in own]))
    drafts = []
    for summary, own in zip(summaries, claims, strict=True):
        extracts, lines = _extracts(summary.original, summary, target), []
        for claim in own:
            extract = extracts[closest(claim.passage, claim.sources)]
            is_sound = not next(verdicts).warning and reads_as_news(claim.passage)
            lines.append(
                _Line(Job(*claim.passage, target), extract.original, True) if is_sound else extract
            )
        told = {line.original for line in lines if line.is_written}
        lines = [
            line for line in dict.fromkeys(lines) if line.is_written or line.original not in told
        ]
        drafts.append(lines or extracts)
    return drafts


def _weak(lines: Sequence[_Line], done: Mapping[Job, Rendering]) -> list[_Line]:
    """The others lean on the first sentence, so that one stays unless it has no translation."""
    return [
        line
        for place, line in enumerate(lines)
        if (done[line.job].warning if place else done[line.job].is_untranslated)
    ]


def _finished(
    summary: ArticleSummary, chosen: list[_Line], done: Mapping[Job, Rendering], target: str
) -> ArticleSummary:
    if not chosen:
        return summary
    weak = _weak(chosen, done)
    spares = [
        each
        for each in _extracts(summary.runners_up, summary, target)
        if weak and not done[each.job].warning
    ]
    replaced = weak[: len(spares)]
    lines = [*(line for line in chosen if line not in replaced), *spares[: len(replaced)]]
    lines = [line for line in lines if not done[line.job].is_untranslated] or chosen
    language = lines[0].job.source if done[lines[0].job].is_untranslated else target
    original = tuple(dict.fromkeys(line.original for line in lines))
    is_written = any(line.is_written for line in lines)
    return dataclasses.replace(
        summary,
        language=language,
        summary=join_sentences((done[line.job].text for line in lines), language),
        warning=joined(done[line.job].warning for line in lines),
        original=summary.original if is_written else original,
        runners_up=tuple(each for each in summary.runners_up if each not in original),
        generated=is_written,
    )
