"""From bytes to text."""

import codecs
import io
import itertools
import re
from collections.abc import Iterable

from chronoglot.transforms.readers.faults import MIB

_SEARCHED, _COMPARED, _ENOUGH = 4 * MIB, 50, 60
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_ASCII = bytes(range(128))
# What browsers, Excel and Notepad write. Rarer ones would only be chosen by mistake.
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_LEGACY = (
    *(f"cp{number}" for number in (874, 932, 949, *range(1250, 1259))),
    *("big5", "euc-jp", "gb18030", "iso-8859-2", "koi8-r", "koi8-u", "mac-roman"),
)
_DECLARATION = re.compile(
    rb"""<(?:meta\s[^<>]{0,200}?charset|\?xml\s[^<>]{0,50}?encoding)\s*=\s*["']?\s*([\w:.-]+)""",
    re.IGNORECASE,
)
_HEAD = 1 << 16
_BAD_BYTE = re.compile("[\udc80-\udcff]")


def detect_encoding(lines: Iterable[bytes], declared: str = "") -> str:
    """A `declared` charset yields only to a byte-order mark, or to text that is sound UTF-8."""
    import chardet
    import webencodings

    known = webencodings.lookup(declared)
    named = known.codec_info.name.replace("gbk", "gb18030") if known else ""
    found = chardet.detect(
        _sample(lines),
        compat_names=False,
        include_encodings=_UNICODE if named else (*_UNICODE, *_LEGACY),
        no_match_encoding=None,
    )["encoding"]
    return found if found and found != "ascii" else named or "utf-8"


def decode_markup(content: bytes, encoding: str = "", declared: str = "") -> str:
    """A page, feed or mail, which may name its charset. A bad byte becomes U+FFFD."""
    own = _DECLARATION.search(content, 0, _HEAD)
    # Markup that can be read as ASCII is not UTF-16, whatever it says.
    declared = declared or (own[1].decode() if own and b"16" not in own[1] else "")
    encoding = encoding or detect_encoding(io.BytesIO(content), declared)
    return content.decode(encoding, "replace").removeprefix("\ufeff")


def has_bad_bytes(text: str) -> bool:
    """For text that was decoded with "surrogateescape"."""
    return not text.isascii() and _BAD_BYTE.search(text) is not None


def _sample(lines: Iterable[bytes]) -> bytes:
    """The lines with the most to tell. A stray byte in any other then costs only its own record."""
    telling: list[tuple[int, bytes]] = []
    seen = 0
    for line in lines:
        if not seen and (line.startswith(_MARKS) or b"\0" in line):
            return line
        if not line.isascii():
            telling.append((len(line.translate(None, _ASCII)), line))
        if (seen := seen + len(line) + 100) > _SEARCHED or len(telling) == _COMPARED:
            break
    richest = sorted(telling, reverse=True)[: (len(telling) + 1) // 2]
    before = itertools.accumulate((count for count, _ in richest), initial=0)
    sample = b"".join(
        line for (_, line), had in zip(richest, before, strict=False) if had < _ENOUGH
    )
    # Text in another encoding is mostly unsound as UTF-8, so a byte in ten or fewer is a stray.
    sound = sample.decode(errors="ignore").encode()
    return (
        sound if 10 * (len(sample) - len(sound)) <= len(sound.translate(None, _ASCII)) else sample
    )
