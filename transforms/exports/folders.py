"""Folder names for topics."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping

import regex

from chronoglot.schemas.articles import DEFAULT_TOPIC

_SAFE = regex.compile(r"\w(?:[\w .,()&+'-]*[\w)+])?")
_RESERVED = re.compile(
    r"timelines|sentences|summaries|stories|(index|stories)\.html|(run|stories)\.json"
    r"|feed(-\w+)?\.xml|(rejected|skipped)\.jsonl"
    r"|(con|prn|aux|nul|com\d|lpt\d) *(\..*)?"  # Devices on Windows.
)
_MAX_BYTES = 120
_SLUG_LENGTH, _LONGEST_QUERY = 24, 80


def topic_folders(
    topics: Iterable[str], settled: Mapping[str, str] | None = None
) -> dict[str, str]:
    """A folder of its own for each topic, inside the output folder on any file system.

    A safe name is kept. Any other becomes a slug and a hash of the name, so that it does not
    depend on the other topics. Of names that differ only in case, the lower-case one is kept.
    A topic keeps the folder that it is `settled` in.
    """
    names = sorted(set(topics))
    safe = [name for name in names if _is_safe(name)]
    spellings = Counter(map(_folded, safe))
    folders = {n: n for n in safe if spellings[_folded(n)] == 1 or n == _folded(n)}
    taken = set(map(_folded, (settled := settled or {}).values()))
    folders = {name: name for name in folders if _folded(name) not in taken} | dict(settled)
    taken |= set(map(_folded, folders.values()))
    for name in names:
        if name not in folders:
            folder = _slug(name)
            while _folded(folder) in taken:
                folder += "_"
            folders[name] = folder
            taken.add(_folded(folder))
    return {name: folders[name] for name in names}


def _is_safe(name: str) -> bool:
    return bool(
        _SAFE.fullmatch(name)
        and name.isprintable()
        and ".." not in name
        and len(name.encode()) <= _MAX_BYTES
        and not _RESERVED.fullmatch(_folded(name))
    )


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKD", name).casefold())


def _slug(name: str) -> str:
    stem = "-".join(_words(name))
    digest = hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()
    return f"{stem[:_SLUG_LENGTH].rstrip('-') or 'topic'}-{digest[:8]}"


def query_topic(topic: str, query: str) -> str:
    """The name of the timeline that a query draws from a topic's articles."""
    text = query if topic == DEFAULT_TOPIC else f"{topic} {query}"
    name = "-".join(_words(text))
    return name if _is_safe(name) and len(name) <= _LONGEST_QUERY else _slug(text)


def _words(text: str) -> list[str]:
    return list(regex.findall(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*", _folded(text)))
