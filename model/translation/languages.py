"""Language codes and names, from CLDR."""

import functools

from babel import Locale
from babel.core import get_global

# What news calls Norwegian is Bokmål, and each model has a code for only one of the two.
_TWINS = {"nb": "no", "no": "nb"}


def short_code(code: str) -> str:
    """The code that articles carry: "spa", "es_XX" and "es" all give "es"."""
    language = code.partition("_")[0]
    # CLDR would rename a few two-letter codes that are in wide use.
    if len(language) > 2:
        language = str(get_global("language_aliases").get(language, language)).partition("_")[0]
    return "tl" if language == "fil" else language


def codes_for(language: str) -> tuple[str, ...]:
    """The short codes that a model may know a language by, its own first."""
    return (language, _TWINS[language]) if language in _TWINS else (language,)


@functools.cache
def english_name(code: str) -> str:
    return str(Locale("en").languages.get(code, code))


def script(code: str) -> str:
    """The language's usual script, such as "Latn" or "Hans"; empty for an unknown code."""
    parts = str(get_global("likely_subtags").get(code, "")).split("_")
    return parts[1] if len(parts) > 1 else ""
