"""The default method."""

import apache_beam as beam

from chronoglot.pipelines.methods.method import Method
from chronoglot.schemas.settings import FUSION, GENERATIVE, TimelineRequest
from chronoglot.transforms.excerpts import ExcerptDocuments
from chronoglot.transforms.focus import FocusOnSubject
from chronoglot.transforms.fusion import ComposeTimelines, ShortlistCandidates
from chronoglot.transforms.generation import GenerateEntries
from chronoglot.transforms.ranking import RankDates
from chronoglot.transforms.stage import PCollection
from chronoglot.transforms.summarizing import SummarizeDates
from chronoglot.transforms.translation import Translate, TranslateFaithfully


class Fusion(Method):
    """Let all languages vote on days, shortlist what they say of each, and tell each event once."""

    def prepare(self, documents: PCollection) -> PCollection:
        return super().prepare(documents | ExcerptDocuments()) | FocusOnSubject(self.requests)

    def expand(self, excerpts: PCollection) -> PCollection:
        days = excerpts | RankDates(self.requests, self.ranker)
        shortlists = (excerpts, days) | ShortlistCandidates(self.models)
        pools = self.embedded(shortlists)

        def branch(name: str, _: list[TimelineRequest]) -> PCollection:
            own = pools | f"For {name}" >> beam.Filter(
                lambda pool: pool.chosen_by[0].request.summarizer == name
            )
            if name == GENERATIVE:
                return own | GenerateEntries(self.models)
            if name == FUSION:
                return own | ComposeTimelines(self.models) | TranslateFaithfully(self.models)
            return own | name >> (SummarizeDates(self.models) | Translate(self.models))

        return self.for_each(lambda request: request.summarizer, branch)
