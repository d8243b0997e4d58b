"""Solve a problem in one call."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from pymoo.core.problem import Problem

from emodm.arrays import Array
from emodm.errors import EmodmError, require_count
from emodm.optimise.file_problem import FileProblem, load_problem
from emodm.optimise.function_problem import FunctionProblem, Resumed
from emodm.optimise.loop import Batch, drive, record
from emodm.problems.attributes import conditions_of, name_of
from emodm.runs.fronts import front_rows
from emodm.runs.run import Run
from emodm.samplers.methods import DEFAULT_BATCH, Method, Settings
from emodm.samplers.model import Model
from emodm.samplers.paper.sampler import PaperSampler
from emodm.space.codec import Codec

logger = logging.getLogger(__name__)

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
) -> Run:
    """Find the best trade-offs within a budget of evaluations. They are the run's `X` and `F`.

    `problem` is a pymoo problem, the path of a problem file, or a function from one design to its
    objectives, with a (lower, upper) pair per variable in `bounds`. An evaluation that raises, or
    gives NaN or infinity, counts as failed and does not end the run.

    `evaluations`, `batch` and `seed` default to the problem file's, or else to 800, 100 and 0.
    The "paper" method spends what its T and xi fix, and refuses a smaller budget.
    """
    started, chosen = time.perf_counter(), Method.of(method, model, settings, device)
    problem = _as_problem(problem, bounds)
    evaluations, batch, seed = _with_defaults(problem, evaluations, batch, seed)
    require_count("batch", batch)
    budget, conditions = chosen.budget(evaluations), conditions_of(problem)

    asked = np.empty((0, problem.n_var))
    if isinstance(problem, FunctionProblem):
        forerunner = chosen.sampler(Codec.of(problem), budget, seed, conditions)
        asked = problem.discover(forerunner, budget, batch)
    codec = Codec.of(problem)
    sampler = chosen.sampler(codec, budget, seed, conditions)
    if len(asked):
        sampler.hold(asked)
    # A problem file's own failures are NaN already. It raises only to say that nothing works.
    survive = not isinstance(problem, FileProblem)
    batches = drive(
        Resumed(asked, sampler), problem, budget, batch, survive_errors=survive, progress=progress
    )

    if isinstance(sampler, PaperSampler) and budget * codec.n_var > KEPT_VALUES:
        run = _record_front(batches, codec, budget)
    else:
        run = record(batches, codec, budget)
    if not len(run.front):
        logger.warning("no design succeeded and was feasible, so the front is empty")
    provenance = {
        "problem": name_of(problem),
        "method": chosen.name,
        "seed": seed,
        "settings": chosen.settings.model_dump(),
        "training_evaluations": chosen.model.training_evaluations if chosen.model else 0,
        "seconds": time.perf_counter() - started,
    }
    if isinstance(sampler, PaperSampler):
        provenance["prompts"] = [list(choice) for choice in sampler.choices]
    return replace(run, conditions=conditions, provenance=provenance)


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
) -> tuple[int | None, int, int]:
    if not isinstance(problem, FileProblem):
        return evaluations, DEFAULT_BATCH if batch is None else batch, 0 if seed is None else seed
    return (
        problem.spec.budget.evaluations if evaluations is None else evaluations,
        (problem.spec.budget.batch or DEFAULT_BATCH) if batch is None else batch,
        problem.spec.seed if seed is None else seed,
    )


def _record_front(batches: Iterable[Batch], codec: Codec, budget: int) -> Run:
    """Like `record`, but holding only the designs that are on the front so far."""
    widths = codec.n_var, codec.n_obj, len(codec.constraints)
    best: list[Array] = [np.empty((0, width)) for width in widths]

    def without_designs(batch: Batch) -> Batch:
        X, F, G = map(np.vstack, zip(best, (batch.X, batch.F, batch.G), strict=True))
        rows = front_rows(F, G)
        best[:] = X[rows], F[rows], G[rows]
        return replace(batch, X=np.empty((len(batch.X), 0)))

    run = record(map(without_designs, batches), codec, budget)
    X, F, G = best
    steps = run.step[run.front]
    return replace(run, designs=X, objectives=F, constraints=G, step=steps, record="summary")
