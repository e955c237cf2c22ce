"""timeline.json, which holds all that a timeline does: its fields, after a version."""

import io
import json
import lzma
import os
import zipfile
import zlib
from dataclasses import asdict, dataclass
from typing import Any

import msgspec

from chronoglot.schemas.errors import InputError
from chronoglot.schemas.files import absolute, open_file
from chronoglot.schemas.timelines import Timeline

TIMELINE_FORMAT = 1
MAX_CHARACTERS = 16_000_000
_BAD_COMPRESSION = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


@dataclass(frozen=True)
class _Versioned:
    format: int


def timeline_record(timeline: Timeline) -> dict[str, Any]:
    return {"format": TIMELINE_FORMAT, **asdict(timeline)}


def timeline_from_json(content: bytes | str, name: str = "timeline.json") -> Timeline:
    """Errors call the file `name`."""
    try:
        record = json.loads(content)
        if (found := msgspec.convert(record, _Versioned).format) > TIMELINE_FORMAT:
            raise InputError(
                f"{name} has format {found}, but this Chronoglot reads up to format "
                f"{TIMELINE_FORMAT}. Upgrade Chronoglot."
            )
        return msgspec.convert(record, Timeline)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is damaged or not a timeline: {error}.") from None


def read_timeline(path: str | os.PathLike[str]) -> Timeline:
    """All that a saved timeline.json holds. `path` may be a URL, such as gs://…."""
    return timeline_from_json(read_saved_text(os.fspath(path)), os.fspath(path))


def read_saved_text(name: str) -> str:
    try:
        with io.TextIOWrapper(open_file(absolute(name), "infer"), "utf-8-sig") as file:
            text = file.read(MAX_CHARACTERS + 1)
    except UnicodeDecodeError as error:
        raise InputError(f"{name}: not UTF-8 text ({error.reason})") from error
    except (OSError, ValueError, *_BAD_COMPRESSION) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{name}: cannot be read: {cause}") from error
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{name}: longer than the limit of {MAX_CHARACTERS:,} characters")
    return text
