"""A problem file as a pymoo problem."""

import logging
import shutil
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from pymoo.core.problem import Problem

from emodm.arrays import Array
from emodm.errors import EmodmError, require_whole
from emodm.simulation.simulator import HOPELESS_FAILURES, Simulator
from emodm.study.problem_file import read_problem

logger = logging.getLogger(__name__)


class FileProblem(Problem):
    """Runs the simulator in temporary folders, and keeps them only if it never works.

    A failed design is a row of NaN. A `Study` keeps every folder, and can resume.
    """

    def __init__(self, path: str | Path, jobs: int = 1) -> None:
        self.path, self.spec = Path(path).absolute(), read_problem(path)
        self.jobs = require_whole("jobs", jobs, 1)
        self.codec, self.conditions = self.spec.codec, self.spec.conditions
        self._calls, self._worked, self._verdict = 0, False, ""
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
        if self._verdict:
            raise EmodmError(self._verdict)
        X = np.where(self.codec.discrete, np.rint(X), X)  # pymoo's operators make fractions.
        root = Path(tempfile.mkdtemp(prefix="emodm-"))
        try:
            Y = self._simulate(X, Simulator(self.spec, self.path, root))
        finally:
            if not self._verdict:
                shutil.rmtree(root, ignore_errors=True)
        out["F"], G = self.spec.minimised(Y)
        if G.size:
            out["G"] = G

    def _simulate(self, X: Array, simulator: Simulator) -> Array:
        Y, first = np.full((len(X), len(self.spec.outputs)), np.nan), self._calls + 1
        with closing(simulator.run(enumerate(X, first), self.jobs, self._hopeless)) as results:
            for number, result in results:
                self._calls += 1
                if result.failure:
                    logger.warning("design %d failed: %s", number, result.failure)
                else:
                    Y[number - first], self._worked = result.values, True
        if self._hopeless():
            cause = simulator.explain(number, result.failure)
            self._verdict = f"{self.path}: the first {self._calls} designs all failed: {cause}"
            raise EmodmError(self._verdict)
        return Y

    def _hopeless(self) -> bool:
        return not self._worked and self._calls >= HOPELESS_FAILURES


def load_problem(path: str | Path, *, jobs: int = 1) -> FileProblem:
    """The problem in a problem file. It runs up to `jobs` simulations at a time."""
    return FileProblem(path, jobs)
