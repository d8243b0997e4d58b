"""Finding the earlier runs that a study learns from."""

import glob
import logging
import os
from collections.abc import Sequence
from pathlib import Path

from emodm.errors import EmodmError
from emodm.runs.formats import is_store, is_study
from emodm.runs.run import Run
from emodm.study.past_runs import open_run

logger = logging.getLogger(__name__)

Source = str | os.PathLike[str] | Run
History = Source | Sequence[Source]
"""Runs, or paths and glob patterns of studies and stored runs."""


def find_history(history: History, study: Path | None = None) -> list[tuple[str, Run]]:
    """The runs that have a result, with their names. The `study` itself is left out."""
    sources = [history] if isinstance(history, str | os.PathLike | Run) else history
    paths = {
        path.resolve(): path
        for source in sources
        if not isinstance(source, Run)
        for path in _matches(Path(source).expanduser(), study)
    }
    if study:
        paths.pop(study.resolve(), None)
    named = [(str(path), open_run(path)) for path in paths.values()]
    named += [(repr(source), source) for source in sources if isinstance(source, Run)]
    for name, run in named:
        if run.failed.all():
            logger.warning("%s has no successful evaluation, and is left out of the history", name)
    return [(name, run) for name, run in named if not run.failed.all()]


def _matches(pattern: Path, study: Path | None) -> list[Path]:
    found = [pattern] if pattern.exists() else map(Path, sorted(glob.glob(str(pattern))))  # noqa: PTH207
    runs = [path for path in found if is_study(path) or is_store(path)]
    # In the first week, the pattern that serves every week fits only the study that is starting.
    if runs or (study and study.resolve().match(str(pattern.resolve()))):
        return runs
    if pattern.is_file():
        raise EmodmError(
            f"{pattern}: history must be a study or a stored run; "
            "bring a table in with `emodm import`, or pass a model file as `--model`"
        )
    advice = f"for those inside it, write '{pattern}/*'" if pattern.is_dir() else "check the path"
    raise EmodmError(f"{pattern}: no study or stored run matches; {advice}")
