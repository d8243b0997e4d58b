"""The samplers as a pymoo algorithm."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.termination import TerminateIfAll, Termination
from pymoo.termination.max_eval import MaximumFunctionCallTermination
from pymoo.termination.max_gen import MaximumGenerationTermination
from pymoo.util.display.multi import MultiObjectiveOutput
from pymoo.util.display.single import SingleObjectiveOutput
from pymoo.util.optimum import filter_optimum

from emodm.errors import require_count
from emodm.problems.attributes import conditions_of
from emodm.runs.fronts import front_rows, succeeded
from emodm.samplers.methods import DEFAULT_BATCH, Method, Settings
from emodm.samplers.model import Model
from emodm.space.codec import Codec


class EmoDM(Algorithm):
    """For `pymoo.optimize.minimize(problem, EmoDM(model), ("n_eval", 800))`.

    A generation is one batch, and the last is cut to the budget. With no termination the budget
    is 800. Under one that sets no budget, such as a time, the search is paced for 800 and goes on
    until stopped. The result's `pop` has every design, and `opt` the feasible non-dominated ones.
    """

    output: object

    def __init__(
        self,
        model: Model | str | Path | None = None,
        *,
        method: str = "guided",
        batch: int = DEFAULT_BATCH,
        settings: Settings = None,
        device: str = "auto",
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        require_count("batch", batch)
        self._method, self.batch = Method.of(method, model, settings, device), batch

    def setup(self, problem: Problem, *args: Any, **kwargs: Any) -> Algorithm:
        if self.termination is None and kwargs.get("termination") is None:
            kwargs["termination"] = ("n_eval", self._method.budget(None))
        if self.output is None:
            self.output = MultiObjectiveOutput() if problem.n_obj > 1 else SingleObjectiveOutput()
        return super().setup(problem, *args, **kwargs)

    def _setup(self, problem: Problem, **kwargs: Any) -> None:
        self._codec, self._asked = Codec.of(problem), 0
        self._limit = _evaluations_allowed(self.termination, self.batch)
        budget = self._method.budget(None if np.isinf(self._limit) else int(self._limit))
        seed = int(self.random_state.integers(2**32)) if self.seed is None else self.seed
        self._sampler = self._method.sampler(self._codec, budget, seed, conditions_of(problem))

    def _infill(self) -> Population | None:
        room = int(min(self.batch, self._limit - self._asked))
        if room < 1 or not len(U := self._sampler.ask(room)):
            self.termination.terminate()
            return None
        self._asked += len(U)
        return Population.new(X=self._codec.decode(U), U=U)

    _initialize_infill = _infill

    def _initialize_advance(self, infills: Population | None = None, **kwargs: Any) -> None:
        self.pop: Population = Population.empty()
        self._best: Population = Population.empty()
        self._advance(infills)

    def _advance(self, infills: Population | None = None, **kwargs: Any) -> None:
        if infills is None:
            return
        F, G = self._results(infills)
        good = succeeded(F, G)
        F[~good], G[~good] = np.nan, np.nan
        self._sampler.tell(infills.get("U"), F, G)
        self.pop = Population.merge(self.pop, infills)
        if good.any():
            best = Population.merge(self._best, infills[good])
            rows = front_rows(*self._results(best))
            self._best = best[rows] if len(rows) else filter_optimum(best, least_infeasible=True)

    def _set_optimum(self) -> None:
        self.opt = self._best

    def _results(self, designs: Population) -> tuple[Any, Any]:
        F = designs.get("F").astype(float).reshape(len(designs), -1)
        return F, designs.get("G").astype(float) if self._codec.constraints else F[:, :0]


def _evaluations_allowed(termination: Termination, batch: int) -> float:
    """The budget that a termination implies, which is infinite if it counts something else."""
    if isinstance(termination, MaximumFunctionCallTermination):
        return np.inf if termination.n_max_evals is None else float(termination.n_max_evals)
    if isinstance(termination, MaximumGenerationTermination):
        return np.inf if termination.n_max_gen is None else float(termination.n_max_gen * batch)
    parts = getattr(termination, "criteria", None) or getattr(termination, "terminations", ())
    combine = max if isinstance(termination, TerminateIfAll) else min
    return combine((_evaluations_allowed(part, batch) for part in parts), default=np.inf)
