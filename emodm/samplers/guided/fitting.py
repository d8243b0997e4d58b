"""Fitting the posterior's processes, each from where its last fit ended."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from emodm.arrays import Array, Indices, Mask
from emodm.diffusion.prior import Prior
from emodm.gp.folds import unfolded
from emodm.gp.kernel import Kernel, Structure
from emodm.gp.process import GaussianProcess
from emodm.samplers.guided.attention import Attention
from emodm.samplers.guided.geometry import Geometry
from emodm.samplers.guided.history import History
from emodm.samplers.guided.observations import Observations
from emodm.samplers.guided.past_surrogates import past_surrogates
from emodm.samplers.guided.posterior import TOLERATED_RISK, Height, Posterior, shown_shares
from emodm.samplers.guided.scalarisation import polar
from emodm.samplers.guided.training_set import TrainingSet
from emodm.space.codec import Codec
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

DIRECTIONS = 16
"""The leading directions of past Pareto sets are features too."""

ALL_WATCHED, WATCHED = 1000, 500
"""Beyond the first number of cells the fitted rows cannot tell their slopes apart, so a sample of
the second number serves as well, at a fraction of the time."""


@dataclass(frozen=True)
class Fitted:
    process: GaussianProcess
    watched: Indices  # the variables that it is shown
    attention: Attention
    modes: Modes


@dataclass(frozen=True)
class Fitter:
    """It reads its starting point from `state`, and leaves the next one there.

    `prior` gives past response surfaces, and `history` the directions of past Pareto sets.
    """

    codec: Codec
    prior: Prior | None = None
    history: History | None = None
    attention: bool = True
    device: str = "cpu"
    state: State = field(default_factory=dict)

    def outputs(self, U: Array, values: Array, remoteness: Array) -> Fitted:
        """A process for each column of `values`."""
        taught = np.array(self.history is not None)
        if self.state.get("taught", taught) != taught:  # The features are no longer the same.
            for name in ("theta", "height", "constraints", "failure"):
                self.state.pop(name, None)
        self.state["taught"] = taught
        revised, theta = self._attention(U, values), self.state.get("theta")
        for _ in range(FIRST_ROUNDS if theta is None else 1):
            attention, modes = revised, Modes.of(self.codec, revised.apart)
            watched, kernel = self._kernel(attention, modes)
            process = GaussianProcess(U[:, watched], values, remoteness, kernel, theta)
            revised, theta = attention.revised(process, U)
            self.state.update(attended=revised.attended, apart=revised.apart, theta=theta)
        return Fitted(process, watched, attention, modes)

    def fit(self, data: TrainingSet, observations: Observations) -> tuple[Posterior, Geometry]:
        codec, few = self.codec, data.G.shape[1] <= OWN_PROCESSES
        values = np.hstack([data.F, data.G]) if few else data.F
        fitted = self.outputs(data.U, values, data.remoteness)
        outputs, watched = fitted.process, fitted.watched
        attention, modes = fitted.attention, fitted.modes
        height = self._height(data, outputs, attention, modes)
        constraints, units = [], data.constraint_units[: None if few else 0]
        if not few and (critical := _critical(data.G)).any():
            U, kernel = data.U[:, watched], self._kernel(attention, modes, waves=False)[1]
            G, columns = unfolded(U, data.G[:, critical], int(data.remoteness.argmin()))
            constraints.append(self._fit("constraints", U, G, data.remoteness, kernel, shared=True))
            units = data.constraint_units[critical][columns]
        if not observations.succeeded.all():
            constraints.append(self._failure(observations, watched, outputs.kernel))
            units = np.append(units, 1.0)
        posterior = Posterior(outputs, tuple(constraints), units, height, watched, codec.n_obj)

        weights = attention.weights(outputs) + SPREAD_ATTENTION / codec.n_var
        weights[codec.categorical] = weights.max()  # No gradient can change these.
        weights = weights * ~codec.fixed + 1e-100
        roughness = posterior.roughness(
            data.U[np.argsort(data.remoteness)[:TYPICAL_ROWS]].mean(0), modes
        )
        self.state["roughness"] = np.array(roughness)
        axes = self.history.axes if self.history else None
        return posterior, Geometry(codec, modes, weights / weights.sum(), roughness, axes)

    def _fit(
        self, name: str, U: Array, values: Array, remoteness: Array, kernel: Kernel, **options: bool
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
        self, attention: Attention, modes: Modes, extra: int = 0, waves: bool = True
    ) -> tuple[Indices, Kernel]:
        watched, d = _watched(attention.attended, modes), self.codec.n_var
        modes = modes.on(watched)
        directions = modes.shapes[:0]
        if self.history:
            directions = self.history.axes[0][:DIRECTIONS, watched] * (d / len(watched)) ** 0.5
        structure = Structure(
            np.searchsorted(watched, attention.attended),
            modes.shapes,
            modes.order,
            modes.covered,
            directions,
            np.where(self.codec.categorical, self.codec.upper + 1, 0).astype(int)[watched],
            width=min(d, ALL_WATCHED),  # Unlike the number watched, it stays when attention moves.
        )
        device = torch.device(self.device)
        past = past_surrogates(self.prior, self.codec, watched, device) if self.prior else None
        return watched, Kernel(structure, device, past, extra, waves)

    def _height(
        self, data: TrainingSet, outputs: GaussianProcess, attention: Attention, modes: Modes
    ) -> Height | None:
        m = self.codec.n_obj
        shares, height = polar(data.normalisation.scale(data.F))

        def error(predicted: Array) -> float:
            errors = np.abs(np.log(predicted.clip(1e-3) / height))
            return float(errors[data.remoteness < 0.5].mean())

        direct = error(polar(data.normalisation.scale(outputs.leave_one_out()[:, :m]))[1])
        results = len(data.every_outcome)
        if m == 1 or direct < HARD_TO_PREDICT or results < self.state.get("retry", 0):
            return None
        watched, kernel = self._kernel(attention, modes, shown_shares(m))
        inputs = np.hstack([data.U[:, watched], shares[:, : shown_shares(m)]])
        model = self._fit("height", inputs, height, data.remoteness, kernel)
        if error(model.leave_one_out()) < CLEARLY_BETTER * direct:
            return Height(model, data.normalisation)
        self.state["retry"] = np.array(RETRY * results)
        return None

    def _failure(
        self, observations: Observations, watched: Indices, kernel: Kernel
    ) -> GaussianProcess:
        """A regression of failure (1) and success (0), less the tolerated risk."""
        failed = ~observations.succeeded
        failures, successes = np.flatnonzero(failed), np.flatnonzero(~failed)
        rows = np.r_[failures[-FAILED_ROWS:], successes[-SUCCESSFUL_ROWS:]]
        U, risk = observations.designs(rows)[:, watched], failed[rows, None] - TOLERATED_RISK
        return self._fit("failure", U, risk, np.zeros(len(U)), kernel, warp=False)


def _watched(attended: Indices, modes: Modes) -> Indices:
    """Of very long vectors, evenly spaced cells. The features are means, which these estimate."""
    cells = np.flatnonzero(modes.covered)
    if len(cells) > ALL_WATCHED:
        cells = cells[((np.arange(WATCHED) + 0.5) * len(cells) / WATCHED).astype(int)]
    return np.union1d(cells, np.r_[attended, np.flatnonzero(~modes.covered)])


def _critical(G: Array) -> Mask:
    """The constraints that were once among a design's worst, and may reach their limit."""
    worst = np.argsort(-G / G.std(axis=0).clip(1e-12), axis=1)[:, :WORST]
    within_reach: Mask = G.max(axis=0) + np.ptp(G, axis=0) > 0
    return within_reach & np.isin(np.arange(G.shape[1]), worst)
