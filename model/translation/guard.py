"""Telling a translation from a loop, a fragment, a copy or another language."""

import functools

import regex

from chronoglot.model.text.language import detect_language
from chronoglot.model.text.words import stop_words, words
from chronoglot.model.translation.languages import script

# What a model answers in when it misses the target: the source, or a language it has seen most.
_RIVALS = ("de", "en", "es", "fr", "it", "pt")
_SCRIPTS = {
    "Hans": ("Han",),
    "Hant": ("Han",),
    "Jpan": ("Han", "Hiragana", "Katakana"),
    "Kore": ("Han", "Hangul"),
}
_COPIED_RUN = 8

_HAN = regex.compile(r"\p{Han}")
_SYLLABLE = regex.compile(r"[\p{Hangul}\p{Hiragana}\p{Katakana}]")
_STUTTER = regex.compile(r"(\D{1,8}?)\1{7}")


def flaw(original: str, translation: str, source: str, target: str) -> str:
    """Why `translation` cannot be used, or "" if it can."""
    before, after = words(original), words(translation)
    if not after:
        return "empty"
    if _loops(translation, after) and not _loops(original, before):
        return "repetition"
    lengths = _length(original), _length(translation)
    if max(lengths) > 1.8 * min(lengths) + 15:
        return "length"
    if _is_copied(before, after, source, target):
        return "untranslated"
    if _in_another_script(after, target) or _in_another_language(after, source, target):
        return "language"
    return ""


def _loops(text: str, tokens: list[str]) -> bool:
    """A word four times in a row, a phrase three times, or eight words twice."""
    for period in range(1, min(len(tokens) // 2, 40) + 1):
        needed = 3 if period == 1 else 2 * period if period < 8 else period
        run = 0
        for token, later in zip(tokens, tokens[period:], strict=False):
            run = run + 1 if token == later and not token.isdecimal() else 0
            if run >= needed:
                return True
    return bool(_STUTTER.search(text))


def _length(text: str) -> int:
    """In Latin letters, of which a Chinese character is worth three and a syllable two."""
    return len(text) + 2 * len(_HAN.findall(text)) + len(_SYLLABLE.findall(text))


def _is_copied(before: list[str], after: list[str], source: str, target: str) -> bool:
    """The whole sentence, or a long stretch that is more than a list of names."""
    if before == after:
        return True
    runs = {tuple(before[n : n + _COPIED_RUN]) for n in range(len(before) - _COPIED_RUN + 1)}
    foreign = _telltales(source, target)
    return any(
        run in runs and len(foreign.intersection(run)) >= 2
        for run in (tuple(after[n : n + _COPIED_RUN]) for n in range(len(after)))
    )


def _in_another_script(tokens: list[str], target: str) -> bool:
    # Serbian is written in two scripts.
    if not (usual := script(target)) or target == "sr":
        return False
    letters = regex.compile("|".join(rf"\p{{{name}}}" for name in _SCRIPTS.get(usual, (usual,))))
    native = [bool(letters.match(token)) for token in tokens if token[0].isalpha()]
    # Names stay in Latin letters in any language, but not the other way round.
    return sum(native) < len(native) * (0.8 if usual == "Latn" else 0.4)


def _in_another_language(tokens: list[str], source: str, target: str) -> bool:
    """By stop words. The identifier takes a second to load, and only settles close cases."""
    if not stop_words(target):
        return False
    leads = {
        rival: len(_telltales(rival, target).intersection(tokens))
        - len(_telltales(target, rival).intersection(tokens))
        for rival in {source, *_RIVALS} - {target}
    }
    if max(leads.values()) != 1:
        return max(leads.values()) > 1
    suspects = {rival for rival, lead in leads.items() if lead == 1}
    return detect_language(" ".join(tokens), {target, *suspects}) != target


@functools.cache
def _telltales(language: str, other: str) -> frozenset[str]:
    """Stop words of `language` that `other` does not have."""
    return stop_words(language) - stop_words(other)
