"""Telling whether stored work was made by the code that is running now."""

import contextlib
import functools
import hashlib
import importlib
import re
import sys
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

_OURS = "chronoglot."
# Parsing every module would delay each start. A test holds this equal to Python's own reading.
_IMPORT = re.compile(r"^ *(?:from ([\w.]+) import (\([^)]*\)|.+)|import ([\w.]+))", re.MULTILINE)
_ROW_OF_A_TABLE = re.compile(r'"(\w+):\w+"')
_LIBRARY_BY_NAME = re.compile(r'import_module\(f?"(\w+)\.')
_DATA_FILE = re.compile(r'"data/(\w+\.\w+)"')
_DISTRIBUTIONS = {
    "PIL": "pillow",
    "Stemmer": "PyStemmer",
    "docx": "python-docx",
    "google": "protobuf",
    "jpype": "JPype1",
    "text_to_num": "text2num",
}


@functools.cache
def revision(*modules: str) -> str:
    """A digest of our `modules`, all that they import, its data files and library versions."""
    digest = hashlib.sha256()
    for name in sorted(imported_by(*modules)):
        digest.update(_own_content(name) if name.startswith(_OURS) else _version(name).encode())
    return digest.hexdigest()[:16]


def imported_by(*modules: str) -> set[str]:
    """These, and the modules of ours and the libraries that they lead to."""
    found, waiting = set(), list(modules)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += _imports(name) if name.startswith(_OURS) else ()
    return found - sys.stdlib_module_names


@functools.cache
def _imports(module: str) -> list[str]:
    def named(source: str) -> Iterator[str]:
        rows = (f"{module}.{name}" for name in _ROW_OF_A_TABLE.findall(source))
        yield from (row for row in rows if _file_of(row).is_file())
        yield from _LIBRARY_BY_NAME.findall(source)
        for package, names, whole in _IMPORT.findall(source):
            if not package.startswith(_OURS):
                yield whole if whole.startswith(_OURS) else (package or whole).partition(".")[0]
                continue
            for name in re.findall(r"\w+", names):
                yield f"{package}.{name}" if _file_of(f"{package}.{name}").is_file() else package

    return list(named(_file_of(module).read_text("utf-8")))


def _file_of(module: str) -> Path:
    _, layer, *below = module.split(".")
    path = _folder_of(layer).joinpath(*below)
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


@functools.cache
def _folder_of(layer: str) -> Path:
    return Path(importlib.import_module(_OURS + layer).__path__[0])


def _own_content(module: str) -> bytes:
    """With the data files that it names, or all beside it if it works their names out."""
    source = (path := _file_of(module)).read_text("utf-8")
    names = _DATA_FILE.findall(source) or ["*.*"] * ('"data' in source)
    data = sorted(file for name in names for file in path.parent.glob(f"data/{name}"))
    return b"".join([source.encode(), *map(Path.read_bytes, data)])


@functools.cache
def _version(library: str) -> str:
    with contextlib.suppress(PackageNotFoundError):
        return version(_DISTRIBUTIONS.get(library, library))
    return "not installed"
