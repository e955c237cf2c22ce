"""Reading what a server sent: an answer, a model's thoughts, a refusal or an error."""

import json
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

_THOUGHT_STARTS, _THOUGHT_ENDS = "<think>", "</think>"
_THOUGHT_FIELDS = ("reasoning_content", "reasoning")
_CUT_OFF = ("length", "model_length", "max_tokens")
_FAILED = ("error", "abort", "insufficient_system_resource")
_UNKNOWN_STATUS = 500


class Outcome(StrEnum):
    ANSWERED = "answered"
    EMPTY = "empty"
    CUT_OFF = "cut_off"
    REFUSED = "refused"
    """By a content filter, by the model, or for its length."""


@dataclass(frozen=True, slots=True)
class Reply:
    outcome: Outcome
    text: str = ""
    """Empty unless it was answered."""
    has_thoughts: bool = False
    prompt_tokens: int = 0
    completion_tokens: int = 0


class ServerError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def read_reply(content: bytes) -> Reply:
    """Raises ServerError for an error that came with status 200, and ValueError for nonsense."""
    body = json.loads(content)
    try:
        _raise_if_error(body)
        choice = (body["choices"] or [{}])[0]
        _raise_if_error(choice)
        return _reply_of(choice, body.get("usage") or {})
    except (AttributeError, LookupError, TypeError) as error:
        raise ValueError("not a chat completion") from error


def _raise_if_error(part: dict[str, Any]) -> None:
    """Gateways send the status line before the model starts, and its failure in the body."""
    error = part if part.get("object") == "error" else part.get("error")
    if error:
        code = str(error.get("code")) if isinstance(error, dict) else ""
        is_status = len(code) == 3 and code.isdecimal()
        raise ServerError(int(code) if is_status else _UNKNOWN_STATUS, str(error))
    if (reason := part.get("finish_reason")) in _FAILED:
        raise ServerError(_UNKNOWN_STATUS, f"the answer ended with {reason!r}")


def _reply_of(choice: dict[str, Any], usage: dict[str, Any]) -> Reply:
    message = choice.get("message") or {}
    content = message.get("content") or ""
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
    kinds = {part.get("type") for part in parts}
    written = "".join(part["text"] for part in parts if part.get("type") == "text")
    # Some chat templates open the thought in the prompt, so only its end comes back.
    after_thoughts = written.rpartition(_THOUGHT_ENDS)[2]
    text = " ".join(after_thoughts.partition(_THOUGHT_STARTS)[0].split())

    reason = choice.get("finish_reason")
    if reason == "content_filter" or message.get("refusal") or "refusal" in kinds:
        outcome = Outcome.REFUSED
    elif reason in _CUT_OFF or _THOUGHT_STARTS in after_thoughts:
        outcome = Outcome.CUT_OFF
    else:
        outcome = Outcome.ANSWERED if text else Outcome.EMPTY
    signs_of_thought = (
        _THOUGHT_STARTS in written,
        _THOUGHT_ENDS in written,
        "thinking" in kinds,
        *map(message.get, _THOUGHT_FIELDS),
        (usage.get("completion_tokens_details") or {}).get("reasoning_tokens"),
    )
    return Reply(
        outcome,
        text if outcome is Outcome.ANSWERED else "",
        any(signs_of_thought),
        usage.get("prompt_tokens") or 0,
        usage.get("completion_tokens") or 0,
    )
