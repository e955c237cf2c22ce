"""A question's answers, in the reader's language."""

import os
from collections.abc import Sequence
from dataclasses import fields

from chronoglot.pipelines.asking.scope import Scope
from chronoglot.pipelines.asking.searching import find_answers
from chronoglot.pipelines.dossier.between_builds import dossier_of
from chronoglot.pipelines.dossier.dossier import Dossier
from chronoglot.pipelines.dossier.retirement import topics_called
from chronoglot.schemas.answers import Answer, Finding, asked
from chronoglot.schemas.dossier import KeptTimeline
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.languages import normalize_language
from chronoglot.schemas.settings import ModelNames


def ask(
    output: str | os.PathLike[str],
    question: str,
    target: str,
    *,
    topic: str = "",
    dossier: str | os.PathLike[str] | None = None,
    translator: str | None = None,
) -> list[Answer]:
    """The sentences of an output's articles that answer a question, best first, or none.

    The arguments are those of `chronoglot ask`. The models stay loaded for the next question.
    """
    question, code = asked(question), normalize_language(target)
    if not code:
        raise InputError(f"--target {target}: an unknown language. Use one code, such as en.")
    held = Dossier(dossier_of(os.fspath(output), dossier), "", is_lasting=True)
    records = _records_of(held, topic) if topic else []
    if not (found := find_answers(Scope.of(held, records), question)):
        return []
    latest_first = sorted(records or held.manifest.timelines, key=lambda t: not t.is_current)
    plan = next(filter(None, (held.manifest.plans.get(each.plan) for each in latest_first)))
    return _written(found, code, translator or plan.models.translator, plan.models)


def _records_of(dossier: Dossier, name: str) -> list[KeptTimeline]:
    records, topics = dossier.manifest.timelines, topics_called(dossier, name)
    if len(topics) != 1:
        known = ", ".join(sorted(topics or {each.topic for each in records}))
        raise InputError(f"--topic {name}: name one of {known}.")
    return [each for each in records if each.topic in topics]


def _written(
    found: Sequence[Finding], target: str, translator: str, names: ModelNames
) -> list[Answer]:
    # A question with no answer does not wait for Beam.
    from chronoglot.model.translation import prepare_translation
    from chronoglot.pipelines.asking.lines import write_lines
    from chronoglot.pipelines.runtime.models import choose_models

    models = choose_models(
        sorted({each.sentence.language for each in found}),
        [target],
        translator=translator,
        embedder=None,
        device="cpu" if names.device == "cpu" else "auto",
        llm_url=names.llm_url,
    )
    prepare_translation(models.translation)
    lines = write_lines([(each.day, each.sentence) for each in found], target, models)
    return [
        Answer(
            **{field.name: getattr(line, field.name) for field in fields(line)},
            date=each.day,
            is_dated=each.is_dated,
            differs=each.differs,
            is_amount=each.is_amount,
        )
        for line, each in zip(lines, found, strict=True)
    ]
