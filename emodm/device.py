"""Where torch computes, and under which of its settings."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch
from threadpoolctl import threadpool_limits

from emodm.errors import EmodmError, unknown

DEVICES = ("auto", "cpu", "cuda")


def resolve_device(name: str) -> str:
    """Turn "auto" into "cuda" where a GPU works, and refuse "cuda" where none does."""
    if (choice := str(name).lower()) not in DEVICES:
        raise EmodmError(unknown("device", name, DEVICES))
    if choice == "cpu":
        return choice
    if not torch.cuda.is_available():
        cause = "finds no GPU" if torch.version.cuda else "was built without CUDA"
    elif fault := _gpu_fault():
        cause = f"cannot compute on this GPU ({fault})"
    else:
        return "cuda"
    if choice == "cuda":
        raise EmodmError(
            f"device 'cuda' was asked for, but torch {torch.__version__} {cause}; "
            "use device 'cpu' or 'auto', or a CUDA build of torch that suits the machine's GPU"
        )
    return "cpu"


@cache
def _gpu_fault() -> str:
    """Why a small computation fails on the GPU: torch also lists those it has no kernels for."""
    try:
        square = torch.ones(2, 2, device="cuda", dtype=torch.float32)
        (square @ square).sum().item()
    except (RuntimeError, AssertionError) as error:
        return str(error).strip().partition("\n")[0] or type(error).__name__
    return ""


@contextmanager
def computing() -> Iterator[None]:
    """Torch's default modes and one thread, whatever the caller has set, and then the caller's.

    A pool's threads spin while they wait for each other, so on a busy machine two are twenty times
    slower than one. Torch keeps its own count only where the user has set OMP_NUM_THREADS.
    """
    threads, dtype = torch.get_num_threads(), torch.get_default_dtype()
    try:
        with (
            threadpool_limits(1, "blas"),
            torch.inference_mode(False),
            torch.enable_grad(),
            torch.autocast("cpu", enabled=False),
            torch.autocast("cuda", enabled=False),
        ):
            torch.set_num_threads(threads if os.environ.get("OMP_NUM_THREADS") else 1)
            torch.set_default_dtype(torch.float32)
            yield
    finally:
        torch.set_num_threads(threads)
        torch.set_default_dtype(dtype)
