"""Names in a line that nothing in its sources sounds like, or that they have less often."""

from collections import Counter
from collections.abc import Sequence

import regex
from anyascii import anyascii

from chronoglot.model.faithfulness.calendar import find_calendar_words
from chronoglot.model.faithfulness.claims import Claim
from chronoglot.model.faithfulness.pinyin import unmatched_names, with_latin_names
from chronoglot.model.stories.keys import sound
from chronoglot.schemas.summaries import Passage

_CAPITALIZED = regex.compile(r"(?<!\w)\p{Lu}\p{Ll}++(?!\w)")
_SENTENCE_START = regex.compile(r"(?r)(?:^|[.!?:\p{Pi}\"„])[\W\d]*\Z")
_LETTERS = regex.compile(r"\p{L}+")
_HAN = regex.compile(r"\p{Han}")
_WORD = regex.compile(r"[a-z]+")


def new_names(line: Passage, sources: Sequence[Passage]) -> list[tuple[int, int]]:
    """Their places. Some are right, as London is for Londres, so the model has the last word."""
    if line.language == "de":  # Every noun has a capital.
        return []
    words = [word for each in sources for word in _WORD.findall(_latin_part(each.text))]
    known = {sound(word) or word for word in words}
    days = {each.span[0] for each in find_calendar_words(*line)}
    # Chinese has no capitals to go by, so any word that opens a sentence may be a name.
    may_open = all(map(is_chinese, sources))
    return [
        found.span()
        for found in _CAPITALIZED.finditer(line.text)
        if (sound(found[0]) or _latin_part(found[0])) not in known and found.start() not in days
        if may_open or not _opens_a_sentence(found)
    ]


def _opens_a_sentence(word: regex.Match[str]) -> bool:
    """Alone: before another capital, it may be a first name."""
    before, after = word.string[: word.start()], word.string[word.end() :]
    return bool(_SENTENCE_START.search(before)) and not after[:2].removeprefix(" ").isupper()


def supplied_names(line: Passage, source: Passage) -> list[str]:
    """Those that a translation has more often than its source: it has said who "he" is."""
    if line.language == "de" or _HAN.search(source.text):
        return []
    days = {each.span[0] for each in find_calendar_words(*line)}
    words = [each for each in _CAPITALIZED.finditer(line.text) if each.start() not in days]
    said = Counter(sound(each[0]) for each in words)
    held = list(map(sound, _LETTERS.findall(source.text)))
    named = set(map(sound, _CAPITALIZED.findall(source.text))) - {""}
    # The source may have it with an ending, as in "israelíes".
    surplus = {each for each in named if said[each] > sum(h.startswith(each) for h in held)}
    return list(dict.fromkeys(each[0] for each in words if sound(each[0]) in surplus))


def misspelled_names(line: Passage, source: Passage) -> list[str]:
    """People's names in pinyin, on either side, that no characters on the other sound like."""
    if is_chinese(line) == is_chinese(source):
        return []
    chinese, other = (line, source) if is_chinese(line) else (source, line)
    names = unmatched_names(other.text, chinese.text, is_word=lambda _: False)
    # A lone word may only look like pinyin, as "Mexican" does.
    people = (each for each in names if len(each.words) > 1 and min(map(len, each.words)) == 1)
    return [other.text[each.start : each.end] for each in people]


def with_shared_names(claim: Claim) -> Claim:
    """Chinese gets the other side's pinyin for a name: the model cannot read rare characters."""

    def respelled(own: Passage, others: Sequence[Passage]) -> Passage:
        if not is_chinese(own) or any(map(is_chinese, others)):
            return own
        return own._replace(text=with_latin_names(own.text, "\n".join(e.text for e in others)))

    sources = tuple(respelled(each, [claim.passage]) for each in claim.sources)
    return claim._replace(passage=respelled(claim.passage, claim.sources), sources=sources)


def is_chinese(passage: Passage) -> bool:
    return passage.language == "zh"


def _latin_part(text: str) -> str:
    return anyascii(_HAN.sub(" ", text)).lower()
