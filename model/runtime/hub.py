"""Questions to the model hub, and downloads from it."""

import logging
import os
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from chronoglot.model.runtime.background import in_background
from chronoglot.model.runtime.cache import log, recall, remember
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.models import ModelRef

if TYPE_CHECKING:
    from huggingface_hub import HfApi

_ANSWER_SECONDS, _LISTING_SECONDS = 5, 30
_REFUSAL_SECONDS = 7 * 24 * 3600
_OUTAGE_SECONDS = 60
_REFUSALS = (403, 404, 410)
_UNAUTHORIZED = 401
_CONVERTER, _CONVERSION = "SFconvertbot", "Adding `safetensors` variant of this model"

# Most OPUS-MT and M2M100 repositories hold pickled weights only. Where the hub has not converted
# them, they are taken from these publishers alone, and read with torch's weights_only loader.
_PICKLES_ALLOWED = ("Helsinki-NLP/opus-mt-*", "facebook/m2m100_*", "facebook/mbart-large-50*")
_OTHER_FORMATS = ["onnx/*", "openvino/*"]

# Endpoint -> when it failed, and how. Kept in memory only: the next run asks again.
_outages: dict[str, tuple[float, str]] = {}

_Question = Callable[["HfApi", str, str], str | None]


class _UnauthorizedError(Exception):
    """A refusal that may end with the next token, and so is never remembered."""


class HubUnreachableError(ChronoglotError):
    """The hub gave no answer, which says nothing about whether it has the model."""


def find_commit(name: str, revision: str = "main", *, ask_again: bool = False) -> str | None:
    """The commit to load a hub model from, or None if the hub refuses it.

    Where `revision` has only pickled weights, this is the commit of the hub's own conversion to
    safetensors, if there is one. A commit is remembered for good, so that results do not change
    overnight. The lack of one is remembered for a week, unless `ask_again`.
    """
    try:
        commit = _remembered("hub", name, revision, _commit_of, ask_again)
    except _UnauthorizedError:
        return None
    except HubUnreachableError:
        if downloaded := _downloaded_commit(name, revision):
            return downloaded
        raise
    with suppress(_UnauthorizedError, HubUnreachableError):
        return commit and (_remembered("safe", name, commit, _safe_commit, ask_again) or commit)
    return commit


def _remembered(
    kind: str, name: str, revision: str, question: _Question, ask_again: bool
) -> str | None:
    endpoint = os.environ.get("HF_ENDPOINT", "")
    key = f"{endpoint} {name}@{revision}"
    known = recall(kind, key)
    if known and known["commit"]:
        return str(known["commit"])
    if known and not ask_again and time.time() - known["asked"] < _REFUSAL_SECONDS:
        return None
    commit = _ask(endpoint, name, revision, question)
    remember(kind, key, {"commit": commit, "asked": time.time()})
    return commit


def _commit_of(hub: "HfApi", name: str, revision: str) -> str | None:
    return hub.model_info(name, revision=revision, timeout=_ANSWER_SECONDS).sha


def _safe_commit(hub: "HfApi", name: str, commit: str) -> str | None:
    """`commit` if it has safetensors, or else the hub's conversion of exactly that commit."""
    if _has_safetensors(_file_sizes(hub, ModelRef(name, commit))):
        return commit
    # The hub's library takes no timeout for these calls.
    return in_background(partial(_conversion_of, hub, name, commit)).result(_LISTING_SECONDS)


def _conversion_of(hub: "HfApi", name: str, commit: str) -> str | None:
    # Anybody can open a pull request under this title, with any weights.
    for request in hub.get_repo_discussions(name, author=_CONVERTER, discussion_status="open"):
        if (request.author, request.title) == (_CONVERTER, _CONVERSION) and request.git_reference:
            newest = hub.list_repo_commits(name, revision=request.git_reference)[:2]
            if [each.commit_id for each in newest[1:]] == [commit]:
                return newest[0].commit_id
    return None


def _ask(endpoint: str, name: str, revision: str, question: _Question) -> str | None:
    from huggingface_hub import HfApi, get_token
    from huggingface_hub.errors import HfHubHTTPError, HFValidationError

    failed, cause = _outages.get(endpoint, (0.0, ""))
    if time.time() - failed > _OUTAGE_SECONDS:
        try:
            with _quiet():
                return question(HfApi(endpoint or None), name, revision)
        except HFValidationError:
            return None
        # The HTTP client's own errors share no base class across releases of the hub library.
        except Exception as error:
            status = error.response.status_code if isinstance(error, HfHubHTTPError) else None
            if status in _REFUSALS:
                return None
            if status == _UNAUTHORIZED:
                # With no token, this is also how the hub says that a model does not exist.
                if get_token():
                    log.warning("The hub refuses your token for %s. Renew or unset HF_TOKEN.", name)
                raise _UnauthorizedError from error
            cause = first_line(error)
            _outages[endpoint] = time.time(), cause
    raise HubUnreachableError(
        f"{name} is not cached, and the model hub cannot be reached ({cause}). "
        "Connect to the network once, or name a local folder."
    )


def _downloaded_commit(name: str, revision: str) -> str | None:
    """The commit of a copy, weights included, that another program left in the hub's cache."""
    from huggingface_hub import try_to_load_from_cache

    for weights in ("model.safetensors", "pytorch_model.bin"):
        if isinstance(path := try_to_load_from_cache(name, weights, revision=revision), str):
            return Path(path).parent.name
    return None


def download(ref: ModelRef, patterns: list[str], *, weights: bool = False) -> Path:
    """The hub cache's folder for this commit, holding at least the files that were asked for."""
    from huggingface_hub import HfApi, constants

    repository = f"models--{ref.name.replace('/', '--')}"
    snapshot = Path(constants.HF_HUB_CACHE, repository, "snapshots", ref.revision)
    key = f"{snapshot} {patterns} {weights}"
    noted = recall("download-sizes", key) or {}
    if noted and all(_is_whole(snapshot / file, size) for file, size in noted.items()):
        return snapshot
    hub = HfApi(os.environ.get("HF_ENDPOINT"))
    try:
        with _quiet():
            sizes = _file_sizes(hub, ref)
            wanted = patterns + (_weight_patterns(ref.name, list(sizes)) if weights else [])
            files = [f for f in sizes if _matches(f, wanted) and not _matches(f, _OTHER_FORMATS)]
            absent = [f for f in files if not _is_whole(snapshot / f, sizes[f] or noted.get(f, 0))]
            if weights and absent:
                size = sum(sizes[file] for file in absent) / 1e6
                log.info("Downloading %s%s, once", ref.name, f" ({size:,.0f} MB)" * (size >= 1))
            for file in absent:
                cut = (snapshot / file).exists()
                hub.hf_hub_download(ref.name, file, revision=ref.revision, force_download=cut)
    except InputError:
        raise
    except Exception as error:
        if _downloaded_commit(ref.name, ref.revision):
            return snapshot
        raise ChronoglotError(f"Cannot download {ref.name}: {first_line(error)}") from error
    remember("download-sizes", key, {file: (snapshot / file).stat().st_size for file in files})
    return snapshot


def _is_whole(file: Path, size: int) -> bool:
    """A `size` of 0 is one that nobody knows."""
    return file.is_file() and size in (0, file.stat().st_size)


def _file_sizes(hub: "HfApi", ref: ModelRef) -> dict[str, int]:
    ask = partial(hub.model_info, ref.name, files_metadata=True, timeout=_LISTING_SECONDS)
    # Some mirrors list only the main branch, so a commit is asked for once main has moved on.
    listing = ask(revision="main")
    if listing.sha != ref.revision:
        listing = ask(revision=ref.revision)
    return {file.rfilename: file.size or 0 for file in listing.siblings or ()}


def may_be_pickled(name: str) -> bool:
    return _matches(name, list(_PICKLES_ALLOWED))


def _has_safetensors(files: Iterable[str]) -> bool:
    return any(fnmatch(file, "model*.safetensors") for file in files)


def _weight_patterns(name: str, files: list[str]) -> list[str]:
    if _has_safetensors(files):
        return ["model*.safetensors", "*/model.safetensors"]
    if may_be_pickled(name):
        return ["pytorch_model*.bin"]
    raise no_safetensors(name)


def no_safetensors(name: str) -> InputError:
    return InputError(
        f"{name} has no model.safetensors. Pickled weights (.bin) can run code when they are "
        "read, so they are refused. If you trust the model, save it to a folder with "
        "transformers' save_pretrained, and name that folder."
    )


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__


def _matches(name: str, patterns: list[str]) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns)


@contextmanager
def _quiet() -> Iterator[None]:
    from huggingface_hub.utils.tqdm import (
        are_progress_bars_disabled,
        disable_progress_bars,
        enable_progress_bars,
    )

    loggers = [logging.getLogger(name) for name in ("huggingface_hub", "httpx", "httpx2")]
    levels = [logger.level for logger in loggers]
    had_bars = not are_progress_bars_disabled()
    with warnings.catch_warnings(action="ignore"):
        disable_progress_bars()
        for logger in loggers:
            logger.setLevel(logging.ERROR)
        try:
            yield
        finally:
            for logger, level in zip(loggers, levels, strict=True):
                logger.setLevel(level)
            if had_bars:
                enable_progress_bars()
