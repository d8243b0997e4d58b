"""Fitting the forecast's surrogates, each from where its last fit ended."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from emodm.arrays import Array
from emodm.diffusion.prior import Prior
from emodm.samplers.guided.evidence import Evidence
from emodm.samplers.guided.features import Features
from emodm.samplers.guided.focus import Focus
from emodm.samplers.guided.forecast import Forecast, Height, shown_shares
from emodm.samplers.guided.frame import Frame, polar
from emodm.samplers.guided.history import History
from emodm.samplers.guided.recall import recall
from emodm.samplers.guided.surrogate import Surrogate
from emodm.space.codec import Codec
from emodm.space.modes import Modes

State = dict[str, NDArray[Any]]

FIRST_ROUNDS = 3
"""Of fitting and refocusing, before the first batch. Later batches take one."""

HARD_TO_PREDICT = 0.01
"""The held-out error in height from which a model of the height is tried."""

CLEARLY_BETTER = 0.8
"""That model is used if it brings the error down to this share."""

SPREAD_ATTENTION = 0.02
"""So much goes evenly to all variables, so that none is ruled out for good."""

FAILED_ROWS, SUCCESSFUL_ROWS = 200, 400
"""The latest of each, from which the risk of failure is learned."""


@dataclass(frozen=True)
class Rows:
    U: Array
    F: Array
    G: Array
    remoteness: Array


@dataclass(frozen=True)
class Fitter:
    """It reads its starting point from `state`, and leaves the next one there.

    `prior` gives past response surfaces, and `history` the directions of past Pareto sets.
    """

    codec: Codec
    prior: Prior | None
    history: History | None
    attention: bool
    device: torch.device
    state: State

    def fit(
        self, rows: Rows, units: Array, frame: Frame, evidence: Evidence
    ) -> tuple[Forecast, Modes, Array]:
        """The forecast, the modes that it sees, and the attention on each variable."""
        codec, values = self.codec, np.hstack([rows.F, rows.G])
        taught = np.array(self.history is not None)
        if self.state.get("taught", taught) != taught:  # The features are no longer the same.
            for name in ("theta", "height", "failure"):
                self.state.pop(name, None)
        self.state["taught"] = taught
        revised, theta = self._focus(rows.U, values), self.state.get("theta")
        for _ in range(FIRST_ROUNDS if theta is None else 1):
            focus, modes = revised, Modes.of(codec, revised.apart)
            features = self._features(focus, modes)
            seen = rows.U[:, features.watched]
            outputs = Surrogate(seen, values, rows.remoteness, features, theta)
            revised, theta = focus.revised(outputs, rows.U)
            self.state.update(attended=revised.attended, apart=revised.apart, theta=theta)
        height = self._height(rows, outputs, frame, focus, modes)
        forecast = Forecast(outputs, codec.n_obj, units, height, self._failure(evidence, features))
        attention = (
            focus.weights(outputs) + SPREAD_ATTENTION / codec.n_var
        ) * ~codec.fixed + 1e-100
        return forecast, modes, attention / attention.sum()

    def _focus(self, U: Array, values: Array) -> Focus:
        if "attended" in self.state:
            return Focus(self.state["attended"], self.state["apart"])
        if not self.attention:
            return Focus.none(self.codec.n_var)
        anchors = np.zeros(0, dtype=int) if self.history is None else self.history.anchors
        return Focus.first(U, values, self.codec, anchors)

    def _features(self, focus: Focus, modes: Modes, extra: int = 0) -> Features:
        directions = self.history.axes[0] if self.history else None
        past = partial(recall, self.prior, self.codec, device=self.device) if self.prior else None
        return Features(focus.attended, modes, self.device, directions, past, extra)

    def _height(
        self, rows: Rows, outputs: Surrogate, frame: Frame, focus: Focus, modes: Modes
    ) -> Height | None:
        m = self.codec.n_obj
        shares, height = polar(frame.scale(rows.F))

        def error(predicted: Array) -> float:
            errors = np.abs(np.log(predicted.clip(1e-3) / height))
            return float(errors[rows.remoteness < 0.5].mean())

        direct = error(polar(frame.scale(outputs.held_out()[:, :m]))[1])
        if m == 1 or direct < HARD_TO_PREDICT:
            return None
        features = self._features(focus, modes, shown_shares(m))
        inputs = np.hstack([rows.U[:, features.watched], shares[:, : shown_shares(m)]])
        model = Surrogate(inputs, height, rows.remoteness, features, self.state.get("height"))
        self.state["height"] = model.theta
        return Height(model, frame) if error(model.held_out()) < CLEARLY_BETTER * direct else None

    def _failure(self, evidence: Evidence, features: Features) -> Surrogate | None:
        """A regression of failure (1) and success (0), once anything has failed."""
        failed = ~evidence.succeeded
        if not failed.any():
            return None
        failures, successes = np.flatnonzero(failed), np.flatnonzero(~failed)
        rows = np.r_[failures[-FAILED_ROWS:], successes[-SUCCESSFUL_ROWS:]]
        U, risk = evidence.designs(rows)[:, features.watched], failed[rows, None].astype(float)
        theta = self.state.get("failure")
        model = Surrogate(U, risk, np.zeros(len(U)), features, theta, warp=False)
        self.state["failure"] = model.theta
        return model
