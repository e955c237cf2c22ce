"""Greedy decoding in which a waiting prompt starts as soon as another answer ends.

Every step reads all of the weights, so it pays to keep each step full.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import torch

from chronoglot.model.translation.instruct.network import MAX_POSITIONS, Context, Network, Piece
from chronoglot.model.translation.instruct.shape import CACHE_TOKENS

# More new tokens in a step take more memory, and are no faster.
_STEP_TOKENS = 256
_KEPT_OPENINGS = 6
# In logits. Unaided, a rare name slides into a famous one: "Calvessa" becomes "Calais".
_NAME_BONUS = 4.0


@dataclass(frozen=True, slots=True)
class Prompt:
    opening: tuple[int, ...]
    """What many prompts start with. It is read once."""
    rest: tuple[int, ...]
    room: int
    """The most tokens that the answer may have."""
    names: tuple[tuple[int, ...], ...] = ()
    """An answer that has begun one of these is urged to finish it."""

    @property
    def capacity(self) -> int:
        return len(self.rest) + self.room

    @property
    def fits(self) -> bool:
        return len(self.opening) + self.capacity <= MAX_POSITIONS


@dataclass(slots=True)
class _Answer:
    position: int
    prompt: Prompt
    context: Context
    tokens: list[int] = field(default_factory=list)

    def unread(self) -> Piece:
        return Piece(self.context, self.tokens[-1:] or self.prompt.rest)

    def name_continuations(self) -> set[int]:
        return {
            name[begun]
            for name in self.prompt.names
            for begun in range(1, len(name))
            if tuple(self.tokens[-begun:]) == name[:begun]
        }


class Decoder:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._openings: dict[tuple[int, ...], Context] = {}

    @torch.inference_mode()
    def answers(self, prompts: Sequence[Prompt]) -> Iterator[tuple[int, list[int] | None]]:
        """Each prompt's position and its answer, as they end. None for one that had no room."""
        yield from ((n, None) for n, each in enumerate(prompts) if not each.fits)
        fitting = [(n, each) for n, each in enumerate(prompts) if each.fits]
        # The longest go first, so that the last steps are not spent on one straggler.
        waiting = deque(sorted(fitting, key=lambda numbered: -numbered[1].room))
        running: list[_Answer] = []
        while waiting or running:
            self._admit(waiting, running)
            scores = self._network.read([answer.unread() for answer in running])
            for row, answer in zip(scores, running, strict=True):
                for token in answer.name_continuations():
                    row[token] += _NAME_BONUS
            unfinished = []
            for answer, token in zip(running, scores.argmax(dim=1).tolist(), strict=True):
                if token in self._network.settings.ends:
                    yield answer.position, answer.tokens
                elif len(answer.tokens) == answer.prompt.room:
                    yield answer.position, None
                else:
                    answer.tokens.append(token)
                    unfinished.append(answer)
            running = unfinished

    def _admit(self, waiting: deque[tuple[int, Prompt]], running: list[_Answer]) -> None:
        tokens, free = len(running), CACHE_TOKENS - sum(each.prompt.capacity for each in running)
        while waiting and tokens < _STEP_TOKENS and waiting[0][1].capacity <= free:
            position, prompt = waiting.popleft()
            context = self._network.new_context(prompt.capacity, self._opened(prompt.opening))
            running.append(_Answer(position, prompt, context))
            tokens, free = tokens + len(prompt.rest), free - prompt.capacity

    def _opened(self, opening: tuple[int, ...]) -> Context:
        context = self._openings.pop(opening, None)
        if context is None:
            context = self._network.new_context(len(opening))
            self._network.read([Piece(context, opening)])
        self._openings[opening] = context  # The most recently used comes last.
        if len(self._openings) > _KEPT_OPENINGS:
            del self._openings[next(iter(self._openings))]
        return context


@contextmanager
def torch_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)
