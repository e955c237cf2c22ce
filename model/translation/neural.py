"""Translation by a converted neural model."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from chronoglot.model.runtime.cache import build_once, is_built, log
from chronoglot.model.runtime.model_files import model_folder
from chronoglot.model.translation.decoders import (
    END,
    Tokens,
    int8_decoder,
    output_limit,
    torch_decoder,
)
from chronoglot.model.translation.families import FAMILIES, Request
from chronoglot.schemas.errors import ChronoglotError
from chronoglot.schemas.models import Hop

MAX_SOURCE_TOKENS = 320


def converted(hop: Hop) -> Path:
    def build(output: Path) -> None:
        source = model_folder(hop.model)
        log.info("Converting %s, once", hop.model.name)
        from chronoglot.model.runtime import conversion

        tokenizer = conversion.read_tokenizer(hop.model, source)
        conversion.convert(hop.model, source, tokenizer, output)
        FAMILIES[hop.engine].save_pieces(source, tokenizer, output)

    def load(folder: Path) -> None:
        FAMILIES[hop.engine].load_pieces(folder)
        int8_decoder(folder, 1, 1)

    return build_once(hop.model, "translators", build, load)


def is_converted(hop: Hop) -> bool:
    return is_built(hop.model, "translators")


class NeuralEngine:
    def __init__(self, hop: Hop, device: str, threads: int) -> None:
        folder = converted(hop)
        self._family = family = FAMILIES[hop.engine]
        self._pieces = family.load_pieces(folder)
        self._requests: dict[Hop, Request | None] = {}
        if device == "cpu":
            self._decode = int8_decoder(folder, family.beams, threads)
        else:
            self._decode = torch_decoder(hop.model, folder, family.beams, device)

    def translate(self, jobs: Sequence[tuple[str, Hop]]) -> list[list[str]]:
        # Languages share batches, unless their outputs must start differently.
        by_prefix: dict[tuple[str, ...], dict[int, Tokens]] = defaultdict(dict)
        for number, (text, hop) in enumerate(jobs):
            request = self._request(hop)
            source = [*request.source_tokens, *self._pieces.split(request.prompt + text), END]
            if len(source) <= MAX_SOURCE_TOKENS:
                by_prefix[request.target_tokens][number] = source
        results: list[list[str]] = [[] for _ in jobs]
        for prefix, by_number in by_prefix.items():
            numbers, sources = list(by_number), list(by_number.values())
            for position, outputs in self._decode(sources, list(prefix)):
                # An output that has not ended by its limit is a loop, or lacks its last words.
                results[numbers[position]] = [
                    self._pieces.join(output[len(prefix) : output.index(END)])
                    for output in outputs
                    if END in output[: output_limit(len(sources[position]))]
                ]
        return results

    def _request(self, hop: Hop) -> Request:
        if hop not in self._requests:
            self._requests[hop] = self._family.request(hop.model, hop.source, hop.target)
        if (request := self._requests[hop]) is None:
            raise ChronoglotError(f"{hop.model.name} has no {hop.source} to {hop.target}.")
        return request
