"""An article on its way to a summary: the sentences that may enter it, and their clues."""

import dataclasses
from collections.abc import Iterable, Sequence

from chronoglot.model.clues.extractors import DEFAULT_CLUES, load_extractor
from chronoglot.model.text.orders import ORDER
from chronoglot.model.text.preamble import story_sentences
from chronoglot.schemas.articles import Document
from chronoglot.schemas.summaries import ArticleClues, ArticleText

MOST_SENTENCES = 1000
"""Later ones are not read: the number of edges grows with the square."""
_LONGEST_SENTENCE = 2000


def article_text(document: Document | ArticleText) -> ArticleText:
    """Each fit sentence once. If none is fit, all of them, cut to a sentence's length."""
    if isinstance(document, ArticleText):
        return document
    fit = story_sentences(document)
    texts = fit or [s.text[:_LONGEST_SENTENCE] for s in document.sentences if s.flaw != ORDER]
    return ArticleText(
        article_id=document.id,
        language=document.language,
        sentences=tuple(dict.fromkeys(texts))[:MOST_SENTENCES],
        title=document.title,
        published=document.published,
        url=document.url,
        outlet=document.outlet,
        extra=document.extra,
    )


def extract_clues(article: ArticleText, extractor: str, count: int = DEFAULT_CLUES) -> ArticleClues:
    """`extractor` is the name of a spaCy pipeline, or "plain"."""
    return ArticleClues(
        **{field.name: getattr(article, field.name) for field in dataclasses.fields(ArticleText)},
        clues=tuple(load_extractor(extractor, article.language)(article.sentences, count)),
    )


def keep_sentences(article: ArticleText, places: Sequence[int]) -> ArticleText:
    return dataclasses.replace(
        article,
        sentences=tuple(article.sentences[place] for place in places),
        originals=own_sentences(article, places) if article.originals else (),
    )


def own_sentences(article: ArticleText, places: Iterable[int]) -> tuple[str, ...]:
    """The sentences at `places` as the article had them, before any translation."""
    return tuple((article.originals or article.sentences)[place] for place in places)
