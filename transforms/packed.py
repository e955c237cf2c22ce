"""Values as compressed bytes, which a runner shuffles and holds far more cheaply than records."""

from dataclasses import dataclass
from typing import Any

import msgspec
import pyarrow as pa


@dataclass(frozen=True)
class Packed:
    content: bytes
    size: int

    @classmethod
    def of(cls, value: object) -> "Packed":
        plain = msgspec.msgpack.encode(value)
        return cls(pa.compress(plain, "zstd", asbytes=True), len(plain))

    def unpack(self, kind: Any) -> Any:
        return msgspec.msgpack.decode(pa.decompress(self.content, self.size, "zstd"), type=kind)
