"""The tuned entailment model: whether a text follows from another, in any two languages."""

import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from chronoglot.model.embedding.vocabulary import Tokens, Vocabulary, set_pieces_apart
from chronoglot.model.faithfulness.deberta import Deberta
from chronoglot.model.faithfulness.doubt import Doubt
from chronoglot.model.runtime.cache import build_once, fingerprint, log
from chronoglot.model.runtime.device import cpu_threads
from chronoglot.model.runtime.model_files import model_folder, resolve_model
from chronoglot.schemas.models import ModelRef
from chronoglot.schemas.warnings import Concern

ENTAILMENT_MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
TUNED_COMMIT = "b5113eb38ab63efdd7f280f8c144ea8b13f978ce"
"""The tuning is a difference from these very weights."""
TUNING = Path(__file__).parent / "data/tuning.safetensors"
FAULTS = (Concern.MEANING, Concern.HEDGE, Concern.PLAN, Concern.WHO)
"""What the tuned head tells apart in a doubted token."""

# More than any sentence that is translated has.
_MAX_TOKENS = 500


def resolve_entailment_model() -> ModelRef:
    # Some mirrors answer for a commit only under the name of its branch.
    newest = resolve_model(ENTAILMENT_MODEL)
    is_tuned = newest.revision == TUNED_COMMIT
    return newest if is_tuned else resolve_model(f"{ENTAILMENT_MODEL}@{TUNED_COMMIT}")


def prepare_entailment_model(ref: ModelRef) -> Path:
    """Download, convert and try it now, unless the cache has the result."""

    def build(output: Path) -> None:
        from chronoglot.model.faithfulness.deberta_conversion import convert

        source = model_folder(ref)
        log.info("Converting %s, once", ref.name)
        convert(source / "model.safetensors", TUNING, output)
        shutil.copyfile(source / "tokenizer.json", output / "tokenizer.json")
        set_pieces_apart(output)

    tuned = ModelRef(ref.name, f"{ref.revision} {fingerprint([TUNING])}")
    return build_once(tuned, "entailment", build, lambda f: EntailmentModel(f).doubts([("a", "b")]))


def load_entailment_model(ref: ModelRef, threads: int = 0) -> "EntailmentModel":
    return EntailmentModel(prepare_entailment_model(ref), threads)


class EntailmentModel:
    def __init__(self, folder: Path, threads: int = 0) -> None:
        self._network, self._vocabulary = Deberta(folder), Vocabulary(folder)
        self._threads = cpu_threads(threads)

    def doubts(self, pairs: Sequence[tuple[str, str]]) -> list[Doubt]:
        """For each premise and hypothesis."""
        tokens = self._vocabulary.tokenize([text for pair in pairs for text in pair], _MAX_TOKENS)
        with ThreadPoolExecutor(self._threads) as pool:
            return list(pool.map(self._doubt, tokens[::2], tokens[1::2], (h for _, h in pairs)))

    def _doubt(self, premise: Tokens, hypothesis: Tokens, text: str) -> Doubt:
        # Each came with a start mark and an end mark, and a pair has one start.
        overall, tokens = self._network.doubts([*premise.ids, *hypothesis.ids[1:]])
        own = tokens[len(premise.ids) : -1]
        doubts, faults = own[:, 0], own[:, 1:]
        fault = FAULTS[np.argmax(faults[doubts.argmax()])] if len(own) else Concern.MEANING
        # A space before a word can be a token with the same place. The greater doubt is kept.
        by_place = sorted(zip(hypothesis.offsets[1:-1], doubts.tolist(), strict=True))
        return Doubt(text, overall, dict(by_place), fault)
