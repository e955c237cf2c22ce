"""Finds a checkpoint in a folder, a bucket or the hub, and reads its files. Imports no torch."""

import os
import re
from pathlib import Path

from chronoglot.model.runtime.hub import first_line
from chronoglot.schemas.checkpoints import HUB, CheckpointRef, Manifest
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.files import absolute, open_file

MANIFEST, WEIGHTS, VOCABULARY = "checkpoint.json", "model.safetensors", "vocabulary.model"
ENGLISH_BACKBONE, MULTILINGUAL_BACKBONE = "facebook/bart-large-cnn", "google/flan-t5-base"
_SHIPPED = str(Path(__file__).with_name("data"))
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(@[\w.-]+)?")
_LARGEST_MANIFEST = 65_536


def resolve_checkpoint(place: str | os.PathLike[str] | CheckpointRef) -> CheckpointRef:
    """Reads only the manifest, which has the languages and the fingerprint."""
    if isinstance(place, CheckpointRef):
        return place
    place = os.fspath(place)
    is_hub_name = _HUB_NAME.fullmatch(place) and not os.path.exists(place.partition("/")[0])
    location = HUB + place if is_hub_name else absolute(place)
    manifest = read_file(location, MANIFEST, _LARGEST_MANIFEST)
    return CheckpointRef(location, Manifest.from_json(manifest, f"{location}/{MANIFEST}"))


def read_file(folder: str, name: str, most: int = -1) -> bytes:
    folder = folder or _SHIPPED
    try:
        path = _download(folder, name) if folder.startswith(HUB) else f"{folder}/{name}"
        with open_file(path) as file:
            return file.read(most)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise InputError(
            f"{folder} is not a checkpoint: it has no {name}. `chronoglot train` makes one."
        ) from error
    except (OSError, ValueError) as error:
        raise InputError(f"Could not read {name} of the checkpoint {folder}: {error}") from error


def _download(folder: str, name: str) -> str:
    from huggingface_hub import hf_hub_download

    repository, _, revision = folder.removeprefix(HUB).partition("@")
    try:
        return hf_hub_download(repository, name, revision=revision or None)
    # The HTTP client's own errors share no base class across releases of the hub library.
    except Exception as error:
        raise InputError(
            f"There is no folder {repository}, and the hub gives no {name} for that name "
            f"({first_line(error)})."
        ) from error


def backbone_for(name: str, source: str, target: str) -> str:
    """With "auto", the one that was made for summaries, unless it cannot read or write these."""
    if name != "auto":
        return name
    return ENGLISH_BACKBONE if source == target == "en" else MULTILINGUAL_BACKBONE


def shipped_checkpoint() -> CheckpointRef:
    """What runs with no --checkpoint. Each worker finds it in its own copy of the package."""
    return CheckpointRef("", resolve_checkpoint(_SHIPPED).manifest)
