"""Records, settings and their stored forms. Only the names in `__all__` are public."""

from typing import TYPE_CHECKING

from chronoglot.schemas.lazy import lazy_names

__all__ = [
    "Article",
    "ArticleSummary",
    "ChronoglotError",
    "Coverage",
    "DayDraft",
    "DaySummary",
    "Document",
    "Entry",
    "Event",
    "InputError",
    "LeftOut",
    "Mention",
    "Models",
    "ReadOptions",
    "Sentence",
    "Source",
    "Timeline",
    "TimelineRequest",
    "TimelineSentence",
    "read_timeline",
]

if TYPE_CHECKING:
    from chronoglot.schemas.articles import Article, Document, LeftOut, Mention, Sentence
    from chronoglot.schemas.candidates import DayDraft, DaySummary
    from chronoglot.schemas.errors import ChronoglotError, InputError
    from chronoglot.schemas.read_options import ReadOptions
    from chronoglot.schemas.settings import Models, TimelineRequest
    from chronoglot.schemas.summaries import ArticleSummary
    from chronoglot.schemas.timeline_json import read_timeline
    from chronoglot.schemas.timelines import (
        Coverage,
        Entry,
        Event,
        Source,
        Timeline,
        TimelineSentence,
    )
else:
    __getattr__, __dir__ = lazy_names(
        __name__,
        {
            "Article": "articles",
            "ArticleSummary": "summaries",
            "ChronoglotError": "errors",
            "Coverage": "timelines",
            "DayDraft": "candidates",
            "DaySummary": "candidates",
            "Document": "articles",
            "Entry": "timelines",
            "Event": "timelines",
            "InputError": "errors",
            "LeftOut": "articles",
            "Mention": "articles",
            "Models": "settings",
            "ReadOptions": "read_options",
            "Sentence": "articles",
            "Source": "timelines",
            "Timeline": "timelines",
            "TimelineRequest": "settings",
            "TimelineSentence": "timelines",
            "read_timeline": "timeline_json",
        },
    )
