"""Quicker pickles for the records that runners shuffle by the hundred thousand."""

import copyreg
from typing import Any

import msgspec

from chronoglot.schemas.articles import Document
from chronoglot.schemas.candidates import Candidate

_RECORDS = (Candidate, Document)
_DECODERS = {kind.__name__: msgspec.msgpack.Decoder(kind) for kind in _RECORDS}
# NumPy's floats are the only other values that they hold.
_ENCODER = msgspec.msgpack.Encoder(enc_hook=float)


def pickle_quickly() -> None:
    """Pickle calls Python for every nested record, and MessagePack does not."""
    for kind in _RECORDS:
        copyreg.pickle(kind, _reduce)


def _reduce(record: Any) -> tuple[Any, ...]:
    return _restore, (type(record).__name__, _ENCODER.encode(record))


def _restore(kind: str, content: bytes) -> Any:
    return _DECODERS[kind].decode(content)
