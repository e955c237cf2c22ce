"""Beam transforms for every stage. Only the names in `__all__` are public."""

from typing import TYPE_CHECKING

from chronoglot.schemas.lazy import lazy_names

__all__ = [
    "AssembleTimeline",
    "BuildArticleGraphs",
    "CleanArticles",
    "EmbedSentences",
    "ExtractClues",
    "FindEvents",
    "FindStories",
    "FocusOnQuery",
    "RankDates",
    "ReadArticles",
    "ReadRecords",
    "ScoreTimelines",
    "SelectCandidates",
    "SummarizeArticles",
    "SummarizeDates",
    "TagDates",
    "Translate",
    "WriteEntries",
    "WriteRecords",
    "WriteTimeline",
]

if TYPE_CHECKING:
    from chronoglot.transforms.ingest.cleaning import CleanArticles
    from chronoglot.transforms.ingest.reading import ReadArticles
    from chronoglot.transforms.ingest.tagging import TagDates
    from chronoglot.transforms.records import ReadRecords, WriteRecords
    from chronoglot.transforms.stories.finding import FindStories
    from chronoglot.transforms.stories.queries import FocusOnQuery
    from chronoglot.transforms.summaries.articles import SummarizeArticles
    from chronoglot.transforms.summaries.clues import BuildArticleGraphs, ExtractClues
    from chronoglot.transforms.timeline.assembling import AssembleTimeline
    from chronoglot.transforms.timeline.candidates import SelectCandidates
    from chronoglot.transforms.timeline.embedding import EmbedSentences
    from chronoglot.transforms.timeline.find_events import FindEvents
    from chronoglot.transforms.timeline.ranking import RankDates
    from chronoglot.transforms.timeline.scoring import ScoreTimelines
    from chronoglot.transforms.timeline.summarizing import SummarizeDates
    from chronoglot.transforms.timeline.write_entries import Translate, WriteEntries
    from chronoglot.transforms.timeline.write_timeline import WriteTimeline
else:
    __getattr__, __dir__ = lazy_names(
        __name__,
        {
            "AssembleTimeline": "timeline.assembling",
            "BuildArticleGraphs": "summaries.clues",
            "CleanArticles": "ingest.cleaning",
            "EmbedSentences": "timeline.embedding",
            "ExtractClues": "summaries.clues",
            "FindEvents": "timeline.find_events",
            "FindStories": "stories.finding",
            "FocusOnQuery": "stories.queries",
            "RankDates": "timeline.ranking",
            "ReadArticles": "ingest.reading",
            "ReadRecords": "records",
            "ScoreTimelines": "timeline.scoring",
            "SelectCandidates": "timeline.candidates",
            "SummarizeArticles": "summaries.articles",
            "SummarizeDates": "timeline.summarizing",
            "TagDates": "ingest.tagging",
            "Translate": "timeline.write_entries",
            "WriteEntries": "timeline.write_entries",
            "WriteRecords": "records",
            "WriteTimeline": "timeline.write_timeline",
        },
    )
