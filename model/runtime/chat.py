"""Asking a language model, on any server that speaks OpenAI's protocol."""

import functools
import os
import re
import threading
import time
from collections import Counter, deque
from collections.abc import Sequence
from concurrent.futures import as_completed
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from chronoglot.model.runtime.background import in_background
from chronoglot.model.runtime.chat_replies import Outcome, Reply, ServerError, read_reply
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.models import ModelRef
from chronoglot.schemas.settings import LLM

KEY_VARIABLE, URL_VARIABLE = "OPENAI_API_KEY", "OPENAI_BASE_URL"

_AT_ONCE = 4
_RETRIES = 4
_SECONDS = 300
_FIRST_PAUSE_SECONDS = 0.5
# An answer that is cut off or empty is asked for again, with this much more room.
_MORE_ROOM = 4
# Tokens for a model to think in. The first that the server's context can hold is taken.
_ROOMS_FOR_THOUGHT = (16384, 6144, 3072, 1024)
_BAD_REQUEST = (400, 413, 422)
_TOO_LONG = re.compile(r"context|too long|too large|max_(?:\w+_)?tokens", re.IGNORECASE)
_FILTERED = re.compile(r"content.?(?:filter|policy|management)", re.IGNORECASE)
_UNSUPPORTED = re.compile(r"unsupported|not support|max_completion_tokens.{0,2} instead", re.I)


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


class _TooLongError(Exception):
    """The question and the room for its answer exceed what the model holds."""


class Chat:
    """`counts` has the tokens used and each question's outcome. Whoever reports them clears it."""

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
        self._open_requests, self._counting = threading.Semaphore(_AT_ONCE), threading.Lock()
        self._unsupported: set[str] = set()
        self._thinks = False
        self.counts: Counter[str] = Counter()

    def prove(self) -> None:
        """Raises if the server cannot be reached, refuses the key or the model, or never ends."""
        reply = self._ask(Question("Repeat the user's word, and say nothing else.", "Hello", 32))
        if reply.outcome is Outcome.CUT_OFF:
            raise self._failure(
                "the model used all of its room and gave no answer. Turn its thinking off on the "
                "server, give it a longer context, or name another model."
            )

    def answers(self, questions: Sequence[Question]) -> list[str]:
        """Empty where the model gave nothing whole."""
        texts, waiting = [""] * len(questions), deque(enumerate(questions))

        def answer_some() -> None:
            while (taken := _take(waiting)) is not None:
                place, question = taken
                reply = self._ask(question)
                self._count(**{"answered" if reply.text else "unanswered": 1})
                texts[place] = reply.text

        try:
            for worker in as_completed([in_background(answer_some) for _ in range(_AT_ONCE)]):
                worker.result()
        finally:
            waiting.clear()
        return texts

    def _ask(self, question: Question) -> Reply:
        reply = Reply(Outcome.REFUSED)
        with suppress(_TooLongError):
            for room in (question.room, _MORE_ROOM * question.room):
                if self._thinks:
                    break
                reply = self._reply(question, room)
                if reply.outcome in (Outcome.ANSWERED, Outcome.REFUSED):
                    return reply
        # A thought that is cut off need not look like one, so any cut-off answer gets the room.
        if self._thinks or reply.outcome is Outcome.CUT_OFF:
            for room in (*_ROOMS_FOR_THOUGHT, 0):
                with suppress(_TooLongError):
                    return self._reply(question, question.room + room)
        return reply

    def _reply(self, question: Question, room: int) -> Reply:
        while True:
            options = self._options(room)
            try:
                reply = self._send(question, options)
                break
            except ServerError as error:
                message = str(error)
                if error.status not in _BAD_REQUEST:
                    raise self._failure(message) from None
                if named := _unsupported_options(message, options):
                    self._unsupported.update(named)
                elif _FILTERED.search(message):
                    return Reply(Outcome.REFUSED)
                elif _TOO_LONG.search(message):
                    raise _TooLongError from None
                else:
                    raise self._failure(message) from None
        self._count(prompt_tokens=reply.prompt_tokens, completion_tokens=reply.completion_tokens)
        if reply.has_thoughts:
            self._thinks = True
        return reply

    def _options(self, room: int) -> dict[str, Any]:
        """Reasoning models refuse the usual two, and other servers ignore the newer name."""
        limit = "max_completion_tokens" if "max_tokens" in self._unsupported else "max_tokens"
        if "temperature" in self._unsupported:
            return {limit: room}
        return {limit: room, "temperature": 0}

    def _send(self, question: Question, options: dict[str, Any]) -> Reply:
        """The client tries again after a bad status, but does not see an error in the body."""
        for attempt in range(_RETRIES):
            body = self._post(question, options)
            try:
                return self._read(body)
            except ServerError as error:
                if error.status < 500 and error.status not in (408, 429):
                    raise
            time.sleep(_FIRST_PAUSE_SECONDS * 2**attempt)
        return self._read(self._post(question, options))

    def _post(self, question: Question, options: dict[str, Any]) -> bytes:
        import openai

        try:
            with self._open_requests:
                response = self._client.chat.completions.with_raw_response.create(
                    model=self._model.name.removeprefix(LLM),
                    messages=[
                        {"role": "system", "content": question.task},
                        {"role": "user", "content": question.data},
                    ],
                    **options,
                )
        except openai.APIStatusError as error:
            raise ServerError(error.status_code, str(error)) from None
        except (openai.OpenAIError, ValueError) as error:
            raise self._failure(str(error)) from None
        return response.content

    def _read(self, body: bytes) -> Reply:
        try:
            return read_reply(body)
        except ValueError:
            raise self._failure("it does not answer in OpenAI's protocol.") from None

    def _count(self, **amounts: int) -> None:
        with self._counting:
            self.counts.update(amounts)

    def _failure(self, cause: str) -> ChronoglotError:
        # Some servers repeat the key that they refuse.
        cause = " ".join(cause.replace(self._key or "\0", "[key]").split())[:300]
        return ChronoglotError(f"{self._model.name} at {self._model.revision}: {cause}")


def _take(waiting: deque[tuple[int, Question]]) -> tuple[int, Question] | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def _unsupported_options(message: str, options: dict[str, Any]) -> list[str]:
    named = [name for name in ("max_tokens", "temperature") if name in options and name in message]
    # vLLM names max_tokens when it is merely too large.
    return [name for name in named if name == "temperature" or _UNSUPPORTED.search(message)]


@functools.cache
def chat_with(model: ModelRef) -> Chat:
    """One for each process, so that its stages share the bound on requests."""
    return Chat(model)
