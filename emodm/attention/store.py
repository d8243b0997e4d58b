"""The attention stage: mutual information at every step of a stored run, computed with dask."""

import time
import zlib
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from threadpoolctl import threadpool_limits

from emodm.arrays import Array, Indices
from emodm.attention.steps import information_by_step, rows_by_step
from emodm.errors import EmodmError, require_count
from emodm.runs.run import Run
from emodm.runs.sealed import SealedStore, write_sealed
from emodm.runs.store import StoredDesigns, load_run

CHUNK_VALUES = 2**22
"""16 MB of whole steps to a file: a paper-scale store then has eight."""


@dataclass(frozen=True)
class Attention:
    """Normalised MI, [steps, objectives, variables], at the listed steps of one run."""

    step: Indices
    information: Array

    @property
    def weights(self) -> Array:
        """The attention of each variable, [steps, variables], summing to 1 (Eq. 12-13)."""
        raised = np.exp(self.information.mean(axis=1))
        return np.asarray(raised / raised.sum(axis=1, keepdims=True))


def compute_attention(
    prompt_path: str | Path,
    output_path: str | Path,
    *,
    threads: int = 1,
    scheduler: str | None = None,
) -> None:
    """Write the attention store of a run, with one dask task for each file of its designs.

    Tasks run on `threads` local threads, or on the workers of a dask.distributed `scheduler`,
    which must see the run at the same path. Only the caller writes.
    """
    import dask

    require_count("threads", threads)
    started, source = time.perf_counter(), Path(prompt_path).absolute()
    run = load_run(source)
    steps, groups = rows_by_step(run)
    if not groups:
        raise EmodmError(f"{prompt_path}: every evaluation failed, so there is nothing to measure")
    shard_rows = _open_designs(source).shard_rows
    shards = [list(rows) for _, rows in groupby(groups, lambda rows: rows[0] // shard_rows)]
    task = dask.delayed(_information_of_shard, traverse=False)  # type: ignore[attr-defined]
    tasks = [task(source, _Shard(rows, [run.objectives[r] for r in rows])) for rows in shards]
    parts = _on_workers(tasks, scheduler) if scheduler else _on_threads(tasks, threads)

    information = np.concatenate(parts)
    with write_sealed(output_path, "attention") as draft:
        chunk_steps = min(max(CHUNK_VALUES // information[0].size, 1), len(steps))
        array = draft.create(
            "information",
            ["step", "objective", "variable"],
            information.shape,
            information.dtype,
            (chunk_steps, *information.shape[1:]),
        )
        for start in range(0, len(steps), chunk_steps):  # one by one, to stay on one thread
            array[start : start + chunk_steps] = information[start : start + chunk_steps]
        draft.add("step", ["step"], steps)
        draft.attributes.update(run=_fingerprint(run), seconds=time.perf_counter() - started)


def load_attention(path: str | Path, of: Run | None = None) -> Attention:
    """Read an attention store, and check that it belongs to the run `of` if that is given."""
    store = SealedStore(path, "attention")
    if of is not None and store.attributes["run"] != _fingerprint(of):
        raise EmodmError(f"{path} was computed from another run; list both in the same order")
    return Attention(store.read("step"), store.read("information"))


class _Shard:
    """A task's steps, as one object so that dask does not search each array for other tasks."""

    def __init__(self, groups: list[Indices], objectives: list[Array]) -> None:
        self.groups, self.objectives = groups, objectives


def _information_of_shard(source: Path, shard: _Shard) -> Array:
    return information_by_step(_open_designs(source), shard.groups, shard.objectives)


def _open_designs(source: Path) -> StoredDesigns:
    return StoredDesigns(SealedStore(source, "run"))


def _on_threads(tasks: list[Any], threads: int) -> list[Array]:
    from dask.base import compute

    # BLAS and zarr each have a pool of their own, which would multiply the threads asked for.
    with threadpool_limits(1), zarr.config.set({"async.concurrency": 1}):
        return list(compute(*tasks, scheduler="threads", num_workers=threads))  # type: ignore[no-untyped-call]


def _on_workers(tasks: list[Any], scheduler: str) -> list[Array]:
    from distributed import Client

    try:
        client = Client(scheduler, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise EmodmError(
            f"cannot reach the dask scheduler at {scheduler} ({error}); "
            "start it, or leave the address out to compute locally"
        ) from None
    with client:
        return list(client.compute(tasks, sync=True))  # type: ignore[no-untyped-call]


def _fingerprint(run: Run) -> int:
    return zlib.crc32(np.asarray(run.objectives, dtype=float).tobytes())
