"""Choosing a translator for each pair of languages, once, at launch."""

import functools
import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path

from chronoglot.model.runtime import hub
from chronoglot.model.runtime.cache import log
from chronoglot.model.runtime.chat import resolve_chat
from chronoglot.model.runtime.model_files import resolve_model
from chronoglot.model.translation import apertium
from chronoglot.model.translation.families import (
    FAMILIES,
    M2M100_TOKENS,
    family_of,
    request_by_tokens,
)
from chronoglot.model.translation.instruct import engine as instruct
from chronoglot.model.translation.instruct.engine import INSTRUCT
from chronoglot.model.translation.languages import codes_for, english_name
from chronoglot.model.translation.neural import converted, is_converted
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.models import Hop, MissingRoute, ModelRef, Route, TranslationPlan
from chronoglot.schemas.settings import LLM

Hops = tuple[Hop, ...]
Finder = Callable[[str, str], list[Hops]]
Adviser = Callable[[str, str], str]

M2M100 = "facebook/m2m100_418M"
SMOLLM3 = "HuggingFaceTB/SmolLM3-3B"
CONVERTERS: dict[str, Callable[[Hop], Path]] = {
    INSTRUCT: instruct.converted,
    **dict.fromkeys(FAMILIES, converted),
}
"""For each engine that has weights, what downloads and converts them."""

# OPUS-MT models that are not named after their pair.
_OPUS_NAMES = {("pt", "en"): "ROMANCE-en", ("en", "pt"): "tc-big-en-pt"}
# Where SmolLM3 is good. docs/models.md has the scores of some.
_SMOLLM3_PAIRS = {
    *((source, "en") for source in ("de", "es", "fr", "it", "pt", "zh")),
    *(("en", target) for target in ("de", "es", "fr", "it", "zh")),
    ("fr", "it"),
}
# Debian's packages that join each language to Spanish.
_APERTIUM_PACKAGES = {
    "ca": "apertium-spa-cat",
    "en": "apertium-eng-spa",
    "es": "",
    "fr": "apertium-fr-es",
    "gl": "apertium-es-gl",
    "it": "apertium-spa-ita",
    "pt": "apertium-es-pt",
}
# With this many articles a language is worth a download, however large the others are.
_NEVER_STRAY = 10


def stray_languages(articles: Mapping[str, int]) -> set[str]:
    """Of the counts by language, those with one article or under 1%, beside a far larger one."""
    enough = max(2, min(sum(articles.values()) / 100, _NEVER_STRAY))
    return {code for code, n in articles.items() if n < enough and 3 * n <= max(articles.values())}


def plan_translation(
    choice: str,
    pairs: Iterable[tuple[str, str]],
    strays: Collection[str] = (),
    llm_url: str | None = None,
    device: str = "cpu",
) -> TranslationPlan:
    """Routes for (source, target) pairs. `choice` is "auto", "apertium", "llm:MODEL" or a model.

    "auto" downloads and loads what it chooses, but downloads nothing for a source in `strays`.
    """
    planner = _Planner(strays, device)
    find: Finder
    advise: Adviser
    if choice == "auto":
        find, advise = planner.best, planner.general_advice
    elif choice == "apertium":
        find, advise = planner.apertium, planner.apertium_advice
    elif choice.startswith(LLM):
        model = resolve_chat(choice, llm_url)
        find, advise = lambda *pair: [(Hop("llm", model, *pair),)], planner.general_advice
    else:
        find, advise = _one_model(resolve_model(choice), device)
    wanted = sorted({(source, target) for source, target in pairs if source != target})
    # Strays come last, since they may use what the others have downloaded.
    found = {pair: find(*pair) for pair in sorted(wanted, key=lambda pair: pair[0] in strays)}
    routes, missing = [], []
    for source, target in wanted:
        routes += [Route(source, target, hops) for hops in found[source, target]]
        if not found[source, target]:
            lack = f"No translator from {english_name(source)} to {english_name(target)}"
            missing.append(MissingRoute(source, target, f"{lack}: {advise(source, target)}."))
    return TranslationPlan(tuple(routes), tuple(missing), tuple(planner.faults.values()))


def _one_model(ref: ModelRef, device: str) -> tuple[Finder, Adviser]:
    engine = family_of(ref)

    def find(source: str, target: str) -> list[Hops]:
        hop = Hop(engine, ref, source, target)
        try:
            return [(hop,)] if _serves(hop, device) else []
        except instruct.TooLittleMemoryError as error:
            raise InputError(f"{ref.name} cannot run here. {error}") from None

    return find, lambda *_: f"{ref.name} does not serve this pair; try --translator auto"


def _serves(hop: Hop, device: str) -> bool:
    """Judged by the model's settings alone. Raises if it cannot run at all."""
    if hop.engine == INSTRUCT:
        instruct.check_memory(hop.model, device)
        return True
    return FAMILIES[hop.engine].request(hop.model, hop.source, hop.target) is not None


def _through_english(
    find: Callable[[str, str], Iterable[Hops]], source: str, target: str
) -> Iterator[Hops]:
    if "en" not in (source, target):
        for first in find(source, "en"):
            yield from (first + last for last in find("en", target))


class _Planner:
    def __init__(self, strays: Collection[str], device: str) -> None:
        self._strays, self._device = strays, device
        self._chosen: set[Hop] = set()
        self._offline = False
        self.faults: dict[ModelRef | Hop, str] = {}

    @functools.cached_property
    def _modes(self) -> list[apertium.Mode]:
        return apertium.installed_modes()

    def best(self, source: str, target: str) -> list[Hops]:
        """The first route that is proved to work, and Apertium's to stand in for it."""
        for hops in itertools.chain(self._by_merit(source, target), self._at_hand(source, target)):
            neural = [hop for hop in hops if hop.engine in CONVERTERS]
            if source in self._strays and not all(map(is_converted, neural)):
                continue
            if all(map(self._accepts, neural)) and all(map(self._loads, neural)):
                self._chosen.update(hops)
                # Among an instruction model's lines, Apertium's word-for-word ones read
                # worse than one with a warning.
                if any(hop.engine == INSTRUCT for hop in hops):
                    return [hops]
                return list(dict.fromkeys([hops, *self.apertium(source, target)]))
        return []

    def apertium(self, source: str, target: str) -> list[Hops]:
        paths = apertium.paths(self._modes, source, target)
        working = (path for path in paths if not any(mode.fault for mode in path))
        return [tuple(mode.hop for mode in path) for path in itertools.islice(working, 1)]

    def _by_merit(self, source: str, target: str) -> Iterator[Hops]:
        yield from self._opus(source, target)
        yield from _through_english(self._opus, source, target)
        if request_by_tokens(M2M100_TOKENS, source, target):
            yield from self._from_hub("m2m100", M2M100, source, target)
        if (source, target) in _SMOLLM3_PAIRS:
            yield from self._from_hub(INSTRUCT, SMOLLM3, source, target)
        yield from self.apertium(source, target)
        yield from _through_english(self._by_merit, source, target)

    def _at_hand(self, source: str, target: str) -> list[Hops]:
        """For a stray, an instruction model that the run loads anyway, measured for it or not."""
        models = {hop.model for hop in self._chosen if hop.engine == INSTRUCT}
        is_stray = source in self._strays
        return [(Hop(INSTRUCT, model, source, target),) for model in models if is_stray]

    def _opus(self, source: str, target: str) -> Iterator[Hops]:
        for codes in itertools.product(codes_for(source), codes_for(target)):
            pair = _OPUS_NAMES.get(codes, "-".join(codes))
            yield from self._from_hub("marian", f"Helsinki-NLP/opus-mt-{pair}", source, target)

    def _from_hub(self, engine: str, name: str, source: str, target: str) -> list[Hops]:
        try:
            commit = hub.find_commit(name)
        except hub.HubUnreachableError:
            if not self._offline:
                log.info("The model hub cannot be reached: using the translators that are here")
            self._offline = True
            return []
        return [(Hop(engine, ModelRef(name, commit), source, target),)] if commit else []

    def _accepts(self, hop: Hop) -> bool:
        if self._attempt(hop.model, functools.partial(_serves, hop, self._device)):
            return True
        if hop.model not in self.faults:
            pair = f"{english_name(hop.source)} to {english_name(hop.target)}"
            self.faults[hop] = f"{hop.model.name} is passed over. It has no codes for {pair}."
        return False

    def _loads(self, hop: Hop) -> bool:
        return self._attempt(hop.model, functools.partial(CONVERTERS[hop.engine], hop))

    def _attempt(self, model: ModelRef, step: Callable[[], object]) -> bool:
        try:
            return model not in self.faults and bool(step())
        except ChronoglotError as error:
            self.faults[model] = f"{model.name} is passed over. {error}"
            return False

    def apertium_advice(self, source: str, target: str) -> str:
        return self._apertium_remedy(source, target) or (
            "install an Apertium package for this pair if there is one, or try --translator auto"
        )

    def general_advice(self, source: str, target: str) -> str:
        if source in self._strays:
            return "none is downloaded for so few articles, unless --translator names it"
        remedies = [
            "connect to the model hub" * self._offline,
            self._apertium_remedy(source, target),
            f"pass --translator with a hub id or folder of a model for it, such as {M2M100}",
        ]
        return ", or ".join(filter(None, remedies))

    def _apertium_remedy(self, source: str, target: str) -> str:
        for path in apertium.paths(self._modes, source, target):
            return next(mode.fault for mode in path if mode.fault)
        if source not in _APERTIUM_PACKAGES or target not in _APERTIUM_PACKAGES:
            return ""
        packages = filter(None, (_APERTIUM_PACKAGES[source], _APERTIUM_PACKAGES[target]))
        return f"install Apertium (apt install apertium cg3 {' '.join(packages)})"
