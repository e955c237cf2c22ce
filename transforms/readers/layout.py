"""What a file's folders say about it: [<lang>/][<topic>/]<date>/*.txt, <topic>/articles.jsonl."""

import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from urllib.parse import unquote

from chronoglot.schemas.languages import folder_language
from chronoglot.transforms.readers.discovery import Found, names_in
from chronoglot.transforms.readers.formats import FORMATS
from chronoglot.transforms.readers.pieces import Part

_DAY = r"((?:1[5-9]|2[01])\d\d[-_./]\d\d?[-_./]\d\d?|(?:19|20)\d\d[01]\d[0-3]\d)"
_DAY_FOLDER = re.compile(rf".*/(?:\w+=)?{_DAY}(?=/)")
_DAY_IN_NAME = re.compile(rf"{_DAY}(?!\d)")
_NOT_A_TOPIC = re.compile(
    r"articles?|news|data|datasets?|corpus|inputs?|in|texts?|txt|raw|files|docs|documents"
    r"|downloads|exports?|archive|tmp|[\d\W_]*|.*=.*",
    re.IGNORECASE,
)
_NEWS_TLS_NAMES = frozenset({"keywords.json", "timelines.jsonl", "reference"})

_Lister = Callable[[str], list[str]]


@dataclass(frozen=True, slots=True)
class _Place:
    language: str = ""
    topic: str = ""
    own_folder: str = ""
    """The folder that was given, where it holds the days itself."""
    prefix: str = ""
    """The folders that belong to the layout, which start the ids of its files."""


def locate_parts(files: Sequence[Found], lister: _Lister = names_in) -> list[Part]:
    """A part for each file, with the language, topic, date and id that its path gives."""
    lister = functools.cache(lister)
    place_of = functools.cache(functools.partial(_place, lister=lister))
    placed = [
        (_data_part(file, lister), "")
        if not (file.format and FORMATS[file.format].is_document)
        else _text_part(file, place_of)
        for file in files
    ]
    # One folder of days is just "the articles"; several side by side are topics.
    several = len({folder for _, folder in placed if folder}) > 1
    return [
        replace(part, topic=folder, id=f"{folder}/{part.id}") if several and folder else part
        for part, folder in placed
    ]


def locate_member(file: Found, archive: Part) -> Part:
    """By the folders inside the archive, and else by what is known of the archive."""
    [part] = locate_parts([file], lambda _: [])
    return replace(
        part,
        language=part.language or archive.language,
        topic=part.topic or archive.topic,
        date=part.date or archive.date,
        delivered=archive.delivered,
    )


def _text_part(file: Found, place_of: Callable[[str, str], _Place]) -> tuple[Part, str]:
    folder, _, name = file.path.rpartition("/")
    if dated := _DAY_FOLDER.match(file.path):
        date, folder = dated[1], file.path[: dated.start(1)].rpartition("/")[0]
    else:
        date = named[1] if (named := _DAY_IN_NAME.match(name)) else ""
    place = place_of(folder, file.root)
    within = re.sub(r"(?i)\.txt(\.gz)?$", "", file.path[len(folder) + 1 :])
    part = Part(
        path=file.path,
        format=file.format,
        size=file.size,
        language=place.language,
        # Saved pages and exports lie in folders that are named for their outlet or their month.
        topic=place.topic if dated or file.format == "text" else "",
        date=date,
        id=place.prefix + within,
    )
    return part, place.own_folder if dated else ""


def _place(folder: str, root: str, lister: _Lister) -> _Place:
    """Reads the two folders above the days: `outer/inner/<date>`."""
    parent, _, inner = folder.rpartition("/")
    grandparent, _, outer = parent.rpartition("/")
    inner_topic, outer_topic = _as_topic(inner), _as_topic(outer)
    inner_language, outer_language = folder_language(inner), folder_language(outer)
    if outer_language and (len(parent) > len(root) or not inner_language):
        # Above the path given, "it" may be a department. Other languages beside it settle that.
        sure = len(parent) >= len(root) or _holds_languages(grandparent, lister)
        if sure or inner_topic:
            return _Place(outer_language if sure else "", inner_topic, prefix=f"{outer}/{inner}/")
    if inner_language:
        sure = len(folder) >= len(root) or _holds_languages(parent, lister)
        topic = outer_topic if len(parent) > len(root) else ""
        prefix = f"{topic}/{inner}/" if topic else f"{inner}/"
        return _Place(inner_language if sure else "", topic, prefix=prefix)
    if len(folder) > len(root):
        return _Place(topic=inner_topic, prefix=folder[len(root) :].lstrip("/") + "/")
    return _Place(own_folder=inner_topic)


def _data_part(file: Found, lister: _Lister) -> Part:
    folder, _, name = file.path.rpartition("/")
    topic = ""
    if name in ("articles.jsonl", "articles.jsonl.gz"):
        inner = folder.rpartition("/")[2]
        below = len(folder) > len(file.root) and not folder_language(inner)
        if below or _NEWS_TLS_NAMES.intersection(lister(folder)):
            topic = _as_topic(inner)
    # Partitioned data sets keep these columns in their folder names only.
    keys = dict(re.findall(r"/(language|lang|topic|date)=([^/]+)(?=/)", file.path))
    return Part(
        path=file.path,
        format=file.format,
        size=file.size,
        topic=_unquoted(keys.get("topic", "")) or topic,
        language=folder_language(keys.get("language") or keys.get("lang", "")),
        date=_unquoted(keys.get("date", "")),
    )


def _unquoted(value: str) -> str:
    return "" if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)


def _as_topic(name: str) -> str:
    return "" if _NOT_A_TOPIC.fullmatch(name) else name


def _holds_languages(folder: str, lister: _Lister) -> bool:
    return sum(bool(folder_language(name)) for name in lister(folder or "/")) > 1
