"""A dossier's articles, to be read."""

import functools
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from chronoglot.model.text.documents import clean_article
from chronoglot.model.text.duplicates import Header
from chronoglot.model.text.shapes import repaired
from chronoglot.pipelines.workbench.working_copy import WorkingCopy
from chronoglot.schemas.articles import Document
from chronoglot.schemas.line_copies import CopyFinder
from chronoglot.transforms.ingest.article_shards import ShardFile

_SHORTEST_PASSAGE, _LONGEST_REACH = 3, 4


@dataclass(frozen=True)
class Reading:
    document: Document
    paragraphs: list[range]
    """Of its sentences."""

    def place_of(self, original: str) -> int | None:
        texts = [each.text for each in self.document.sentences]
        if original in texts:
            return texts.index(original)
        copies = CopyFinder([original])
        return next((n for n, text in enumerate(texts) if copies.copied_by(text)), None)

    def passage(self, place: int) -> range:
        """The paragraph around a sentence, with its neighbours if it is short."""
        own = next(each for each in self.paragraphs if place in each)
        if len(own) < _SHORTEST_PASSAGE:
            own = range(own.start - 1, own.stop + 1)
        stop = min(own.stop, place + _LONGEST_REACH + 1, len(self.document.sentences))
        return range(max(own.start, place - _LONGEST_REACH, 0), stop)


def read_article(copy: WorkingCopy, article_id: str) -> Reading | None:
    """Of several with one id, the one that is of the timeline's topic."""
    own = copy.plan.shards if copy.plan else ()
    # An answer may come from the articles of another build.
    return _read_among(copy, own, article_id) or _read_among(
        copy, copy.dossier.manifest.shards, article_id
    )


def _read_among(copy: WorkingCopy, names: Iterable[str], article_id: str) -> Reading | None:
    shards = map(copy.dossier.shard, names)
    found = [(header, shard) for shard in shards for header in _headers(shard).get(article_id, ())]
    found.sort(key=lambda each: (each[0].topic not in copy.record.inputs, each[0]))
    return _read(*found[0]) if found else None


@functools.lru_cache(maxsize=4096)
def _headers(shard: ShardFile) -> dict[str, list[Header]]:
    by_id: dict[str, list[Header]] = {}
    for each in shard.headers():
        by_id.setdefault(each.id or each.fingerprint, []).append(each)
    return by_id


@functools.lru_cache(maxsize=64)
def _read(header: Header, shard: ShardFile) -> Reading:
    article = header.with_text(shard.texts()[header.digest])
    document = replace(clean_article(article), outlet=article.outlet, extra=article.extra)
    starts = sorted({0, *_openings(document, repaired(article.text)), len(document.sentences)})
    return Reading(document, list(itertools.starmap(range, itertools.pairwise(starts))))


def _openings(document: Document, text: str) -> Iterator[int]:
    """The sentences that begin a line of the text, and the one after a title."""
    lines = ["".join(each.split()) for each in text.splitlines()]
    letters, starts, place = "".join(lines), {0, *itertools.accumulate(map(len, lines))}, 0
    for index, sentence in enumerate(document.sentences):
        own = "".join(sentence.text.split())
        if document.title and not index and not letters.startswith(own):
            continue
        if (found := letters.find(own, place)) >= 0:
            place = found + len(own)
            if found in starts:
                yield index
