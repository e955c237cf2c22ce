"""A plan's translators and its check, behind the cache."""

import functools
from collections.abc import Sequence
from dataclasses import replace

from chronoglot.model.faithfulness import Claim, Verdict, check
from chronoglot.model.runtime.revisions import revisions
from chronoglot.model.translation.rendering import Renderer
from chronoglot.model.translation.translator import load_translator
from chronoglot.schemas.models import Route, TranslationPlan
from chronoglot.transforms.cache.authors import count_tokens
from chronoglot.transforms.cache.cache import Cache
from chronoglot.transforms.cache.embeddings import shared_embedder
from chronoglot.transforms.counters import count

_CODE = ("translation", "faithfulness", "embedding", "dates", "text", "languages")

# A night that finds all that it needs in the store loads no model.
_translator = functools.lru_cache(maxsize=1)(load_translator)


def load_renderer(plan: TranslationPlan, device: str, store: str | None = None) -> Renderer:
    def translate(jobs: Sequence[tuple[str, Route]]) -> list[list[str]]:
        results = _translator(plan, device).drafts(jobs)
        count("translate", sentences=len(jobs), refused=results.count([]))
        count_tokens(*plan.chats)
        return results

    def judge(claims: Sequence[Claim]) -> list[Verdict]:
        results = check(claims, shared_embedder(plan.checker, device) if plan.checker else None)
        count("check", sentences=len(claims), failed=sum(bool(each.warning) for each in results))
        return results

    recipe = (device, revisions(*(f"model.{name}" for name in _CODE)))
    drafts = Cache.of(store, "translate", list[str], *recipe)
    # A server that gave nothing tonight may answer tomorrow.
    drafts = replace(drafts, keeps_empty=not plan.chats)
    verdicts = Cache.of(store, "check", Verdict, plan.checker, *recipe)
    return Renderer(
        plan, lambda jobs: drafts.get(jobs, translate), lambda c: verdicts.get(c, judge)
    )
