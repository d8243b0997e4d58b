"""Everything that the sampler has been told, and every design that it must not propose again."""

import hashlib
from collections.abc import Iterable

import numpy as np

from emodm.arrays import Array, Mask
from emodm.runs.fronts import succeeded
from emodm.samplers.guided import noise
from emodm.samplers.guided.noise import SEARCHED_FOR_TWINS
from emodm.space.codec import Codec

RESOLUTION = 1e-7
"""Designs that agree this closely in every variable, on the unit cube, are the same design."""

TYPED = 1e-5
"""A design this near to an allowed one is that design, with its digits cut short."""

MOST_PENDING = 1000
"""The latest so many pending designs count as if they had turned out as predicted."""


class Observations:
    """Results in the order told. `keys` has one entry for each row of F and G."""

    def __init__(self, codec: Codec) -> None:
        self.keys: list[int] = []
        self.F: Array = np.empty((0, codec.n_obj))
        self.G: Array = np.empty((0, len(codec.constraints)))
        self.outside: list[bool] = []  # no longer allowed, as after the bounds were narrowed
        self._designs: list[Array] = []
        self._seen: set[int] = set()
        self._pending: dict[int, Array] = {}
        self._codec, self._d = codec, codec.n_var

    def add(self, U: Array, F: Array, G: Array) -> None:
        for design in np.array(U, dtype=float):
            self.keys.append(key := key_of(design))
            self._designs.append(design)
            self._seen.add(key)
            self._pending.pop(key, None)
        for part in np.array_split(U, len(U) // 1000 + 1):
            self.outside += list(np.abs(self._codec.snap(part) - part).max(axis=1) > TYPED)
        self.F, self.G = np.vstack([self.F, F]), np.vstack([self.G, G])

    def hold(self, U: Array) -> None:
        for design in np.array(U, dtype=float):
            self._seen.add(key := key_of(design))
            self._pending[key] = design

    def hold_only(self, U: Array) -> None:
        self._seen, self._pending = set(self.keys), {}
        self.hold(U)

    def novel(self, U: Array) -> Mask:
        """Rows that are neither known nor a repeat of an earlier row."""
        first = {key_of(U[i]): i for i in reversed(range(len(U)))}
        return np.isin(np.arange(len(U)), [i for key, i in first.items() if key not in self._seen])

    def designs(self, rows: Iterable[int]) -> Array:
        return np.array([self._designs[i] for i in rows]).reshape(-1, self._d)

    def latest(self, most: int) -> Array:
        return self.designs(range(max(len(self.keys) - most, 0), len(self.keys)))

    def pending(self, most: int = MOST_PENDING) -> Array:
        """The latest designs that were handed out and have no result."""
        return np.array(list(self._pending.values())[-most:]).reshape(-1, self._d)

    @property
    def succeeded(self) -> Mask:
        return succeeded(self.F, self.G)

    def twin_of(self, design: Array) -> Array:
        """[1, d], or no row if a twin was tried before or the space has no room for one."""
        rows = range(len(self.keys))[:SEARCHED_FOR_TWINS]
        tried = len(noise.twins(np.vstack([self.designs(rows), self.pending()]))[0])
        twin = self._codec.snap(noise.twin_of(design, self._codec))
        return twin[self.novel(twin) & (not tried and len(rows) < SEARCHED_FOR_TWINS)]

    @property
    def disagreement(self) -> Array | None:
        rows = np.flatnonzero(self.succeeded[:SEARCHED_FOR_TWINS])
        return noise.disagreement(self.designs(rows), self.F[rows])

    @property
    def spent(self) -> int:
        return len(self.keys) + len(self._pending)


def key_of(design: Array) -> int:
    cells = np.rint(design.clip(-100, 100) / RESOLUTION).astype(np.int32)
    return int.from_bytes(hashlib.sha256(cells.tobytes()).digest()[:7])
