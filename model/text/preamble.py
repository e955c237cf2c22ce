"""What stands before an article's lead and reads like a sentence: captions and notices."""

import itertools

import regex

from chronoglot.model.dates.tense import main_tense
from chronoglot.model.judge.network import judge_words, verdicts
from chronoglot.model.text.words import length_in_words
from chronoglot.schemas.articles import Document, Sentence

_CREDIT = regex.compile(
    r"^[|/©(]|^\W*(?:ph|f)oto|\b(?:afp|efe|reuters|ansa|getty|dpa|epa|ap)\W*$", regex.IGNORECASE
)
_MOST_SKIPPED = 3
_LONGEST_CAPTION = 24


def story_sentences(document: Document) -> list[str]:
    """The fit sentences, from the lead on, but for those that a picture credit follows."""
    sentences, language = document.sentences, document.language
    followers = [*sentences[1:], Sentence("")]
    fit = [
        each.text
        for each, after in zip(sentences, followers, strict=False)
        if not each.flaw and not (after.flaw == "fragment" and _CREDIT.search(after.text))
    ]
    for skipped, (text, after) in enumerate(itertools.pairwise(fit[: _MOST_SKIPPED + 1])):
        if not _precedes_the_lead(text, after, language):
            return fit[skipped:]
    return fit[min(_MOST_SKIPPED, max(0, len(fit) - 1)) :]


def _precedes_the_lead(text: str, after: str, language: str) -> bool:
    if verdicts(*judge_words([text])).clean < 0.5:
        return main_tense(text, language) != "past"
    # A caption describes, in the present or with no verb, and a longer report in the past follows.
    length = length_in_words(text)
    is_description = length <= _LONGEST_CAPTION and main_tense(text, language) in ("", "present")
    return (
        is_description and main_tense(after, language) == "past" and length < length_in_words(after)
    )
