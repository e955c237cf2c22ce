"""Sentence splitting: sentencex, mended where news text trips it."""

import functools
import re
from collections.abc import Iterator

import regex
import sentencex

from chronoglot.model.dates import month_names
from chronoglot.model.dates.language import load_language
from chronoglot.model.dates.locales import has_ordinal_stops
from chronoglot.model.text.phrases import phrases
from chronoglot.model.text.words import is_small, stop_words

# sentencex pairs apostrophes up as quotation marks, and never splits between them.
_APOSTROPHE = re.compile(r"['’](?:(?<=\w.)|(?<= ')(?=s\b|re\b|ve\b|ll\b|d\b|m\b))")
# Stops that end no sentence: inside "27. 9. 2020" and "2020. 9. 27.", and in Thai abbreviations.
_INNER_STOP = regex.compile(
    r"\.(?:(?<=\b\d\d?\.)(?= ?\d\d?\. ?(?:\d\d){1,2}\b)|(?<=\b\d\d?\. ?\d\d?\.)(?= ?\d{4}\b)"
    r"|(?<=\b\d{4}\.)(?= ?\d\d?\. ?\d\d?\b)|(?<=\b\d{4}\. ?\d\d?\.)(?= ?\d\d?\b)"
    r"|(?<=\b\d{4}\. ?\d\d?\. ?\d\d?\.)(?= ?\p{Lo})|(?<=\p{Thai}\.))"
)
_MAY_HAVE_INNER_STOPS = re.compile(r"\.(?:(?<=\d\.) ?\d\d?\.|(?<=[\u0e01-\u0e4e]\.))")
# sentencex takes a full-width stop before a digit for a decimal point.
_CHINESE_STOP = r"(?<=。)(?=\d)"
# A page's time stamp or credit has no full stop, and scrapers join it to the lead.
_TIME_STAMP = r"\d{4}[ ,;-]{1,3}\d\d?[.:]\d\d (?:\p{Lu}{2,3}T|[AP]M)"
_CREDIT = r"(?:\(|-LRB- )\p{Lu}\p{L}{1,12}(?:\)| -RRB-) [-–—]{1,2}"
_HARD_BREAK = regex.compile(rf"{_CHINESE_STOP}| (?<=(?:{_TIME_STAMP}|{_CREDIT}) )(?=\p{{Lu}})")
# Headlines and captions have no full stop either: "... reach the port A ship left on Monday."
_BEFORE_A_RESTART = re.compile(r"([^\W\d_]{1,30})(?: ')?$")
# A pattern runs only if a far quicker look finds what it needs.
_MAY_BREAK = re.compile(r"[.:。)B](?:\d\d [A-Z]|(?<=。)\d|-? [-–—])")
_MAY_BE_A_DATELINE = re.compile(r"[-–—_电電讯訊【](?<![a-z]-)|^\(")
_STOP_INSIDE = re.compile("[.!?…;。！？؟।॥۔։።။។\u037e｡．].")
_LAST_WORD = re.compile(r"(\w+)\.\s*$")
_FIRST_WORD = re.compile(r"\W*(\w+)")
_BULLET = re.compile(r"^(?:[-–—•·]|\\?\*|\d{1,3}\))\s+")
_DASH = r"(?:\.\s?[-–—]|[–—_]|--?(?=\s))"
_PLACE = r"\p{Lu}[\p{L}'’.]*(?:[ ,/-]{1,3}(?:\p{Lu}[\p{L}'’.]*|\d{1,4}|\p{Ll}{2,4}\.?)){0,6}"
_HOUR = r":\d\d\s?(?:[apAP][mM])?(?: \p{Lu}{2,4})?"
_CAPITALS = r"\p{Lu}{3}[\p{Lu} '’.]{0,25}"
_BYLINE = r"By (?:(?:\p{Lu}[\p{L}.'-]*|and) ){2,8}"
_AGENCY = r"(?:\([^()]{2,30}\)|-LRB- .{2,30}? -RRB-)"
_DATELINE = regex.compile(
    rf"(?:(?:{_PLACE}(?:{_HOUR})?\s?)?{_AGENCY}\s?{_DASH}"
    rf"|(?:{_BYLINE}|\p{{Lu}}{{2}} )?{_CAPITALS}(?:\s?, {_PLACE})?\s?{_DASH}"
    rf"|{_PLACE}\.\s?[-–—]|\p{{Lu}}\p{{Ll}}{{3,}}(?: \p{{Lu}}\p{{Ll}}+)? [-–—] )"
    r"\s*(?=[\"“«`¿¡]*\s?\p{Lu})"
    r"|(?:[（(【\[][^）)】\]]{2,30}[）)】\]]\s*)?"
    r"(?:[^，。]{2,24}日[电電讯訊](?![视話话影力])[：:，\s]*(?:[（(][^）)]{2,30}[）)])?)"
    r"|【[^】]{2,30}】"
    r"|\(\p{Lu}{2,7}\)\s?(?=[\"“«¿¡]*\p{Lu})"
)
_DATELINE_CHARACTERS = 90
_ZONES = ("eastern", "central", "mountain", "pacific", "local")
_LOCAL_TIME = re.compile(r"(?!The|This|That|By|At|In)(?:[A-Z][\w.]+ ){1,3}time\b")
_ROMAN = re.compile("[IVX]{2,6}")
_SCORE = re.compile(r"\d[:,.-]\d+\.$")
_BETWEEN_LETTERS = re.compile(r"(?<=[\u0e01-\u0eff]) +(?=[\u0e01-\u0eff])")
_SHORTEST_UNMARKED, _PHRASE = 28, 18
_HALF_DAY = re.compile(r"\d ?[ap]\.? ?m\.$", re.IGNORECASE)


def split_sentences(text: str, language: str) -> list[str]:
    """Every sentence of the text, word for word. A dateline is a sentence of its own."""
    sentences: list[str] = []
    for line in _paragraphs(text):
        paragraph = _BULLET.sub("", line)
        head = (paragraph, 0, _DATELINE_CHARACTERS)
        dateline = _MAY_BE_A_DATELINE.search(*head) and _DATELINE.match(*head)
        cut = dateline.end() if dateline else 0
        pieces = [paragraph[:cut], *_split_paragraph(paragraph[cut:], language)]
        if phrases(language).continuers:
            pieces = [each for piece in pieces for each in _split_at_spaces(piece, language)]
        sentences += filter(None, map(str.strip, pieces))
    return sentences


def _paragraphs(text: str) -> Iterator[str]:
    """The lines of the text, rejoined if it was wrapped to a fixed width."""
    lines = [line.strip() for line in text.splitlines()]
    width = max(map(len, lines), default=0)
    continued = sum(is_small(line[:1]) for line in lines)
    wrapped = width <= 130 and continued * 4 > sum(map(bool, lines))
    paragraph: list[str] = []
    for line in lines:
        if paragraph and not (
            wrapped and line and (is_small(line[0]) or len(paragraph[-1]) > 0.7 * width)
        ):
            yield " ".join(paragraph)
            paragraph = []
        if line:
            paragraph.append(line)
    if paragraph:
        yield " ".join(paragraph)


def _split_paragraph(paragraph: str, language: str) -> Iterator[str]:
    is_plain = not (_STOP_INSIDE.search(paragraph) or _restarts(language).search(paragraph))
    if is_plain and not _MAY_BREAK.search(paragraph):
        yield paragraph
        return
    masked = _APOSTROPHE.sub("·", paragraph)
    if _MAY_HAVE_INNER_STOPS.search(masked):
        masked = _INNER_STOP.sub("·", masked)
    start = searched = 0
    previous = ""
    broken = _HARD_BREAK.split(masked) if _MAY_BREAK.search(masked) else [masked]
    parts = (each for part in broken for each in _unjoined(part, language))
    pieces = (piece.strip() for part in parts for piece in sentencex.segment(language, part))
    for piece in filter(None, pieces):
        position = masked.find(piece, searched)
        if position < 0:
            continue
        if previous and not _runs_on(previous, piece, language):
            yield paragraph[start:position]
            start = position
        previous, searched = piece, position + len(piece)
    yield paragraph[start:]


def _split_at_spaces(text: str, language: str) -> Iterator[str]:
    """Thai and Lao put a space between sentences, but also between clauses, and around names."""
    continuers, start = tuple(phrases(language).continuers), 0
    for space in _BETWEEN_LETTERS.finditer(text):
        before, after = text[start : space.start()], text[space.end() : space.end() + 200]
        is_long = min(len(before), len(after)) >= _SHORTEST_UNMARKED
        is_phrase = min(len(before.rpartition(" ")[2]), len(after.partition(" ")[0])) >= _PHRASE
        if (
            is_long
            and is_phrase
            and not (
                after.startswith(continuers) or before.endswith(tuple(phrases(language).relatives))
            )
        ):
            yield before
            start = space.end()
    yield text[start:]


def _unjoined(text: str, language: str) -> Iterator[str]:
    """Cuts the text where a sentence starts with no full stop before it."""
    known, start = phrases(language), 0
    for joint in _restarts(language).finditer(text):
        if last := _BEFORE_A_RESTART.search(text, max(0, joint.start() - 32), joint.start()):
            is_letter = len(joint[1]) == 1 and (
                last[1].lower() in known.lettered or not last[1].islower()
            )
            if not is_letter:
                yield text[start : joint.start()]
                start = joint.start() + 1
    yield text[start:]


@functools.cache
def _restarts(language: str) -> re.Pattern[str]:
    openers = "|".join(sorted(map(str.title, phrases(language).openers)))
    return re.compile(rf" (?=[A-Z])(?<=[\w'] )({openers}) (?=[a-z\dß-ÿ])" if openers else "^(?!)")


def _runs_on(before: str, after: str, language: str) -> bool:
    """Whether the full stop between two pieces ends an abbreviation or an ordinal."""
    if before[-1] != "。" and (is_small(after[0]) or after[0] in ",;ºª"):
        return True
    last, first = _LAST_WORD.search(before[-20:]), _FIRST_WORD.match(after)
    if not last or not first:
        return False
    word, following, known = last[1].lower(), first[1].lower(), phrases(language)
    if _HALF_DAY.search(before[-10:]):
        is_zone = (first[1].isupper() and len(following) > 1) or bool(_LOCAL_TIME.match(after))
        dates = load_language(language).words
        return is_zone or following in _ZONES or following in dates["weekday"] | dates["month"]
    if len(word) == 1 and last[1].isupper():
        return following not in known.articles
    if _ROMAN.fullmatch(last[1]) and _takes_ordinal_stops(language):
        return following not in stop_words(language)
    if word.isdigit() and _takes_ordinal_stops(language):
        is_count = len(word) <= 3 and not _SCORE.search(before[-8:])
        is_name = following not in stop_words(language) or following in month_names(language)
        return following.isdigit() or following in month_names(language) or (is_count and is_name)
    months = month_names(language)
    return (
        word in known.titles
        or (word in months and len(word) <= 5 and following.isdigit())
        or (word.isdigit() and len(word) <= 2 and following in months)
    )


@functools.cache
def _takes_ordinal_stops(language: str) -> bool:
    return bool(phrases(language).ordinal_stops) or has_ordinal_stops(language)
