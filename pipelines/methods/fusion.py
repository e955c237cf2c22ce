"""The default method."""

from chronoglot.pipelines.methods.method import Method
from chronoglot.transforms.base import PCollection
from chronoglot.transforms.timeline.find_events import FindEvents
from chronoglot.transforms.timeline.write_entries import WriteEntries


class Fusion(Method):
    """Let all languages vote on days, shortlist what they say of each, and tell each event once."""

    def expand(self, documents: PCollection) -> PCollection:
        events = documents | FindEvents(self.requests, self.models, self.ranker)
        return events | WriteEntries(self.models)
