"""Running an evolutionary algorithm for an exact budget."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from emodm.arrays import Array
from emodm.errors import EmodmError, require_count, require_seed, require_whole, unknown
from emodm.evolution.adapter import AlgorithmSampler
from emodm.evolution.catalogue import built_in, users_own
from emodm.evolution.names import DEFAULT_TEACHER
from emodm.optimise.evaluation import Batch, Evaluator
from emodm.optimise.ledger import Ledger, hand_over
from emodm.optimise.loop import drive
from emodm.optimise.recorder import Recorder
from emodm.problems.attributes import conditions_of, name_of
from emodm.runs.run import Record, Run
from emodm.samplers.budget import LEAST_DEFAULT_POPULATION, default_population, warn_of_blind_batch
from emodm.simulation.outage import SUSPICIOUS_FAILURES
from emodm.space.codec import Codec
from emodm.space.pymoo_variables import declared_variables
from emodm.space.transfer import require_same_units

if TYPE_CHECKING:
    from pymoo.core.algorithm import Algorithm
    from pymoo.core.problem import Problem

MEMORY_BYTES = 200_000_000
"""A run that is kept in memory widens its stride until its populations fit in this."""

LEAST_POPULATION, MOST_POPULATION = 2, 5000
"""Mating takes two, and most survivals compare every pair of members."""


def evolve(
    problem: Problem,
    algorithm: str | Algorithm = DEFAULT_TEACHER,
    *,
    evaluations: int,
    seed: int = 0,
    population: int | None = None,
    stride: int = 1,
    keep: Literal["populations", "summary", "final"] = "populations",
    store: str | Path | None = None,
    history: Sequence[Run | str | Path] | None = None,
    progress: bool = True,
) -> Run:
    """Run `algorithm` (a name, "module:factory" or a pymoo algorithm) for exactly `evaluations`.

    The run holds the first population, every `stride`-th and the last. With keep="summary" it holds
    the points that are scored: up to 100 of its non-dominated evaluations, or with "final" those of
    its last population. With `store` it is streamed to that path, and memory stays flat.
    `history` (runs, run stores and study folders) is for the algorithms that start from past runs.
    `population` defaults to an eighth of the budget, up to 100. Whatever ends the run early has
    the populations so far as its attribute `run`; with `store`, the last one.
    """
    require_count("evaluations", evaluations)
    if population is None:
        population = default_population(evaluations)
    _check(problem, seed, population, stride, keep)
    started, codec = time.perf_counter(), Codec.of(problem)
    named = isinstance(algorithm, str) and ":" not in algorithm
    if named:
        search = built_in(algorithm.lower(), problem, population, _runs(history, codec), seed)
    elif declared_variables(problem):
        raise EmodmError("for a problem with `vars`, evolve takes a built-in algorithm's name")
    else:
        search = users_own(algorithm, problem, population)
    population = getattr(search, "pop_size", None) or population
    if population > LEAST_DEFAULT_POPULATION:
        warn_of_blind_batch(evaluations, population, "population")
    if keep == "populations" and store is None:
        stride = max(stride, ceil(8 * codec.n_var * evaluations / MEMORY_BYTES))
    sampler = AlgorithmSampler(search, problem, evaluations, seed, unit_cube=named)
    evaluate = Evaluator(problem, codec, patience=max(population, SUSPICIOUS_FAILURES))
    batches = drive(
        sampler, evaluate, evaluations, evaluations, blank_failures=True, progress=progress
    )

    def described() -> dict[str, Any]:
        provenance = {
            "algorithm": algorithm if isinstance(algorithm, str) else type(algorithm).__name__,
            "problem": name_of(problem),
            "seed": int(seed),
            "population": int(population),
            "stride": int(stride),
            "checks": evaluate.checks,
            "seconds": time.perf_counter() - started,
        }
        return {"conditions": conditions_of(problem), "provenance": provenance}

    if keep == "summary":
        return _summary(batches, evaluate, evaluations, described, store)
    recorder = Recorder(sampler, codec, evaluations, population, 0 if keep == "final" else stride)
    return _populations(batches, evaluate, recorder, described, store)


def _summary(
    batches: Iterator[Batch],
    evaluate: Evaluator,
    budget: int,
    described: Callable[[], dict[str, Any]],
    store: str | Path | None,
) -> Run:
    """The same ledger as the samplers', so that one rule picks every method's points."""
    ledger = Ledger(evaluate.codec, budget, front_only=True)
    try:
        for told in batches:
            ledger.add(told.X, told.F, told.G)
        run = ledger.run(**described()).summary()
        if store is not None:
            from emodm.runs.store import save_run

            save_run(run, store)
    except BaseException as error:
        hand_over(error, ledger.cut_short(evaluate, **described()).summary())
        raise
    return run


def _populations(
    batches: Iterator[Batch],
    evaluate: Evaluator,
    recorder: Recorder,
    described: Callable[[], dict[str, Any]],
    store: str | Path | None,
) -> Run:
    codec = evaluate.codec
    record: Record = "populations" if recorder.stride else "summary"

    def fields() -> dict[str, Any]:
        spent = evaluate.latest.spent
        return {"evaluations": spent, "checkpoints": recorder.checkpoints, **described()}

    kept: list[tuple[Array, Array, Array, int]] = []

    def gathered() -> Run:
        X, F, G, generations = zip(*kept, strict=True)
        step = np.repeat(generations, [len(rows) for rows in F])
        return Run(codec, np.vstack(X), np.vstack(F), np.vstack(G), step, record=record, **fields())

    try:
        if store is None:
            for rows in recorder.populations(batches):
                kept.append(rows)  # one by one, so that an exception leaves those so far
            return gathered()
        from emodm.runs.store import RunWriter, load_run

        with RunWriter(store, codec, record) as writer:
            for rows in recorder.populations(batches):
                writer.append(*rows)
            writer.finish(**fields())
    except BaseException as error:
        if (present := recorder.present()) is None:
            hand_over(error, Ledger(codec, recorder.budget).cut_short(evaluate))
        else:
            kept[:] = [*(rows for rows in kept if rows[3] < present[3]), present]
            counted = evaluate.latest.spent - evaluate.unconfirmed
            hand_over(error, replace(gathered(), evaluations=counted))
        raise
    return load_run(store)


def _runs(history: Sequence[Run | str | Path] | None, codec: Codec) -> list[Run]:
    if not history:
        return []
    from emodm.study.past_runs import open_runs

    runs = open_runs(history)
    for run in runs:
        require_same_units(run.codec, codec)
    return runs


def _check(problem: object, seed: int, population: int, stride: int, keep: str) -> None:
    if not hasattr(problem, "n_var"):
        raise EmodmError(f"{problem!r} is no pymoo Problem; get_problem builds one from a name")
    require_whole("population", population, LEAST_POPULATION, MOST_POPULATION)
    require_count("stride", stride)
    require_seed(seed)
    if keep not in (kinds := ("populations", "summary", "final")):
        raise EmodmError(unknown("keep", keep, kinds))
