"""A model's tokenizer, built for the texts at hand.

Indexing a multilingual Unigram vocabulary takes longer than embedding a hundred sentences. Only
pieces that occur in a text bear on its tokens, so a tokenizer with just those gives the same ones.
"""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

_SETTINGS, _PIECES = "tokenizer.json", "pieces.parquet"
# No tokenizer gets this many characters into a token, so text beyond is cut off unread.
_CHARACTERS_PER_TOKEN = 32
_TEXTS_AT_ONCE = 2000


class Tokens(NamedTuple):
    ids: list[int]
    offsets: list[tuple[int, int]]


def set_pieces_apart(folder: Path) -> None:
    """Move a Unigram vocabulary out of tokenizer.json, but for the pieces that any text needs."""
    settings = json.loads((folder / _SETTINGS).read_bytes())
    model = settings["model"]
    if model["type"] != "Unigram" or model.get("byte_fallback") or not settings["pre_tokenizer"]:
        return
    pieces, scores = zip(*model["vocab"], strict=True)
    table = pa.table({"piece": pieces, "score": scores, "id": range(len(pieces))})
    pq.write_table(table, folder / _PIECES, compression="none", use_dictionary=False)
    # An unknown character scores by the worst piece.
    model["vocab"] = [*model["vocab"][: model["unk_id"] + 1], min(model["vocab"], key=_score)]
    (folder / _SETTINGS).write_text(json.dumps(settings), "utf-8")


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        self._load: Any = Tokenizer.from_str
        self._settings = json.loads((folder / _SETTINGS).read_bytes())
        self._tokenizer = self._load(json.dumps(self._settings))
        has_pieces = (folder / _PIECES).exists()
        self._pieces = pq.ParquetFile(folder / _PIECES).read() if has_pieces else None

    def tokenize(self, texts: Sequence[str], max_tokens: int) -> list[Tokens]:
        # The tokenizer refuses lone surrogates.
        most = max_tokens * _CHARACTERS_PER_TOKEN
        texts = [text[:most].encode(errors="replace").decode() for text in texts]
        starts = range(0, len(texts), _TEXTS_AT_ONCE)
        parts = (self._tokenize(texts[n : n + _TEXTS_AT_ONCE], max_tokens) for n in starts)
        return [each for part in parts for each in part]

    def _tokenize(self, texts: Sequence[str], max_tokens: int) -> list[Tokens]:
        tokenizer, ids = self._tokenizer, None
        if self._pieces is not None:
            tokenizer, ids = self._tokenizer_for(texts, self._pieces)
        found = []
        for text in texts:
            own = tokenizer.encode(text, add_special_tokens=False)
            own.truncate(max_tokens - tokenizer.num_special_tokens_to_add(False))
            whole, unknown = tokenizer.post_process(own), self._settings["model"].get("unk_id")
            known = [ids.get(each.strip(), unknown) for each in whole.tokens] if ids else whole.ids
            found.append(Tokens(known, whole.offsets))
        return found

    def _tokenizer_for(self, texts: Sequence[str], pieces: pa.Table) -> tuple[Any, dict[str, int]]:
        """Also gives the id that the model knows each of its tokens by."""
        added = {each["content"]: each["id"] for each in self._settings["added_tokens"]}
        text = re.sub("|".join(map(re.escape, added)) or " ", " ", " ".join(texts))
        normalizer, splitter = self._tokenizer.normalizer, self._tokenizer.pre_tokenizer
        distinct = " ".join(set(text.split(" ")))
        plain = normalizer.normalize_str(distinct) if normalizer else distinct
        longest = pc.max(pc.utf8_length(pieces["piece"])).as_py()
        parts = {
            word[start:end]
            for word, _ in splitter.pre_tokenize_str(plain)
            for start in range(len(word))
            for end in range(start + 1, min(start + longest, len(word)) + 1)
        }
        model = self._settings["model"]
        always = [piece for piece, _ in model["vocab"]]
        own = pieces.filter(pc.is_in(pieces["piece"], pa.array([*parts, *always]))).to_pydict()
        model = model | {"vocab": list(zip(own["piece"], own["score"], strict=True))}
        tokenizer = self._load(json.dumps(self._settings | {"model": model}))
        return tokenizer, dict(zip(own["piece"], own["id"], strict=True)) | added


def _score(piece: Sequence[Any]) -> float:
    return float(piece[1])
