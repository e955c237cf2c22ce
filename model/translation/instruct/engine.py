"""The engine: converting a model once, and asking it for one sentence at a time."""

import threading
from collections.abc import Sequence
from pathlib import Path

from chronoglot.model.runtime.cache import build_once, log
from chronoglot.model.runtime.device import cpu_threads
from chronoglot.model.runtime.memory import gpu_memory, usable_memory
from chronoglot.model.runtime.model_files import model_folder
from chronoglot.model.runtime.progress import with_progress
from chronoglot.model.translation.instruct.chat_format import ChatFormat
from chronoglot.model.translation.instruct.chinese_names import keeps_names, with_true_names
from chronoglot.model.translation.instruct.questions import (
    task_for,
    with_plain_amounts,
    without_labels,
)
from chronoglot.model.translation.instruct.shape import shape_of
from chronoglot.model.translation.languages import script
from chronoglot.schemas.errors import ChronoglotError
from chronoglot.schemas.models import Hop, ModelRef

INSTRUCT = "instruct"
# The most tokens of an answer for each of its question's. Other scripts take twice as many.
_GROWTH, _COMPACT_SCRIPTS = 2.2, ("Latn", "Hans")


class TooLittleMemoryError(ChronoglotError):
    pass


def converted(hop: Hop) -> Path:
    def build(output: Path) -> None:
        source = model_folder(hop.model)
        log.info("Converting %s, once", hop.model.name)
        from chronoglot.model.translation.instruct.loading import convert

        convert(hop.model, source, output)

    def load(folder: Path) -> None:
        from chronoglot.model.translation.instruct.decoding import Decoder, Prompt
        from chronoglot.model.translation.instruct.loading import int8_network

        chat = ChatFormat(folder)
        prompt = Prompt(chat.opening("Answer."), chat.question("Hello."), room=1)
        list(Decoder(int8_network(hop.model, folder)).answers([prompt]))

    return build_once(hop.model, "translators", build, load)


def check_memory(ref: ModelRef, device: str) -> None:
    """It reads the config alone, so a model that cannot run is not downloaded."""
    if device == "cuda":
        needed, usable, kind = shape_of(ref).memory_needed(2), gpu_memory(), "GPU memory"
    else:
        needed, usable, kind = shape_of(ref).memory_needed(), usable_memory(), "memory"
    if usable is not None and usable < needed:
        raise TooLittleMemoryError(
            f"It needs {needed / 1e9:.1f} GB of {kind}, and {usable / 1e9:.1f} GB are free."
        )


class InstructEngine:
    def __init__(self, hop: Hop, device: str, threads: int) -> None:
        from chronoglot.model.translation.instruct.decoding import Decoder
        from chronoglot.model.translation.instruct.loading import float_network, int8_network

        folder = converted(hop)
        self._chat, self._threads = ChatFormat(folder), cpu_threads(threads)
        if device == "cpu":
            self._decoder = Decoder(int8_network(hop.model, folder))
        else:
            self._decoder = Decoder(float_network(hop.model, folder, device))
        # One call fills the memory that the model was given, and keeps every core busy.
        self._one_call = threading.Lock()

    def translate(self, jobs: Sequence[tuple[str, Hop]]) -> list[list[str]]:
        from chronoglot.model.translation.instruct.decoding import Prompt, torch_threads

        prompts = []
        for text, hop in jobs:
            opening = self._chat.opening(task_for(hop.source, hop.target))
            question = self._chat.question(with_plain_amounts(text) if hop.source == "zh" else text)
            growth = _GROWTH if script(hop.target) in _COMPACT_SCRIPTS else 2 * _GROWTH
            room = int(growth * len(question))
            prompts.append(Prompt(opening, question, room, self._chat.names(text)))
        with self._one_call, torch_threads(self._threads):
            answers = dict(with_progress(self._decoder.answers(prompts), len(jobs), "sentences"))
        texts = [self._finished(answers[number] or [], *job) for number, job in enumerate(jobs)]
        return [[text] if text else [] for text in texts]

    def _finished(self, answer: list[int], original: str, hop: Hop) -> str:
        """Empty if it has a Chinese name that cannot be put right."""
        text = without_labels(self._chat.text_of(answer), hop.source, hop.target)
        if hop.source == "zh":
            return with_true_names(original, text, self._chat.is_word)
        if hop.target == "zh" and not keeps_names(original, text, self._chat.is_word):
            return ""
        return text
