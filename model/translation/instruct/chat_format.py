"""Turning messages into a model's tokens, with neither transformers nor its chat template."""

import json
import re
from pathlib import Path
from typing import Any

import regex
from tokenizers import Tokenizer

_FILE = "chat.json"
_CAPITALIZED = regex.compile(r"\b\p{Lu}\p{L}+")
_TASK, _TEXT = "TASK-GOES-HERE", "TEXT-GOES-HERE"
# Templates that state today's date would change a translation overnight.
_FIXED_DATE = "{% macro strftime_now(format) %}26 July 2024{% endmacro %}"
# SmolLM3's word for leaving out the date and its other remarks.
_NO_PREAMBLE = "/system_override"


def save_chat_format(tokenizer: Any, output: Path) -> None:
    """Keep what the template puts before the task, after it, and after the user's text."""
    if not tokenizer.chat_template:
        raise ValueError("it has no chat template, so it is no instruction model")
    template = tokenizer.get_chat_template()
    task = _TASK + _NO_PREAMBLE if _NO_PREAMBLE in template else _TASK
    rendered = tokenizer.apply_chat_template(
        [{"role": "system", "content": task}, {"role": "user", "content": _TEXT}],
        chat_template=_FIXED_DATE + template,
        tokenize=False,
        add_generation_prompt=True,
        enable_thinking=False,
    )
    frames = re.split(f"{_TASK}|{_TEXT}", rendered)
    if len(frames) != 3:
        raise ValueError("its chat template has no place for a system message")
    (output / _FILE).write_text(json.dumps(frames), encoding="utf-8")


class ChatFormat:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        frames = json.loads((folder / _FILE).read_bytes())
        self._start, self._between, self._end = map(self._tokens, frames)
        # An article's "<|im_end|>" is text, and must not end the user's turn.
        self._tokenizer.encode_special_tokens = True

    def opening(self, task: str) -> tuple[int, ...]:
        return self._start + self._tokens(task) + self._between

    def question(self, text: str) -> tuple[int, ...]:
        return self._tokens(text) + self._end

    def text_of(self, tokens: list[int]) -> str:
        return str(self._tokenizer.decode(tokens))

    def names(self, text: str) -> tuple[tuple[int, ...], ...]:
        """The tokens of each capitalized word, as an answer would have them after a space."""
        return tuple(self._tokens(f" {word}") for word in _CAPITALIZED.findall(text))

    def is_word(self, word: str) -> bool:
        """Whether it is common enough to have a token of its own."""
        return any(len(self._tokens(f" {form}")) == 1 for form in (word, word.lower()))

    def _tokens(self, text: str) -> tuple[int, ...]:
        return tuple(self._tokenizer.encode(text, add_special_tokens=False).ids)
