"""The files under a study's designs/ folder, which its journal names. None is ever rewritten."""

import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from emodm.arrays import Array
from emodm.errors import EmodmError
from emodm.files import atomic

DESIGNS, STATE = "designs", "state."


class DesignFiles:
    """Each file holds some designs, and perhaps the state of the sampler that proposed them."""

    def __init__(self, study: Path) -> None:
        self._folder = study / DESIGNS

    def write(self, number: int, X: Array, state: Mapping[str, Any] = {}) -> str:
        """Write the file of the journal's entry with this number, and return its name."""
        name = f"{number:06d}.npz"
        with atomic(self._folder / name) as draft:
            np.savez(draft, designs=X, **{STATE + key: value for key, value in state.items()})
        return name

    def designs(self, name: str) -> Array:
        with self._arrays(name) as arrays:
            return np.asarray(arrays[DESIGNS], dtype=float)

    def state(self, name: str) -> dict[str, Any]:
        with self._arrays(name) as arrays:
            return {key.removeprefix(STATE): arrays[key] for key in arrays if key != DESIGNS}

    @contextmanager
    def _arrays(self, name: str) -> Iterator[Mapping[str, Any]]:
        path = self._folder / name
        try:
            with path.open("rb") as file, np.load(file) as arrays:
                yield arrays
        except (FileNotFoundError, EOFError, KeyError, ValueError, zipfile.BadZipFile):
            raise EmodmError(f"{path}: missing or damaged; restore it from a backup") from None
