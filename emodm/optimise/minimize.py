"""Solve a problem in one call."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pymoo.core.problem import Problem

from emodm.arrays import Array
from emodm.errors import EmodmError
from emodm.optimise.evaluation import Evaluator
from emodm.optimise.file_problem import FileProblem, load_problem
from emodm.optimise.function_problem import FunctionProblem
from emodm.optimise.ledger import Ledger, hand_over, warn_of_front
from emodm.optimise.loop import drive
from emodm.problems.attributes import conditions_of, name_of
from emodm.runs.given import read_designs, require_valid, results_of
from emodm.runs.run import Run
from emodm.samplers.methods import Method, Settings
from emodm.samplers.model import Model
from emodm.samplers.paper.sampler import PaperSampler
from emodm.simulation.sources import edited, fingerprint
from emodm.space.codec import Codec
from emodm.space.conditions import Conditions

KEPT_VALUES = 2**25
"""256 MB of designs. The paper's sampler, checking at every step, can evaluate gigabytes."""


def minimize(
    problem: Problem | Callable[[Array], ArrayLike | None] | str | Path,
    *,
    model: Model | str | Path | None = None,
    method: str = "guided",
    evaluations: int | None = None,
    batch: int | None = None,
    seed: int | None = None,
    settings: Settings = None,
    device: str = "auto",
    progress: bool = True,
    bounds: ArrayLike | None = None,
    initial: ArrayLike | Sequence[Mapping[str, Any]] | Run | None = None,
    input_constraints: Sequence[str] = (),
    conditions: Mapping[str, Any] | None = None,
    grid: Sequence[int] | None = None,
) -> Run:
    """Find the best trade-offs within a budget of evaluations. They are the run's `X` and `F`.

    `problem` is a pymoo problem, the path of a problem file, or a function from one design to its
    objectives, with a (lower, upper) pair per variable in `bounds`. An evaluation that raises, or
    gives NaN, infinity or a value such as 1e30, counts as failed and does not end the run. Whatever
    does end it, an outage or Ctrl-C too, has the results so far as its attribute `run`.

    `initial` designs are evaluated first, within the budget; a `Run` brings its results, for free.
    No proposal breaks the linear `input_constraints`, such as "x[0] + 2 * x[1] <= 14".

    `conditions` are the inputs that no optimiser sets, such as {"load": 4200, "price": prices}. An
    array with an entry for each variable describes them. `grid`, such as (40, 20), says how the
    variables lie, row by row. Both inform the search, and neither is passed to the problem.

    `evaluations`, `batch` and `seed` default to the problem file's, or else to 800, an eighth of
    the budget up to 100, and 0. The "paper" method spends what its T and xi fix.
    """
    started, chosen = time.perf_counter(), Method.of(method, model, settings, device)
    problem = _as_problem(problem, bounds)
    if isinstance(problem, FileProblem) and not (conditions is None and grid is None):
        raise EmodmError(f"{problem.path}: a problem file states its own `conditions` and `size`")
    evaluations, batch, seed = _with_defaults(problem, evaluations, batch, seed)
    budget, conditions = chosen.budget(evaluations), conditions_of(problem, conditions)
    if isinstance(problem, FunctionProblem) and isinstance(initial, Run):
        problem.n_obj = initial.codec.n_obj
    codec = Codec.of(problem, input_constraints, grid)
    first, known = _start(initial, codec, conditions, chosen, budget)
    definition = _definition(problem, initial) if isinstance(problem, FileProblem) else {}
    batch = chosen.batch(budget, batch, informed=known is not None)

    if isinstance(problem, FunctionProblem) and known is None:
        try:
            forerunner = chosen.sampler(codec, budget, seed, conditions)
            first = problem.discover(first, forerunner, codec, budget, batch)
        except BaseException as error:
            hand_over(error, Ledger(codec, budget).run())
            raise
        codec = Codec.of(problem, input_constraints, grid)
    total = budget + (0 if known is None else len(known[0]))
    sampler = chosen.sampler(codec, total, seed, conditions)
    paper = isinstance(sampler, PaperSampler)
    ledger = Ledger(codec, total, front_only=paper and budget * codec.n_var > KEPT_VALUES)
    if paper:
        sampler.hold(first)
    if known is not None:
        ledger.add(*known)
        sampler.tell(codec.encode(known[0]), *known[1:])
    evaluate = Evaluator(problem, codec)

    def described() -> dict[str, Any]:
        provenance = {
            "problem": name_of(problem),
            "method": chosen.name,
            "seed": seed,
            "settings": chosen.settings.model_dump(),
            "training_evaluations": chosen.model.training_evaluations if chosen.model else 0,
            **definition,
            "checks": evaluate.checks,
            "seconds": time.perf_counter() - started,
        }
        if isinstance(sampler, PaperSampler):
            provenance["prompts"] = [list(choice) for choice in sampler.choices]
        return {"conditions": conditions, "provenance": provenance}

    try:
        for told in drive(sampler, evaluate, budget, batch, first=first, progress=progress):
            ledger.add(told.X, told.F, told.G)
        run = chosen.with_estimates(ledger.run(**described()))
    except BaseException as error:
        hand_over(error, ledger.cut_short(evaluate, total - budget, **described()))
        raise
    warn_of_front(run, in_file=isinstance(problem, FileProblem))
    return run


def _start(
    initial: object,
    codec: Codec,
    conditions: Conditions,
    chosen: Method,
    budget: int,
) -> tuple[Array, tuple[Array, Array, Array] | None]:
    """The designs to evaluate first, and the results that are known already."""
    first: Array = np.empty((0, codec.n_var))
    if initial is None:
        return first, None
    chosen.require_guided("initial")
    if isinstance(initial, Run):
        return first, results_of(initial, codec, conditions) if len(initial.step) else None
    first = require_valid(read_designs(initial, codec, "initial"), codec, "initial")
    if len(first) > budget:
        raise EmodmError(
            f"initial has {len(first)} designs, and the budget is {budget}; raise `evaluations`"
        )
    return first, None


def _definition(problem: FileProblem, initial: object) -> dict[str, Any]:
    """What a problem file's results depend on besides its codec. An initial run must share it."""
    spec = problem.spec
    limits = [str(constraint.limits) for constraint in spec.constraints.values()]
    files = fingerprint(spec.simulator, problem.path.parent)
    if isinstance(initial, Run) and len(initial.step):
        changed = edited(initial.provenance.get("simulator", {}), files)
        if changed or initial.provenance.get("limits", []) != limits:
            what = changed[0] if changed else "limits on the outputs"
            raise EmodmError(
                f"initial: the run was not made with the present {what}; evaluate its designs "
                "again with `initial=run.X`, or keep results in a Study, which can be amended"
            )
    return {"limits": limits, "simulator": files}


def _as_problem(problem: object, bounds: ArrayLike | None) -> Problem:
    if callable(problem) and not isinstance(problem, Problem | type):
        return FunctionProblem(problem, bounds)
    if not isinstance(problem, Problem | str | Path):
        raise EmodmError(
            "problem must be an instance of a pymoo Problem, a function with bounds, "
            f"or the path of a problem file, not {problem!r}"
        )
    if bounds is not None:
        raise EmodmError("bounds are for a plain function; this problem has its own")
    if isinstance(problem, Problem):
        return problem
    if not Path(problem).suffix and not Path(problem).exists():
        raise EmodmError(
            f"{problem}: no such problem file; for a built-in problem, pass emodm.get_problem(name)"
        )
    return load_problem(problem)


def _with_defaults(
    problem: Problem, evaluations: int | None, batch: int | None, seed: int | None
) -> tuple[int | None, int | None, int]:
    if not isinstance(problem, FileProblem):
        return evaluations, batch, 0 if seed is None else seed
    budget = problem.spec.budget
    return (
        budget.evaluations if evaluations is None else evaluations,
        budget.batch if batch is None else batch,
        problem.spec.seed if seed is None else seed,
    )
