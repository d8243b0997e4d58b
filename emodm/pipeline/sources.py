"""Hashing users' own code and problem files by content, so that editing them reruns their jobs."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from emodm.pipeline.versions import digest
from emodm.simulation.simulator import require_simulator
from emodm.simulation.sources import file_digest, named_files, with_imports

if TYPE_CHECKING:
    from emodm.optimise.file_problem import FileProblem
    from emodm.space.conditions import Conditions


def content_digest(files: Iterable[Path]) -> str:
    """A hash of the files, and of the modules that they import from their or the working folder."""
    return digest(*map(file_digest, with_imports((file.resolve() for file in files), Path.cwd())))


def conditions_digest(conditions: Conditions) -> str:
    """A hash of the values, wherever they were read from."""
    return digest({name: np.asarray(value).tolist() for name, value in conditions.items()})


def simulator_files(problem: FileProblem) -> list[Path]:
    """The files beside a problem file that its simulator names: programs, scripts and data."""
    simulator = require_simulator(problem.spec.simulator, problem.path)
    return named_files(simulator, problem.path.parent)
