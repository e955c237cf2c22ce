"""The articles' words with their vectors: a dictionary from any language into theirs.

A dossier has far fewer tokens in its distinct words than in its sentences, and gains few more as
it grows. So embedding these is what lets a first question cross languages in seconds.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from chronoglot.model.answers.passages import Passage, term_of, words_in
from chronoglot.model.embedding import Embedder
from chronoglot.model.embedding.recipe import Floats
from chronoglot.model.stories.keys import sound, spelling
from chronoglot.model.text.words import is_unspaced

_WORDS, _VECTORS = "words.parquet", "vectors.npy"
_MOST_EMBEDDED = 40_000
_NEIGHBOURS, _CROWD, _UNRELATED, _LEAST_RANGE = 15, 60, 0.6, 0.2
_SPELLED_ALIKE, _MOST_ALIKE = 0.8, 40
_STEPS = 127


class Lexicon:
    def __init__(self, folder: Path) -> None:
        self._words = pq.ParquetFile(folder / _WORDS).read(use_threads=False)
        self._steps = np.load(folder / _VECTORS)
        vectors = self._steps.astype(np.float32)
        self._vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        self._terms = self._words["term"].to_pylist()
        languages = np.array([term.partition(":")[0] for term in self._terms[: len(vectors)]])
        self._rows = [np.flatnonzero(languages == code) for code in np.unique(languages)]
        self._languages = {term.partition(":")[0] for term in self._terms}

    def matches(self, word: str, vectors: Iterable[Floats], is_name: bool) -> dict[str, float]:
        """The terms that may stand for a word, each with a weight of up to 1.

        `vectors` are of the word, and of phrases that may give it another sense.
        """
        found: dict[str, float] = {}
        for vector in () if word.isdigit() else vectors:
            for term, weight in self._alike_in_meaning(vector):
                found[term] = max(found.get(term, 0), weight)
        keys = {} if word.isdigit() or is_unspaced(word) else {"spelling": spelling(word)}
        keys |= {"sound": sound(word)} if is_name else {}
        for column, key in keys.items():
            rows = np.flatnonzero(pc.equal(self._words[column], key))[: _MOST_ALIKE * bool(key)]
            for term in (self._terms[row] for row in rows):
                found[term] = max(found.get(term, 0), _SPELLED_ALIKE)
        if is_name or word.isdigit() or is_unspaced(word):
            found |= {term: 1.0 for code in self._languages if (term := term_of(word, code))}
        return found

    def _alike_in_meaning(self, vector: Floats) -> Iterator[tuple[str, float]]:
        cosines = self._vectors @ vector
        for rows in self._rows:
            nearest = rows[np.argsort(-cosines[rows], kind="stable")[:_CROWD]]
            # A word that the embedder does not know is about as near to a crowd of others.
            crowd = cosines[nearest[-1]] if len(nearest) == _CROWD else 0
            above = cosines[nearest[:_NEIGHBOURS]] - max(_UNRELATED, crowd)
            weights = (above / max(above[0], _LEAST_RANGE)).tolist()
            pairs = zip(nearest, weights, strict=False)
            yield from ((self._terms[n], round(weight, 2)) for n, weight in pairs if weight > 0)

    def known(self) -> dict[str, Floats]:
        return dict(zip(self._words["word"].to_pylist(), self._steps, strict=False))


def write_lexicon(
    folder: Path, passages: Iterable[Passage], embedder: Embedder, earlier: Iterable[Lexicon] = ()
) -> None:
    """A word that an `earlier` lexicon has is not embedded again."""
    uses = Counter((w, p.sentence.language) for p in passages for w in words_in(p.sentence.text))
    forms: dict[str, str] = {}
    counts: dict[str, int] = defaultdict(int)
    for (word, language), number in uses.most_common():
        if term := term_of(word, language):
            forms.setdefault(term, word)
            counts[term] += number

    def has_meaning(term: str) -> bool:
        """A rare name is found by its sound."""
        word = forms[term]
        return not (any(map(str.isdigit, word)) or (word[0].isupper() and counts[term] == 1))

    terms = sorted(forms, key=lambda term: (not has_meaning(term), -counts[term], term))
    words = [forms[term] for term in terms]
    embedded = words[: min(_MOST_EMBEDDED, sum(map(has_meaning, terms)))]
    steps = {word: row for each in earlier for word, row in each.known().items()}
    new = [word for word in embedded if word not in steps]
    vectors = embedder.embed([*new, "a"])
    rows = np.round(vectors / np.abs(vectors).max(axis=1, keepdims=True) * _STEPS)
    steps |= zip(new, rows, strict=False)
    kept = np.array([steps[word] for word in embedded], np.int8)
    np.save(folder / _VECTORS, kept.reshape(len(embedded), rows.shape[1]))
    columns = {
        "term": terms,
        "word": words,
        "spelling": ["" if is_unspaced(word) else spelling(word) for word in words],
        "sound": ["" if word[0].islower() else sound(word) for word in words],
    }
    table = pa.table({name: pa.array(each, pa.string()) for name, each in columns.items()})
    pq.write_table(table, folder / _WORDS)
