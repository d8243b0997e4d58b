"""A problem at one size, described so that a job can build it and a path can hash it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict

from emodm.errors import EmodmError
from emodm.pipeline.sources import conditions_digest, content_digest, simulator_files
from emodm.pipeline.versions import digest, version
from emodm.problems.factories import factory_source
from emodm.problems.registry import ALL_SIMULATORS, FAMILIES, get_problem
from emodm.space.codec import Codec

if TYPE_CHECKING:
    from pymoo.core.problem import Problem

SIZES = ("n_var", "n_obj")


class ProblemSpec(BaseModel):
    """`options` are those that build it. `source` is a hash of the user's files, if it has any."""

    model_config = ConfigDict(frozen=True)

    name: str
    label: str
    n_var: int
    n_obj: int
    options: dict[str, Any]
    source: str | None
    seconds: float

    @staticmethod
    def of(name: str, options: dict[str, Any], label: str | None, seconds: float) -> ProblemSpec:
        """Build the problem once, which finds its sizes and any option that it cannot take."""
        problem = _build(name, options)
        Codec.of(problem)  # refuses bounds and constraints that no method could work with
        for size in SIZES:
            if size in options and (actual := getattr(problem, size)) != options[size]:
                raise EmodmError(f"{name}: {size} is {actual}, not {options[size]}")
        return ProblemSpec(
            name=name,
            label=label or _label(name, options),
            n_var=problem.n_var,
            n_obj=problem.n_obj,
            options=options,
            source=_source(name, problem),
            seconds=seconds,
        )

    @property
    def identity(self) -> str:
        """Equal for two specs of one problem, however the config spelt them."""
        sizes = self.n_var, self.n_obj, self.options.get("k")
        code = version("problems"), is_file(self.name) and version("problem_files")
        return digest(code, self.kind, sizes)

    @property
    def kind(self) -> str:
        """Equal for one problem at any size: training on it would give the test away."""
        options = _unstated(self.name)
        options |= {key: value for key, value in self.options.items() if key not in (*SIZES, "k")}
        return digest("" if is_file(self.name) else self.name, options, self.source)

    @property
    def words(self) -> list[object]:
        """For file names. The label is left out, so that changing it reruns no optimiser."""
        return [_label(self.name, self.options), f"d{self.n_var}"]

    def build(self) -> Problem:
        problem = _build(self.name, self.options)
        if _source(self.name, problem) != self.source:
            raise EmodmError(f"{self.name} was edited after the pipeline started; start it again")
        return problem


def is_file(name: str) -> bool:
    return name.lower().endswith((".yaml", ".yml"))


def _build(name: str, options: dict[str, Any]) -> Problem:
    if not is_file(name):
        return get_problem(name, **options)
    from emodm.optimise.file_problem import load_problem

    if unusable := sorted(options.keys() - set(SIZES)):
        raise EmodmError(f"{name}: a problem file takes no {unusable[0]}; leave it out")
    return load_problem(name)


def _source(name: str, problem: Problem) -> str | None:
    if is_file(name):
        files = content_digest([problem.path, *simulator_files(problem)])
        return digest(files, conditions_digest(problem.conditions))
    return content_digest([factory_source(name)]) if ":" in name else None


def _unstated(name: str) -> dict[str, Any]:
    """What a built-in problem takes where the config says nothing."""
    if name in ALL_SIMULATORS:
        return {"size": ALL_SIMULATORS[name][0], "instance": 0}
    return {"instance": 0} if name in FAMILIES else {}


def _label(name: str, options: dict[str, Any]) -> str:
    label = Path(name).stem if is_file(name) else name.rpartition(":")[2]
    options = _unstated(name) | options
    if len(ALL_SIMULATORS.get(name, ())) > 1:
        label += f"-{options['size']}"
    if "instance" in options:
        label += f"#{options['instance']}"
    if "twin" in options:
        label += f"-{options['twin']}{options.get('twin_seed', '')}"
    return label
