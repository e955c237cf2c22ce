"""Keywords and named entities by spaCy, ranked by pytextrank."""

import contextlib
import io
import itertools
import os
import threading
from collections.abc import Iterator, Sequence

import spacy
from spacy.tokens import Doc, Span

from chronoglot.model.text.words import join_sentences, words

# On import, pytextrank looks for its own git repository: it fails where there is no git, and prints
# what it did not find.
os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")
with contextlib.redirect_stdout(io.StringIO()):
    import pytextrank

_MOST_CHARACTERS = 100_000
"""The parser takes memory in step with the text's length."""
_NOUNS = ("NOUN", "PROPN")
_FUNCTION_WORDS = ("DET", "PRON", "ADP", "PUNCT", "SPACE", "CCONJ", "PART")


class SpacyClues:
    def __init__(self, pipeline: str) -> None:
        self._nlp = spacy.load(pipeline)
        if self._nlp.vocab.get_noun_chunks is None:
            # spaCy annotates spans here, but takes (start, end, label).
            self._nlp.vocab.get_noun_chunks = _nouns  # type: ignore[assignment]
        self._rank = pytextrank.BaseTextRankFactory(scrubber=_without_function_words)
        self._busy = threading.Lock()

    def __call__(self, sentences: Sequence[str], count: int) -> list[str]:
        with self._busy:
            doc = self._nlp(join_sentences(sentences, self._nlp.lang or "")[:_MOST_CHARACTERS])
            for token in doc:
                token.lemma_ = token.lemma_ or token.text  # Chinese has no lemmas.
            phrases = self._rank(doc)._.phrases
        clues: dict[tuple[str, ...], str] = {}
        for phrase in phrases:
            if phrase.rank > 0 and (key := tuple(words(phrase.text))):
                clues.setdefault(key, phrase.text)
        return list(itertools.islice(clues.values(), count))


def _nouns(doc: Doc | Span) -> Iterator[tuple[int, int, int]]:
    """Stands in for noun chunks where spaCy has none, which would leave entities only."""
    return ((token.i, token.i + 1, 0) for token in doc if token.pos_ in _NOUNS)


def _without_function_words(span: Span) -> str:
    """Trims "the dam" to "dam", which also matches "a dam"."""
    kept = [place for place, token in enumerate(span) if token.pos_ not in _FUNCTION_WORDS]
    return span[kept[0] : kept[-1] + 1].text if kept else ""
