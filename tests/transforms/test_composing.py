"""The public stages, with their defaults."""

import datetime as dt

import apache_beam as beam
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms import combiners
from support.faults import SAMPLE
from support.tagging import tag_dates

from chronoglot import transforms
from chronoglot.model.text.documents import clean_article
from chronoglot.pipelines import BuildTimelines, choose_models
from chronoglot.pipelines.runtime.runners import Runner
from chronoglot.schemas import Article, TimelineRequest
from chronoglot.schemas.settings import Models
from chronoglot.transforms import TagDates


def test_each_way_gives_the_five_days_asked_for():
    request, models = TimelineRequest(target="en", dates=5), choose_models([], ["en"])

    by_votes = ["03-09", "03-11", "03-20", "04-02", "04-17"]
    by_references = ["03-04", "03-09", "04-02", "04-17", "05-10"]
    expected = {"stages": by_votes, "late-translate": by_references, "mid": by_references}

    def lines(pair):
        """Each day with how many distinct lines name it, or were published on it."""
        return pair[0], [
            (f"{day.date:%m-%d}", len({s.text for s in day.sentences if tells(s, day.date)}))
            for day in pair[1].entries
        ]

    def tells(line, day):
        article = Article(text=line.text, date=line.published, language="en")
        [sentence] = tag_dates(clean_article(article)).sentences
        return day in (line.published, *(each.day for each in sentence.mentions))

    def build(pipeline):
        articles = pipeline | transforms.ReadArticles(SAMPLE)
        english = articles | beam.Filter(lambda article: article.language == "en")
        documents = english | transforms.CleanArticles() | transforms.TagDates()
        days = documents | transforms.RankDates([request])
        assert_that(days | combiners.Count.Globally(), equal_to([5]), "days")
        summaries = (
            (documents, days)
            | transforms.SelectCandidates()
            | transforms.EmbedSentences(models)
            | transforms.SummarizeDates(models)
            | transforms.Translate(models)
        )
        built = {"stages": (documents, summaries) | transforms.AssembleTimeline([request])}
        for method in ("late-translate", "mid"):
            built[method] = documents | method >> BuildTimelines([request], models, method)
        for name, pairs in built.items():
            found = pairs | f"Lines {name}" >> beam.Map(lines)
            wanted = [(day, 2) for day in expected[name]]
            assert_that(found, equal_to([(request, wanted)]), f"Check {name}")

    Runner().run("compose", build)


def test_leads_leave_out_later_sentences_that_name_no_day():
    lead, later = "The dam above the town broke apart.", "Water filled every street of the town."
    dated = "The mayor of the town resigned on Monday."
    article = Article(text=f"{lead} {later} {dated}", date=dt.date(2031, 5, 5), language="en")
    asked = {"target": "en", "sentences": 3, "summarizer": "textrank-bm25"}

    def build(pipeline):
        documents = pipeline | beam.Create([article]) | transforms.CleanArticles()
        documents |= transforms.TagDates()
        for leads, expected in ((None, [lead, later, dated]), (1, [lead, dated])):
            method = BuildTimelines([TimelineRequest(**asked)], Models(), "single", leads=leads)
            texts = beam.FlatMapTuple(lambda _, t: [each.text for each in t.entries[0].sentences])
            assert_that(
                documents | f"{leads}" >> (method | texts), equal_to(expected), f"Is {leads}"
            )

    Runner().run("leads", build)


def test_tagging_keeps_each_document_in_its_window():
    def build(pipeline):
        documents = [clean_article(Article(id=name, text="It fell on Monday.")) for name in "abc"]
        placed = (
            pipeline
            | beam.Create(list(zip(documents, (0, 10, 1), strict=True)))
            | beam.Map(lambda pair: beam.window.TimestampedValue(*pair))
            | beam.WindowInto(beam.window.FixedWindows(10))
            | TagDates()
            | beam.Map(lambda each, window=beam.DoFn.WindowParam: (each.id, int(window.start)))
        )
        assert_that(placed, equal_to([("a", 0), ("b", 10), ("c", 0)]))

    assert Runner().run("tag", build)["tag.in"] == 3
