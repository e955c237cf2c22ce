"""The part of an article that can bear on a timeline: its lead, and what it dates."""

import itertools
from collections.abc import Collection, Sequence
from dataclasses import replace

from chronoglot.model.events.date_labels import heads_an_item, without_label
from chronoglot.model.events.weights import Reach
from chronoglot.model.judge.network import judge_words
from chronoglot.model.judge.pieces import with_day_marked
from chronoglot.model.text.refusals import HEADLINE
from chronoglot.schemas.articles import EXCERPTED, Document, Sentence


def excerpts_of(documents: Sequence[Document], readers: Collection[str] = ()) -> list[Document]:
    """With their sentences judged. One in a language of the `readers` keeps the rest as text."""
    cut = [_cut(each, readers) for each in documents if EXCERPTED not in each.steps]
    wanted = [s for each in cut for s in each.sentences if s.flaw in ("", HEADLINE)]
    judgements = dict(zip(map(id, wanted), judge_words(list(map(as_judged, wanted))), strict=True))

    def judged(document: Document) -> Document:
        sentences = (
            replace(each, judgement=judgements[id(each)]) if id(each) in judgements else each
            for each in document.sentences
        )
        return replace(document, sentences=tuple(sentences), steps=document.after(EXCERPTED))

    new = map(judged, cut)
    return [each if EXCERPTED in each.steps else next(new) for each in documents]


def _cut(document: Document, readers: Collection[str]) -> Document:
    kept: list[Sentence] = []
    rest: list[str] = []
    lead, below = Reach.KEPT_LEAD, 0
    for place, sentence in enumerate(document.sentences):
        is_title = place == 0 and sentence.flaw == HEADLINE
        if is_title or sentence.mentions or (not sentence.flaw and (lead > 0 or below > 0)):
            kept.append(sentence)
        elif not sentence.flaw and document.language in readers:
            rest.append(sentence.text)
        lead -= not sentence.flaw
        below = Reach.UNDER_A_DATE if heads_an_item(sentence) else below - 1
    return replace(document, sentences=tuple(kept), rest="\n".join(rest))


def as_judged(sentence: Sentence) -> str:
    """As it would be shown, with the first day that it names marked."""
    text = without_label(sentence, False)
    cut, first = len(sentence.text) - len(text), next(iter(sentence.mentions), None)
    if not first or first.start < cut:
        return text
    return with_day_marked(text, first.start - cut, first.end - cut)


def keep_lead(document: Document, length: int) -> Document:
    usable = itertools.accumulate(not sentence.flaw for sentence in document.sentences)
    sentences = (
        each
        if each.flaw or each.mentions or count <= length
        else Sentence(each.text, "past the lead")
        for each, count in zip(document.sentences, usable, strict=True)
    )
    return replace(document, sentences=tuple(sentences))
