"""Beam transforms for every stage. Only the names in `__all__` are public."""

from typing import TYPE_CHECKING

from chronoglot.schemas.lazy import lazy_names

__all__ = [
    "AssembleTimeline",
    "BuildArticleGraphs",
    "CleanArticles",
    "EmbedSentences",
    "ExtractClues",
    "FindStories",
    "RankDates",
    "ReadArticles",
    "ReadRecords",
    "ScoreTimelines",
    "SelectCandidates",
    "SummarizeArticles",
    "SummarizeDates",
    "TagDates",
    "Translate",
    "WriteRecords",
    "WriteTimeline",
    "read_timelines",
]

if TYPE_CHECKING:
    from chronoglot.transforms.ingest.cleaning import CleanArticles
    from chronoglot.transforms.ingest.reading import ReadArticles
    from chronoglot.transforms.ingest.tagging import TagDates
    from chronoglot.transforms.readers.saved_timelines import read_timelines
    from chronoglot.transforms.records import ReadRecords, WriteRecords
    from chronoglot.transforms.stories.finding import FindStories
    from chronoglot.transforms.summaries.articles import SummarizeArticles
    from chronoglot.transforms.summaries.clues import BuildArticleGraphs, ExtractClues
    from chronoglot.transforms.timeline.assembling import AssembleTimeline
    from chronoglot.transforms.timeline.candidates import SelectCandidates
    from chronoglot.transforms.timeline.embedding import EmbedSentences
    from chronoglot.transforms.timeline.entries import Translate
    from chronoglot.transforms.timeline.publishing import WriteTimeline
    from chronoglot.transforms.timeline.ranking import RankDates
    from chronoglot.transforms.timeline.scoring import ScoreTimelines
    from chronoglot.transforms.timeline.summarizing import SummarizeDates
else:
    __getattr__, __dir__ = lazy_names(
        __name__,
        {
            "AssembleTimeline": "timeline.assembling",
            "BuildArticleGraphs": "summaries.clues",
            "CleanArticles": "ingest.cleaning",
            "EmbedSentences": "timeline.embedding",
            "ExtractClues": "summaries.clues",
            "FindStories": "stories.finding",
            "RankDates": "timeline.ranking",
            "ReadArticles": "ingest.reading",
            "ReadRecords": "records",
            "ScoreTimelines": "timeline.scoring",
            "SelectCandidates": "timeline.candidates",
            "SummarizeArticles": "summaries.articles",
            "SummarizeDates": "timeline.summarizing",
            "TagDates": "ingest.tagging",
            "Translate": "timeline.entries",
            "WriteRecords": "records",
            "WriteTimeline": "timeline.publishing",
            "read_timelines": "readers.saved_timelines",
        },
    )
