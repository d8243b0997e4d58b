"""Choosing where torch computes."""

import torch

from emodm.errors import EmodmError, unknown

DEVICES = ("auto", "cpu", "cuda")


def resolve_device(name: str) -> str:
    """Turn "auto" into "cuda" where there is a GPU, and refuse "cuda" where there is none."""
    if (choice := str(name).lower()) not in DEVICES:
        raise EmodmError(unknown("device", name, DEVICES))
    if choice == "cpu":
        return choice
    if torch.cuda.is_available():
        return "cuda"
    if choice == "cuda":
        cause = "finds no GPU" if torch.version.cuda else "was built without CUDA"
        raise EmodmError(
            f"device 'cuda' was asked for, but torch {torch.__version__} {cause}; "
            "use device 'cpu' or 'auto', or a CUDA build of torch on a machine with a GPU"
        )
    return "cpu"
