from .ingest.cleaning import CleanArticles as CleanArticles
from .ingest.reading import ReadArticles as ReadArticles
from .ingest.tagging import TagDates as TagDates
from .readers.saved_timelines import read_timelines as read_timelines
from .records import ReadRecords as ReadRecords, WriteRecords as WriteRecords
from .stories.finding import FindStories as FindStories
from .stories.queries import FocusOnQuery as FocusOnQuery
from .summaries.articles import SummarizeArticles as SummarizeArticles
from .summaries.clues import BuildArticleGraphs as BuildArticleGraphs, ExtractClues as ExtractClues
from .timeline.assembling import AssembleTimeline as AssembleTimeline
from .timeline.candidates import SelectCandidates as SelectCandidates
from .timeline.embedding import EmbedSentences as EmbedSentences
from .timeline.find_events import FindEvents as FindEvents
from .timeline.ranking import RankDates as RankDates
from .timeline.scoring import ScoreTimelines as ScoreTimelines
from .timeline.summarizing import SummarizeDates as SummarizeDates
from .timeline.write_entries import Translate as Translate, WriteEntries as WriteEntries
from .timeline.write_timeline import WriteTimeline as WriteTimeline
