"""From a name, a `module:factory` or a pymoo algorithm to an algorithm that is ready to set up."""

from collections.abc import Callable, Mapping, Sequence
from inspect import signature

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.problem import Problem

from emodm.errors import EmodmError, unknown
from emodm.evolution import genetic
from emodm.evolution.ansga2 import ANSGA2
from emodm.evolution.blind import DiagonalSearch, RandomSearch
from emodm.evolution.history import solution_bank, starting_points
from emodm.evolution.moead import FastMOEAD
from emodm.evolution.names import ALGORITHMS, DEFAULT_TEACHER, NEEDS_HISTORY, missing_library
from emodm.evolution.paes import PAES
from emodm.evolution.reduced_basis import ReducedBasis
from emodm.evolution.swarms import LMOCSO, OMOPSO, SMPSO
from emodm.evolution.teacher.algorithm import Decomposed
from emodm.problems.factories import load_factory
from emodm.runs.run import Run
from emodm.space.codec import Codec

_FROM_SIZE: dict[str, Callable[[int], Algorithm]] = {
    DEFAULT_TEACHER: Decomposed,
    "nsga2": genetic.nsga2,
    "moead": FastMOEAD,
    "smsemoa": genetic.smsemoa,
    "spea2": genetic.spea2,
    "paes": PAES,
    "omopso": OMOPSO,
    "smpso": SMPSO,
    "ansga2": ANSGA2,
    "lmocso": LMOCSO,
    "random": RandomSearch,
    "diagonal": DiagonalSearch,
}


def built_in(
    name: str, problem: Problem, population: int, history: Sequence[Run], seed: int
) -> Algorithm:
    """The algorithm of that name. It expects to search the unit cube."""
    if name not in ALGORITHMS:
        raise EmodmError(unknown("algorithm", name, ALGORITHMS))
    if name in NEEDS_HISTORY:
        return _warm(name, Codec.of(problem), population, history, seed)
    if name in _FROM_SIZE:
        return _FROM_SIZE[name](population)
    if advice := missing_library(name):
        raise EmodmError(advice)
    # These load torch or Optuna, which take seconds.
    if name == "trust_region":
        from emodm.evolution.trust_region import TrustRegion

        return TrustRegion(population)
    if name == "qlognehvi":
        from emodm.evolution.qlognehvi import QLogNEHVI

        return QLogNEHVI(population)
    from emodm.evolution.optuna_peers import OptunaSearch

    return OptunaSearch(name.removeprefix("optuna_"), population)


def users_own(
    given: object, problem: Problem, population: int, options: Mapping[str, object] = {}
) -> Algorithm:
    """A factory gets `options`, and `problem`, `population` and `pop_size` if it takes them."""
    algorithm = given
    if isinstance(given, str):
        factory = load_factory(given)
        offered = {"problem": problem, "population": population, "pop_size": population}
        wanted = {key: offered[key] for key in signature(factory).parameters if key in offered}
        try:
            signature(factory).bind(**(wanted := wanted | dict(options)))
        except TypeError as error:
            raise EmodmError(
                f"{given} is given only {', '.join([*offered, *options])}: {error}"
            ) from None
        algorithm = factory(**wanted)
    if not isinstance(algorithm, Algorithm):
        raise EmodmError(f"{given!r} gives no pymoo Algorithm, such as NSGA2(pop_size=100)")
    if algorithm.is_initialized:
        raise EmodmError(f"this {type(algorithm).__name__} has already run; make a new one")
    return algorithm


def _warm(name: str, codec: Codec, population: int, history: Sequence[Run], seed: int) -> Algorithm:
    if not history:
        raise EmodmError(f"{name} starts from past runs: pass them as history")
    rng = np.random.default_rng([seed, 1])
    bank = solution_bank(history, codec, rng)
    if name == "warm_nsga2":
        return genetic.nsga2(population, sampling=starting_points(bank, population, rng))
    return ReducedBasis(bank, "pca" if name.endswith("pca") else "cosine", population)
