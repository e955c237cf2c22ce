"""Exact checks of numbers, days and negation, which a model reads less surely than a rule."""

import functools
from collections.abc import Iterator, Sequence

import regex

from chronoglot.model.faithfulness.calendar import find_calendar_words, reads_calendar_words
from chronoglot.model.faithfulness.claims import Claim
from chronoglot.model.faithfulness.detail import Detail
from chronoglot.model.faithfulness.numbers import find_amounts, reads_number_words
from chronoglot.model.faithfulness.vocabulary import any_of, vocabulary
from chronoglot.model.languages import fold
from chronoglot.schemas.summaries import Passage
from chronoglot.schemas.warnings import Concern

# Up to here a number in digits may come back as a word that nobody has listed.
_LARGEST_SPELLED = 12
_YEAR = regex.compile(r"(?:19|20)\d\d(?<!2000)")


@functools.lru_cache(maxsize=256)
def find_details(text: str, language: str) -> tuple[Detail, ...]:
    text = text.encode(errors="replace").decode()  # The number parser cannot take a surrogate.
    finders = (find_amounts, find_calendar_words, _find_negations)
    return tuple(detail for find in finders for detail in find(text, language))


def changed_details(claim: Claim, concern: Concern) -> list[str]:
    """The words of this kind, on either side, that have no counterpart on the other."""
    lost = _unmatched(concern, claim.sources, [claim.passage]) if claim.whole else []
    added = _unmatched(concern, [claim.passage], claim.sources)
    languages = {each.language for each in (claim.passage, *claim.sources)}
    # Alone, a detail may have a counterpart in words that cannot be read in that language.
    if not (lost and added) and not all(_reads(concern, language) for language in languages):
        return [*filter(_is_large, lost), *filter(_YEAR.fullmatch, added)]
    return lost + added


def _unmatched(concern: Concern, own: Sequence[Passage], others: Sequence[Passage]) -> list[str]:
    there = {reading for each in others for d in find_details(*each) for reading in d.readings}
    return [
        passage.text[slice(*detail.span)]
        for passage in own
        for detail in find_details(*passage)
        if detail.concern == concern and detail.certain and there.isdisjoint(detail.readings)
        if not _is_quoted(detail, passage, others)
    ]


def _is_quoted(detail: Detail, passage: Passage, others: Sequence[Passage]) -> bool:
    """A day's name that another language has kept is part of a name, as in the Sunday Times."""
    word = regex.escape(passage.text[slice(*detail.span)])
    foreign = (each.text for each in others if each.language != passage.language)
    is_kept = (regex.search(rf"(?<!\p{{Latin}}){word} \p{{Lu}}", text) for text in foreign)
    return detail.concern == Concern.DATE and any(is_kept)


def _reads(concern: Concern, language: str) -> bool:
    reads = reads_calendar_words if concern == Concern.DATE else reads_number_words
    return reads(language)


def _is_large(written: str) -> bool:
    digits = "".join(filter(str.isdecimal, written))
    return bool(digits) and int(digits[:10]) > _LARGEST_SPELLED


def _find_negations(text: str, language: str) -> Iterator[Detail]:
    for found in _negation_pattern(language).finditer(fold(text)):
        yield Detail(Concern.NEGATION, found.span(), ("not",))


@functools.cache
def _negation_pattern(language: str) -> regex.Pattern[str]:
    return any_of(vocabulary(language).get("negations", "").split("|"))
