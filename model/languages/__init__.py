"""What is known of each language: one file in data/, which docs/languages.md describes."""

import functools
import re
import tomllib
from pathlib import Path
from typing import Any

_ZEROS = "٠۰०০੦૦୦௦౦೦൦๐໐၀០０"
_VARIANTS = {chr(ord(zero) + n): str(n) for zero in _ZEROS for n in range(10)}
_VARIANTS |= dict(zip("أإآىیکёşţ\u200c", "ااايي\u0643еșț ", strict=True))
_PLAIN = str.maketrans(_VARIANTS)
_VARIANT = re.compile(f"[{''.join(_VARIANTS)}]")


@functools.lru_cache(maxsize=512)
def language_data(code: str) -> dict[str, Any]:
    """Empty for a language with no file."""
    return tomllib.loads(_files()[code].read_text("utf-8")) if code in _files() else {}


@functools.cache
def _files() -> dict[str, Path]:
    files = {path.stem: path for path in Path(__file__).with_name("data").glob("*.toml")}
    return files | {"no": files["nb"]}


def fold(text: str) -> str:
    """The text as patterns see it: in lower case, and with every character in its place."""
    if text.isascii():
        return text.lower()
    return plain_forms(text.replace("İ", "i").replace("’", "'").lower())


def plain_forms(text: str) -> str:
    """With one kind of digit, and one of each letter that keyboards write in several ways."""
    return text.translate(_PLAIN) if _VARIANT.search(text) else text
