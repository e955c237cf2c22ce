"""Date taggers: which days a sentence refers to."""

import datetime as dt
import hashlib
import pkgutil
import threading
from collections.abc import Sequence
from typing import ClassVar, Protocol

from chronoglot.model.dates.language import month_names as month_names
from chronoglot.model.dates.tense import looks_ahead as looks_ahead, main_tense as main_tense
from chronoglot.model.runtime.revisions import revision
from chronoglot.schemas.articles import Mention
from chronoglot.schemas.errors import InputError


class Tagger(Protocol):
    languages: ClassVar[frozenset[str] | None]

    @staticmethod
    def requirements() -> list[str]:
        """The installed versions of what it runs on. Raises InputError if a part is missing."""

    def tag(
        self, sentences: Sequence[str], language: str, published: dt.date | None
    ) -> list[tuple[Mention, ...]]:
        """The mentions in each of one article's sentences, which come in order, title first.

        Without `published`, only dates that carry their year resolve.
        """


TAGGERS = {"builtin": "builtin:BuiltinTagger", "heideltime": "heideltime:HeidelTimeTagger"}

_loaded: dict[str, Tagger] = {}
_loading = threading.Lock()


def _tagger_class(name: str) -> type[Tagger]:
    if name not in TAGGERS:
        raise InputError(f"There is no date tagger {name!r}. Choose from: {', '.join(TAGGERS)}.")
    found: type[Tagger] = pkgutil.resolve_name(f"{__name__}.{TAGGERS[name]}")
    return found


def load_tagger(name: str) -> Tagger:
    """This process's one tagger of that name. Threads may share it."""
    with _loading:
        if name not in _loaded:
            _loaded[name] = _tagger_class(name)()
        return _loaded[name]


def check_tagger(name: str) -> None:
    """Raises InputError, saying what to install, if the tagger cannot run here."""
    _tagger_class(name).requirements()


def tagger_languages(name: str) -> frozenset[str] | None:
    """The languages that the tagger reads, or None if it takes any."""
    return _tagger_class(name).languages


def tagger_revision(name: str) -> str:
    """A digest that changes whenever the tagger's output could."""
    parts = [name, *_tagger_class(name).requirements(), revision(f"{__name__}.tagging")]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]
