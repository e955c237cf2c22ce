"""What is promised to Python users. A change to a list here breaks their code."""

import importlib
import inspect
import re
from pathlib import Path

import pytest

from chronoglot.pipelines import build_timelines

DOC = (Path(__file__).parents[2] / "docs/python.md").read_text("utf-8")
PUBLIC = {
    "pipelines": "BuildTimelines ask build_timelines choose_models",
    "transforms": """
        AssembleTimeline BuildArticleGraphs CleanArticles EmbedSentences ExtractClues FindEvents
        FindStories FocusOnQuery RankDates ReadArticles ReadRecords ScoreTimelines
        SelectCandidates SummarizeArticles SummarizeDates TagDates Translate WriteEntries
        WriteRecords WriteTimeline read_timelines""",
    "schemas": """
        Answer Article ArticleSummary ChronoglotError Coverage DayDraft DaySummary Document Entry
        Event InputError LeftOut Mention Models Phase ReadOptions Sentence Source Timeline
        TimelineRequest TimelineSentence read_timeline""",
}
ARGUMENTS = """
    articles target output dates sentences more start end query language topic columns encoding
    date_order method summarizer ranker tagger translator embedder checkpoint device store
    beam_options llm_url stories edits retire restore keep_columns dossier"""


@pytest.mark.parametrize("layer", PUBLIC)
def test_the_public_names_are_these_and_are_documented(layer):
    package = importlib.import_module(f"chronoglot.{layer}")
    assert sorted(package.__all__) == dir(package) == PUBLIC[layer].split()
    for name in package.__all__:
        assert getattr(package, name).__name__ == name
        assert re.search(rf"`{name}[`(]", DOC)
    with pytest.raises(AttributeError, match="attribute Stage"):
        _ = package.Stage


def test_the_arguments_of_build_timelines_are_these_and_are_documented():
    assert list(inspect.signature(build_timelines).parameters) == ARGUMENTS.split()
    assert [name for name in ARGUMENTS.split()[2:] if f"`{name}`" not in DOC] == []
