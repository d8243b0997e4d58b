"""Fronts that were computed elsewhere: finding each run's file, and reading it as a run."""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from emodm.errors import EmodmError
from emodm.space.codec import Codec

if TYPE_CHECKING:
    from emodm.runs.run import Run


def front_files(pattern: str, seeds: int, fields: dict[str, object]) -> tuple[str, ...]:
    """A file for each seed. `{run}` is the seed plus 1, as MATLAB counts."""
    offered = ", ".join(f"{{{name}}}" for name in (*fields, "seed", "run"))
    try:
        names = [pattern.format(**fields, seed=seed, run=seed + 1) for seed in range(seeds)]
    except (LookupError, ValueError, AttributeError, TypeError):
        raise EmodmError(f"files: in braces, {pattern!r} may have only {offered}") from None
    if len(set(names)) < seeds:
        raise EmodmError(f"files: each of the {seeds} seeds needs a file; add {{seed}} or {{run}}")
    paths = [_in_any_case(Path(name).expanduser()) for name in names]
    if absent := [seed for seed, path in enumerate(paths) if not path.is_file()]:
        advice = "lower `seeds`" if absent[0] else "write {run} if your files count from 1"
        raise EmodmError(f"files: there is no {paths[absent[0]]}; mend the pattern, or {advice}")
    return tuple(map(str, paths))


def files_digest(files: Sequence[str]) -> str:
    return sha256(b"".join(sha256(Path(file).read_bytes()).digest() for file in files)).hexdigest()


def read_front(path: str, codec: Codec, evaluations: int | None) -> Run:
    """Its scored points, with no designs. A budget that is not stated is 0."""
    from emodm.runs.run import Run
    from emodm.tables import read_points

    F = read_points(path, [objective.name for objective in codec.objectives]) * codec.signs
    unknown = dict.fromkeys(["training_evaluations", "training_seconds"])
    step = np.zeros(len(F), dtype=int)
    return Run(codec, F[:, :0], F, F[:, :0], step, evaluations or 0, provenance=unknown).summary()


def _in_any_case(path: Path) -> Path:
    """Other tools write ZDT1 for zdt1, in the names of files and of folders."""
    if path.exists() or not (folder := _in_any_case(path.parent)).is_dir():
        return path
    alike = [entry for entry in folder.iterdir() if entry.name.lower() == path.name.lower()]
    return alike[0] if len(alike) == 1 else path
