"""The methods of Cagliero, La Quatra, Garza and Baralis, "Cross-lingual timeline summarization"."""

from dataclasses import replace

import apache_beam as beam

from chronoglot.model.summarizers.days import extractor_for
from chronoglot.pipelines.methods.method import Method
from chronoglot.schemas.models import TranslationPlan
from chronoglot.schemas.settings import TimelineRequest
from chronoglot.transforms.base import PCollection
from chronoglot.transforms.ingest.tagging import TagDates
from chronoglot.transforms.timeline.candidates import PoolEveryDay, SelectCandidates
from chronoglot.transforms.timeline.ranking import RankDates
from chronoglot.transforms.timeline.summarizing import SummarizeDates, SummarizeEveryDay
from chronoglot.transforms.timeline.translation import TranslateDocuments
from chronoglot.transforms.timeline.write_entries import Translate


class LateTranslate(Method):
    """Rank the dates, summarize each across languages, and translate what was chosen."""

    def expand(self, documents: PCollection) -> PCollection:
        days = documents | RankDates(self.requests, self.ranker)
        pools = self.embedded((documents, days) | SelectCandidates())
        return pools | SummarizeDates(self.models) | Translate(self.models)


class LateSkip(Method):
    """The same ranking of sentences, passing over those in other languages."""

    def expand(self, documents: PCollection) -> PCollection:
        no_translator = replace(self.models, translation=TranslationPlan())
        return documents | LateTranslate(self.requests, no_translator, self.ranker)


class Single(Method):
    """Rank and summarize the articles in the target language alone."""

    def expand(self, documents: PCollection) -> PCollection:
        def branch(target: str, requests: list[TimelineRequest]) -> PCollection:
            own = documents | f"In {target}" >> beam.Filter(lambda each: each.language == target)
            return own | target >> LateSkip(requests, self.models, self.ranker)

        return self.for_each(lambda request: request.target, branch)


class Early(Method):
    """Translate everything, tag the translations, then rank and summarize."""

    def expand(self, documents: PCollection) -> PCollection:
        def branch(target: str, requests: list[TimelineRequest]) -> PCollection:
            return (
                documents
                | f"Into {target}" >> TranslateDocuments(target, self.models)
                | f"Tag {target}" >> TagDates(self.models.tagger)
                | target >> LateTranslate(requests, self.models, self.ranker)
            )

        return self.for_each(lambda request: request.target, branch)


class Mid(Method):
    """Summarize every day in each language, then treat those summaries as Early treats articles."""

    def expand(self, documents: PCollection) -> PCollection:
        pools = self.embedded(documents | PoolEveryDay())

        def branch(label: str, requests: list[TimelineRequest]) -> PCollection:
            summarize = SummarizeEveryDay(extractor_for(requests[0]), requests[0].sentences)
            wanted = beam.Filter(lambda pool: any(each.covers(pool.topic) for each in requests))
            return (
                pools
                | f"Topics {label}" >> wanted
                | f"Summarize {label}" >> summarize
                | label >> Early(requests, self.models, self.ranker)
            )

        return self.for_each(lambda request: f"{request.summarizer} {request.sentences}", branch)
