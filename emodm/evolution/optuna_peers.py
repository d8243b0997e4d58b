"""Optuna's samplers at their defaults, as peers. They need the `optuna` extra."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import optuna
from pymoo.core.problem import Problem

from emodm.arrays import Array
from emodm.evolution.base import ArchivedAlgorithm
from emodm.evolution.members import Members

SAMPLERS = {"tpe": "TPESampler", "gp": "GPSampler", "nsga2": "NSGAIISampler"}


class OptunaSearch(ArchivedAlgorithm):
    """Asks a study for `pop_size` trials at a time, with "tpe", "gp" or "nsga2" as its sampler."""

    def __init__(self, sampler: str, pop_size: int = 100) -> None:
        super().__init__(pop_size)
        self._sampler = sampler

    def _setup(self, problem: Problem, **kwargs: Any) -> None:
        super()._setup(problem)
        options: dict[str, Any] = {"seed": int(self.random_state.integers(2**31))}
        if self._sampler == "nsga2":
            options["population_size"] = self.pop_size
        with _quiet():
            sampler = getattr(optuna.samplers, SAMPLERS[self._sampler])(**options)
            directions = [optuna.study.StudyDirection.MINIMIZE] * problem.n_obj
            self._study = optuna.create_study(sampler=sampler, directions=directions)
        unit = optuna.distributions.FloatDistribution(0, 1)
        self._space: dict[str, Any] = {f"x{i}": unit for i in range(problem.n_var)}

    def _propose(self) -> Array:
        left = self.budget - self.spent if self.budget else self.pop_size
        with _quiet():
            self._trials = [self._study.ask(self._space) for _ in range(min(self.pop_size, left))]
        drawn = [trial.params for trial in self._trials]
        return np.array([[values[name] for name in self._space] for values in drawn])

    _propose_first = _propose

    def _accept(self, batch: Members) -> None:
        super()._accept(batch)
        with _quiet():
            for trial, f, g in zip(self._trials, batch.F, batch.G, strict=True):
                if np.isnan(f).any():
                    self._study.tell(trial, state=optuna.trial.TrialState.FAIL)
                else:
                    for name, value in zip(self.codec.constraints, g.tolist(), strict=True):
                        trial.set_constraint(name, value)
                    self._study.tell(trial, f.tolist())


@contextmanager
def _quiet() -> Iterator[None]:
    """Hold back Optuna's line per trial, and its notices about experimental features."""
    level = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
            yield
    finally:
        optuna.logging.set_verbosity(level)
