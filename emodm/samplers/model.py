"""A trained model, and the one safetensors file that holds it."""

from __future__ import annotations

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch

from emodm.diffusion.prior import Prior, migrated
from emodm.errors import EmodmError
from emodm.files import atomic
from emodm.runs.formats import require_known_version
from emodm.samplers.paper.noise import NoiseModel

FORMAT, FORMAT_VERSION = "emodm model", 3


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What past runs taught: a `prior` for the guided sampler, and `noise` for the paper's."""

    prior: Prior | None
    noise: NoiseModel | None
    training_evaluations: int
    provenance: Mapping[str, Any] = field(default_factory=dict)

    def save(self, path: str | Path) -> None:
        """Write one file, which loads on any device."""
        if Path(path).is_dir():
            raise EmodmError(f"{path} is a folder; give the model a file name, such as spar.model")
        parts, tensors = {}, {}
        for name, part in (("prior", self.prior), ("noise", self.noise)):
            if part is not None:
                parts[name], own = part.pack()
                for key, tensor in own.items():  # a copy, as safetensors refuses shared memory
                    tensors[f"{name}.{key}"] = tensor.detach().cpu().contiguous().clone()
        described = {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            "training_evaluations": int(self.training_evaluations),
            "provenance": dict(self.provenance),
            "parts": parts,
        }
        described["checksum"] = _checksum(described, tensors)
        with atomic(path) as draft:
            draft.write_bytes(safetensors.torch.save(tensors, {"emodm": json.dumps(described)}))

    def __repr__(self) -> str:
        parts = (("guided", self.prior), ("paper", self.noise))
        samplers = " and ".join(name for name, part in parts if part is not None)
        return f"Model(for {samplers}, trained on {self.training_evaluations} evaluations)"


def load_model(path: str | Path) -> Model:
    """Read a model file onto the CPU. Samplers move what they need to their own device."""
    path = Path(path)
    if not path.is_file():
        raise EmodmError(f"{path}: no such model file; `emodm train` makes one")
    damaged = EmodmError(f"{path} is damaged, or is no emodm model; restore it or train it again")
    try:
        with safetensors.safe_open(path, framework="pt") as file:
            described = dict(json.loads(file.metadata()["emodm"]))
            # Copies, so that the model outlives any later change to the file that is mapped.
            tensors = {name: file.get_tensor(name).clone() for name in file.offset_keys()}
    except (safetensors.SafetensorError, ValueError, KeyError, TypeError):
        raise damaged from None
    require_known_version(path, described.get("version"), FORMAT_VERSION)
    if described.pop("checksum", None) != _checksum(described, tensors):
        raise damaged

    def unpack(name: str, kind: type[Prior | NoiseModel]) -> Any:
        prefix = f"{name}."
        own = {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}
        if name not in described["parts"]:
            return None
        outdated = kind is Prior and described["version"] < 3
        return kind.unpack(described["parts"][name], migrated(own) if outdated else own)

    return Model(
        unpack("prior", Prior),
        unpack("noise", NoiseModel),
        described["training_evaluations"],
        described["provenance"],
    )


def _checksum(described: Mapping[str, Any], tensors: Mapping[str, torch.Tensor]) -> int:
    checksum = zlib.crc32(json.dumps(described).encode())
    for name, tensor in sorted(tensors.items()):
        checksum = zlib.crc32(f"{name} {tensor.dtype} {list(tensor.shape)}".encode(), checksum)
        if tensor.numel():
            checksum = zlib.crc32(tensor.reshape(-1).view(torch.uint8).numpy().data, checksum)
    return checksum
