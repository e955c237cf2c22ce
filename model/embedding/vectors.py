"""Candidates' vectors, which travel between stages as bytes."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from chronoglot.schemas.candidates import Candidate, DayPool

Embed = Callable[[Sequence[str]], list[bytes]]
"""From texts to unit vectors, in little-endian float32."""


def embed_sentences(pools: Sequence[DayPool], embed: Embed) -> list[DayPool]:
    texts = [each.text for pool in pools for each in pool.candidates]
    vectors = dict(zip(texts, embed(texts), strict=True))
    return [
        replace(pool, candidates=tuple(replace(c, vector=vectors[c.text]) for c in pool.candidates))
        for pool in pools
    ]


def vectors_of(candidates: Sequence[Candidate]) -> NDArray[np.float32]:
    packed = b"".join(each.vector for each in candidates)
    return np.frombuffer(packed, "<f4").reshape(len(candidates), -1)
