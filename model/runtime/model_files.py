"""From a name that the user gave to a fixed revision, and from there to the model's files."""

import json
import shutil
from pathlib import Path
from typing import Any

from chronoglot.model.runtime import hub
from chronoglot.model.runtime.cache import build_once, fingerprint
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.models import ModelRef

_SETTINGS = ["*config.json", "config_sentence_transformers.json", "modules.json", "vocab.json"]
_ALL_BUT_WEIGHTS = ["*.json", "*.model", "*.spm", "vocab.txt", "merges.txt", "chat_template.jinja"]


def resolve_model(name: str) -> ModelRef:
    """Fix a local folder, a hub id or `id@revision` at its present content."""
    folder = Path(name).expanduser()
    if name and folder.is_dir():
        return _resolve_folder(folder.resolve())
    repository, _, revision = name.partition("@")
    if folder.is_absolute() or name.startswith(".") or not repository:
        raise InputError(f"There is no model folder {name!r}.")
    commit = hub.find_commit(repository, revision or "main", ask_again=True)
    if commit is None:
        raise InputError(
            f"{name!r} is neither a folder nor a model that the hub will serve. "
            "Check the spelling; a private model needs HF_TOKEN."
        )
    return ModelRef(repository, commit)


def _resolve_folder(folder: Path) -> ModelRef:
    if not (folder / "config.json").is_file():
        raise InputError(f"{folder} is not a model folder: it has no config.json.")
    if not any(folder.glob("model*.safetensors")):
        raise hub.no_safetensors(str(folder))
    patterns = [*_ALL_BUT_WEIGHTS, "*.safetensors", "[0-9]*/*.json", "[0-9]*/*.safetensors"]
    return ModelRef(str(folder), fingerprint({f for p in patterns for f in folder.glob(p)}))


def model_folder(ref: ModelRef) -> Path:
    """The original files, weights included. Downloads them if need be."""
    folder = Path(ref.name)
    if not folder.is_absolute():
        return hub.download(ref, _ALL_BUT_WEIGHTS, weights=True)
    if not folder.is_dir():
        raise ChronoglotError(f"The model folder {folder} is missing. Every worker needs it.")
    if _resolve_folder(folder).revision != ref.revision:
        raise ChronoglotError(f"The model in {folder} differs from the one seen at launch.")
    return folder


def read_settings(ref: ModelRef, file: str) -> Any:
    """One of the model's small JSON files, or {} if it has none of that name."""

    def copy_settings(draft: Path) -> None:
        source = model_folder(ref) if Path(ref.name).is_absolute() else hub.download(ref, _SETTINGS)
        for pattern in [*_SETTINGS, "*/config.json"]:
            for path in source.glob(pattern):
                copy = draft / path.relative_to(source)
                copy.parent.mkdir(exist_ok=True)
                shutil.copyfile(path, copy)

    def parse(path: Path) -> Any:
        try:
            return json.loads(path.read_bytes()) if path.is_file() else {}
        except ValueError as error:
            raise InputError(f"{path.name} of {ref.name} is not valid JSON: {error}.") from error

    folder = build_once(ref, "settings", copy_settings, lambda f: [*map(parse, f.rglob("*.json"))])
    settings = parse(folder / file)
    if not isinstance(settings, dict) and file != "modules.json":
        raise InputError(f"{file} of {ref.name} does not hold a JSON object.")
    return settings
