"""Settling at launch whatever was left to `auto`."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from babel.lists import format_list

from chronoglot.model.cgs.checkpoint_files import resolve_checkpoint, shipped_checkpoint
from chronoglot.model.dates import check_tagger, tagger_languages
from chronoglot.model.embedding import DEFAULT_EMBEDDER, prepare_embedder, resolve_embedder
from chronoglot.model.faithfulness.entailment_model import resolve_entailment_model
from chronoglot.model.runtime.chat import chat_with, resolve_chat
from chronoglot.model.runtime.device import workers_device
from chronoglot.model.runtime.model_files import model_folder
from chronoglot.model.translation import plan_translation, prepare_translation
from chronoglot.model.translation.languages import english_name
from chronoglot.pipelines.runtime.job import Job
from chronoglot.schemas.checkpoints import CheckpointRef
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.files import absolute
from chronoglot.schemas.languages import normalize_language
from chronoglot.schemas.models import ModelRef, TranslationPlan
from chronoglot.schemas.settings import GENERATIVE, LLM, Models
from chronoglot.schemas.status import Code

_log = logging.getLogger("chronoglot")


def choose_models(
    languages: Iterable[str] | str,
    targets: Iterable[str] | str,
    *,
    translator: str = "auto",
    embedder: str | None = DEFAULT_EMBEDDER,
    device: str = "auto",
    tagger: str = "builtin",
    checkpoint: str | None = None,
    accelerator: str = "",
    store: str | None = None,
    strays: Collection[str] = (),
    summarizer: str = "",
    llm_url: str | None = None,
) -> Models:
    """Fix the models, at their revisions, that lead from the articles' `languages` to `targets`.

    A pair with no translator is logged as a warning. Nothing is downloaded for the languages in
    `strays`. With an `accelerator` hint, the workers' device is CUDA whatever this machine has.
    Name the `summarizer` if it is "cgs" with no checkpoint, or "llm:MODEL".
    """
    check_tagger(tagger)
    targets = language_codes(targets)
    author, found = choose_author(summarizer, checkpoint, llm_url)
    sources = language_codes(languages)
    pairs = [(language, target) for language in sources for target in targets]
    if found:
        pairs += [(language, found.manifest.source_language) for language in sources]
        pairs += [(found.manifest.target_language, target) for target in targets]
    device = workers_device(device, accelerator)
    models = Models(
        embedder=resolve_embedder(embedder) if embedder else None,
        translation=_with_checker(
            plan_translation(translator, pairs, strays, llm_url, device), bool(author)
        ),
        author=author,
        checkpoint=found,
        tagger=tagger,
        device=device,
        accelerator=accelerator,
        store=absolute(store) if store else None,
    )
    for warning in _translation_warnings(models.translation):
        _log.warning("%s", warning, extra={"code": Code.NO_TRANSLATOR})
    return models


def _with_checker(plan: TranslationPlan, generates: bool) -> TranslationPlan:
    if not plan.routes and not generates:
        return plan
    try:
        return replace(plan, checker=resolve_entailment_model())
    except ChronoglotError as error:
        lack = f"Translations are checked for their numbers, days and negations alone. {error}"
        return replace(plan, passed_over=(*plan.passed_over, lack))


def language_codes(languages: Iterable[str] | str) -> list[str]:
    """Codes for a list of languages, or for text such as "en,French"."""
    names = languages.split(",") if isinstance(languages, str) else languages
    return list(dict.fromkeys(normalize_language(name) or name.strip() for name in names))


def _translation_warnings(plan: TranslationPlan) -> list[str]:
    """Models passed over, and one warning for all the languages that lack one for one reason."""
    sources = defaultdict(list)
    for each in plan.missing:
        sources[each.target, each.advice.partition(": ")[2]].append(english_name(each.source))
    return [
        *plan.passed_over,
        *(
            f"No translator from {format_list(sorted(names), 'or', 'en')} to "
            f"{english_name(target)}: {remedy} Until then, such text is shown as it was written."
            for (target, remedy), names in sources.items()
        ),
    ]


def _announce_translation(job: Job, plan: TranslationPlan) -> None:
    job.report["models"]["translation"] = plan
    job.report["warnings"] += _translation_warnings(plan)
    pairs = defaultdict(list)
    for route in plan.routes:
        first = plan.route(route.source, route.target)
        label = route.label if route == first else "apertium, where that fails"
        pairs[route != first, label].append(f"{route.source} to {route.target}")
    for (_, label), served in sorted(pairs.items()):
        _log.info("Translating %s with %s", ", ".join(served), label)
    if plan.checker:
        _log.info("Checking meaning with %s", plan.checker.name)
    for chat in plan.chats:
        _log.info("Sentences are sent to %s", chat.revision)
    if job.runner.is_local and not job.runner.is_dry_run:
        prepare_translation(plan)


def warn_of_tagger(job: Job, tagger: str, languages: Iterable[str]) -> None:
    if (known := tagger_languages(tagger)) and (others := sorted(set(languages) - known)):
        job.warn(
            f"The {tagger} tagger does not read {', '.join(others)}. "
            "Text in such a language is tagged by the built-in one."
        )


def choose_author(
    summarizer: str, checkpoint: str | None, llm_url: str | None
) -> tuple[ModelRef | None, CheckpointRef | None]:
    """What writes, if anything does, and its checkpoint if that is ClueGraphSum."""
    if checkpoint and summarizer not in ("", GENERATIVE):
        raise InputError(f"--checkpoint goes with --summarizer cgs, not {summarizer}.")
    if summarizer.startswith(LLM):
        return resolve_chat(summarizer, llm_url), None
    if not checkpoint and summarizer != GENERATIVE:
        return None, None
    found = resolve_checkpoint(checkpoint) if checkpoint else shipped_checkpoint()
    return found.as_model, found


def _announce_author(job: Job, models: Models) -> None:
    job.report["models"] |= {"author": models.author, "checkpoint": models.checkpoint}
    if not (author := models.author):
        return
    if not (checkpoint := models.checkpoint):
        _log.info("Writing with %s. Articles are sent to %s", author.name, author.revision)
        if not job.runner.is_dry_run:
            chat_with(author).prove()
        return
    manifest = checkpoint.manifest
    about = (
        f"{manifest.architecture.variant}, {manifest.source_language} to {manifest.target_language}"
    )
    _log.info("Writing with %s (%s) on %s", author.name, about, models.device)
    if manifest.backbone and job.runner.is_local:
        model_folder(manifest.backbone)


def announce(job: Job, models: Models) -> None:
    """Tell the user and run.json which models run, and fetch them if the workers are local."""
    job.report["models"] |= {
        "device": models.device,
        "embedder": models.embedder,
    }
    _announce_author(job, models)
    if models.embedder:
        _log.info("Embedding with %s on %s", models.embedder.name, models.device)
    _announce_translation(job, models.translation)
    if job.runner.is_local and models.embedder:
        prepare_embedder(models.embedder)
