"""Paths and URLs. Inside Chronoglot their separator is "/", on Windows too."""

import os
from typing import Any


def absolute(path: str | os.PathLike[str]) -> str:
    """A worker would resolve a relative path against its own folder."""
    scheme, is_url, rest = os.fspath(path).removeprefix("file://").partition("://")
    if is_url:
        return f"{scheme}://{rest.rstrip('/')}"
    return with_slashes(os.path.abspath(os.path.expanduser(scheme)))


def with_slashes(path: str) -> str:
    return path.replace(os.sep, "/")


def locate(url: str) -> tuple[Any, str]:
    """fsspec's file system for a path or URL, and the name that the file has there."""
    import fsspec

    # Others write to a bucket behind this client's back, so it may not remember listings.
    system, name = fsspec.url_to_fs(url, use_listings_cache=False)
    return system, name
