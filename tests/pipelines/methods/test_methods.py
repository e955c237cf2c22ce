"""The paper's five methods on a story whose references support/dam_story.py counts by hand."""

from dataclasses import replace

import apache_beam as beam
import pytest
from support.dam_story import (
    ARMY_CAME,
    ARTICLES,
    DAM_BROKE,
    MAYOR_LEFT,
    collect,
    may,
    needs_apertium,
)

from chronoglot.pipelines import BuildTimelines, choose_models
from chronoglot.schemas import InputError, Models, TimelineRequest
from chronoglot.schemas.warnings import Concern
from chronoglot.transforms import CleanArticles, TagDates
from chronoglot.transforms.readers.reading import read_records

pytestmark = needs_apertium

SUMMARIZERS = {
    "single": "textrank-bm25",
    "early": "textrank-bm25",
    "mid": "textrank-bm25",
    "late-translate": "centroid-opt",
    "late-skip": "centroid-opt",
}
GERMAN = {
    "language": "de",
    "date": "2031-05-25",
    "text": "Die Schule im Tal wurde am 21. Mai wieder für alle Kinder geöffnet.",
}
SAME_DAY = {
    "language": "es",
    "date": "2031-05-05",
    "text": "El agua de la presa inundó todas las casas del pueblo durante la noche.",
}


@pytest.fixture(scope="module")
def timelines(tmp_path_factory):
    """By method and number of dates. Each has one sentence a day."""
    models = choose_models(["de", "en", "es"], ["en"], translator="apertium")

    def build(pipeline):
        articles = pipeline | beam.Create(list(read_records([*ARTICLES, GERMAN, SAME_DAY])))
        documents = articles | CleanArticles() | TagDates()
        branches = []
        for method, summarizer in SUMMARIZERS.items():
            request = TimelineRequest(target="en", sentences=1, more=0, summarizer=summarizer)
            requests = [replace(request, dates=dates) for dates in (1, 9)]
            name = beam.MapTuple(lambda asked, made, by=method: ((by, asked.dates), made))
            branches.append(documents | method >> (BuildTimelines(requests, models, method) | name))
        return branches | beam.Flatten()

    return dict(collect(tmp_path_factory.mktemp("methods"), build))


def by_day(timeline):
    return {entry.date.day: entry for entry in timeline.entries}


@pytest.mark.parametrize(
    ("method", "best", "references"),
    [
        ("single", 5, {5: 1, 12: 0}),
        ("early", 8, {5: 1, 8: 4, 12: 2, 20: 0, 21: 1, 25: 0}),
        ("mid", 12, {5: 1, 8: 0, 12: 2, 20: 0, 21: 1, 25: 0}),
        ("late-translate", 8, {5: 1, 8: 3, 12: 2, 20: 0, 21: 1, 25: 0}),
        ("late-skip", 8, {5: 1, 8: 3, 12: 2, 20: 0, 21: 1, 25: 0}),
    ],
)
def test_each_method_ranks_publication_days_by_the_references_that_it_sees(
    timelines, method, best, references
):
    assert {day: each.score for day, each in by_day(timelines[method, 9]).items()} == references
    assert [entry.date for entry in timelines[method, 1].entries] == [may(best)]


@pytest.mark.parametrize("method", ["early", "mid", "late-translate"])
def test_a_translated_sentence_keeps_its_original_and_source(timelines, method):
    [sentence] = by_day(timelines[method, 9])[8].sentences
    assert "army" in sentence.text
    assert (sentence.original, sentence.language) == (ARMY_CAME, "es")
    assert (sentence.article_id, sentence.translator) == ("es-08", "apertium es>en")


@pytest.mark.parametrize("method", ["single", "late-skip"])
def test_single_and_late_skip_show_only_the_target_language(timelines, method):
    shown = [each.text for entry in timelines[method, 9].entries for each in entry.sentences]
    assert shown == [DAM_BROKE, MAYOR_LEFT]


@pytest.mark.parametrize("method", SUMMARIZERS)
def test_a_sentence_belongs_to_its_publication_day(timelines, method):
    days = by_day(timelines[method, 9])
    assert all(each.published == day.date for day in days.values() for each in day.sentences)
    assert [each.text for each in days[12].sentences] == [MAYOR_LEFT]


@pytest.mark.parametrize("method", ["early", "mid", "late-translate"])
def test_a_language_with_no_translator_is_shown_with_a_warning(timelines, method):
    [sentence] = by_day(timelines[method, 9])[25].sentences
    assert (sentence.text, sentence.warning) == (GERMAN["text"], Concern.NO_TRANSLATOR)


def test_mid_summarizes_again_a_day_that_two_languages_fill(timelines, tmp_path):
    assert len(by_day(timelines["mid", 9])[5].sentences) == 1
    # Each day, one language links what the other two say. No order of them has it first each time.
    texts = {
        "en": (
            "The soldiers repaired the bridge in the morning.",
            "The doctors closed the hospital in the night.",
            "The soldiers and the doctors visited the bridge and the hospital.",
        ),
        "es": (
            "Los soldados repararon el puente por la mañana.",
            "Los doctores cerraron el hospital por la noche.",
            "Los soldados y los doctores visitaron el puente y el hospital.",
        ),
        "it": (
            "I soldati hanno riparato il ponte di mattina.",
            "I dottori hanno chiuso il grande ospedale di notte.",
            "I soldati e i dottori hanno visitato il ponte e il grande ospedale.",
        ),
    }
    records = [
        {"language": code, "date": str(may(5 + day)), "text": texts[code][(place + day) % 3]}
        for day in range(3)
        for place, code in enumerate(texts)
    ]
    request = TimelineRequest(target="en", dates=3, sentences=1, more=0, summarizer="textrank-bm25")
    mid = BuildTimelines([request], choose_models(texts, "en", translator="apertium"), "mid")
    articles = beam.Create(list(read_records(records)))
    [(_, made)] = collect(tmp_path, lambda p: p | articles | CleanArticles() | TagDates() | mid)
    shown = [[each.original for each in entry.sentences] for entry in made.entries]
    assert shown == [[texts[code][2]] for code in ("it", "es", "en")]


@pytest.mark.parametrize(
    ("method", "summarizer", "ranker", "message"),
    [
        ("late-skip", "elsa", None, "compares the words of one language"),
        ("early", "cgs", None, "only --method fusion gathers"),
        ("early", "elsa", "fusion", "has no ranker 'fusion'"),
        ("early", "best", None, "Unknown summarizer 'best'"),
        ("late", "elsa", None, "Unknown method 'late'"),
    ],
)
def test_senseless_combinations_are_refused_at_once(method, summarizer, ranker, message):
    with pytest.raises(InputError, match=message):
        BuildTimelines(
            [TimelineRequest(target="en", summarizer=summarizer)], Models(), method, ranker
        )
