"""Reading a run from either kind of folder that holds one."""

from pathlib import Path

from emodm.runs.formats import is_study
from emodm.runs.journal import journal_run
from emodm.runs.run import Run


def open_run(path: str | Path) -> Run:
    """The evaluations of a study, or a stored run. Only the second loads zarr."""
    if is_study(path):
        return journal_run(path)
    from emodm.runs.store import load_run

    return load_run(path)
