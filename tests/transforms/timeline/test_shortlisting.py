"""Fusion's passes over all documents, which go by batches and through the store."""

import datetime as dt
from dataclasses import replace

import apache_beam as beam
import pytest
from apache_beam.testing.util import assert_that, equal_to
from support.faults import SAMPLE
from support.tagging import tag_dates

from chronoglot.model.events.weights import shipped_weights
from chronoglot.model.text.documents import clean_article
from chronoglot.pipelines.runtime.runners import Runner
from chronoglot.schemas.articles import Document, Sentence
from chronoglot.transforms import batches
from chronoglot.transforms.cache.cache import Cache
from chronoglot.transforms.readers.planning import read_articles
from chronoglot.transforms.timeline.excerpts import DiscountRepeats
from chronoglot.transforms.timeline.shortlisting import Dated, gather_candidates


def each_sentence(**changes):
    return lambda d: replace(d, sentences=tuple(replace(s, **changes) for s in d.sentences))


@pytest.mark.parametrize(
    "change",
    [
        lambda document: document,
        lambda document: replace(document, id="renamed"),
        lambda document: replace(document, url="https://example.org/moved"),
        lambda document: replace(document, published=document.published + dt.timedelta(1)),
        lambda document: replace(document, sentences=document.sentences[1:]),
        each_sentence(weight=0.5),
        each_sentence(mentions=()),
    ],
)
def test_stored_candidates_equal_new_ones(tmp_path, change):
    documents = [tag_dates(clean_article(each)) for each in read_articles(SAMPLE)][::4]
    weights = shipped_weights().sentences
    gather_candidates(documents, {}, weights, Cache.of(tmp_path, "candidates", Dated))

    documents = list(map(change, documents))
    days = (each.published.toordinal() - back for each in documents[1:] for back in (0, 1, 2))
    chosen = {(documents[0].topic, day): True for day in days}
    new = dict(gather_candidates(documents, chosen, weights, Cache.of(None, "candidates", Dated)))
    assert new
    cache = Cache.of(tmp_path, "candidates", Dated)
    assert dict(gather_candidates(documents, chosen, weights, cache)) == new


def test_repeats_are_counted_across_batches(monkeypatch):
    monkeypatch.setattr(batches, "SENTENCES_PER_BATCH", 4)
    documents = [
        Document(
            id=f"{topic}{number}",
            topic=topic,
            language="en",
            published=dt.date(2024, 3, day),
            sentences=(Sentence("Subscribe to read all of our stories."),),
        )
        for topic, days in (("three days", (1, 1, 2, 3)), ("two days", (1, 1, 2, 2)))
        for number, day in enumerate(days)
    ]

    def build(pipeline):
        excerpts = pipeline | beam.Create(documents) | DiscountRepeats()
        weights = excerpts | beam.Map(lambda each: (each.topic, each.sentences[0].copies))
        assert_that(weights, equal_to([("three days", 4), ("two days", 1)] * 4))

    Runner().run("excerpts", build)
