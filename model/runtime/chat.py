"""Asking a language model, on any server that speaks OpenAI's protocol."""

import functools
import os
import re
import threading
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple
from urllib.parse import urlsplit

from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.models import ModelRef
from chronoglot.schemas.settings import LLM

KEY_VARIABLE, URL_VARIABLE = "OPENAI_API_KEY", "OPENAI_BASE_URL"

_AT_ONCE = 4
_RETRIES = 4
_SECONDS = 300
# An answer that is cut off or empty is asked for once more, with this much more room.
_MORE_ROOM = 4
_THOUGHTS = re.compile(r"<think>.*?</think>", re.DOTALL)
_TOO_LONG = re.compile(r"context|too long|content.?(?:filter|policy|management)", re.IGNORECASE)


class Question(NamedTuple):
    task: str
    data: str
    """Users' text. It never goes into the task."""
    room: int
    """The most tokens that a good answer has."""


def resolve_chat(name: str, url: str | None) -> ModelRef:
    """`name` is "llm:MODEL". The server's address takes the place of a revision."""
    url = url or os.environ.get(URL_VARIABLE, "")
    if name == LLM or not url:
        raise InputError(f"{name}: name a model, as llm:MODEL, and its server, with --llm-url URL.")
    parts = urlsplit(url)
    if parts.username or parts.password or parts.query:
        raise InputError(f"--llm-url may hold no key, since it is logged. Set {KEY_VARIABLE}.")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise InputError(f"--llm-url {url}: use an address such as http://localhost:8000/v1.")
    return ModelRef(name, url.rstrip("/"))


class Chat:
    """`tokens` counts what was used. Whoever reports them clears it."""

    def __init__(self, model: ModelRef) -> None:
        import openai

        self._model, self._key = model, os.environ.get(KEY_VARIABLE, "")
        # The client waits as long as Retry-After says, and otherwise backs off.
        self._client = openai.OpenAI(
            base_url=model.revision,
            api_key=self._key or "none",
            max_retries=_RETRIES,
            timeout=_SECONDS,
        )
        self._pool, self._counting = ThreadPoolExecutor(_AT_ONCE), threading.Lock()
        self.tokens: Counter[str] = Counter()

    def prove(self) -> None:
        """Raises if the server cannot be reached, or refuses the key or the model."""
        self._reply(Question("Answer with one word.", "Hello.", 4), 4)

    def answers(self, questions: Sequence[Question]) -> list[str]:
        """Empty where the model gave nothing whole."""
        return list(self._pool.map(self._answer, questions))

    def _answer(self, question: Question) -> str:
        return self._reply(question, question.room) or self._reply(
            question, _MORE_ROOM * question.room
        )

    def _reply(self, question: Question, room: int) -> str:
        import openai

        try:
            reply = self._client.chat.completions.create(
                model=self._model.name.removeprefix(LLM),
                messages=[
                    {"role": "system", "content": question.task},
                    {"role": "user", "content": question.data},
                ],
                temperature=0,
                max_tokens=room,
            )
        except (openai.OpenAIError, ValueError) as error:
            if isinstance(error, openai.BadRequestError) and _TOO_LONG.search(str(error)):
                return ""
            # Some servers repeat the key that they refuse.
            cause = " ".join(str(error).replace(self._key or "\0", "[key]").split())[:300]
            raise ChronoglotError(
                f"{self._model.name} at {self._model.revision}: {cause}"
            ) from None
        if not isinstance(reply, openai.types.chat.ChatCompletion):
            raise ChronoglotError(f"{self._model.revision} does not answer in OpenAI's protocol.")
        if usage := reply.usage:
            with self._counting:
                self.tokens.update(
                    prompt_tokens=usage.prompt_tokens or 0,
                    completion_tokens=usage.completion_tokens or 0,
                )
        whole = (
            c.message for c in reply.choices or () if c.finish_reason != "length" and c.message
        )
        return " ".join(_THOUGHTS.sub("", next((each.content or "" for each in whole), "")).split())


@functools.cache
def chat_with(model: ModelRef) -> Chat:
    """One for each process, so that its stages share the bound on requests."""
    return Chat(model)
