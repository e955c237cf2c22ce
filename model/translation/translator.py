"""Carrying out a translation plan."""

import itertools
import threading
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

import regex

from chronoglot.model.faithfulness import Claim
from chronoglot.model.faithfulness.details import changed_details
from chronoglot.model.faithfulness.entailment_model import prepare_entailment_model
from chronoglot.model.runtime.chat import chat_with
from chronoglot.model.runtime.device import cpu_threads, resolve_device
from chronoglot.model.translation.apertium import ApertiumEngine
from chronoglot.model.translation.families import FAMILIES
from chronoglot.model.translation.guard import flaw
from chronoglot.model.translation.instruct.engine import INSTRUCT, InstructEngine
from chronoglot.model.translation.llm import LlmEngine
from chronoglot.model.translation.neural import NeuralEngine
from chronoglot.model.translation.planning import CONVERTERS
from chronoglot.schemas.models import Hop, ModelRef, Route, TranslationPlan
from chronoglot.schemas.warnings import Concern

MAX_CHARACTERS = 2000
_MAX_LOADED_MODELS = 4

_INVISIBLE = regex.compile(r"[\p{Cs}\p{Co}\p{Cn}\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_GAP = regex.compile(r"[\s\p{Cc}]+")
# Not of a name like iPhone, nor of an address.
_FIRST_LETTER = regex.compile(r"^([\p{Pi}\p{Ps}\p{Pd}\"'¿¡ ]*)(\p{Ll})(?!\p{Lu}|\S*(?:@|://))")


class Engine(Protocol):
    def translate(self, jobs: Sequence[tuple[str, Hop]]) -> list[list[str]]:
        """For each sentence, its translations, the likeliest first. The hops share one model."""


ENGINES: dict[str, Callable[[Hop, str, int], Engine]] = {
    "apertium": ApertiumEngine,
    "llm": LlmEngine,
    INSTRUCT: InstructEngine,
    **dict.fromkeys(FAMILIES, NeuralEngine),
}


def prepare_translation(plan: TranslationPlan) -> None:
    """Download and convert the plan's models now, unless the cache has the results."""
    for route in plan.routes:
        for hop in route.hops:
            if hop.engine in CONVERTERS:
                CONVERTERS[hop.engine](hop)
    for model in plan.chats:
        chat_with(model).prove()
    if plan.checker:
        prepare_entailment_model(plan.checker)


def load_translator(plan: TranslationPlan, device: str, threads: int = 0) -> "Translator":
    """Each model loads when it is first needed."""
    return Translator(plan, resolve_device(device), threads)


def first_sound(original: str, drafts: Sequence[str], source: str, target: str) -> str | None:
    """For work that shows no warning: the first draft that has the original's numbers."""
    claims = (Claim.of_translation(original, draft, source, target) for draft in drafts)
    return next((c.passage.text for c in claims if not changed_details(c, Concern.NUMBER)), None)


class Translator:
    def __init__(self, plan: TranslationPlan, device: str, threads: int) -> None:
        self._plan, self._device, self._threads = plan, device, threads
        self._engines: dict[ModelRef, Engine] = {}
        self._loading = threading.Lock()

    def translate(self, texts: Sequence[str], source: str, target: str) -> list[str | None]:
        """One result per sentence: None where there is no route, or no sound draft."""
        if source == target:
            return list(texts)
        route = self._plan.route(source, target)
        found = self.drafts([(text, route) for text in texts]) if route else [[]] * len(texts)
        return [first_sound(*both, source, target) for both in zip(texts, found, strict=True)]

    def drafts(self, jobs: Sequence[tuple[str, Route]]) -> list[list[str]]:
        """For each sentence, the translations that the guard lets through, the likeliest first."""
        return [
            [draft for draft in drafts if not flaw(text, draft, route.source, route.target)]
            for (text, route), drafts in zip(jobs, self.unguarded(jobs), strict=True)
        ]

    def unguarded(self, jobs: Sequence[tuple[str, Route]]) -> list[list[str]]:
        drafts = [_tidied([text] if len(text) <= MAX_CHARACTERS else []) for text, _ in jobs]
        for step in range(max((len(route.hops) for _, route in jobs), default=0)):
            # Only the likeliest draft goes on through a further language.
            asked = {
                number: (drafts[number][0], route.hops[step])
                for number, (_, route) in enumerate(jobs)
                if drafts[number] and step < len(route.hops)
            }
            answers = self._run(list(dict.fromkeys(asked.values())))
            for number, job in asked.items():
                drafts[number] = _tidied([_capitalized(_tidy(each)) for each in answers[job]])
        return drafts

    def _run(self, jobs: list[tuple[str, Hop]]) -> dict[tuple[str, Hop], list[str]]:
        by_model = defaultdict(list)
        for job in jobs:
            by_model[job[1].model].append(job)

        def answers(some: list[tuple[str, Hop]]) -> Iterable[tuple[tuple[str, Hop], list[str]]]:
            return zip(some, self._engine(some[0][1]).translate(some), strict=True)

        # A neural model keeps all cores busy, but Apertium mostly waits for its programs to start.
        waits = all(hop.engine == "apertium" for _, hop in jobs)
        with ThreadPoolExecutor(cpu_threads(self._threads)) as pool:
            found = (pool.map if waits else map)(answers, by_model.values())
            return dict(itertools.chain.from_iterable(found))

    def _engine(self, hop: Hop) -> Engine:
        with self._loading:
            engine = self._engines.pop(hop.model, None)
            if engine is None:
                neural = [ref for ref, e in self._engines.items() if isinstance(e, NeuralEngine)]
                if hop.engine in FAMILIES and len(neural) >= _MAX_LOADED_MODELS:
                    del self._engines[neural[0]]
                engine = ENGINES[hop.engine](hop, self._device, self._threads)
            self._engines[hop.model] = engine  # The most recently used comes last.
            return engine


def _tidied(texts: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_tidy, texts))))


def _tidy(text: str) -> str:
    return str(_GAP.sub(" ", _INVISIBLE.sub("", unicodedata.normalize("NFC", text)))).strip()


def _capitalized(text: str) -> str:
    return str(_FIRST_LETTER.sub(lambda start: start[1] + start[2].title(), text))
