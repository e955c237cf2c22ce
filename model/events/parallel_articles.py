"""Finding an article's versions in other languages, by the names and numbers that it opens with.

A version reports all that the article does, even where its own sentence got another day.
"""

from collections.abc import Sequence
from dataclasses import replace

import regex

from chronoglot.model.events.excerpts import LEAD
from chronoglot.model.text.words import word_starts
from chronoglot.schemas.articles import Document
from chronoglot.schemas.candidates import Candidate

PROFILE = "profile"
"""The doubt on a candidate whose text is not a sentence, but its article's names and numbers."""
PROFILE_DAYS = 7

_NAME_OR_NUMBER = regex.compile(r"(?<=[\p{L},’'] ?)\b\p{Lu}\p{L}{2,}|\d{2,}")
_LEAST_SHARED, _SAME_ARTICLE = 4, 0.65
_PREFIX = 4
_LAST = 10.0


def profile(document: Document) -> Candidate | None:
    lead = " ".join(each.text for each in document.sentences[: LEAD + 2])
    marks = {each[:_PREFIX] for each in word_starts(" ".join(_NAME_OR_NUMBER.findall(lead)))}
    if len(marks) < _LEAST_SHARED:
        return None
    whole = Candidate.of(document, 0, LEAD, -_LAST)
    return replace(whole, text=" ".join(sorted(marks)), days=(), doubt=PROFILE)


def versions(
    sentences: Sequence[Candidate], profiles: Sequence[Candidate]
) -> dict[tuple[str, str], list[Candidate]]:
    """For each sentence's article, by language and id, its version in every other language."""
    marks = {(c.language, c.article_id): (c, set(c.text.split())) for c in profiles}
    found = {}
    for article in marks.keys() & {(each.language, each.article_id) for each in sentences}:
        own = marks[article][1]
        shares = [
            (2 * shared / (len(own) + len(theirs)), other)
            for other, theirs in marks.values()
            if other.language != article[0] and (shared := len(own & theirs)) >= _LEAST_SHARED
        ]
        shares.sort(key=lambda pair: pair[0])
        found[article] = [
            *{c.language: c for share, c in shares if share >= _SAME_ARTICLE}.values()
        ]
    return found
