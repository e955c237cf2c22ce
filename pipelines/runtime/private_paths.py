"""Keeping the paths of the user's machine out of what is published."""

import functools
import os
import posixpath
import re
from collections.abc import Iterable
from typing import Any

from chronoglot.schemas.files import Folder, absolute

_PATTERN = re.compile(r"[*?\[{]")
_PLACE = re.compile(r"(?:\w+://|(?<![\w.:/)])/|\b[A-Z]:[/\\])[^\s\"',]*[^\s\"',.:]")


class PrivatePaths:
    """A file is named by its path below its input, and any other place by its last name."""

    def __init__(self) -> None:
        self._roots: dict[str, None] = {}

    def add_inputs(self, paths: Iterable[str | os.PathLike[str]]) -> None:
        for path in map(absolute, paths):
            fixed = _PATTERN.split(path, maxsplit=1)[0]
            found = Folder(path).find() if fixed == path else None
            self._roots[path if found and found.is_folder else posixpath.dirname(fixed)] = None
        self.__dict__.pop("_longest_first", None)

    def relative(self, path: str) -> str:
        for root in self._longest_first:
            if f"{path}/".startswith(f"{root}/"):
                return path.removeprefix(root).lstrip("/") or "."
        return posixpath.basename(path)

    def input_of(self, path: str) -> dict[str, int]:
        """Which of several input folders holds it, counting from 1."""
        root = next((each for each in self._longest_first if path.startswith(f"{each}/")), None)
        return (
            {"input": list(self._roots).index(root) + 1}
            if root and self._roots.keys() - {root}
            else {}
        )

    def scrubbed(self, value: Any, name: str = "") -> Any:
        """A report, with no path and no server's address in any of its texts."""
        if isinstance(value, dict):
            return {key: self.scrubbed(each, key) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [self.scrubbed(each, name) for each in value]
        if not isinstance(value, str) or not _PLACE.search(value):
            return value
        if value.startswith(("http://", "https://")):
            return ""
        if _PLACE.match(value) and ". " not in value and ": " not in value:
            return self.relative(value) if name == "inputs" else posixpath.basename(value)
        for root in self._longest_first:
            value = value.replace(f"{root}/", "")
        return _PLACE.sub(
            lambda found: "" if found[0].startswith("http") else posixpath.basename(found[0]), value
        )

    @functools.cached_property
    def _longest_first(self) -> list[str]:
        return sorted(filter(None, self._roots), key=len, reverse=True)
