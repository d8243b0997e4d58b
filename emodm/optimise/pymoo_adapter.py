"""The samplers as a pymoo algorithm."""

from __future__ import annotations

from collections.abc import Mapping
from copy import deepcopy
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.individual import Individual
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.repair import Repair
from pymoo.core.result import Result
from pymoo.core.termination import TerminateIfAll, Termination
from pymoo.termination.max_eval import MaximumFunctionCallTermination
from pymoo.termination.max_gen import MaximumGenerationTermination
from pymoo.util.display.multi import MultiObjectiveOutput
from pymoo.util.display.single import SingleObjectiveOutput
from pymoo.util.optimum import filter_optimum

from emodm.arrays import Array
from emodm.errors import EmodmError, require_count, unknown
from emodm.optimise.ledger import hand_over, warn_of_front
from emodm.optimise.proposer import Proposer
from emodm.problems.attributes import conditions_of
from emodm.runs.fronts import front_rows, succeeded
from emodm.runs.given import read_designs, require_valid
from emodm.samplers.budget import LARGEST_DEFAULT_BATCH
from emodm.samplers.methods import Method, Settings
from emodm.samplers.model import Model
from emodm.space.codec import Codec
from emodm.space.pymoo_variables import as_problem_takes

PYMOO_OPTIONS = [name for name in signature(Algorithm).parameters if name != "kwargs"]


class EmoDM(Algorithm):
    """For `pymoo.optimize.minimize(problem, EmoDM(model), ("n_eval", 800))`.

    A generation is one batch, and the last is cut to the budget. With no termination the budget
    is 800. Under one that sets no budget, such as a time, the search is paced for 800 and goes on
    until stopped. The result's `pop` has every design, and `opt` the feasible non-dominated ones.

    `sampling` gives the first generation, `repair` acts on every design, and `pop_size` is another
    name for `batch`. It learns from the designs that it is told, also edited and added ones.
    """

    output: object

    def __init__(
        self,
        model: Model | str | Path | None = None,
        *,
        method: str = "guided",
        batch: int | None = None,
        settings: Settings = None,
        device: str = "auto",
        pop_size: int | None = None,
        sampling: Any = None,
        repair: Repair | None = None,
        eliminate_duplicates: bool = True,
        **kwargs: Any,
    ) -> None:
        _require_known(kwargs, [*list(signature(EmoDM).parameters)[:-1], *PYMOO_OPTIONS])
        super().__init__(**kwargs)
        for name, size in (("batch", batch), ("pop_size", pop_size)):
            if size is not None:
                require_count(name, size)
        if None not in (batch, pop_size) and batch != pop_size:
            raise EmodmError("pop_size is another name for batch; give one of them")
        if eliminate_duplicates is not True:
            raise EmodmError("eliminate_duplicates can only be True: EmoDM repeats no design")
        if repair is not None and not isinstance(repair, Repair):
            raise EmodmError(f"repair must be an instance of a pymoo Repair, not {repair!r}")
        self._method, self._stated = Method.of(method, model, settings, device), batch or pop_size
        self.sampling, self.repair = sampling, repair
        if sampling is not None:
            self._method.require_guided("sampling")

    @property
    def pop_size(self) -> int:
        return self.batch

    def setup(self, problem: Problem, *args: Any, **kwargs: Any) -> Algorithm:
        _require_known(kwargs, [*PYMOO_OPTIONS, "progress", "pf"])
        if kwargs.get("termination") is None:
            kwargs["termination"] = self.termination or ("n_eval", self._method.budget(None))
        if self.output is None:
            self.output = MultiObjectiveOutput() if problem.n_obj > 1 else SingleObjectiveOutput()
        return super().setup(problem, *args, **({} if args else {"verbose": self.verbose}) | kwargs)

    def run(self) -> Result:
        try:
            return super().run()
        except BaseException as error:
            hand_over(error, self._proposer.ledger.run(conditions=conditions_of(self.problem)))
            raise

    def advance(self, infills: Population | Individual | None = None, **kwargs: Any) -> Any:
        told = Population.create(infills) if isinstance(infills, Individual) else infills
        return super().advance(told, **kwargs)

    def _setup(self, problem: Problem, **kwargs: Any) -> None:
        method, self._codec = self._method, Codec.of(problem)
        self._limit = _evaluations_allowed(self.termination, np.inf)
        paced = _evaluations_allowed(self.termination, self._stated or LARGEST_DEFAULT_BATCH)
        budget = method.budget(None if np.isinf(paced) else int(paced))
        if paced < self._limit:  # The generations end the run, however many designs each has.
            self.batch = self._stated or LARGEST_DEFAULT_BATCH
        else:
            self.batch = method.batch(budget, self._stated)
        self._first = self._sampled()
        self._free = sum(bool(design.evaluated) for design in self._first)
        if (due := len(self._first) - self._free) > self._limit:
            raise EmodmError(f"sampling has {due} designs, and the budget is {self._limit:.0f}")
        seed = int(self.random_state.integers(2**32)) if self.seed is None else self.seed
        budget += self._free
        self._proposer = Proposer(method, self._codec, budget, seed, conditions_of(problem))
        self._told = Population.empty()

    def _sampled(self) -> Population:
        sampling, problem = self.sampling, self.problem
        if sampling is None:
            return Population.empty()
        if callable(sampling):
            sampling = sampling(problem, self.batch, random_state=self.random_state)
        if isinstance(sampling, Population):
            designs = deepcopy(sampling)
        else:
            designs = Population.new(X=self._read(sampling, "sampling"))
        if len(due := designs[[not design.evaluated for design in designs]]):
            X = self._read(due.get("X"), "sampling")
            X = require_valid(self._repair(X) if self.repair else X, self._codec, "sampling")
            due.set("X", as_problem_takes(problem, X))
        return designs

    def _infill(self) -> Population | None:
        if len(designs := self._first):
            self._first = Population.empty()
            self._proposer.hold(self._read(designs.get("X")))
            return designs
        room = int(min(self.batch, self._limit + self._free - self._proposer.spent))
        X = self._proposer.ask(room, self._repair if self.repair else None)
        if not len(X):
            if not self._proposer.waiting:
                self.termination.terminate()
            return None
        return self._individuals(X)

    _initialize_infill = _infill

    def _advance(self, infills: Population | None = None, **kwargs: Any) -> None:
        if infills is not None and len(infills):
            X, (F, G) = self._read(infills.get("X")), self._results(infills)
            self._proposer.tell(X, F, G)
            self._told = Population.merge(self._told, infills)
        self.pop = self._told
        if len(self._told) >= self._limit + self._free:
            self.termination.terminate()

    _initialize_advance = _advance

    def _set_optimum(self) -> None:
        F, G = self._proposer.ledger.outputs()
        sound = succeeded(F, G)
        self.opt = self._told[front_rows(F, G, sound)]
        if not len(self.opt) and sound.any():
            self.opt = filter_optimum(self._told[sound], least_infeasible=True)

    def _finalize(self) -> None:
        run = self._method.with_estimates(self._proposer.ledger.run())
        if run.estimates is not None and len(run.front):
            self._told.set("F_estimated", run.estimates)
            self.opt = self._told[run.front]
        warn_of_front(run, in_file=hasattr(self.problem, "spec"))

    def _repair(self, X: Array) -> Array:
        assert self.repair is not None
        repaired = self.repair(self.problem, self._individuals(X), random_state=self.random_state)
        return self._read(repaired.get("X"), "repair's result")

    def _individuals(self, X: Array) -> Population:
        return Population.new(X=as_problem_takes(self.problem, X))

    def _read(self, designs: Any, origin: str = "the told X") -> Array:
        X = read_designs(designs, self._codec, origin)
        if not np.isfinite(X).all():
            raise EmodmError(f"{origin} has a value that is not finite")
        return X

    def _results(self, designs: Population) -> tuple[Array, Array]:
        widths = {"F": self._codec.n_obj, "G": len(self._codec.constraints)}
        found = []
        for key, width in widths.items():
            rows = [np.ravel(design.get(key))[: None if width else 0] for design in designs]
            if any(len(row) != width or (row.dtype == object and width) for row in rows):
                raise EmodmError(
                    f"each told design needs {width} values in {key}; evaluate it first"
                )
            found.append(np.array(rows, dtype=float).reshape(len(designs), width))
        F, G = found
        broken = ~np.isfinite(np.hstack(found)).all(axis=1)
        F[broken], G[broken] = np.nan, np.nan
        return F, G


def _require_known(options: Mapping[str, Any], valid: list[str]) -> None:
    for name in options:
        if name not in valid:
            raise EmodmError(f"EmoDM: {unknown('option', name, valid)}")


def _evaluations_allowed(termination: Termination, batch: float) -> float:
    """The budget that a termination implies, which is infinite if it counts something else."""
    if isinstance(termination, MaximumFunctionCallTermination):
        return np.inf if termination.n_max_evals is None else float(termination.n_max_evals)
    if isinstance(termination, MaximumGenerationTermination):
        return np.inf if termination.n_max_gen is None else float(termination.n_max_gen * batch)
    parts = getattr(termination, "criteria", None) or getattr(termination, "terminations", ())
    combine = max if isinstance(termination, TerminateIfAll) else min
    return combine((_evaluations_allowed(part, batch) for part in parts), default=np.inf)
