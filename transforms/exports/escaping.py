"""Keeps article text as text, wherever it is written."""

import datetime as dt
import html
import json
import re
from urllib.parse import quote, urlsplit

from chronoglot.schemas.json_text import escaped_json

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_MARKDOWN_MARK = re.compile(r"[\\`*_\[\]#|~$^{}]|^[-+=]|(?<=\d)[.)](?= |$)")
_FORMULA_MARKS = tuple("=+-@＝＋－＠")


def one_line(text: str) -> str:
    """The text with no line breaks, terminal controls or overrides of writing direction."""
    line = " ".join(text.split())
    return line if line.isprintable() else " ".join(_CONTROL.sub("", line).split())


def web_link(url: str) -> str:
    """An http or https address that cannot break out of a link; empty for any other."""
    url = url.strip()
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    if parts.scheme not in ("http", "https") or not parts.hostname or _CONTROL.search(url):
        return ""
    return quote(url, safe="%/:?#@!$&*+,;=")


def site_name(url: str) -> str:
    """The host that `web_link` leads to."""
    return (urlsplit(web_link(url)).hostname or "").removeprefix("www.")


def json_bytes(value: object) -> bytes:
    """Readable JSON that is safe to print: all control characters are escaped."""
    text = json.dumps(value, ensure_ascii=False, indent=2, default=dt.date.isoformat)
    return (escaped_json(text) + "\n").encode()


def markdown_text(text: str) -> str:
    def escaped(mark: re.Match[str]) -> str:
        # A stop after a number makes a list only at the start of a line.
        harmless = mark[0] in ".)" and not (mark.start() < 10 and text[: mark.start()].isdigit())
        return mark[0] if harmless else "\\" + mark[0]

    text = one_line(text)
    return html.escape(_MARKDOWN_MARK.sub(escaped, text), quote=False)


def inert_cell(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    text = one_line(cell)
    return f"'{text}" if text.startswith(_FORMULA_MARKS) else text
