"""Quicker pickles for the records that runners shuffle by the hundred thousand."""

import functools
from typing import Any

import msgspec

# NumPy's floats are the only other values that records hold.
_ENCODER = msgspec.msgpack.Encoder(enc_hook=float)
_decoder = functools.cache(msgspec.msgpack.Decoder)


class QuickToPickle:
    """Pickle calls Python for every nested record, and MessagePack does not."""

    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (type(self), _ENCODER.encode(self))


def _restore(kind: type, content: bytes) -> Any:
    return _decoder(kind).decode(content)
