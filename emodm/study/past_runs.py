"""Reading a run from either kind of folder that holds one."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import numpy as np

from emodm.errors import EmodmError
from emodm.runs.formats import is_study
from emodm.runs.run import Run
from emodm.study.findings import Findings
from emodm.study.journal import Journal


def open_run(path: str | Path) -> Run:
    """The evaluations of a study, or a stored run. Only the second loads zarr."""
    if is_study(path):
        return study_run(path)
    from emodm.runs.store import load_run

    return load_run(path)


def study_run(path: str | Path) -> Run:
    """The finished evaluations of a study that its problem allows, in the order of the ids."""
    found = Findings(journal := Journal(path))
    rows = found.allowed & found.learnable
    return Run(
        journal.spec.codec,
        designs=journal.designs(found.ids[rows]),
        objectives=found.F[rows],
        constraints=found.G[rows],
        step=np.array(journal.batch, dtype=int)[found.ids[rows] - 1] - 1,
        evaluations=len(found.ids),
        conditions=journal.spec.condition_values,
        provenance={"study": str(path), "problem": journal.source.name},
    )


def open_runs(sources: Iterable[Run | str | Path] | Run | str | Path) -> list[Run]:
    """One or several runs, each given as itself or as the path of a store or a study."""
    given = sources if isinstance(sources, Iterable) and not isinstance(sources, str) else [sources]
    runs = []
    for source in given:
        if not isinstance(source, Run | str | PathLike):
            raise EmodmError(
                f"give runs, or paths of run stores and studies, not {type(source).__name__}"
            )
        runs.append(source if isinstance(source, Run) else open_run(source))
    return runs
