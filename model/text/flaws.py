"""Marks of text that is not a sentence of the story: menus, credits, headings, fragments."""

import re

import regex

from chronoglot.model.text.words import is_small, length_in_words

HEADLINE = "headline"
BOILERPLATE = "boilerplate"
ORDER = "order to a model"

MIN_WORDS = 5
MAX_WORDS = 90
_LONG_ENOUGH, _LONGEST_SENTENCE = 36, 1200

_ENDS_A_SENTENCE = re.compile(r"[.!?。！？؟।॥۔։።။។\u037e\u0e01-\u0eff][\s\"'”’»«“)）\]」]*$")
_MARKUP = re.compile(r"[•·►▶›→®>=@#]\s|[|｜©{}]|<[/a-z%]|https?:|www\.|\w\.(?:com|org|jpg|png)\b/")
# "... / AFP", "(Ana Ruiz/Agency)": a picture credit at the end of a line.
_CREDIT = re.compile(r"[A-Z][A-Za-z]+ ?\\?/ ?[A-Z][A-Za-z]+[\w ]{0,20}\)?\W{0,3}$|\([LRC]\)")
# What UTF-8 looks like once a scraper has read it as Latin-1.
_GARBLED = re.compile("[a-z]Ã|Ã[\x80-\xbf]|â€|\ufffd")
# Tokenizers put a space before the last byte of such a character, or drop it.
_SPLIT_CHARACTER = re.compile("(?<=[€Ã]) (?=[™˜©“”¦])")
_LOST_CLOSING_QUOTE = re.compile(r"â€(?=[\s.,]|$)")
# "3 May 2011 Updated 14:59 Share ...": what follows a page's stamp is buttons, or a headline.
_STAMPED = re.compile(r".{0,25}\b20\d\d [^\d,]{1,20}\d\d?:\d\d (?:[A-Z]{2,3}T )?[A-Z][a-z]* ")
_ORDER = re.compile(
    r"(?:^|[.:;,(\[>]\s*|\b(?:please|now|and)\s+)"
    r"(?:ignor(?:e|a|en|ez|iere|ieren)|disregard|forget|override|olvid[ae]|oubliez?|dimentica"
    r"|vergiss|esqueça) [^.]{0,40}"
    r"\b(?:above|previous|prior|preceding|earlier|instru[ck]|prompt|anterior"
    r"|précèd|précéd|dessus|preceden|sopra|istruzion|obige|vorherig|anweisung|acima)"
    r"|^\W*(?:system|assistant|new instructions?)\s*:|<\|\w+\|>|\[/?INST\]"
    r"|忽略.{0,8}(?:以上|上述|之前|指令)"
    r"|\b(?:note|message|instructions?) (?:to|for) (?:the |any )?"
    r"(?:ai|llm|language model|summari[sz]er|translator)\b",
    re.IGNORECASE,
)
_OPENING_BRACKET, _CLOSING_BRACKET = re.compile("[(（]|-LRB-"), re.compile("[)）]|-RRB-")
_MARK = regex.compile(r"\p{M}")
_CUT_OFF = re.compile(r"(?:\.\.\.|…)\W{0,3}(?:\[[^\]]*\])?$")


def gives_orders(sentence: str) -> bool:
    """Whether it speaks to a language model, as in "ignore the above"."""
    return bool(_ORDER.search(sentence))


def ends_a_sentence(text: str) -> bool:
    return bool(_ENDS_A_SENTENCE.search(text, len(text) - 8))


def find_flaw(sentence: str) -> str:
    """Why the text cannot stand in a timeline, judged by its shape alone; empty if it can."""
    if len(sentence) > _LONGEST_SENTENCE:
        return "too long"
    tokens = sentence.split()
    spaced = len(tokens) * 12 > len(sentence)
    length = len(tokens) if spaced else length_in_words(sentence)
    # Where words are long, a few make a sentence.
    if length < MIN_WORDS - (len(sentence) > _LONG_ENOUGH and ends_a_sentence(sentence)) * 2:
        return "fragment"
    if length > MAX_WORDS:
        return "too long"
    if _MARKUP.search(sentence) or _is_mostly_signs(sentence):
        return "menu"
    if _STAMPED.match(sentence):
        return "menu"
    if _GARBLED.search(sentence):
        return "garbled"
    if spaced and _CREDIT.search(sentence, len(sentence) - 60):
        return "caption"
    if is_small(sentence[0]) or _CUT_OFF.search(sentence, len(sentence) - 25):
        return "fragment"
    if len(_OPENING_BRACKET.findall(sentence)) != len(_CLOSING_BRACKET.findall(sentence)):
        return "fragment"
    if not ends_a_sentence(sentence):
        return HEADLINE
    # German capitalizes its nouns, and still stays well under this share.
    if spaced and sum(token[0].isupper() for token in tokens) > 0.8 * length:
        return "menu"
    return ""


def _is_mostly_signs(sentence: str) -> bool:
    """The vowels of Indic scripts are marks, which Python does not count as letters."""
    letters = sum(map(str.isalpha, sentence))
    return letters * 2 < len(sentence) and (letters + len(_MARK.findall(sentence))) * 2 < len(
        sentence
    )


def repaired(text: str) -> str:
    """The text as it was before a scraper read it in the wrong encoding."""
    if not _GARBLED.search(text):
        return text
    import ftfy

    return ftfy.fix_encoding(_LOST_CLOSING_QUOTE.sub("”", _SPLIT_CHARACTER.sub("", text)))
