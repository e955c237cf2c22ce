"""What CLDR and dateparser's locale data say of a language's dates."""

import importlib
import re
from collections import defaultdict
from typing import Any

from babel import Locale, localedata
from babel.dates import tokenize_pattern

from chronoglot.model.languages import fold

_UNSPACED_SCRIPTS = frozenset({"ja", "ko", "th", "lo", "km", "my", "yue", "wuu", "bo", "dz"})
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
_OFFSETS = {"2 {} ago": -2, "1 {} ago": -1, "0 {} ago": 0, "in 1 {}": 1, "in 2 {}": 2}
_FIELDS = {"d": "{days}", "M": r"{month}\.?", "L": r"{month}\.?", "y": "{year}"}
_SHORTEST_STEM = 4
_INFLECTION = r"[^\W\d]{0,4}"
_AFTER_A_STEM = rf"(?:(?:(?<=\w{{{_SHORTEST_STEM}}})|(?<=[^\W\d]\s\w\w\w)){_INFLECTION})?"


def locale_of(code: str) -> Locale | None:
    code = {"tl": "fil", "no": "nb"}.get(code, code)
    return Locale.parse(code) if code.isalpha() and localedata.exists(code) else None


def has_ordinal_stops(code: str) -> bool:
    """Whether "3." is "third"."""
    locale = locale_of(code)
    return bool(locale and "d." in locale.date_formats["long"].pattern)


def describe(code: str, guesses_stems: bool) -> dict[str, Any]:
    """What a data file would hold. A language that CLDR lacks keeps numeric dates alone.

    With `guesses_stems`, a long name takes any short ending, since nobody has listed its forms.
    """
    if (locale := locale_of(code)) is None:
        return {}
    spaced, phrases = code not in _UNSPACED_SCRIPTS, _relative_phrases(locale.language)
    wide, short = (_names(locale.months, width, 1) for width in ("wide", "abbreviated"))
    # As in "6 月".
    wide = [names | {re.sub(r"(?<=\d)(?=[^\d\s])", " ", each) for each in names} for names in wide]
    weekdays = _names(locale.days, "wide", 0)
    if guesses_stems and spaced:
        wide, weekdays = ([names | set(map(_stem, names)) for names in t] for t in (wide, weekdays))
    long, numeric = locale.date_formats["long"].pattern, locale.date_formats["short"].pattern
    parts, spans = _spans(locale, spaced)
    parts |= _date_parts(long) | _weeks(phrases) | {"long_form": _long_form(long, spaced)}
    if years := "|".join(re.escape(word[:3]) for word in sorted(spans[365]) if word.isalpha()):
        parts["year_word"] = rf"(?:{years})[^\W\d]{{0,5}}"
    parts["and"] = _literal(locale.list_patterns["standard"]["end"].format("", "")) or "&"
    if has_ordinal_stops(code) and long.startswith("d"):
        parts["dotted"] = r"{numeric_start}(?P<day>\d\d?)\.\s?{month_number}\.(?!\s?\d)"
    if spaced and guesses_stems:
        # A day's number may have an ending too.
        parts["ordinal_mark"] = r"\.?(?:-?[^\W\d]{1,3}(?=\s))?"
    inflects = _AFTER_A_STEM if guesses_stems and spaced else ""
    return {
        "spaced": spaced,
        "small_names": locale.days["format"]["wide"][0].islower(),
        "buddhist_years": code in ("th", "lo", "km"),
        "numeric_order": "day first" if numeric.find("d") < numeric.find("M") else "month first",
        "words": {
            "month": [_joined(a | b) for a, b in zip(wide, short, strict=True)],
            "weekday": list(map(_joined, weekdays)),
            "relative": _by_offset(phrases, "day"),
            "year_offset": _by_offset(phrases, "year"),
            "month_offset": _by_offset(phrases, "month"),
            "week_offset": _by_offset(phrases, "week"),
            "span": {days: _joined(words) for days, words in spans.items()},
            "day_unit": [_joined(spans[1])],
        },
        "endings": dict.fromkeys(("weekday", "month"), inflects),
        # An abbreviation may be an ordinary word, and nobody has checked which are.
        "ambiguous": {
            "needs_year": _joined(set().union(*short) - set().union(*wide)),
            "nowadays": _by_offset(phrases, "day").get(0, ""),
        },
        "parts": parts,
    }


def _names(table: Any, width: str, first: int) -> list[set[str]]:
    return [
        {fold(table[use][width][first + n]).rstrip(".") for use in ("format", "stand-alone")}
        for n in range(len(table["format"][width]))
    ]


def _stem(name: str) -> str:
    stem = name.removesuffix("s").rstrip("aeiouyáéíóúăäаеиоуыьяα")
    return stem if len(stem) >= _SHORTEST_STEM else name


def _joined(words: set[str]) -> str:
    return "|".join(sorted(words))


def _literal(text: str) -> str:
    return "~".join(map(re.escape, fold(text).split())).replace(r"\.", r"\.?")


def _date_parts(pattern: str) -> dict[str, str]:
    """From a pattern such as "d 'de' MMMM 'de' y" or "y年M月d日"."""
    fields = re.sub("'[^']*'", lambda quoted: "\0" * len(quoted[0]), pattern)

    def after(field: str) -> str:
        found = re.search(f"{field}+[^A-Za-z]*", fields)
        text = pattern[found.start() : found.end()].lstrip(field) if found else ""
        return _literal(text.replace("'", "").strip(" .,\u202f")) or "(?!)"

    if fields.find("d") < fields.find("M"):
        return {"of": after("d"), "dated": "{day_then_month}"}
    mark = after("d")
    own = {} if mark == "(?!)" else {"day_mark_after": f"~{mark}"}
    return own | {"year_mark": after("y"), "dated": "{month_then_day}|{day_then_month}"}


def _relative_phrases(language: str) -> dict[str, list[str]]:
    """Such as {"1 day ago": ["yesterday"]}."""
    try:
        module = importlib.import_module(f"dateparser.data.date_translation_data.{language}")
    except ModuleNotFoundError:
        return {}
    return {key: list(map(fold, words)) for key, words in module.info["relative-type"].items()}


def _by_offset(phrases: dict[str, list[str]], unit: str) -> dict[int, str]:
    found = ((offset, phrases.get(key.format(unit))) for key, offset in _OFFSETS.items())
    return {offset: "|".join(words) for offset, words in found if words}


def _weeks(phrases: dict[str, list[str]]) -> dict[str, str]:
    """ "Last week" and "next week", and the word of each that the other lacks."""
    weeks = {offset: words.split("|") for offset, words in _by_offset(phrases, "week").items()}
    names = {-1: "last", 0: "this", 1: "next"}
    parts = {f"{names[n]}_week": "|".join(map(_literal, weeks[n])) for n in names.keys() & weeks}
    if weeks.keys() >= {-1, 1}:
        last, following = (set(max(weeks[n], key=len).split()) for n in (-1, 1))
        for name, own in (("last", last - following), ("next", following - last)):
            if len(word := max(sorted(own), key=len, default="")) > _SHORTEST_STEM:
                parts[name] = re.escape(word[:-2]) + _INFLECTION
    return parts


def _spans(locale: Locale, spaced: bool) -> tuple[dict[str, str], dict[int, set[str]]]:
    """The frames of "3 days ago" and "in 3 days", and the words for each length of time."""
    parts: dict[str, str] = {}
    words: dict[int, set[str]] = defaultdict(set)
    fields = locale._data["date_fields"]
    for name, side, mark in (("back", "past", "ago"), ("ahead", "future", "soon")):
        forms = {
            (days, fold(pattern))
            for unit, days in _DAYS_IN.items()
            for pattern in fields[unit][side].values()
            if "{0}" in pattern
        }
        before = {pattern.partition("{0}")[0] for _, pattern in forms}
        rests = [(days, pattern.partition("{0}")[2]) for days, pattern in forms]
        after = _common_end([rest for _, rest in rests])
        after = after[after.find(" ") :] * (" " in after) if spaced else after
        if len(before) == 1 and re.search(r"\w", (opening := before.pop()) + after):
            parts[name] = (
                f"{_literal(opening)}~(?:{{count}}~)?{{span}}~{_literal(after)}(?P<{mark}>)"
            )
            parts[name] = parts[name].removeprefix("~").replace("~(?P<", "(?P<")
            for days, rest in rests:
                words[days].add(rest.removesuffix(after).strip())
    return parts, words


def _common_end(texts: list[str]) -> str:
    shortest = min(texts, key=len)
    ends = (shortest[start:] for start in range(len(shortest) + 1))
    return next(end for end in ends if all(text.endswith(end) for text in texts))


def _long_form(pattern: str, spaced: bool) -> str:
    """A CLDR pattern such as "d 'de' MMMM 'de' y" as a rule."""
    # Where the month is a number and a sign, as in "M月", the two are also its name.
    tokens = tokenize_pattern(re.sub("M+[月월]", "MMMM", pattern))
    # Between numbers, as in "d.M.y", every mark counts.
    spaced = spaced and "MMM" in pattern
    pieces = []
    for index, (kind, token) in enumerate(tokens):
        if kind == "field":
            piece = _FIELDS.get(token[0], r"[^\s\d]{0,6}")
            pieces.append("{month_number}" if token in (("M", 1), ("M", 2)) else piece)
        else:
            words = [re.escape(word) for word in fold(str(token)).split()]
            literal = "~".join(words).replace(r"\.", r"\.?").replace(",", ",?")
            optional = "?" if spaced else ""
            last = index == len(tokens) - 1
            pieces.append(
                f"(?:~{literal})?" if last and literal != "日" else f"~(?:{literal}){optional}~"
            )
    return "".join(pieces)
