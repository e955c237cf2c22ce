"""Finding in the articles the lines that edits name, and the day that a correction holds."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from chronoglot.model.events.date_labels import without_label
from chronoglot.model.events.sentence_days import news_day_of, places
from chronoglot.schemas.articles import Document
from chronoglot.schemas.candidates import Candidate
from chronoglot.schemas.edits import Edit, Edits
from chronoglot.schemas.settings import TimelineRequest
from chronoglot.schemas.timelines import TimelineSentence


@dataclass(frozen=True, slots=True)
class NamedLine:
    """A sentence of an article that a drop or a correction names."""

    edit_id: str
    line: TimelineSentence
    about: tuple[dt.date, ...]
    """The days that it is about."""

    def days(self, by_mentions: bool) -> list[dt.date]:
        """Those on which it may stand, likeliest first."""
        published = [self.line.published] if self.line.published else []
        return [*self.about, *published] if by_mentions else [*published, *self.about]


def find_named_lines(document: Document, edits: Edits) -> Iterator[NamedLine]:
    for index, sentence in enumerate(document.sentences):
        text = sentence.original or sentence.text
        naming = edits.naming("drop", text, document.id)
        naming += edits.naming("correct", text, document.id)
        if naming:
            line, about = _line_and_days(document, index)
            yield from (NamedLine(edit.id, line, about) for edit in naming)
    # An excerpt may have lost its headline as a sentence, which is still shown beside its lines.
    for edit in edits.naming("drop", document.title, document.id):
        published = document.published
        headline = TimelineSentence(
            text=document.title,
            original=document.title,
            language=document.language,
            article_id=document.id,
            published=published,
        )
        yield NamedLine(edit.id, headline, (news_day_of(document, published),) if published else ())


def _line_and_days(document: Document, index: int) -> tuple[TimelineSentence, tuple[dt.date, ...]]:
    sentence, candidate = document.sentences[index], Candidate.of(document, index, 0)
    if not (published := document.published):
        return candidate.shown(sentence.text), sentence.days
    place = next((each for each in places(document, published) if each.number == index), None)
    text = without_label(sentence, place.listed if place else False)
    past = tuple(day for day in (place or sentence).days if day <= published)
    return replace(candidate, text=text).shown(text), past or (news_day_of(document, published),)


def place_corrections(
    request: TimelineRequest, topic: str, named: Iterable[NamedLine], by_mentions: bool
) -> list[tuple[dt.date, TimelineSentence]]:
    """The day and the sentence of each correction, for when no chosen day shows its line."""
    edits, by_edit = request.edits_of(topic), defaultdict(list)
    for each in named:
        by_edit[each.edit_id].append(each)
    placed = []
    for edit in edits.of_kind("correct"):
        options = [
            (day, each.line)
            for each in sorted(by_edit[edit.id], key=lambda each: _precedence(each, edit))
            for day in each.days(by_mentions)
            if edit.date in (None, day)
            and request.admits(day)
            and not edits.withholds(each.line.original, each.line.article_id, day)
        ]
        placed += options[:1]
    return placed


def _precedence(named: NamedLine, edit: Edit) -> tuple[object, ...]:
    """The very line that the editor saw, and else its earliest copy."""
    line = named.line
    is_other = (line.article_id != edit.article_id, not edit.quotes(line.original))
    return *is_other, line.published or dt.date.max, line.article_id, repr(named)
