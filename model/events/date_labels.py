"""The date, hour or bullet that a chronology or a live blog puts before an item."""

import regex

from chronoglot.model.text.shapes import MIN_WORDS
from chronoglot.model.text.words import length_in_words
from chronoglot.schemas.articles import Sentence

# Room for "On " or "El ".
_OPENING_CHARACTERS = 3
_THEN_A_SENTENCE = r"\s*(?=[\"“«`¿¡]*\s?[\p{Lu}\p{Han}])"
_SEPARATOR = regex.compile(rf"\s*(?:[.:]?\s?[-–—]{{1,2}}|[:：]){_THEN_A_SENTENCE}")
_BULLET = regex.compile(r"[-–—•*]{1,2}\s*(?=\p{Lu})")
_SPACE = regex.compile(r"\s+(?=\p{Lu})")
_HOUR = regex.compile(
    rf"\d\d?\s?(?:h\s?(?:\d\d)?|[:.]\d\d\s?(?:[ap]m|h)?)(?: [A-Z]{{2,4}})?{_SEPARATOR.pattern}"
)


def heads_an_item(sentence: Sentence) -> bool:
    """Whether it opens with a full date and names no other, as the items of a chronology do."""
    if len(sentence.mentions) != 1:
        return False
    mention = sentence.mentions[0]
    # A date in brackets closes the teaser before it.
    is_aside = sentence.text.startswith(("(", "（"))
    return mention.kind == "explicit" and mention.start <= _OPENING_CHARACTERS and not is_aside


def without_label(sentence: Sentence, listed: bool) -> str:
    """The rest of the sentence, word for word. Its entry says the day already."""
    text = sentence.text
    label = _HOUR.match(text) or _BULLET.match(text)
    if not label and heads_an_item(sentence):
        mention = sentence.mentions[0]
        label = _SEPARATOR.match(text, mention.end)
        if not label and listed and not mention.start:
            label = _SPACE.match(text, mention.end)
    rest = text[label.end() :] if label else ""
    return rest if rest and length_in_words(rest) >= MIN_WORDS else text
