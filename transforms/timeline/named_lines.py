"""Finding the sentences that edits name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from chronoglot.model.events.named_lines import NamedLine, find_named_lines
from chronoglot.schemas.articles import Document
from chronoglot.schemas.edits import Edit, EditKind, Edits
from chronoglot.schemas.settings import TimelineRequest
from chronoglot.transforms.base import PCollection, Stage
from chronoglot.transforms.counters import flat_map


@dataclass(eq=False)
class FindNamedLines(Stage):
    """`Document`s in, (topic, `NamedLine`) out."""

    edits: tuple[Edit, ...]

    def expand(self, documents: PCollection) -> PCollection:
        return documents | flat_map("edits", _named_lines, Edits(self.edits))


def line_edits(requests: Sequence[TimelineRequest], *kinds: EditKind) -> tuple[Edit, ...]:
    """The edits of these kinds that name a line. With none, a pipeline needs no search."""
    edits = dict.fromkeys(edit for request in requests for edit in request.edits)
    return tuple(edit for edit in edits if edit.kind in kinds and edit.names_a_line)


def _named_lines(document: Document, edits: Edits) -> Iterator[tuple[str, NamedLine]]:
    return ((document.topic, each) for each in find_named_lines(document, edits))
