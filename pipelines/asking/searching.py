"""A scope's index, made at its first question and kept in the dossier. No build touches it."""

import contextlib
import functools
import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from chronoglot.model.answers.answering import Answerer
from chronoglot.model.answers.index import Index, write_index
from chronoglot.model.answers.lexicon import Lexicon
from chronoglot.model.answers.reranker import load_reranker
from chronoglot.model.dates.tagging import find_mentions, with_mentions
from chronoglot.model.embedding import load_embedder, resolve_embedder
from chronoglot.model.faithfulness.entailment_model import (
    load_entailment_model,
    resolve_entailment_model,
)
from chronoglot.model.runtime.revisions import revision
from chronoglot.model.text.documents import clean_article
from chronoglot.pipelines.asking.scope import Scope
from chronoglot.pipelines.dossier.dossier import INDEXES
from chronoglot.schemas.answers import Finding
from chronoglot.schemas.articles import DEFAULT_TOPIC, Article, Document
from chronoglot.schemas.cache_rows import text_key
from chronoglot.transforms.exports.escaping import site_name

_log = logging.getLogger("chronoglot")

_DAMAGE = (OSError, ValueError, EOFError)
_KEY = 12

_embedder = functools.cache(resolve_embedder)


def find_answers(scope: Scope, question: str) -> list[Finding]:
    index = _index(scope)
    return _answerer().answers(question, index)


@functools.cache
def _answerer() -> Answerer:
    entailment = load_entailment_model(resolve_entailment_model())
    return Answerer(load_embedder(_embedder(), "cpu"), load_reranker(), entailment)


@functools.lru_cache(maxsize=4)
def _index(scope: Scope) -> Index:
    code = revision(write_index.__module__, clean_article.__module__, find_mentions.__module__)
    maker = text_key(f"{code} {_embedder().revision}")[:_KEY]
    home, edition = _home(scope.dossier), f"{maker}-{scope.edition[:_KEY]}"
    folder = home / f"{edition}-{scope.digest[:_KEY]}"
    with contextlib.suppress(*_DAMAGE):
        return Index(folder)
    with FileLock(home / "lock"):
        # Another process may have made it meanwhile.
        with contextlib.suppress(*_DAMAGE):
            return Index(folder)
        draft = Path(tempfile.mkdtemp(prefix="draft-", dir=home))
        articles = list(scope.articles())
        _log.info("Indexing %s articles for questions, once", f"{len(articles):,}")
        documents = list(map(_document, articles))
        write_index(draft, documents, _answerer().embedder, _lexicons(home, maker))
        for other in filter(Path.is_dir, home.iterdir()):
            if other == folder or not (other == draft or other.name.startswith(edition)):
                shutil.rmtree(other, ignore_errors=True)
        return Index(draft.rename(folder))


def _home(dossier: str) -> Path:
    """For a dossier in a bucket, or one that cannot be written to, it lasts as long as we do."""
    if "://" in dossier or not os.access(dossier, os.W_OK):
        return Path(_scratch(dossier).name)
    (home := Path(dossier, INDEXES)).mkdir(exist_ok=True)
    return home


@functools.cache
def _scratch(dossier: str) -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="chronoglot-", ignore_cleanup_errors=True)


def _lexicons(home: Path, maker: str) -> Iterator[Lexicon]:
    for folder in home.glob(f"{maker}-*"):
        with contextlib.suppress(*_DAMAGE):
            yield Lexicon(folder)


def _document(article: Article) -> Document:
    """Tagged by the built-in rules, since another tagger would take minutes over every sentence."""
    document = clean_article(article)
    outlet = article.outlet or site_name(article.url)
    document = replace(document, topic=DEFAULT_TOPIC, outlet=outlet, extra=article.extra)
    return with_mentions(document, find_mentions(document, "builtin"))
