"""Expanding an experiment into cases, and finding the dimensions that cannot work."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product

from emodm.errors import EmodmError
from emodm.pipeline.config import Experiment, Problems
from emodm.pipeline.config_values import Dimension
from emodm.pipeline.history import find_past_runs
from emodm.pipeline.jobs import PastRun
from emodm.pipeline.logs import cause
from emodm.pipeline.problem_spec import ProblemSpec


@dataclass(frozen=True)
class Case:
    """A test problem at one size, with the problems and runs that methods may learn from."""

    problem: ProblemSpec
    train: tuple[ProblemSpec, ...]
    history: tuple[PastRun, ...]
    train_n_var: int | None


@contextmanager
def at(place: str, separator: str = ": ") -> Iterator[None]:
    """Put the place in the config in front of any error's message, also from users' code."""
    try:
        yield
    except Exception as error:
        raise EmodmError(f"{place}{separator}{cause(error)}") from error


def cases(experiment: Experiment) -> list[Case]:
    found: dict[tuple[str, int | None], Case] = {}
    with at("history"):
        history = find_past_runs(experiment.history)
    for dimension in experiment.dimensions or [Dimension(None, None)]:
        transfers = dimension.train != dimension.test
        if transfers and not experiment.train:
            advice = f"; `history` has its own size, so write {dimension.test}" * bool(history)
            raise EmodmError(
                f"dimensions: {dimension.train}->{dimension.test} needs `train`{advice}"
            )
        for problem in problems(experiment, "test", dimension.test):
            # A test problem with a size of its own gets training problems of that size.
            size = dimension.train if transfers or not dimension.train else problem.n_var
            train = problems(experiment, "train", size)
            if problem.kind in {past.kind for past in train}:
                raise EmodmError(
                    f"train: {problem.label} is a test problem too; remove it, "
                    "or use the method {name: paper, variant: T}"
                )
            sizes = [past.n_var for past in train] or [past.n_var for past in history]
            size = size if size and train else max(sizes, default=None)
            found[problem.identity, size] = Case(problem, train, history, size)
    return list(found.values())


def problems(experiment: Experiment, key: str, n_var: int | None) -> tuple[ProblemSpec, ...]:
    """The experiment's `train` or `test` problems at a dimension, each once."""
    specs = []
    for index, entry in enumerate(getattr(experiment, key)):
        with at(f"{key}.{index}" + (f" at dimension {n_var}" if n_var and not entry.n_var else "")):
            specs += _expand(entry, n_var)
    return tuple({spec.identity: spec for spec in specs}.values())


def _expand(entry: Problems, n_var: int | None) -> list[ProblemSpec]:
    specs = []
    for name, size, instance in product(entry.name, entry.size or [None], entry.instance or [None]):
        given = {
            "n_var": entry.n_var or n_var,
            "n_obj": entry.n_obj,
            "k": entry.k,
            "instance": instance,
            "size": size,
            "twin": entry.twin,
            "twin_seed": entry.twin_seed or None,
        }
        options = entry.options | {key: value for key, value in given.items() if value is not None}
        specs.append(ProblemSpec.of(name, options, entry.label, entry.seconds))
    return specs
