"""Marks of text that is not a sentence of the story: menus, credits, headings, fragments."""

import re
import string
from collections.abc import Sequence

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
_CUES_OF_ORDERS = (
    *(
        "ignor",
        "disregard",
        "forget",
        "overrid",
        "olvid",
        "oubli",
        "dimentica",
        "vergiss",
        "esqueça",
    ),
    *(
        "system:",
        "system :",
        "assistant",
        "instruction",
        "<|",
        "inst]",
        "忽略",
        "note to",
        "note for",
    ),
    *("message to", "message for"),
)
# A pattern runs only if a far quicker look finds a character that it needs.
_MAY_BE_MARKUP = re.compile("[•·►▶›→®>=@#|｜©{}</]")
_NO_LETTERS = bytes(set(range(256)) - set(string.ascii_letters.encode()))
_NO_CAPITALS = bytes(set(range(128)) - set(string.ascii_uppercase.encode()))
_MARK = regex.compile(r"\p{M}")
_CUT_OFF = re.compile(r"(?:\.\.\.|…)\W{0,3}(?:\[[^\]]*\])?$")


def gives_orders(sentence: str) -> bool:
    """Whether it speaks to a language model, as in "ignore the above"."""
    return bool(_ORDER.search(sentence))


def places_of_orders(sentences: Sequence[str]) -> list[int]:
    """The pattern is slow, so it runs only where one of its words stands."""
    whole = "\n".join(sentences).lower()
    cues = [cue for cue in _CUES_OF_ORDERS if cue in whole]
    cued = {
        whole.count("\n", 0, at.start()) for c in cues for at in re.finditer(re.escape(c), whole)
    }
    return [place for place in sorted(cued) if gives_orders(sentences[place])]


def ends_a_sentence(text: str) -> bool:
    return bool(_ENDS_A_SENTENCE.search(text, len(text) - 8))


def find_flaw(sentence: str) -> str:
    """Why the text cannot stand in a timeline, judged by its shape alone; empty if it can."""
    if len(sentence) > _LONGEST_SENTENCE:
        return "too long"
    spaces = len(sentence.split())
    spaced = spaces * 12 > len(sentence)
    length = spaces if spaced else length_in_words(sentence)
    # Where words are long, a few make a sentence.
    if length < MIN_WORDS and not (
        length >= MIN_WORDS - 2 and len(sentence) > _LONG_ENOUGH and ends_a_sentence(sentence)
    ):
        return "fragment"
    if length > MAX_WORDS:
        return "too long"
    encoded = sentence.encode(errors="replace")
    if _is_a_menu(sentence, len(encoded.translate(None, _NO_LETTERS))):
        return "menu"
    if _is_garbled(sentence):
        return "garbled"
    tail = sentence[-60:]
    if spaced and ("/" in tail or "(" in tail) and _CREDIT.search(tail):
        return "caption"
    is_cut = ("..." in tail or "…" in tail) and _CUT_OFF.search(tail[-25:])
    if is_cut or is_small(sentence[0]) or _has_an_open_bracket(sentence):
        return "fragment"
    if sentence[-1] != "." and not ends_a_sentence(sentence):
        return HEADLINE
    # German capitalizes its nouns, and still stays well under this share.
    most = 0.8 * length
    if spaced and len(encoded.translate(None, _NO_CAPITALS)) > most:
        return "menu" if sum(token[0].isupper() for token in sentence.split()) > most else ""
    return ""


def _is_a_menu(sentence: str, plain_letters: int) -> bool:
    may_be_markup = _MAY_BE_MARKUP.search(sentence) or "http" in sentence or "www." in sentence
    return bool(
        (may_be_markup and _MARKUP.search(sentence))
        or (plain_letters * 2 < len(sentence) and _is_mostly_signs(sentence))
        or (":" in sentence and _STAMPED.match(sentence))
    )


def _is_garbled(text: str) -> bool:
    return ("Ã" in text or "€" in text or "\ufffd" in text) and bool(_GARBLED.search(text))


def _has_an_open_bracket(sentence: str) -> bool:
    balance = 0
    for opening, closing in (("(", ")"), ("（", "）"), ("-LRB-", "-RRB-")):
        if opening in sentence or closing in sentence:
            balance += sentence.count(opening) - sentence.count(closing)
    return balance != 0


def _is_mostly_signs(sentence: str) -> bool:
    """The vowels of Indic scripts are marks, which Python does not count as letters."""
    letters = sum(map(str.isalpha, sentence))
    return letters * 2 < len(sentence) and (letters + len(_MARK.findall(sentence))) * 2 < len(
        sentence
    )


def repaired(text: str) -> str:
    """The text as it was before a scraper read it in the wrong encoding."""
    if not _is_garbled(text):
        return text
    import ftfy

    return ftfy.fix_encoding(_LOST_CLOSING_QUOTE.sub("”", _SPLIT_CHARACTER.sub("", text)))
