"""The guided sampler as an Optuna sampler."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from emodm.arrays import Array
from emodm.errors import require_count, require_seed
from emodm.samplers.budget import LARGEST_DEFAULT_BATCH
from emodm.samplers.guided.sampler import GuidedSampler
from emodm.samplers.methods import Method, Settings
from emodm.samplers.model import Model
from emodm.space.codec import Codec
from emodm.space.conditions import as_conditions

try:
    from optuna.distributions import BaseDistribution
    from optuna.samplers import BaseSampler, RandomSampler
    from optuna.study import Study
    from optuna.trial import FrozenTrial, TrialState
except ImportError:
    raise ImportError("emodm.OptunaSampler needs Optuna: pip install optuna") from None

from emodm.optimise.optuna_space import (
    PROPOSAL,
    Space,
    codec_of,
    designs_of,
    parameters_of,
    results_of,
    search_space,
)

SHORTEST_HORIZON, HORIZON = 50, 1.25
"""With no `n_trials`, the search is paced as if it would end at so many times the trials so far."""

BATCH_SHARE = 0.1
"""One fit serves this share of the trials so far, as so few more results would change it little."""

_PROPOSING = threading.Lock()
"""Optuna's threads take turns, so that each sees the others' designs. A sampler stays picklable."""


class OptunaSampler(BaseSampler):
    """For `optuna.create_study(sampler=emodm.OptunaSampler(seed=0))`.

    It reads everything from the study's storage, so it resumes, and workers share their results.
    Optuna does not tell a sampler the budget: `n_trials`, the study's total, lets it pace itself.
    """

    def __init__(
        self,
        model: Model | str | Path | None = None,
        *,
        seed: int | None = None,
        n_trials: int | None = None,
        constraints_func: Callable[[FrozenTrial], Sequence[float]] | None = None,
        conditions: Mapping[str, Any] | None = None,
        settings: Settings = None,
        device: str = "auto",
    ) -> None:
        if seed is not None:
            require_seed(seed)
        if n_trials is not None:
            require_count("n_trials", n_trials)
        self._method = Method.of("guided", model, settings, device)
        self._entropy, self._n_trials = np.random.SeedSequence(seed).entropy, n_trials
        self._constraints_func, self._conditions = constraints_func, as_conditions(conditions)
        self._subject: tuple[str, Codec] | None = None
        self._queue: Array = np.empty((0, 0))
        self._state: Any = None

    def reseed_rng(self) -> None:
        self._entropy = np.random.SeedSequence().entropy

    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        return search_space(_whole(study).get_trials(deepcopy=False))

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        if not search_space:
            return {}
        with _PROPOSING:
            if (design := self._next(_whole(study), trial, search_space)) is None:
                distributions = search_space.items()
                return {k: self.sample_independent(study, trial, k, d) for k, d in distributions}
            parameters = parameters_of(design, search_space)
            study._storage.set_trial_system_attr(trial._trial_id, PROPOSAL, parameters)
        return parameters

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        """A parameter's first value is random, and so is one whose range has changed."""
        random = RandomSampler(self._seed(trial.number, *param_name.encode()))
        return random.sample_independent(study, trial, param_name, param_distribution)

    def after_trial(
        self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
    ) -> None:
        if self._constraints_func is not None and state == TrialState.COMPLETE:
            limits = [float(limit) for limit in self._constraints_func(trial)]
            study._storage.set_trial_system_attr(trial._trial_id, "constraints", limits)

    def _next(self, study: Study, trial: FrozenTrial, space: Space) -> Array | None:
        """A design that no other trial has, or None if a discrete space has no more."""
        for attempt in range(3):  # Another process may take the same design during a fit.
            trials = [
                other
                for other in study.get_trials(deepcopy=False)
                if other.number != trial.number and (other.params or PROPOSAL in other.system_attrs)
            ]
            # Optuna's parameters have no order that an array could follow.
            codec = replace(codec_of(study, space, trials), whole_problem=tuple(self._conditions))
            if self._subject != (subject := (study.study_name, codec)):
                self._subject, self._queue, self._state = subject, np.empty((0, codec.n_var)), None
            X = designs_of(trials, space, codec)
            while len(self._queue):
                design, self._queue = self._queue[0], self._queue[1:]
                if not (design == X).all(axis=1).any():
                    return np.asarray(design)
            self._queue = self._batch(codec, X, trials, self._seed(trial.number, attempt))
            if not len(self._queue):
                break
        return None

    def _batch(self, codec: Codec, X: Array, trials: Sequence[FrozenTrial], seed: int) -> Array:
        n = len(trials)
        budget = self._n_trials or max(SHORTEST_HORIZON, int(HORIZON * n))
        sampler = self._method.sampler(codec, budget, seed, self._conditions, self._state)
        assert isinstance(sampler, GuidedSampler)
        U, over = codec.encode(X), np.array([t.state.is_finished() for t in trials], dtype=bool)
        # An enqueued value may lie where a log scale has no place for it.
        placed = np.isfinite(U).all(axis=1)
        F, G = results_of(trials, codec)
        sampler.tell(U[over & placed], F[over & placed], G[over & placed])
        sampler.hold(U[~over & placed])
        size = min(int(BATCH_SHARE * n), LARGEST_DEFAULT_BATCH, budget - n if budget > n else n)
        proposed = sampler.ask(max(size, 1))
        self._state = sampler.state
        return codec.decode(proposed)

    def _seed(self, *keys: int) -> int:
        return int(np.random.SeedSequence(self._entropy, spawn_key=keys).generate_state(1)[0])


def _whole(study: Study) -> Study:
    """Hyperband shows a sampler one bracket only, and each would repeat the others' designs."""
    return getattr(study, "_study", study)
