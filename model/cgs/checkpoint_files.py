"""Finds a checkpoint in a folder, a bucket or the hub, and reads its files. Imports no torch."""

import os
import re

from chronoglot.model.runtime.hub import first_line
from chronoglot.model.runtime.model_files import resolve_model
from chronoglot.schemas.checkpoints import AROUND_A_BACKBONE, HUB, CheckpointRef, Manifest
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.files import absolute, open_file

MANIFEST, WEIGHTS, VOCABULARY = "checkpoint.json", "model.safetensors", "vocabulary.model"
DEFAULT_BACKBONE = "google/flan-t5-base"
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


def starting_point() -> CheckpointRef:
    """What runs with no checkpoint: the default backbone, which summarizes in English alone."""
    manifest = Manifest(
        source_language="en",
        target_language="en",
        architecture=AROUND_A_BACKBONE[0],
        backbone=resolve_model(DEFAULT_BACKBONE),
    )
    return CheckpointRef("", manifest)
