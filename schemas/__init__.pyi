from .answers import Answer as Answer
from .articles import (
    Article as Article,
    Document as Document,
    LeftOut as LeftOut,
    Mention as Mention,
    Sentence as Sentence,
)
from .candidates import DayDraft as DayDraft, DaySummary as DaySummary
from .errors import ChronoglotError as ChronoglotError, InputError as InputError
from .read_options import ReadOptions as ReadOptions
from .settings import Models as Models, TimelineRequest as TimelineRequest
from .summaries import ArticleSummary as ArticleSummary
from .timeline_json import read_timeline as read_timeline
from .timelines import (
    Coverage as Coverage,
    Entry as Entry,
    Event as Event,
    Phase as Phase,
    Source as Source,
    Timeline as Timeline,
    TimelineSentence as TimelineSentence,
)
