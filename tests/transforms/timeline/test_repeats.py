"""Finding repeats, which goes by batches."""

import datetime as dt

import apache_beam as beam
from apache_beam.testing.util import assert_that, equal_to

from chronoglot.pipelines.runtime.runners import Runner
from chronoglot.schemas.articles import Document, Sentence
from chronoglot.transforms import batches
from chronoglot.transforms.timeline.excerpts import DiscountRepeats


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
