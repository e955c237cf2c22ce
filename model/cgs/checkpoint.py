"""A trained model as a self-contained folder: a manifest, safetensors weights, a vocabulary."""

import dataclasses
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

import safetensors.torch
import torch

from chronoglot.model.cgs.backbone import Backbone
from chronoglot.model.cgs.checkpoint_files import (
    MANIFEST,
    VOCABULARY,
    WEIGHTS,
    read_file,
)
from chronoglot.model.cgs.joined import JoinedNetwork
from chronoglot.model.cgs.network import Network
from chronoglot.model.cgs.vocabulary import Vocabulary
from chronoglot.schemas.checkpoints import CheckpointRef, Manifest, Precision
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.files import Folder


@dataclass(frozen=True, slots=True)
class Checkpoint:
    manifest: Manifest
    network: Network
    vocabulary: Vocabulary


def save_checkpoint(
    folder: str,
    manifest: Manifest,
    weights: Mapping[str, torch.Tensor],
    vocabulary: Vocabulary | None,
) -> None:
    """Writes the manifest last, with its fingerprint."""
    # A backbone's updates are most of the file, and are rounded more coarsely when it runs.
    halved = {name: x.bfloat16() for name, x in weights.items() if name.startswith("updates.")}
    serialized = safetensors.torch.save({k: x.cpu() for k, x in {**weights, **halved}.items()})
    fingerprint = _fingerprint(manifest, serialized, vocabulary.serialized if vocabulary else b"")
    manifest = dataclasses.replace(manifest, fingerprint=fingerprint)
    if vocabulary:
        Folder(folder).write(VOCABULARY, vocabulary.serialized)
    Folder(folder).write(WEIGHTS, serialized)
    Folder(folder).write(MANIFEST, manifest.to_json().encode())


def load_checkpoint(ref: CheckpointRef, device: str = "cpu") -> Checkpoint:
    """The network is in evaluation mode, on `device`."""
    vocabulary = read_file(ref.location, VOCABULARY)
    weights = _read_weights(ref, vocabulary)
    network = Network(ref.manifest.architecture)
    try:
        network.load_state_dict(safetensors.torch.load(weights))
        pieces = Vocabulary(vocabulary)
    except (RuntimeError, safetensors.SafetensorError) as error:
        raise InputError(f"The checkpoint {ref.location} is malformed: {error}") from error
    if len(pieces) != network.shape.vocabulary:
        raise InputError(f"The vocabulary of {ref.location} does not go with its weights.")
    return Checkpoint(ref.manifest, network.to(device).eval(), pieces)


def join(
    manifest: Manifest, start: CheckpointRef | None, device: str, precision: Precision
) -> JoinedNetwork:
    """A network around the manifest's backbone. Its gates are shut, but for what `start` has."""
    assert manifest.backbone
    languages = manifest.source_language, manifest.target_language
    network = JoinedNetwork(manifest, Backbone(manifest.backbone, *languages, device, precision))
    if not start:
        return network.eval()
    try:
        weights = safetensors.torch.load(_read_weights(start, b""))
        # Another variant takes the parts that both have.
        is_same = start.manifest.architecture.variant == manifest.architecture.variant
        network.load_state_dict(weights, strict=is_same)
    except (RuntimeError, safetensors.SafetensorError) as error:
        raise InputError(f"The checkpoint {start.location} is malformed: {error}") from error
    return network.eval()


def _read_weights(ref: CheckpointRef, vocabulary: bytes) -> bytes:
    weights = read_file(ref.location, WEIGHTS)
    if _fingerprint(ref.manifest, weights, vocabulary) != ref.manifest.fingerprint:
        raise InputError(
            f"The files of the checkpoint {ref.location} do not match its fingerprint: they are "
            "damaged, edited or still being written. If training was stopped, run it again."
        )
    return weights


def _fingerprint(manifest: Manifest, weights: bytes, vocabulary: bytes) -> str:
    digest = hashlib.sha256(dataclasses.replace(manifest, fingerprint="").to_json().encode())
    digest.update(vocabulary)
    digest.update(weights)
    return digest.hexdigest()
