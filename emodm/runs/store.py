"""A run on disk: one zarr layout, which `xarray.open_zarr` reads too."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from math import prod
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from emodm.arrays import Array, Indices
from emodm.errors import EmodmError
from emodm.runs.run import Checkpoint, Record, Run, failed_rows
from emodm.runs.sealed import Draft, SealedStore, write_sealed
from emodm.space.codec import Codec
from emodm.space.conditions import Condition, Conditions

if TYPE_CHECKING:
    import zarr

CHUNK_ROWS, CHUNK_COLUMNS = 2500, 250
"""Many generations of few variables: zstd then finds each survivor again within its window."""

SHARD_BYTES = 2**26
"""The designs that go into one file, before compression. A writer holds this much in memory."""


class RunWriter:
    """Streams rows to a store, which appears at `path` only when `finish` has succeeded."""

    def __init__(self, path: str | Path, codec: Codec, record: Record = "populations") -> None:
        self._path, self._codec, self._record = path, codec, record
        dtype = np.dtype(np.float32 if record == "populations" else np.float64)
        fitting = max(SHARD_BYTES // (codec.n_var * dtype.itemsize), 1)
        self._chunk_rows = min(CHUNK_ROWS, fitting)
        self._buffer = np.empty((fitting - fitting % self._chunk_rows, codec.n_var), dtype)
        self._buffered = 0
        self._designs: zarr.Array[Any] | None = None
        self._objectives: list[Array] = [np.empty((0, codec.n_obj))]
        self._constraints: list[Array] = [np.empty((0, len(codec.constraints)))]
        self._steps: list[Indices] = [np.empty(0, dtype=np.int64)]

    def __enter__(self) -> Self:
        self._stack = ExitStack()
        self._draft = self._stack.enter_context(write_sealed(self._path, "run"))
        return self

    def __exit__(self, *_: object) -> None:
        # After `finish` the stack is empty. Before it, any exception makes it discard the draft.
        self._stack.__exit__(GeneratorExit, GeneratorExit(), None)

    def append(self, X: Array, F: Array, G: Array, step: ArrayLike) -> None:
        """Add rows. `step` is one number for all of them, or one for each."""
        self._objectives.append(np.array(F, dtype=float))
        self._constraints.append(np.array(G, dtype=float))
        self._steps.append(np.broadcast_to(step, len(X)).astype(np.int64))
        while len(X):
            taken = X[: len(self._buffer) - self._buffered]
            self._buffer[self._buffered : self._buffered + len(taken)] = taken
            self._buffered += len(taken)
            X = X[len(taken) :]
            if self._buffered == len(self._buffer):
                self._flush()

    def finish(
        self,
        *,
        evaluations: int,
        checkpoints: Sequence[Checkpoint] = (),
        conditions: Conditions | None = None,
        provenance: Mapping[str, Any] | None = None,
        estimates: Array | None = None,
    ) -> None:
        """Write what is left, and move the store into place."""
        self._flush()
        F, G = np.vstack(self._objectives), np.vstack(self._constraints)
        fronts = [self._objectives[0], *(checkpoint.objectives for checkpoint in checkpoints)]
        self._draft.add("objectives", ["row", "objective"], F)
        if G.shape[1]:
            self._draft.add("constraints", ["row", "constraint"], G)
        if estimates is not None:
            self._draft.add("estimates", ["row", "objective"], estimates)
        self._draft.add("step", ["row"], np.concatenate(self._steps))
        self._draft.add("status", ["row"], failed_rows(F, G, self._record).astype(np.uint8))
        self._draft.add("checkpoint_objectives", ["point", "objective"], np.vstack(fronts))
        self._draft.attributes.update(
            record=self._record,
            evaluations=evaluations,
            codec=self._codec.to_json(),
            checkpoints=[[mark.evaluations, len(mark.objectives)] for mark in checkpoints],
            conditions=_write_conditions(self._draft, conditions or {}),
            provenance=dict(provenance or {}),
        )
        self._stack.close()

    def _flush(self) -> None:
        rows = self._buffer[: self._buffered]
        if self._designs is None:
            # Made only now, so that a small run gets a chunk of its own size and no padding.
            height, width = max(len(rows), 1), self._codec.n_var
            chunks = min(self._chunk_rows, height), _even_part(width, CHUNK_COLUMNS)
            shards = _round_up(height, chunks[0]), _round_up(width, chunks[1])
            self._designs = self._draft.create(
                "designs", ["row", "variable"], (0, width), rows.dtype, chunks, shards
            )
        if len(rows):
            self._designs.append(rows)
        self._buffered = 0


class StoredDesigns:
    """The designs of a store. They stay on disk, and each file is verified when first read."""

    def __init__(self, store: SealedStore) -> None:
        self._store, self._array = store, store.open("designs")
        self.shape: tuple[int, ...] = self._array.shape
        self.chunk_columns: int = self._array.chunks[1]
        self.shard_rows: int = (self._array.shards or self._array.chunks)[0]

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any, /) -> Any:
        rows, columns = index if isinstance(index, tuple) else (index, slice(None))
        wanted = np.arange(len(self))[rows]
        self._store.verify(*(f"designs/c.{i}.0" for i in np.unique(wanted // self.shard_rows)))
        flat, width = wanted.ravel(), np.empty(self.shape[1])[columns].shape
        found = np.empty((len(flat), *width), self._array.dtype)
        # Zarr is several times faster at a slice than at a list of rows: read a slice per chunk.
        chunk_of_row = flat // self._array.chunks[0]
        for chunk in np.unique(chunk_of_row):
            places = np.flatnonzero(chunk_of_row == chunk)
            first, last = int(flat[places].min()), int(flat[places].max())
            stretch = np.asarray(self._array.oindex[first : last + 1, columns])
            found[places] = stretch[flat[places] - first]
        return found.reshape(wanted.shape + width)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self[:], dtype=dtype)


def save_run(run: Run, path: str | Path) -> None:
    """Write a run as a zarr store, replacing an older store at `path`."""
    if not isinstance(run, Run):
        raise EmodmError(f"save_run takes a Run and then a path, not {type(run).__name__} first")
    with RunWriter(path, run.codec, run.record) as writer:
        for start in range(0, len(run.step), CHUNK_ROWS):
            rows = slice(start, start + CHUNK_ROWS)
            writer.append(
                run.designs[rows], run.objectives[rows], run.constraints[rows], run.step[rows]
            )
        writer.finish(
            evaluations=run.evaluations,
            checkpoints=run.checkpoints,
            conditions=run.conditions,
            provenance=run.provenance,
            estimates=run.estimates,
        )


def load_run(path: str | Path) -> Run:
    """Open a stored run. Its designs stay on disk until they are indexed."""
    store = SealedStore(path, "run")
    described, codec = store.attributes, Codec.from_json(store.attributes["codec"])
    F, points = store.read("objectives"), store.read("checkpoint_objectives")
    store.verify(*(name for name in described["files"] if name.startswith("status/")))
    checkpoints = []
    for evaluations, size in described["checkpoints"]:
        checkpoints.append(Checkpoint(evaluations, points[:size]))
        points = points[size:]
    return Run(
        codec,
        designs=StoredDesigns(store),
        objectives=F,
        constraints=store.read("constraints") if codec.constraints else F[:, :0],
        step=store.read("step"),
        evaluations=described["evaluations"],
        record=described["record"],
        checkpoints=checkpoints,
        conditions=_read_conditions(store),
        provenance=described["provenance"],
        estimates=store.read("estimates") if "estimates/zarr.json" in described["files"] else None,
    )


def _write_conditions(draft: Draft, conditions: Conditions) -> dict[str, object]:
    """Arrays go end to end into `condition_values`, and leave their shapes among the others."""
    arrays = {name: v for name, v in conditions.items() if isinstance(v, np.ndarray)}
    if arrays:
        values = np.concatenate([array.ravel() for array in arrays.values()], dtype=float)
        draft.add("condition_values", ["condition_value"], values)
    return {**conditions, **{name: {"shape": array.shape} for name, array in arrays.items()}}


def _read_conditions(store: SealedStore) -> dict[str, Condition]:
    conditions = dict(store.attributes["conditions"])
    if "condition_values/zarr.json" in store.attributes["files"]:
        values = store.read("condition_values")
        for name, value in conditions.items():
            if isinstance(value, dict):
                own, values = np.split(values, [prod(value["shape"])])
                conditions[name] = own.reshape(value["shape"])
    return conditions


def _round_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit


def _even_part(size: int, most: int) -> int:
    """The length, at most `most`, of the fewest equal parts that cover `size`."""
    return -(-size // -(-size // most))
