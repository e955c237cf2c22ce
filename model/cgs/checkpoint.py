"""A trained model as a self-contained folder: a manifest, safetensors weights, a vocabulary."""

import dataclasses
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

import safetensors.torch
import torch

from chronoglot.model.cgs.checkpoint_files import (
    MANIFEST,
    VOCABULARY,
    WEIGHTS,
    CheckpointRef,
    read_file,
    write_file,
)
from chronoglot.model.cgs.network import Network
from chronoglot.model.cgs.vocabulary import Vocabulary
from chronoglot.schemas.checkpoints import Manifest
from chronoglot.schemas.errors import InputError


@dataclass(frozen=True, slots=True)
class Checkpoint:
    manifest: Manifest
    network: Network
    vocabulary: Vocabulary


def save_checkpoint(
    folder: str, manifest: Manifest, weights: Mapping[str, torch.Tensor], vocabulary: Vocabulary
) -> Manifest:
    """Writes the manifest last, and returns it with its fingerprint."""
    serialized = safetensors.torch.save({name: x.cpu() for name, x in weights.items()})
    fingerprint = _fingerprint(manifest, serialized, vocabulary.serialized)
    manifest = dataclasses.replace(manifest, fingerprint=fingerprint)
    write_file(folder, VOCABULARY, vocabulary.serialized)
    write_file(folder, WEIGHTS, serialized)
    write_file(folder, MANIFEST, manifest.to_json().encode())
    return manifest


def load_checkpoint(ref: CheckpointRef, device: str = "cpu") -> Checkpoint:
    """The network is in evaluation mode, on `device`."""
    weights, vocabulary = read_file(ref.location, WEIGHTS), read_file(ref.location, VOCABULARY)
    if _fingerprint(ref.manifest, weights, vocabulary) != ref.manifest.fingerprint:
        raise InputError(
            f"The files of the checkpoint {ref.location} do not match its fingerprint: they are "
            "damaged, edited or still being written. If training was stopped, run it again."
        )
    network = Network(ref.manifest.architecture)
    try:
        network.load_state_dict(safetensors.torch.load(weights))
        pieces = Vocabulary(vocabulary)
    except (RuntimeError, safetensors.SafetensorError) as error:
        raise InputError(f"The checkpoint {ref.location} is malformed: {error}") from error
    if len(pieces) != network.shape.vocabulary:
        raise InputError(f"The vocabulary of {ref.location} does not go with its weights.")
    return Checkpoint(ref.manifest, network.to(device).eval(), pieces)


def _fingerprint(manifest: Manifest, weights: bytes, vocabulary: bytes) -> str:
    digest = hashlib.sha256(dataclasses.replace(manifest, fingerprint="").to_json().encode())
    digest.update(vocabulary)
    digest.update(weights)
    return digest.hexdigest()
