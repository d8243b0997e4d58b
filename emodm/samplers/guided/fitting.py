"""Fitting the posterior's processes, each from where its last fit ended."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from emodm.arrays import Array, Indices, Mask
from emodm.gp.folds import unfolded
from emodm.gp.kernel import Kernel, Structure
from emodm.gp.process import GaussianProcess, PriorMeans
from emodm.samplers.guided.attention import Attention
from emodm.samplers.guided.geometry import Geometry
from emodm.samplers.guided.history import History
from emodm.samplers.guided.observations import Observations
from emodm.samplers.guided.posterior import TOLERATED_RISK, Height, Posterior, shown_shares
from emodm.samplers.guided.scalarisation import polar
from emodm.samplers.guided.subspace import Subspace, descriptions, standardised
from emodm.samplers.guided.training_set import TrainingSet
from emodm.samplers.guided.window import ALL_WATCHED, Window
from emodm.space.codec import Codec
from emodm.space.conditions import Conditions
from emodm.space.modes import Modes

State = dict[str, NDArray[Any]]

OWN_PROCESSES = 6
"""So few constraints have hyperparameters of their own. More share theirs."""

WORST = 6
"""Of many constraints, those are modelled that were once among so many worst of a design."""

FIRST_ROUNDS = 3
"""Of fitting and revising the attention, before the first batch. Later batches take one."""

HARD_TO_PREDICT = 0.01
"""The held-out error in height from which a model of the height is tried."""

CLEARLY_BETTER, RETRY = 0.8, 1.25
"""That model is used if it brings the error down to this share. If not, it is tried again once the
results have grown by this factor."""

SPREAD_ATTENTION = 0.02
"""So much goes evenly to all variables, so that none is ruled out for good."""

FAILED_ROWS, SUCCESSFUL_ROWS = 200, 400
"""The latest of each, from which the risk of failure is learned."""

TYPICAL_ROWS = 50
"""Roughness is measured at the mean of so many best designs."""

DIRECTIONS = 8
"""So many leading directions of the history's subspace are features too. More cost accuracy."""

MANY_VARIABLES = 150
"""A direct search of fewer needs no help from the conditions."""


@dataclass(frozen=True)
class Fitted:
    process: GaussianProcess
    window: Window
    attention: Attention
    modes: Modes
    past: PriorMeans | None  # of every objective and constraint


@dataclass(frozen=True)
class Fitter:
    """It reads its starting point from `state`, and leaves the next one there.

    `history` gives past surrogates, and directions in which good designs differ. Without
    `unfold`, every modelled constraint is one output, in its own values.
    """

    codec: Codec
    history: History | None = None
    conditions: Conditions = field(default_factory=dict)
    attention: bool = True
    device: str = "cpu"
    state: State = field(default_factory=dict)
    unfold: bool = True

    @cached_property
    def descriptions(self) -> Array:
        return descriptions(self.codec, self.conditions)

    @cached_property
    def subspace(self) -> Subspace | None:
        """The history's, or else that of the conditions if the variables are too many to learn."""
        if self.history:
            return self.history.subspace
        if self.codec.n_var < MANY_VARIABLES or len(self.descriptions) < 2:
            return None
        return Subspace.of(np.zeros((1, self.codec.n_var)), standardised(self.descriptions))

    @cached_property
    def _directions(self) -> Array:
        """The level, the subspace's leading directions and the conditions are features too."""
        if not self.subspace:
            return self.descriptions[:0]
        level = np.full(self.codec.n_var, self.codec.n_var**-0.5)
        leading = self.subspace.directions[: DIRECTIONS if self.history else 0]
        return np.vstack([level, leading, self.descriptions])

    @property
    def _spanned(self) -> Array:
        """A window shows a design's exact place along these."""
        more = self.subspace.directions if self.subspace else self._directions
        return np.vstack([self._directions, more])

    def outputs(self, U: Array, values: Array, remoteness: Array) -> Fitted:
        """A process for each column of `values`."""
        taught = np.array([self.history is not None, len(self._directions)])
        if (self.state.get("taught", taught) != taught).any():  # The features have changed.
            for name in ("theta", "height", "constraints", "failure"):
                self.state.pop(name, None)
        self.state["taught"] = taught
        revised, theta = self._attention(U, values), self.state.get("theta")
        for _ in range(FIRST_ROUNDS if theta is None else 1):
            attention, modes = revised, Modes.of(self.codec, revised.apart)
            window = Window.of(self.codec, attention.attended, modes, self._spanned)
            kernel = self._kernel(window, attention, modes)
            past = self.history.surrogates(window.cells) if self.history else None
            means = _of_outputs(past, np.arange(values.shape[1]))
            process = GaussianProcess(window(U), values, remoteness, kernel, theta, means)
            revised, theta = attention.revised(process, U)
            self.state.update(attended=revised.attended, apart=revised.apart, theta=theta)
        return Fitted(process, window, attention, modes, past)

    def fit(self, data: TrainingSet, observations: Observations) -> tuple[Posterior, Geometry]:
        codec, few = self.codec, data.G.shape[1] <= OWN_PROCESSES
        values = np.hstack([data.F, data.G]) if few else data.F
        fitted = self.outputs(data.U, values, data.remoteness)
        outputs, window, modes = fitted.process, fitted.window, fitted.modes
        height = self._height(data, fitted)
        modelled: Indices = np.flatnonzero(few | _critical(data.G))
        constraints = []
        if not few and len(modelled):
            process, modelled = self._many_constraints(data, fitted, modelled)
            constraints.append(process)
        units = data.constraint_units[modelled]
        if not observations.succeeded.all():
            constraints.append(self._failure(observations, window, outputs.kernel))
            units = np.append(units, 1.0)
        posterior = Posterior(
            outputs, tuple(constraints), units, height, window, codec.n_obj, modelled
        )

        weights = fitted.attention.weights(outputs) + SPREAD_ATTENTION / codec.n_var
        weights[codec.categorical] = weights.max()  # No gradient can change these.
        weights = weights * ~codec.fixed + 1e-100
        typical = data.U[np.argsort(data.remoteness)[:TYPICAL_ROWS]].mean(0)
        roughness = posterior.roughness(typical, modes)
        return posterior, Geometry(codec, modes, weights / weights.sum(), roughness)

    def _many_constraints(
        self, data: TrainingSet, fitted: Fitted, modelled: Indices
    ) -> tuple[GaussianProcess, Indices]:
        """One process for them all, and the constraint that each of its outputs stands for."""
        U, G = fitted.window(data.U), data.G[:, modelled]
        if self.unfold:
            G, columns = unfolded(U, G, int(data.remoteness.argmin()))
            modelled = modelled[columns]
        kernel = self._kernel(fitted.window, fitted.attention, fitted.modes, waves=False)
        means = _of_outputs(fitted.past, self.codec.n_obj + modelled)
        options = {"prior_means": means, "shared": True}
        return self._fit("constraints", U, G, data.remoteness, kernel, **options), modelled

    def _fit(
        self, name: str, U: Array, values: Array, remoteness: Array, kernel: Kernel, **options: Any
    ) -> GaussianProcess:
        process = GaussianProcess(U, values, remoteness, kernel, self.state.get(name), **options)
        self.state[name] = process.theta
        return process

    def _attention(self, U: Array, values: Array) -> Attention:
        if "attended" in self.state:
            return Attention(self.state["attended"], self.state["apart"])
        if not self.attention:
            return Attention.none(self.codec.n_var)
        anchors = np.zeros(0, dtype=int) if self.history is None else self.history.anchors
        return Attention.first(U, values, self.codec, anchors)

    def _kernel(
        self, window: Window, attention: Attention, modes: Modes, extra: int = 0, waves: bool = True
    ) -> Kernel:
        codec, modes = self.codec, modes.on(window.cells)
        structure = Structure(
            np.searchsorted(window.cells, attention.attended),
            modes.shapes,
            modes.order,
            modes.covered,
            window.weights(self._directions),
            np.where(codec.categorical, codec.upper + 1, 0).astype(int)[window.cells],
            width=min(codec.n_var, ALL_WATCHED),  # It must stay the same when attention moves.
        )
        return Kernel(structure, torch.device(self.device), extra, waves)

    def _height(self, data: TrainingSet, fitted: Fitted) -> Height | None:
        m = self.codec.n_obj
        shares, height = polar(data.normalisation.scale(data.F))

        def error(predicted: Array) -> float:
            errors = np.abs(np.log(predicted.clip(1e-3) / height))
            return float(errors[data.remoteness < 0.5].mean())

        direct = error(polar(data.normalisation.scale(fitted.process.leave_one_out()[:, :m]))[1])
        results = len(data.every_outcome)
        if m == 1 or direct < HARD_TO_PREDICT or results < self.state.get("retry", 0):
            return None
        kernel = self._kernel(fitted.window, fitted.attention, fitted.modes, shown_shares(m))
        inputs = np.hstack([fitted.window(data.U), shares[:, : shown_shares(m)]])
        model = self._fit("height", inputs, height, data.remoteness, kernel)
        if error(model.leave_one_out()) < CLEARLY_BETTER * direct:
            return Height(model, data.normalisation)
        self.state["retry"] = np.array(RETRY * results)
        return None

    def _failure(
        self, observations: Observations, window: Window, kernel: Kernel
    ) -> GaussianProcess:
        """A regression of failure (1) and success (0), less the tolerated risk."""
        failed = ~observations.succeeded
        failures, successes = np.flatnonzero(failed), np.flatnonzero(~failed)
        rows = np.r_[failures[-FAILED_ROWS:], successes[-SUCCESSFUL_ROWS:]]
        U, risk = window(observations.designs(rows)), failed[rows, None] - TOLERATED_RISK
        return self._fit("failure", U, risk, np.zeros(len(U)), kernel, warp=False)


def _of_outputs(means: PriorMeans | None, outputs: Indices) -> PriorMeans | None:
    return None if means is None else lambda U: means(U)[outputs]


def _critical(G: Array) -> Mask:
    """The constraints that were once among a design's worst, and may reach their limit."""
    worst = np.argsort(-G / G.std(axis=0).clip(1e-12), axis=1)[:, :WORST]
    within_reach: Mask = G.max(axis=0) + np.ptp(G, axis=0) > 0
    return within_reach & np.isin(np.arange(G.shape[1]), worst)
