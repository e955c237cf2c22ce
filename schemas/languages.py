"""Languages as people and programs write them."""

import functools
import re

from babel import Locale, localedata
from babel.core import get_global

_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{1,8})*(?:\.[\w-]+)?")
# Names are known in these languages, as are the months of a date whose language is not given.
COMMON_LANGUAGES = (
    *("en", "es", "fr", "it", "de", "pt", "zh", "nl", "ru", "uk", "pl", "cs", "sv", "da", "no"),
    *("fi", "tr", "el", "ro", "hu", "ca", "ar", "he", "fa", "hi", "id", "vi", "ja", "ko"),
    *("bg", "sr", "th"),
)
# CLDR's aliases would turn these into codes that ISO 639-1 lacks.
_TWO_LETTER_CODES = {"fil": "tl", "tgl": "tl", "tl": "tl"}
_OTHER_NAMES = {"mandarin": "zh", "farsi": "fa", "castellano": "es", "chineset": "zh"}
_NO_LANGUAGE = {"und", "mul", "zxx"}


@functools.lru_cache(maxsize=1024)
def normalize_language(text: str) -> str | None:
    """The ISO 639-1 code for "EN", "pt-BR", "deu", "English" or "español"; None if unknown.

    A language that has no two-letter code keeps its three-letter one.
    """
    name = text.partition("(")[0].strip().casefold()
    if not name:
        return None
    if (tag := _TAG.fullmatch(name)) and (code := _from_code(tag[1])):
        return code
    for written_in in COMMON_LANGUAGES:
        if named := _OTHER_NAMES.get(name) or _codes_by_name(written_in).get(name):
            return _from_code(named)
    return None


def folder_language(name: str) -> str:
    """The language that a folder is named after (es, pt-BR, Spanish), or an empty string."""
    if re.fullmatch(r"[A-Za-z]{2}([-_]([A-Z]{2}|Han[st]))?|pt[-_]br|zh[-_](cn|tw)", name):
        code = _from_code(name[:2].lower()) or ""
        return code if localedata.exists(code) or code == "tl" else ""
    code = _codes_by_name("en").get(name.casefold(), "")
    return code if code in COMMON_LANGUAGES else ""


def _from_code(code: str) -> str | None:
    if code in _TWO_LETTER_CODES:
        return _TWO_LETTER_CODES[code]
    code = get_global("language_aliases").get(code, code).partition("_")[0]
    return code if code in Locale("en").languages and code not in _NO_LANGUAGE else None


@functools.cache
def _codes_by_name(written_in: str) -> dict[str, str]:
    names = Locale(written_in).languages
    return {names[code].casefold(): code.partition("_")[0] for code in sorted(names, reverse=True)}
