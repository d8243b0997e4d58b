"""Optuna's distributions as variables, and its trials as designs and results."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.study import Study, StudyDirection
from optuna.trial import FrozenTrial, TrialState

from emodm.arrays import Array
from emodm.space.codec import Codec, Objective, Variable
from emodm.space.variable import choice_among, option_codes

Space = Mapping[str, BaseDistribution]

PROPOSAL = "emodm:proposal"
"""The system attribute with a trial's whole design, also the parameters that it never asks for."""

RECENT_RANGES = 10
"""A parameter's range spans so many of its latest, as it may follow another or have been edited."""


def search_space(trials: Sequence[FrozenTrial]) -> dict[str, BaseDistribution]:
    """Every parameter that any trial has asked for, so conditional ones too."""
    seen: dict[str, list[BaseDistribution]] = {}
    for trial in trials:
        for name, distribution in trial.distributions.items():
            seen.setdefault(name, []).append(distribution)
    spans = {name: _spanning(seen[name][-RECENT_RANGES:]) for name in sorted(seen)}
    return {name: span for name, span in spans.items() if not span.single()}


def _spanning(distributions: Sequence[Any]) -> BaseDistribution:
    last: BaseDistribution = distributions[-1]
    if not isinstance(last, FloatDistribution | IntDistribution):
        return last
    alike = [d for d in distributions if type(d) is type(last) and d.step == last.step]
    low, high = min(d.low for d in alike), max(d.high for d in alike)
    return type(last)(low, high, log=last.log and low > 0, step=last.step)  # type: ignore[arg-type]


def codec_of(study: Study, space: Space, trials: Sequence[FrozenTrial]) -> Codec:
    names = study.metric_names or [f"f{i + 1}" for i in range(len(study.directions))]
    maximized = [direction == StudyDirection.MAXIMIZE for direction in study.directions]
    complete = [trial for trial in trials if trial.state == TrialState.COMPLETE]
    return Codec(
        tuple(_variable(name, distribution) for name, distribution in space.items()),
        tuple(map(Objective, names, maximized)),
        tuple(sorted({name for trial in complete for name in trial.constraints})),
        named=True,
    )


def _variable(name: str, distribution: Any) -> Variable:
    if isinstance(distribution, CategoricalDistribution):
        return choice_among(name, distribution.choices)
    whole, step = isinstance(distribution, IntDistribution), distribution.step or 0
    low, high = distribution.low, distribution.high
    return Variable(name, low, high, log=distribution.log, integer=whole, step=step)


def designs_of(trials: Sequence[FrozenTrial], space: Space, codec: Codec) -> Array:
    """A parameter that a trial never asked for has its proposed value, or else the middle one."""
    X = np.tile(codec.decode(np.full(codec.n_var, 0.5)), (len(trials), 1))
    values = [t.system_attrs.get(PROPOSAL, {}) | t.params for t in trials]
    for column, (name, distribution) in enumerate(space.items()):
        rows = [row for row, known in enumerate(values) if name in known]
        cells = [values[row][name] for row in rows]
        if isinstance(distribution, CategoricalDistribution):
            codes = option_codes(distribution.choices)
            cells = [codes[int(distribution.to_internal_repr(cell))] for cell in cells]
        X[rows, column] = cells
    return X


def parameters_of(design: Array, space: Space) -> dict[str, Any]:
    parameters = {}
    for value, (name, distribution) in zip(design.tolist(), space.items(), strict=True):
        if isinstance(distribution, CategoricalDistribution):
            value = option_codes(distribution.choices).index(value)
        parameters[name] = distribution.to_external_repr(value)
    return parameters


def results_of(trials: Sequence[FrozenTrial], codec: Codec) -> tuple[Array, Array]:
    """F and G. A pruned trial is a failure too, and as in Optuna a missing constraint holds."""
    Y = np.full((len(trials), codec.n_obj + len(codec.constraints)), np.nan)
    for row, trial in enumerate(trials):
        if trial.state == TrialState.COMPLETE:
            limits = trial.constraints
            Y[row] = [*trial.values, *(limits.get(name, 0.0) for name in codec.constraints)]
    Y[~np.isfinite(Y).all(axis=1)] = np.nan
    return Y[:, : codec.n_obj] * codec.signs, Y[:, codec.n_obj :]
