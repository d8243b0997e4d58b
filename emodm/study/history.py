"""Finding the earlier runs that a study learns from."""

import glob
import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from emodm.errors import EmodmError
from emodm.runs.formats import is_store, is_study
from emodm.runs.run import Run
from emodm.study.past_runs import open_run

logger = logging.getLogger(__name__)

Source = str | os.PathLike[str] | Run
History = Source | Iterable[Source]
"""Runs, or paths and glob patterns of studies and stored runs."""


def sources_of(history: Any) -> list[Source]:
    """A call's argument `history` as a list, checked."""
    lone = isinstance(history, str) or hasattr(history, "columns")
    sources = list(history) if isinstance(history, Iterable) and not lone else [history]
    for source in sources:
        if not isinstance(source, str | os.PathLike | Run):
            raise EmodmError(
                f"history takes runs, studies and their paths, not a {type(source).__name__}; "
                "bring other results in with `emodm.import_run`, or pass a model as `model=`"
            )
    return sources


def find_history(history: History, study: Path | None = None) -> list[tuple[str, Run]]:
    """The runs that have a result, with their names, in the order given and without the `study`."""
    named: list[tuple[str, Run]] = []
    seen = {study.resolve()} if study else set()
    for source in sources_of(history):
        if isinstance(source, Run):
            named.append((repr(source), source))
            continue
        for path in _matches(Path(source).expanduser(), study):
            if path.resolve() not in seen:
                seen.add(path.resolve())
                named.append((str(path), open_run(path)))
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
