"""Fixtures that tests of any layer use."""

import datetime as dt
import functools

import pytest
from support.tagging import tag_dates

from chronoglot.model.faithfulness.entailment_model import (
    load_entailment_model,
    resolve_entailment_model,
)
from chronoglot.model.text.documents import clean_article
from chronoglot.pipelines.runtime.models import choose_models
from chronoglot.schemas.articles import Article
from chronoglot.transforms.cache.embeddings import load_embed


@pytest.fixture(scope="session")
def document():
    """March 2024 starts on a Friday, so the 4th and the 11th are Mondays."""

    def tagged(text, day=4, language="en", **fields):
        date = dt.date(2024, 3, day)
        return tag_dates(clean_article(Article(text=text, date=date, language=language, **fields)))

    return tagged


@pytest.fixture(scope="module")
def entailment():
    return load_entailment_model(resolve_entailment_model(), threads=1)


@pytest.fixture(scope="session")
def embed():
    return load_embed(choose_models([], [], device="cpu"))


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The folder of a family's tiny translator, trained once."""
    from support.tiny_models import build_translator

    return functools.cache(lambda family: build_translator(family, tmp_path_factory.mktemp(family)))


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    """Spanish to English, trained on the toy pairs."""
    from support.cgs import tiny_checkpoint

    return tiny_checkpoint(tmp_path_factory.mktemp("checkpoint"))
