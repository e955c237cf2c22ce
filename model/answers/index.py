"""Finding the passages that have most of a question's words, or their translations."""

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import msgspec
import tantivy
from tantivy import Occur, Query

from chronoglot.model.answers.lexicon import Lexicon, write_lexicon
from chronoglot.model.answers.passages import Passage, passages_of
from chronoglot.model.embedding import Embedder
from chronoglot.model.judge.network import verdicts
from chronoglot.schemas.articles import Document

Concept = Mapping[str, float]
"""The terms that stand for one word of a question, with their weights."""

NEARBY = 0.45
"""What a term counts for if only the sentence's surroundings have it."""
DATED = "day:named"

_USUAL_TERMS, _COST_OF_LENGTH, _WORTH_OF_NEWS = 16, 0.3, 0.2
_FIELDS = {"own": 1.0, "near": NEARBY}
_HEAP = 256_000_000


def write_index(
    folder: Path, documents: Sequence[Document], embedder: Embedder, earlier: Iterable[Lexicon] = ()
) -> None:
    passages = list(passages_of(documents))
    schema = tantivy.SchemaBuilder().add_bytes_field("passage", stored=True)
    schema.add_float_field("prior", fast=True)
    for name in _FIELDS:
        schema.add_text_field(name, tokenizer_name="whitespace", index_option="basic")
    # With one thread the passages keep their order, which decides between equal scores.
    with tantivy.Index(schema.build(), str(folder)).writer(_HEAP, 1) as writer:
        for each in passages:
            row = tantivy.Document()
            # The library multiplies a score by log2(2 + this).
            row.add_float("prior", 2 ** (2 * _prior(each)) - 2)
            row.add_text("own", " ".join([*each.own, *time_terms(each)]))
            row.add_text("near", " ".join(each.near))
            row.add_bytes("passage", msgspec.msgpack.encode(each))
            writer.add_document(row)
    write_lexicon(folder, passages, embedder, earlier)


def time_terms(passage: Passage) -> list[str]:
    return [f"year:{passage.day.year}", f"month:{passage.day.month}", *[DATED] * passage.is_dated]


def _prior(passage: Passage) -> float:
    """Hundreds may have all of a short question's words. Brief news is the likeliest answer."""
    length = math.sqrt(max(1, len(passage.own) / _USUAL_TERMS))
    major = verdicts(passage.sentence.judgement).major
    return (1 + _WORTH_OF_NEWS * major) / (1 + _COST_OF_LENGTH * (length - 1))


class Index:
    def __init__(self, folder: Path) -> None:
        index = tantivy.Index.open(str(folder))
        index.config_reader("manual")
        self._schema, self._searcher = index.schema, index.searcher()
        self._decode = msgspec.msgpack.Decoder(Passage).decode
        self.lexicon = Lexicon(folder)

    def rarity(self, concept: Concept) -> float:
        uses = sum(w * w * self._searcher.doc_freq("own", term) for term, w in concept.items())
        return math.log(1 + self._searcher.num_docs / (1 + uses))

    def search(self, concepts: Sequence[tuple[Concept, float]], most: int) -> list[Passage]:
        """Each concept counts once, by its weight and by its best term in a passage."""
        clauses = [(Occur.Should, self._query(*each)) for each in concepts if each[0]]
        query = Query.boolean_query(clauses)
        hits = self._searcher.search(query, most, count=False, weight_by_field="prior").hits
        return [self._decode(self._searcher.doc(place)["passage"][0]) for _, place in hits]

    def _query(self, concept: Concept, weight: float) -> Query:
        return Query.disjunction_max_query(
            [
                Query.const_score_query(
                    Query.term_query(self._schema, field, term, "basic"), weight * worth * own
                )
                for field, worth in _FIELDS.items()
                for term, own in concept.items()
            ]
        )
