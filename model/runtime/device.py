"""The choice between CPU and GPU."""

import ctypes
import os
import sys
import warnings

from chronoglot.schemas.errors import InputError

_DRIVER = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"


def resolve_device(choice: str) -> str:
    """Settle "auto", "cpu" or "cuda" as "cpu" or "cuda"."""
    if choice not in ("auto", "cpu", "cuda"):
        raise InputError(f"Unknown device {choice!r}. Choose auto, cpu or cuda.")
    if choice == "cpu":
        return "cpu"
    obstacle = _cuda_obstacle()
    if obstacle and choice == "cuda":
        raise InputError(f"CUDA was asked for, but {obstacle}. Use --device cpu.")
    return "cpu" if obstacle else "cuda"


def _cuda_obstacle() -> str:
    # The driver is asked first, because importing torch takes seconds.
    try:
        driver = ctypes.CDLL(_DRIVER)
    except OSError:
        return "this machine has no NVIDIA driver"
    if driver.cuInit(0) != 0:
        return "the NVIDIA driver finds no GPU"

    import torch

    with warnings.catch_warnings(action="ignore"):
        if not torch.cuda.is_available():
            return f"torch {torch.__version__} cannot use this machine's GPU"
    return ""


def cpu_threads(threads: int) -> int:
    """`threads`, or for 0 what OMP_NUM_THREADS says, or else the usable cores up to eight."""
    if threads > 0:
        return threads
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(asked):
        return int(asked)
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores, 8)


def workers_device(choice: str, accelerator: str) -> str:
    """With an `accelerator` hint, the workers have a GPU whatever this machine has."""
    return "cuda" if accelerator and choice != "cpu" else resolve_device(choice)
