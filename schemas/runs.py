"""What a run reports about itself."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from chronoglot.schemas.articles import LeftOut
from chronoglot.schemas.json_text import escaped_json

RUN_FORMAT = 1
RUN_FILE = "run.json"
REJECTED_FILE = "rejected.jsonl"
SKIPPED_FILE = "skipped.jsonl"


@dataclass(frozen=True, slots=True)
class Tally:
    """How many articles were used in one topic and language, or left out for one `kind`."""

    kind: str
    topic: str
    language: str
    articles: int
    listed_in: str = ""
    """The file that lists them, if they were left out."""
    digest: int = 0
    """A sum over the documents, if they were used."""


@dataclass(frozen=True, slots=True)
class CorpusStatistics:
    """What the input turned out to hold."""

    tallies: tuple[Tally, ...]

    def total(self, kind: str) -> int:
        return sum(each.articles for each in self.tallies if each.kind == kind)

    def languages(self, topic: str | None = None) -> dict[str, int]:
        """The articles used, by language."""
        articles: Counter[str] = Counter()
        for each in self.tallies:
            if each.kind == "used" and topic in (None, each.topic):
                articles[each.language] += each.articles
        return dict(sorted(articles.items()))

    @property
    def topics(self) -> list[str]:
        return sorted({each.topic for each in self.tallies if each.kind == "used"})

    @property
    def counts(self) -> dict[str, int]:
        kinds = {kind: self.total(kind) for kind in ("used", "duplicate", "filtered", "rejected")}
        return {"read": sum(kinds.values()), **kinds}


def left_out_lines(records: Iterable[LeftOut]) -> bytes:
    """JSON Lines, in the order of the input."""
    return b"".join(map(json_line, sorted(map(msgspec.to_builtins, records), key=input_order)))


def json_line(row: Mapping[str, object]) -> bytes:
    return escaped_json(json.dumps(row, ensure_ascii=False) + "\n").encode()


def input_order(row: Mapping[str, Any]) -> tuple[object, ...]:
    return row["file"], len(row["position"]), row["position"], row["reason"]
