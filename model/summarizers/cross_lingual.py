"""Writing an article's summary, with translation before or after, and checking it."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from chronoglot.model.clues.articles import keep_sentences
from chronoglot.model.faithfulness import Claim, check
from chronoglot.model.summarizers.abstractive import (
    claim_of,
    closest,
    guessed_words,
    reads_as_news,
    retells,
    shortens,
    written_lines,
)
from chronoglot.model.summarizers.articles import as_written
from chronoglot.model.summarizers.loaded_models import LoadedModels
from chronoglot.model.text.words import join_sentences
from chronoglot.model.translation.checked_translator import CheckedTranslator, Segment, Translation
from chronoglot.schemas.summaries import ArticleGraph, ArticleSummary, ArticleText, Brief, Passage
from chronoglot.schemas.warnings import joined

# Its whole sentence can stand in for it, so a slight doubt is enough.
_AGREEMENT_OF_A_SHORTENING = 0.8


def translate_articles(
    articles: Sequence[ArticleText], translator: CheckedTranslator, target: str
) -> list[ArticleText]:
    """Drops the sentences whose translation is warned. If all are, the article stays as it is."""
    checked = translator.translate(
        Segment(text, each.language, target) for each in articles for text in each.sentences
    )

    def translated(article: ArticleText) -> ArticleText:
        done = (checked[Segment(text, article.language, target)] for text in article.sentences)
        texts = [None if each.warning else each.text for each in done]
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

    return list(map(translated, articles))


def translate_for_a_model(
    articles: Sequence[ArticleText], translator: CheckedTranslator, target: str
) -> list[ArticleText]:
    """With the exact checks alone: what the model writes is checked against the originals."""
    quick = dataclasses.replace(translator, check=lambda claims: check(claims, None))
    return translate_articles(articles, quick, target)


def write_summaries(
    graphs: Sequence[ArticleGraph], loaded: LoadedModels, target: str, sentences: int
) -> list[ArticleSummary]:
    """An article that could not be put into a checkpoint's language is extracted."""
    manifest = loaded.models.checkpoint.manifest if loaded.models.checkpoint else None
    language = manifest.target_language if manifest else target
    briefs = {
        place: Brief(
            tuple(Passage(text, graph.language) for text in graph.sentences), language, sentences
        )
        for place, graph in enumerate(graphs)
        if graph.sentences and (not manifest or graph.language == manifest.source_language)
    }
    texts = dict(zip(briefs, loaded.author(list(briefs.values())), strict=True))
    return [
        as_written(graph, texts.get(place, ""), language, sentences)
        for place, graph in enumerate(graphs)
    ]


def translate_summaries(
    summaries: Sequence[ArticleSummary], translator: CheckedTranslator, target: str
) -> list[ArticleSummary]:
    """Each in `target`, with a warning if it fails the check. One with no translation stays."""
    drafts = _checked_lines(summaries, translator, target)
    done = translator.translate(line.segment for lines in drafts for line in lines)
    failed = [s for s, lines in zip(summaries, drafts, strict=True) if _weak(lines, done)]
    done |= translator.translate(
        line.segment for each in failed for line in _extracts(each.runners_up, each, target)
    )
    return [
        _finished(each, lines, done, target) for each, lines in zip(summaries, drafts, strict=True)
    ]


class _Line(NamedTuple):
    segment: Segment
    original: str
    is_written: bool = False
    warning: str = ""


def _extracts(texts: Sequence[str], summary: ArticleSummary, target: str) -> list[_Line]:
    """An extract is translated from the article's own words, whatever was done to choose them."""
    return [_Line(Segment(text, summary.source_language, target), text) for text in texts]


class _Written(NamedTuple):
    claim: Claim
    place: int
    """Of the sentence that it is closest to."""
    read: Passage
    """That sentence as the model read it."""
    is_shortened: bool


def _written(summary: ArticleSummary) -> Iterator[_Written]:
    """A shortened sentence is checked against that one alone, which shows what it has lost."""
    sources = [Passage(text, summary.source_language) for text in summary.original]
    read = [Passage(text, summary.language) for text in summary.as_read] or sources
    for text in (
        written_lines(summary.summary, summary.language) if summary.generated and sources else ()
    ):
        place = closest(line := Passage(text, summary.language), read)
        is_shortened = shortens(line, read[place], read)
        claim = claim_of(line, [sources[place]] if is_shortened else sources)
        claim = claim._replace(guessed=guessed_words(line, read))
        yield _Written(claim, place, read[place], is_shortened)


def _checked_lines(
    summaries: Sequence[ArticleSummary], translator: CheckedTranslator, target: str
) -> list[list[_Line]]:
    """A written sentence that fails the check gives way to the sentence that it retells.

    With none, it is made up, and is dropped. But if the model read another language than it
    wrote, the two may only have no word in common, so it stays with its warning.
    """
    written = [list(_written(each)) for each in summaries]
    verdicts = iter(translator.check([each.claim for own in written for each in own]))
    drafts = []
    for summary, own in zip(summaries, written, strict=True):
        extracts, lines = _extracts(summary.original, summary, target), []
        for claim, place, read, is_shortened in own:
            (warning, agreement), is_news = next(verdicts), reads_as_news(claim.passage)
            is_unsure = is_shortened and agreement < _AGREEMENT_OF_A_SHORTENING
            if (warning or is_unsure or not is_news) and retells(claim.passage, read):
                lines.append(extracts[place])
            elif is_news and (not warning or summary.language != read.language):
                segment = Segment(*claim.passage, target)
                lines.append(_Line(segment, extracts[place].original, True, warning))
        told = {line.original for line in lines if line.is_written and not line.warning}
        lines = [
            line for line in dict.fromkeys(lines) if line.is_written or line.original not in told
        ]
        if not told:
            # What is left may be a detail, so the opening sentences make up the length.
            filling = [each for each in extracts if each not in lines]
            lines = filling[: max(0, (len(own) or len(extracts)) - len(lines))] + lines
        drafts.append(lines)
    return drafts


def _weak(lines: Sequence[_Line], done: Mapping[Segment, Translation]) -> list[_Line]:
    """The others lean on the first sentence, so that one stays unless it has no translation."""
    return [
        line
        for place, line in enumerate(lines)
        if (done[line.segment].warning if place else done[line.segment].is_untranslated)
    ]


def _finished(
    summary: ArticleSummary, chosen: list[_Line], done: Mapping[Segment, Translation], target: str
) -> ArticleSummary:
    if not chosen:
        return summary
    weak = _weak(chosen, done)
    spares = [
        each
        for each in _extracts(summary.runners_up, summary, target)
        if weak and not done[each.segment].warning
    ]
    replaced = weak[: len(spares)]
    lines = [*(line for line in chosen if line not in replaced), *spares[: len(replaced)]]
    lines = [line for line in lines if not done[line.segment].is_untranslated] or chosen
    language = lines[0].segment.source if done[lines[0].segment].is_untranslated else target
    original = tuple(dict.fromkeys(line.original for line in lines))
    is_written = any(line.is_written for line in lines)
    return dataclasses.replace(
        summary,
        language=language,
        summary=join_sentences((done[line.segment].text for line in lines), language),
        warning=joined(w for line in lines for w in (line.warning, done[line.segment].warning)),
        original=summary.original if is_written else original,
        as_read=summary.as_read if is_written else (),
        runners_up=tuple(each for each in summary.runners_up if each not in original),
        generated=is_written,
    )
