"""The train job. It is one process on one device, and no Beam pipeline."""

import contextlib
import dataclasses
import logging
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import filelock
import torch

from chronoglot.model.cgs.checkpoint_files import backbone_for, resolve_checkpoint
from chronoglot.model.cgs.precision import default_precision
from chronoglot.model.cgs.preparation import hold_out
from chronoglot.model.cgs.start import Corpus, Update
from chronoglot.model.cgs.training import train_checkpoint
from chronoglot.model.clues.extractors import ClueChoice, require_extractor, resolve_extractor
from chronoglot.model.embedding.embedder import DEFAULT_EMBEDDER
from chronoglot.model.runtime.device import resolve_device
from chronoglot.model.runtime.model_files import resolve_model
from chronoglot.model.text.language import detect_language
from chronoglot.schemas.articles import LeftOut
from chronoglot.schemas.checkpoints import (
    AROUND_A_BACKBONE,
    NO_CLUES,
    SIZES,
    Architecture,
    CheckpointRef,
    Precision,
    Recipe,
    Schedule,
)
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.files import Folder, absolute
from chronoglot.schemas.languages import normalize_language
from chronoglot.schemas.models import ModelRef
from chronoglot.schemas.runs import REJECTED_FILE, left_out_lines
from chronoglot.schemas.summaries import Pair
from chronoglot.transforms.readers.training_pairs import read_aligned, read_pairs

_log = logging.getLogger("chronoglot")
_LANGUAGE_SAMPLE = 200
_STATUS_SECONDS = 0.5
# What fine-tuning may change, because no weight depends on it.
_FREE_SETTINGS = ("dropout", "clues", "max_", "fills")


@dataclass(frozen=True, kw_only=True)
class TrainSettings:
    pairs: Sequence[str]
    validation: Sequence[str] = ()
    parallel: tuple[str, str] | None = None
    language: str | None = None
    target: str | None = None
    size: str = "small"
    overrides: Mapping[str, str] = field(default_factory=dict)
    """Fields of `Architecture` and `Schedule`, as text."""
    start: str | None = None
    clues: ClueChoice | None = None
    embeddings: str | None = None
    backbone: str | None = None
    device: str = "auto"
    precision: Precision | None = None


def train(settings: TrainSettings, output: str) -> dict[int, float]:
    """Gives the validation loss by step."""
    device, output = resolve_device(settings.device), absolute(output)
    start = resolve_checkpoint(settings.start) if settings.start else None
    shape, schedule = _shape_and_schedule(settings, start)
    rejected: list[LeftOut] = []
    pairs = _read(settings.pairs, rejected)
    known = (start.manifest.source_language, start.manifest.target_language) if start else ("", "")
    target = _language(
        settings.target or known[1], [(p.summary_language, p.summary) for p in pairs]
    )
    foreign = [pair for pair in pairs if pair.language != target] or pairs
    source = _language(settings.language or known[0], [(p.language, p.text) for p in foreign])
    if start and (source, target) != known:
        raise InputError(
            f"{start.location} is for {known[0]} to {known[1]}, not {source} to {target}."
        )
    pairs = _in_languages(pairs, source, target)
    if settings.validation:
        validation = _in_languages(_read(settings.validation, rejected), source, target)
    else:
        pairs, validation = hold_out(pairs)
    parallel = read_aligned(*settings.parallel) if settings.parallel else []
    has_parallel = parallel or any(pair.extract for pair in pairs)
    backbone = start.manifest.backbone if start else None
    if settings.backbone and not start:
        backbone = resolve_model(backbone_for(settings.backbone, source, target))
    if shape.parts.lexicon and source != target and not (has_parallel or start or backbone):
        _log.warning(
            "There is no parallel text, so the lexicon is learned from the texts' openings and "
            "their summaries. --parallel gives a far better one."
        )
    recipe = Recipe(
        source_language=source,
        target_language=target,
        architecture=shape,
        schedule=schedule,
        clue_extractor=_clue_extractor(settings.clues, source, start),
        precision=settings.precision or default_precision(torch.device(device)),
        embeddings=_embeddings(settings),
        backbone=backbone,
    )
    _log.info(
        "Training %s from %s to %s on %s in %s, with %s clues: %s pairs, and %s to validate on",
        *(shape.variant, source, target, device, recipe.precision, recipe.clue_extractor),
        *(f"{len(pairs):,}", f"{len(validation):,}"),
    )
    if rejected:
        Folder(output).write(f"training/{REJECTED_FILE}", left_out_lines(rejected))
        place = f"{output}/training/{REJECTED_FILE}"
        _log.warning("%s records were rejected. %s says why.", f"{len(rejected):,}", place)
    corpus = Corpus(pairs, validation, parallel)
    with _alone_in(output):
        return train_checkpoint(corpus, recipe, output, device, start, _Progress())


def _alone_in(output: str) -> contextlib.AbstractContextManager[object]:
    if "://" in output:
        return contextlib.nullcontext()
    try:
        return filelock.FileLock(f"{output}/training/lock").acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"Another run is training into {output}.") from None


def _shape_and_schedule(
    settings: TrainSettings, start: CheckpointRef | None
) -> tuple[Architecture, Schedule]:
    has_backbone = start.manifest.backbone if start else settings.backbone
    if has_backbone and (settings.parallel or settings.embeddings or (start and settings.backbone)):
        raise InputError("A backbone has its own embeddings and no lexicon, and --from keeps it.")
    shape, schedule = AROUND_A_BACKBONE if has_backbone else SIZES[settings.size]
    shape = start.manifest.architecture if start else shape
    shapes, schedules = dataclasses.asdict(shape), dataclasses.asdict(schedule)
    if start:
        schedules["learning_rate"] /= 4
    for name, text in settings.overrides.items():
        values = shapes if name in shapes else schedules
        if name not in values:
            raise InputError(f"--set {name}: unknown. Use one of {', '.join(shapes | schedules)}.")
        value = _parse(name, text, type(values[name]))
        is_free = name.startswith(_FREE_SETTINGS) or (has_backbone and name == "variant")
        is_fixed = start and values is shapes and not is_free
        if is_fixed and value != values[name]:
            raise InputError(f"Fine-tuning cannot change {name}, which is {values[name]}.")
        values[name] = value
    if start and (settings.parallel or settings.embeddings not in (None, "none")):
        raise InputError(
            "Fine-tuning keeps the checkpoint's lexicon and embeddings. "
            "Leave out --parallel and --embeddings."
        )
    if not has_backbone and (shapes["rank"] or shapes["fills"] or shapes["variant"] == NO_CLUES):
        raise InputError("rank, fills and the variant `backbone` go with --backbone.")
    return Architecture(**shapes), Schedule(**schedules)


def _parse(name: str, text: str, kind: type) -> Any:
    try:
        return {"true": True, "false": False}[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        wanted = {bool: "true or false", int: "a whole number", float: "a number"}[kind]
        raise InputError(f"--set {name}={text}: it must be {wanted}.") from None


def _read(paths: Sequence[str], rejected: list[LeftOut]) -> list[Pair]:
    records = list(read_pairs(paths))
    pairs = [record for record in records if isinstance(record, Pair)]
    faults = [record for record in records if isinstance(record, LeftOut)]
    if not pairs:
        causes = "".join(f"\n  {each.file}, {each.position}: {each.reason}" for each in faults[:3])
        raise InputError(f"No usable pair in {', '.join(paths)}.{causes}")
    rejected += faults
    return pairs


def _language(given: str, texts: list[tuple[str, str]]) -> str:
    """The one given, else the one that most pairs state, else the one detected in a sample."""
    votes = Counter(stated for stated, _ in texts if stated)
    if not given and not votes:
        sample = sorted(text for _, text in texts)[:: 1 + len(texts) // _LANGUAGE_SAMPLE]
        votes = Counter(map(detect_language, sample))
    name = given or max(sorted(votes), key=votes.__getitem__)
    if not (code := normalize_language(name)):
        raise InputError(f"The language {name!r} is unknown. Set --language and --target.")
    return code


def _in_languages(pairs: list[Pair], source: str, target: str) -> list[Pair]:
    kept = [
        pair
        for pair in pairs
        if normalize_language(pair.language or source) == source
        and normalize_language(pair.summary_language or target) == target
    ]
    if not kept:
        raise InputError(f"None of the {len(pairs):,} pairs is from {source} to {target}.")
    if others := len(pairs) - len(kept):
        _log.warning(
            "A checkpoint is for one pair of languages, so %s pairs that are not from %s to %s are "
            "left out. --language and --target choose another.",
            *(f"{others:,}", source, target),
        )
    return kept


def _clue_extractor(choice: ClueChoice | None, language: str, start: CheckpointRef | None) -> str:
    if start and not choice:
        require_extractor(start.manifest.clue_extractor, language)
        return start.manifest.clue_extractor
    return resolve_extractor(choice or "plain", language)


def _embeddings(settings: TrainSettings) -> ModelRef | None:
    by_default = settings.size == "small" and not settings.start and not settings.backbone
    name = settings.embeddings or (DEFAULT_EMBEDDER if by_default else "none")
    return None if name == "none" else resolve_model(name)


class _Progress:
    """A line for each stage and validation, and a status line with the time that is left."""

    def __init__(self) -> None:
        self._first = Update("")
        self._started = self._shown = 0.0

    def __call__(self, update: Update) -> None:
        now = time.monotonic()
        if update.stage != self._first.stage:
            self._first, self._started = update, now
            resumed = update.loss is not None
            _log.info("%s", f"Resuming at step {update.done - 1:,}" if resumed else update.stage)
        if update.validation_loss is not None:
            _log.info("Step %s: validation loss %.3f", f"{update.done:,}", update.validation_loss)
        if now - self._shown > _STATUS_SECONDS and update.done > self._first.done:
            self._shown = now
            pace = (now - self._started) / (update.done - self._first.done)
            loss = "" if update.loss is None else f", loss {update.loss:.2f}"
            left = f"{pace * (update.total - update.done) / 60:.0f} min left"
            status = f"{update.stage}: {update.done:,} of {update.total:,}{loss}, {left}"
            _log.debug("%s", status, extra={"status": True})
