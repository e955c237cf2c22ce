"""Telling whether stored work was made by the code that is running now."""

import functools
import hashlib
import importlib.util
from importlib.metadata import version
from pathlib import Path

_OURS = ("pipelines", "transforms", "model", "schemas")


def revisions(*names: str) -> list[str]:
    """Of each of our packages, such as "model.text", and each library, such as "babel"."""
    return [_package_revision(name) if name.startswith(_OURS) else version(name) for name in names]


@functools.cache
def _package_revision(package: str) -> str:
    spec = importlib.util.find_spec(f"chronoglot.{package}")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"chronoglot.{package}")
    folder, digest = Path(spec.origin).parent, hashlib.sha256()
    for path in sorted([*folder.rglob("*.py"), *folder.rglob("*.toml")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
