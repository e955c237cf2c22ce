"""The looks of text that is no sentence of a story: menus, credits, fragments, wrong encodings."""

import re
import string

import regex

from chronoglot.model.text.words import is_small, length_in_words

MIN_WORDS = 5
_LONG_ENOUGH = 36

_ENDS_A_SENTENCE = re.compile(r"[.!?。！？؟।॥۔։።။។\u037e\u0e01-\u0eff][\s\"'”’»«“)）\]」]*$")
_MARKUP = re.compile(r"[•·►▶›→®>=@#]\s|[|｜©{}]|<[/a-z%]|https?:|www\.|\w\.(?:com|org|jpg|png)\b/")
# "... / AFP", "(Ana Ruiz/Agency)": a picture credit at the end of a line.
_CREDIT = re.compile(r"[A-Z][A-Za-z]+ ?\\?/ ?[A-Z][A-Za-z]+[\w ]{0,20}\)?\W{0,3}$|\([LRC]\)")
# What UTF-8 looks like once a scraper has read it as Latin-1 or Mac Roman.
_GARBLED = re.compile("[a-z]Ã|Ã[\x80-\xbf]|â€|[a-z]√[^\\s\\d(]|‚Ä|\ufffd")
# Tokenizers put a space before the last byte of such a character, or drop it.
_SPLIT_CHARACTER = re.compile("(?<=[€Ã]) (?=[™˜©“”¦])")
_LOST_CLOSING_QUOTE = re.compile(r"â€(?=[\s.,]|$)")
# "3 May 2011 Updated 14:59 Share ...": what follows a page's stamp is buttons, or a headline.
_STAMPED = re.compile(r".{0,25}\b20\d\d [^\d,]{1,20}\d\d?:\d\d (?:[A-Z]{2,3}T )?[A-Z][a-z]* ")
# A pattern runs only if a far quicker look finds a character that it needs.
_MAY_BE_MARKUP = re.compile("[•·►▶›→®>=@#|｜©{}</]")
_NO_LETTERS = bytes(set(range(256)) - set(string.ascii_letters.encode()))
_NO_CAPITALS = bytes(set(range(128)) - set(string.ascii_uppercase.encode()))
_MARK = regex.compile(r"\p{M}")
_CUT_OFF = re.compile(r"(?:\.\.\.|…)\W{0,3}(?:\[[^\]]*\])?$")


def ends_a_sentence(text: str) -> bool:
    return text[-1:] == "." or bool(_ENDS_A_SENTENCE.search(text, len(text) - 8))


def rough_length(text: str) -> int:
    """In words, and far quicker than counting them where spaces part them."""
    spaces = len(text.split())
    return spaces if _is_spaced(text, spaces) else length_in_words(text)


def _is_spaced(text: str, length: int) -> bool:
    return length * 12 > len(text)


def is_too_short(text: str, length: int) -> bool:
    """Where words are long, a few make a sentence."""
    if length >= MIN_WORDS:
        return False
    return length < MIN_WORDS - 2 or len(text) <= _LONG_ENOUGH or not ends_a_sentence(text)


def is_cut_off(text: str) -> bool:
    tail = text[-25:]
    has_dots = ("..." in tail or "…" in tail) and _CUT_OFF.search(tail)
    return bool(has_dots) or text[0] in ",;，" or is_small(text[0]) or _has_an_open_bracket(text)


def has_a_credit(text: str) -> bool:
    tail = text[-60:]
    may_have = ("/" in tail or "(" in tail) and _is_spaced(text, text.count(" ") + 1)
    return may_have and bool(_CREDIT.search(tail))


def is_a_row_of_titles(text: str, length: int) -> bool:
    """German capitalizes its nouns, and still stays well under this share."""
    most = 0.8 * length
    capitals = len(text.encode(errors="replace").translate(None, _NO_CAPITALS))
    return capitals > most and sum(token[0].isupper() for token in text.split()) > most


def is_markup(text: str) -> bool:
    may_be_markup = _MAY_BE_MARKUP.search(text) or "http" in text or "www." in text
    plain_letters = len(text.encode(errors="replace").translate(None, _NO_LETTERS))
    return bool(
        (may_be_markup and _MARKUP.search(text))
        or (plain_letters * 2 < len(text) and _is_mostly_signs(text))
        or (":" in text and _STAMPED.match(text))
    )


def is_garbled(text: str) -> bool:
    is_suspect = "Ã" in text or "€" in text or "\ufffd" in text or "√" in text or "‚" in text
    return is_suspect and bool(_GARBLED.search(text))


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
    if not is_garbled(text):
        return text
    import ftfy

    text = ftfy.fix_encoding(_LOST_CLOSING_QUOTE.sub("”", _SPLIT_CHARACTER.sub("", text)))
    # One stray byte keeps the whole from being mended, but not its other words.
    return re.sub(r"[^ \n]+", lambda w: ftfy.fix_encoding(w[0]) if is_garbled(w[0]) else w[0], text)
