"""MoverScore (Zhao et al., 2019) on words, in the form of its authors' second version.

That is 1 minus the earth mover's distance between the unit vectors of a BERT's last layer, each
weighted by its inverse document frequency. Punctuation and the later pieces of a word are left out.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import linprog
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from chronoglot.model.runtime.batching import batches
from chronoglot.model.runtime.model_files import model_folder
from chronoglot.schemas.models import ModelRef

Floats = NDArray[np.float64]
_MOST_TOKENS = 512
_BATCH_TOKENS = 4096
_PAIRS_AT_ONCE = 500


class _Cloud(NamedTuple):
    vectors: Floats
    masses: Floats


class MoverScorer:
    def __init__(self, model: ModelRef, device: str = "cpu") -> None:
        folder = model_folder(model)
        logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        self._tokenizer = AutoTokenizer.from_pretrained(folder)
        self._model = AutoModel.from_pretrained(folder, use_safetensors=True).to(device).eval()

    def score(self, summaries: Sequence[str], references: Sequence[str]) -> list[float]:
        """Document frequencies are counted among the summaries, and among the references."""
        ours, theirs = self._tokenize(summaries), self._tokenize(references)
        our_idf, their_idf = _idf(ours), _idf(theirs)
        scores = []
        for start in range(0, len(ours), _PAIRS_AT_ONCE):
            part = slice(start, start + _PAIRS_AT_ONCE)
            clouds = self._clouds(ours[part], our_idf), self._clouds(theirs[part], their_idf)
            for a, b in zip(*clouds, strict=True):
                if not len(a.masses) or not len(b.masses):
                    scores.append(0.0)
                    continue
                distances = np.sqrt(np.maximum(0, 2 - 2 * a.vectors @ b.vectors.T))
                scores.append(1 - earth_movers_distance(a.masses, b.masses, distances))
        return scores

    def _tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        encoded = self._tokenizer(list(texts), truncation=True, max_length=_MOST_TOKENS)
        tokens: list[list[int]] = encoded["input_ids"]
        return tokens

    @torch.inference_mode()
    def _clouds(self, texts: list[list[int]], idf: dict[int, float]) -> list[_Cloud]:
        clouds = {}
        for batch in (each.positions for each in batches(texts, _BATCH_TOKENS)):
            tokens = torch.tensor([texts[place] for place in batch], device=self._model.device)
            states = self._model(input_ids=tokens).last_hidden_state.double()
            vectors = torch.nn.functional.normalize(states, dim=-1).cpu().numpy()
            for place, rows in zip(batch, vectors, strict=True):
                pieces = self._tokenizer.convert_ids_to_tokens(texts[place])
                kept = [i for i in range(1, len(pieces) - 1) if _is_word(pieces[i])]
                masses = np.array([idf[texts[place][i]] for i in kept])
                # Words that every text has weigh nothing, and a lone text has only such words.
                masses = masses if masses.any() else np.ones(len(kept))
                clouds[place] = _Cloud(rows[kept], masses / (masses.sum() or 1))
        return [clouds[place] for place in range(len(texts))]


def earth_movers_distance(supply: Floats, demand: Floats, distances: Floats) -> float:
    """The exact optimum of the transport problem. Both masses sum to 1."""
    rows, columns = distances.shape
    leaving = sparse.kron(sparse.eye(rows), np.ones((1, columns)))
    arriving = sparse.kron(np.ones((1, rows)), sparse.eye(columns))
    # The last constraint follows from the others, and rounding could make it contradict them.
    constraints = sparse.vstack([leaving, arriving], format="csr")[:-1]
    masses = np.concatenate([supply, demand])[:-1]
    return float(linprog(distances.ravel(), A_eq=constraints, b_eq=masses).fun)


def _is_word(piece: str) -> bool:
    return not piece.startswith("##") and any(map(str.isalnum, piece))


def _idf(texts: list[list[int]]) -> dict[int, float]:
    holders = Counter(token for text in texts for token in set(text))
    return {token: math.log((len(texts) + 1) / (n + 1)) for token, n in holders.items()}
