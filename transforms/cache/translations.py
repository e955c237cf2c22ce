"""A plan's translators and its check, behind the cache."""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from chronoglot.model.faithfulness import Claim, Verdict, check
from chronoglot.model.faithfulness.entailment_model import load_entailment_model
from chronoglot.model.runtime.chat import chat_with
from chronoglot.model.translation.checked_translator import CheckedTranslator
from chronoglot.model.translation.translator import load_translator
from chronoglot.schemas.models import ModelRef, Route, TranslationPlan
from chronoglot.transforms.cache.cache import Cache
from chronoglot.transforms.counters import count

# A night that finds all that it needs in the store loads no model.
_translator = functools.lru_cache(maxsize=1)(load_translator)
_entailment_model = functools.lru_cache(maxsize=1)(load_entailment_model)


def cached_translator(
    plan: TranslationPlan, device: str, store: str | None = None
) -> CheckedTranslator:
    def translate(segments: Sequence[tuple[str, Route]]) -> list[list[str]]:
        results = _translator(plan, device).drafts(segments)
        count("translate", sentences=len(segments), refused=results.count([]))
        count_tokens(*plan.chats)
        return results

    def judge(claims: Sequence[Claim]) -> list[Verdict]:
        results = check(claims, _entailment_model(plan.checker) if plan.checker else None)
        count("check", sentences=len(claims), failed=sum(bool(each.warning) for each in results))
        return results

    drafts = Cache.of(store, "translate", list[str], device, load_translator)
    # A server that gave nothing tonight may answer tomorrow.
    drafts = replace(drafts, keeps_empty=not plan.chats)
    verdicts = Cache.of(store, "check", Verdict, plan.checker, check)
    return CheckedTranslator(
        plan, lambda segments: drafts.get(segments, translate), lambda c: verdicts.get(c, judge)
    )


def count_tokens(*models: ModelRef) -> None:
    for chat in map(chat_with, models):
        used, chat.counts = chat.counts, Counter()
        count("llm", **used)
