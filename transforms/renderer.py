"""A plan's translators and its check, behind the store if there is one."""

import functools
import json
from collections import defaultdict
from collections.abc import Sequence

from chronoglot.model.faithfulness import Claim, Verdict, check
from chronoglot.model.translation import load_translator
from chronoglot.model.translation.rendering import Renderer
from chronoglot.schemas.models import Route, TranslationPlan
from chronoglot.schemas.revisions import package_revision
from chronoglot.schemas.stores import StoredJson, table_folder
from chronoglot.transforms.embedding import shared_embedder
from chronoglot.transforms.stage import count
from chronoglot.transforms.store import Memo

_PACKAGES = ("translation", "faithfulness", "embedding", "dates", "text")

# A night that finds all that it needs in the store loads no model.
_translator = functools.lru_cache(maxsize=1)(load_translator)


def load_renderer(plan: TranslationPlan, device: str, store: str | None = None) -> Renderer:
    def drafts(jobs: Sequence[tuple[str, Route]]) -> list[list[str]]:
        results = _translator(plan, device).drafts(jobs)
        count("translate", sentences=len(jobs), refused=results.count([]))
        return results

    def verdicts(claims: Sequence[Claim]) -> list[Verdict]:
        embedder = shared_embedder(plan.checker, device) if plan.checker and claims else None
        results = check(claims, embedder)
        count("check", sentences=len(claims), failed=sum(bool(each.warning) for each in results))
        return results

    renderer = Renderer(plan, drafts, verdicts)
    if store is None:
        return renderer
    stored = _Stored(renderer, store, device)
    return Renderer(plan, stored.drafts, stored.check)


class _Stored:
    def __init__(self, renderer: Renderer, store: str, device: str) -> None:
        self._renderer = renderer
        code = [package_revision(f"model.{name}") for name in _PACKAGES]

        @functools.cache
        def memo(stage: str, model: object) -> Memo:
            folder = table_folder(store, "translations", stage, model, device, code)
            return Memo(stage, folder, StoredJson)

        self._memo = memo

    def drafts(self, jobs: Sequence[tuple[str, Route]]) -> list[list[str]]:
        # Each route has a table of its own, but what they lack is translated in one batch.
        texts = defaultdict(list)
        for text, route in jobs:
            texts[route].append(text)
        found = {route: self._memo("translate", route).find(texts[route]) for route in texts}
        missing = [(text, route) for text, route in dict.fromkeys(jobs) if text not in found[route]]
        new: dict[Route, dict[str, bytes]] = defaultdict(dict)
        for (text, route), drafts in zip(missing, self._renderer.drafts(missing), strict=True):
            new[route][text] = found[route][text] = json.dumps(drafts).encode()
        for route, values in new.items():
            self._memo("translate", route).keep(values)
        return [json.loads(found[route][text]) for text, route in jobs]

    def check(self, claims: Sequence[Claim]) -> list[Verdict]:
        by_key = {json.dumps(claim): claim for claim in claims}

        def compute(keys: list[str]) -> list[bytes]:
            verdicts = self._renderer.check([by_key[key] for key in keys])
            return [json.dumps(verdict).encode() for verdict in verdicts]

        memo = self._memo("check", self._renderer.plan.checker)
        return [Verdict(*json.loads(v)) for v in memo.get(list(map(json.dumps, claims)), compute)]
