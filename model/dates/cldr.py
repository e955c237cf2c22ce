"""Month names and date patterns from CLDR, for the languages that have no data file."""

import re
from typing import Any

from babel import Locale, UnknownLocaleError
from babel.dates import tokenize_pattern

from chronoglot.model.languages import fold

_UNSPACED_SCRIPTS = frozenset({"ja", "ko", "th", "lo", "km", "my", "yue", "wuu", "bo", "dz"})
_FIELDS = {"d": "{days}", "M": r"{month}\.?", "L": r"{month}\.?", "y": "{year}"}


def describe(code: str) -> dict[str, Any]:
    """What a data file would hold. A language that CLDR lacks keeps numeric dates alone."""
    try:
        locale = Locale.parse({"tl": "fil"}.get(code, code))
    except (UnknownLocaleError, ValueError):
        return {}
    # Korean has spaces, but joins particles to the date.
    spaced = code not in _UNSPACED_SCRIPTS
    wide, short = _names(locale, "wide"), _names(locale, "abbreviated")
    formats = [locale.date_formats["long"], locale.datetime_skeletons.get("MMMMd", "d MMMM")]
    rules = [_rule(str(getattr(each, "pattern", each)), spaced) for each in formats]
    if spaced:
        # Some languages join a particle to the month, as Hebrew does in "d 'ב'MMMM y".
        joined = re.search(r"([^\W\d_a-zA-Z]*)M{4}(?:'(\w+)')?", formats[0].pattern)
        if joined:
            before, after = joined.groups("")
            wide = [names | {before + name + after for name in names} for names in wide]
    numeric = locale.date_formats["short"].pattern
    return {
        "spaced": spaced,
        "numeric_order": "day first" if numeric.find("d") < numeric.find("M") else "month first",
        "words": {"month": ["|".join(sorted(a | b)) for a, b in zip(wide, short, strict=True)]},
        # An abbreviation may be an ordinary word, and nobody has checked which are.
        "ambiguous": {"needs_year": "|".join(sorted(set().union(*short) - set().union(*wide)))},
        "rules": {"month": [rules[0], r"{days}\.?~{month}\.?,?~{year}", rules[1]]},
    }


def _names(locale: Locale, width: str) -> list[set[str]]:
    return [
        {fold(locale.months[use][width][month]).rstrip(".") for use in ("format", "stand-alone")}
        for month in range(1, 13)
    ]


def _rule(pattern: str, spaced: bool) -> str:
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
