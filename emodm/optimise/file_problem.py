"""A problem file as a pymoo problem."""

import logging
import shutil
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pymoo.core.problem import Problem

from emodm.arrays import Array, Indices
from emodm.errors import require_whole
from emodm.simulation.outage import Outage
from emodm.simulation.simulator import Simulator
from emodm.simulation.slots import Slots, Task, in_turn
from emodm.study.problem_file import ProblemSource, problem_and_file

logger = logging.getLogger(__name__)


class FileProblem(Problem):
    """Runs the simulator in temporary folders, and keeps them only after an `Outage`.

    A failed design is a row of NaN. `finished` holds the rows, F and G that the last call got to,
    however it ended. A `Study` keeps every folder, and can resume.
    """

    watches_outages = True

    def __init__(self, path: ProblemSource, jobs: int = 1) -> None:
        self.spec, self.path = problem_and_file(path)
        self.jobs = require_whole("jobs", jobs, 1)
        self.codec, self.conditions = self.spec.codec, self.spec.conditions
        self.finished: tuple[Indices, Array, Array] | None = None
        self._slots: Slots | None = None
        self._calls = 0
        super().__init__(
            n_var=self.codec.n_var,
            n_obj=self.codec.n_obj,
            n_ieq_constr=len(self.codec.constraints),
            xl=self.codec.lower,
            xu=self.codec.upper,
        )

    def name(self) -> str:
        return self.path.stem

    def _evaluate(self, X: Array, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        X = self.codec.rounded(X)  # pymoo's operators make fractions.
        Y, done = np.full((len(X), len(self.spec.outputs)), np.nan), np.zeros(len(X), dtype=bool)
        first, self._calls = self._calls + 1, self._calls + len(X)
        tasks = (Task(n, self.spec.simulator_input(x)) for n, x in enumerate(X, first))
        root, keep = Path(tempfile.mkdtemp(prefix="emodm-")), False
        try:
            with closing(self._slots_in(root).run(in_turn(tasks, self.jobs))) as results:
                for number, result in results:
                    done[number - first] = True
                    if result.failure:
                        logger.warning("design %d failed: %s", number, result.failure)
                    else:
                        Y[number - first] = result.values
        except Outage as outage:
            self._slots, keep = None, True
            raise Outage(f"{self.path}: {outage}") from None
        finally:
            self.finished = np.flatnonzero(done), *self.spec.minimised(Y[done])
            if not keep:
                shutil.rmtree(root, ignore_errors=True)
        out["F"], G = self.spec.minimised(Y)
        if G.size:
            out["G"] = G

    def _slots_in(self, root: Path) -> Slots:
        """They last from call to call, with the designs that are known to be good."""
        if self._slots is None:
            self._slots = Slots(Simulator.of_file(self.spec, self.path, root), self.jobs)
        self._slots.simulator = replace(self._slots.simulator, root=root)
        return self._slots


def load_problem(path: ProblemSource, *, jobs: int = 1) -> FileProblem:
    """The problem in a problem file. It runs up to `jobs` simulations at a time."""
    return FileProblem(path, jobs)
