"""Python's search for cycles, which imports and records set off over and over."""

import contextlib
import gc
from collections.abc import Iterator

_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


@contextlib.contextmanager
def rare_collections() -> Iterator[None]:
    """Records form no cycles, and by default Python searches for them every 700 objects."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
