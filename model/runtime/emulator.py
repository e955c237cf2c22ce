"""Pointing fsspec at a Cloud Storage emulator."""

import os


def use_storage_emulator() -> bool:
    """If STORAGE_EMULATOR_HOST is set, keep clients from looking for credentials, and say so."""
    if not os.environ.get("STORAGE_EMULATOR_HOST"):
        return False
    os.environ.setdefault("NO_GCE_CHECK", "true")
    # With this feature on, gcsfs asks about each bucket over gRPC, which emulators do not speak.
    os.environ.setdefault("GCSFS_EXPERIMENTAL_ZB_HNS_SUPPORT", "false")

    from fsspec.config import conf

    conf.setdefault("gs", {}).setdefault("token", "anon")
    return True
