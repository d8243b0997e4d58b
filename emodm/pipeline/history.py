"""An experiment's `history`: runs that were made outside the pipeline, hashed by content."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from emodm.errors import EmodmError
from emodm.pipeline.jobs import PastRun
from emodm.pipeline.sources import conditions_digest
from emodm.pipeline.versions import digest
from emodm.runs.formats import ZARR_ROOT, is_store

if TYPE_CHECKING:
    from emodm.runs.run import Run


def find_past_runs(patterns: Sequence[str]) -> tuple[PastRun, ...]:
    """Each once, and in an order of their own, so that moving or renaming one reruns nothing."""
    if not patterns:
        return ()
    from emodm.study.history import find_history  # slow, and few configs need it

    found = {}
    for path, run in find_history(patterns):
        content, (rows, n_var) = _content(path, run), run.designs.shape
        found[content] = PastRun(path=path, digest=content, n_var=n_var, values=rows * n_var)
    if not found:
        raise EmodmError("none of these runs has a successful evaluation")
    return tuple(found[content] for content in sorted(found))


def open_past_runs(prompts: Iterable[str], history: Iterable[PastRun]) -> list[Run]:
    """The runs that a job learns from: the pipeline's own, and then the user's."""
    from emodm.study.past_runs import open_run

    runs = list(map(open_run, prompts))
    for past in history:
        runs.append(open_run(past.path))
        if _content(past.path, runs[-1]) != past.digest:
            raise EmodmError(f"{past.path} changed after the pipeline started; start it again")
    return runs


def _content(path: str, run: Run) -> str:
    """A store's root holds the checksums of all its files. A study is hashed by its results."""
    if is_store(path):
        return digest(sha256(Path(path, ZARR_ROOT).read_bytes()).hexdigest())
    arrays = run.designs[:], run.objectives, run.constraints, run.step
    results = [sha256(np.ascontiguousarray(array).data).hexdigest() for array in arrays]
    return digest(results, run.codec.to_json(), conditions_digest(run.conditions))
