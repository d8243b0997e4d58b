"""A problem file as a whole, and what follows from it. This module does not load pymoo."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from emodm.arrays import Array, Mask
from emodm.errors import EmodmError
from emodm.simulation.spec import SimulatorSpec
from emodm.space.codec import Codec, Objective
from emodm.space.conditions import Condition, as_conditions
from emodm.study.problem_conditions import Value, change_in, why_unfit, with_files_read
from emodm.study.problem_fields import (
    MAX_VARIABLES,
    BudgetSpec,
    ConstraintSpec,
    Entry,
    Label,
    Limit,
    Names,
    ObjectiveSpec,
    VariableSpec,
)
from emodm.study.wording import brief
from emodm.text import name_key

ID = "id"
"""The column by which the rows of a table are matched to designs."""

ProblemSource = str | Path | Mapping[str, Any]


class ProblemSpec(Entry):
    """Outputs are held as Y [n, outputs]: as declared, objectives first, then constraints."""

    variables: dict[str, VariableSpec] = Field(min_length=1)
    objectives: dict[str, ObjectiveSpec] = Field(min_length=1)
    constraints: dict[str, ConstraintSpec] = Field(default_factory=dict)
    input_constraints: Names = ()
    conditions: dict[str, Value] = Field(default_factory=dict)
    simulator: SimulatorSpec | None = None
    budget: BudgetSpec = BudgetSpec()
    seed: int = Field(0, ge=0, lt=2**32)

    @field_validator("constraints", "conditions", mode="before")
    @classmethod
    def _empty_section(cls, section: Any) -> Any:
        return {} if section is None else section

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if self.codec.n_var > MAX_VARIABLES:
            raise ValueError(f"variables: {self.codec.n_var} is past the limit of {MAX_VARIABLES}")
        owners = {ID: "the id column"}
        for name, owner in self._names():
            if not (key := name_key(name)):
                raise ValueError(f"{owner}: the name is empty; give one")
            if (first := owners.setdefault(key, owner)) != owner:
                raise ValueError(f"{owner}: duplicate name, as {first} is {name!r}; rename one")
        return self

    @model_validator(mode="after")
    def _check_given(self) -> Self:
        for variable in self.codec.variables:
            for name in variable.given:
                if why := why_unfit(variable, name, self.conditions):
                    raise ValueError(f"variables.{variable.name}.given: {why}")
        return self

    def _names(self) -> Iterator[tuple[str, str]]:
        for variable in self.codec.variables:
            for name in (variable.name, *variable.columns):
                yield name, f"variables.{variable.name}"
        for name in self.outputs:
            yield name, f"{'objectives' if name in self.objectives else 'constraints'}.{name}"
        for name in self.conditions:
            yield name, f"conditions.{name}"

    @cached_property
    def name_keys(self) -> frozenset[str]:
        """The keys of all the names that the problem uses."""
        return frozenset([ID, *(name_key(name) for name, _ in self._names())])

    @cached_property
    def limits(self) -> tuple[Limit, ...]:
        return tuple(side for name, each in self.constraints.items() for side in each.sides(name))

    @cached_property
    def codec(self) -> Codec:
        given = {name for variable in self.variables.values() for name in variable.given}
        lists = {name for name, value in self.conditions.items() if isinstance(value, list)}
        return Codec(
            tuple(spec.variable(name) for name, spec in self.variables.items()),
            tuple(
                Objective(name, objective.goal == "maximize", objective.unit)
                for name, objective in self.objectives.items()
            ),
            tuple(limit.name for limit in self.limits),
            named=True,
            input_constraints=self.input_constraints,
            whole_problem=tuple(sorted(lists - given)),
        )

    @cached_property
    def condition_values(self) -> dict[str, Condition]:
        """The conditions as a run and a sampler take them, with lists as arrays."""
        return as_conditions(self.conditions)

    @cached_property
    def outputs(self) -> dict[str, tuple[float, float]]:
        """The plausible range of each output. An objective may be a constraint as well."""
        ranges: dict[str, tuple[float, float]] = {}
        for name, spec in [*self.objectives.items(), *self.constraints.items()]:
            ranges[name] = spec.plausible or ranges.get(name, (-math.inf, math.inf))
        return ranges

    @cached_property
    def units(self) -> dict[str, str]:
        """The unit of each variable, column and output that has one."""
        units: dict[str, str] = {}
        for variable in self.codec.variables:
            if unit := self.variables[variable.name].unit:
                units |= dict.fromkeys([variable.name, *variable.columns], unit)
        outputs = [*self.constraints.items(), *self.objectives.items()]
        return units | {name: spec.unit for name, spec in outputs if spec.unit}

    def label(self, name: str) -> str:
        """A name with its unit, as in `mass (kg)`."""
        return f"{name} ({self.units[name]})" if name in self.units else name

    def minimised(self, Y: Array) -> tuple[Array, Array]:
        """F and G of outputs. G has a column for each of the `limits`."""
        columns = [list(self.outputs).index(limit.output) for limit in self.limits]
        signs, values = np.reshape([(limit.sign, limit.value) for limit in self.limits], (-1, 2)).T
        return Y[:, : self.codec.n_obj] * self.codec.signs, signs * (Y[:, columns] - values)

    def broken(self, G: Array) -> dict[str, Mask]:
        """For each constrained output, the rows of G that break one of its limits."""
        owners = np.array([limit.output for limit in self.limits])
        unmet = ~(G <= 0)
        return {name: np.asarray(unmet[:, owners == name].any(axis=1)) for name in self.constraints}

    def simulator_input(self, x: Array) -> dict[str, Any]:
        """One design with the conditions, as the simulator reads them. A grid is a list of rows."""
        fields = {}
        for name, spec in self.variables.items():
            values = spec.declared(x[self.codec.slices[name]].tolist())
            fields[name] = np.array(values, dtype=object).reshape(spec.shape).tolist()
        return fields | self.conditions

    def with_choices(self, more: Mapping[str, Sequence[Label]]) -> ProblemSpec:
        """The problem with `more` choices after those that its variables have."""
        if not more:
            return self
        fields = self.model_dump(exclude_defaults=True)
        for name, choices in more.items():
            fields["variables"][name]["choices"] += tuple(choices)
        return ProblemSpec.model_validate(fields)

    def differences(self, new: ProblemSpec) -> dict[str, str]:
        """What `new` changes in the problem itself, by the key that changes."""
        old, now = (spec.model_dump(exclude={"simulator", "budget"}) for spec in (self, new))
        return dict(_differences(old, now, ""))


def problem_and_file(problem: ProblemSource) -> tuple[ProblemSpec, Path]:
    """A problem as a call's argument gives it, and the full path of its file."""
    if isinstance(problem, Mapping):
        return read_problem(problem), Path.cwd() / "problem"
    if not isinstance(problem, str | Path):
        raise EmodmError(
            f"problem must be a problem file, or a dict like one, not a {type(problem).__name__}; "
            "`minimize` takes functions and pymoo's problems"
        )
    source = Path(problem).expanduser()
    return read_problem(source), source.parent.resolve() / source.name


def read_problem(problem: ProblemSource) -> ProblemSpec:
    """The problem in a file, or in a mapping that counts as a file in the working folder."""
    from emodm.study.problem_checks import refuse_lost_spellings, require_workable
    from emodm.yaml_file import load_yaml, validate

    if isinstance(problem, Mapping):
        source, home, fields = "problem", Path(), _plain(problem)
    else:
        source, home = str(problem), Path(problem).parent
        fields = load_yaml(problem, lambda document: refuse_lost_spellings(document, source))
    fields = with_files_read(fields, home, source)
    require_workable(spec := validate(ProblemSpec, fields, source), source)
    return spec


def _plain(value: Any) -> Any:
    """Python's, NumPy's and pandas' values as those of a YAML file."""
    if isinstance(value, Mapping):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(inner) for inner in value]
    return np.asarray(value).tolist() if hasattr(value, "__array__") else value


def _differences(old: Any, new: Any, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            inner = f"{key}.{name}".lstrip(".")
            if name in old and name in new:
                yield from _differences(old[name], new[name], inner)
            else:
                yield inner, "removed" if name in old else "added"
    elif isinstance(old, list) and isinstance(new, list):
        if change := change_in(old, new):
            yield key, change
    elif old != new:
        yield key, f"was {_shown(old)}, is now {_shown(new)}"


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return brief(value)
    if isinstance(value, tuple) and value:
        return f"[{', '.join(map(_shown, value))}]"
    return "not set" if value in (None, "", ()) else str(value).removesuffix(".0")
