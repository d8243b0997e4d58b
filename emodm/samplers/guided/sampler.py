"""The guided sampler: its initial design and its state."""

import logging
import zlib

import numpy as np
import torch

from emodm.arrays import Array, Indices, Mask
from emodm.device import computing
from emodm.diffusion.prior import Prior
from emodm.samplers.guided.allocation import Source
from emodm.samplers.guided.batch import propose
from emodm.samplers.guided.exploration import Schedule
from emodm.samplers.guided.fitting import Fitter, State
from emodm.samplers.guided.history import History
from emodm.samplers.guided.observations import Observations, key_of
from emodm.samplers.guided.settings import GuidedSettings
from emodm.space.codec import Codec
from emodm.space.conditions import Conditions
from emodm.space.initial_design import opening

logger = logging.getLogger(__name__)

DEFAULTS = GuidedSettings()

STATE_VERSION = 4
"""Raised when the hyperparameters change meaning. Those of another version are fitted anew."""

LARGEST_PORTION = 500
"""A guided batch is made in portions of at most this size, as a portion costs its size squared."""

NUDGED = 0.7
"""This share of the first draws take a step in the history's subspace. Some then make up for the
network's bias, and all show the surrogate its slopes."""

STAND_IN = 0.1
"""A design that takes the place of a repeat is first sought so near to the others."""

FEWEST_RESULTS = 4
"""No surrogate is fitted to fewer."""

OPENING_SIZES, OPENING_PARTS = (10, 100), 5
"""The opening has two designs for each variable, within these limits and a share of the budget.
That share is halved where a history knows the problem's conditions."""


class GuidedSampler:
    """Proposes designs on the unit cube, for a run of `budget` evaluations.

    What it proposes depends only on the seed, on the results and pending designs in the order
    given, and on `state`. So a new sampler that is given these continues where an old one stopped.
    `from_history` says which designs of the last batch came straight from the prior.
    """

    def __init__(
        self,
        codec: Codec,
        *,
        budget: int,
        seed: int,
        prior: Prior | None = None,
        conditions: Conditions | None = None,
        settings: GuidedSettings = DEFAULTS,
        device: str = "cpu",
        state: State | None = None,
    ) -> None:
        self._codec, self._budget, self._seed, self._settings = codec, budget, seed, settings
        self._observations, self._device = Observations(codec), device
        self._conditions = conditions = conditions or {}
        self._history = (
            History(prior, codec, conditions, settings.network, device) if prior else None
        )
        self.state: State = _usable(state or {}, codec)
        self.from_history: Mask = np.zeros(0, dtype=bool)

    def tell(self, U: Array, F: Array, G: Array) -> None:
        self._observations.add(U, F, G)

    def hold(self, U: Array) -> None:
        """Note designs that were handed out and have no result yet."""
        self._observations.hold(U)

    def hold_only(self, U: Array) -> None:
        """Forget all other designs that have no result yet, since none will come."""
        self._observations.hold_only(U)

    def ask(self, n: int) -> Array:
        """n new designs; fewer only when a discrete problem has no more."""
        portions: list[tuple[Array, Mask]] = []
        while not portions or (n > 0 and len(portions[-1][0])):
            with computing():
                portions.append(self._portion(n if self.opening else min(n, LARGEST_PORTION)))
            n -= len(portions[-1][0])
        U, self.from_history = map(np.concatenate, zip(*portions, strict=True))
        return np.asarray(U)

    def _portion(self, n: int) -> tuple[Array, Mask]:
        observations = self._observations
        rng = np.random.default_rng([self._seed, observations.spent])
        if self._history is not None:
            self._history.condition(observations)
        U, sources = self._initial_design(n, rng) if self.opening else self._guided(n, rng)
        U = self._codec.snap(U)
        novel = observations.novel(U)
        U, sources = U[novel], sources[novel]
        observations.hold(U)
        entries = np.array([list(map(key_of, U)), sources], dtype=np.int64).T
        self.state["sources"] = np.vstack([self.state["sources"], entries[sources != Source.BLIND]])
        U = np.vstack([U, self._stand_ins(n - len(U), U, rng)])
        taught = (Source.FIRST_DRAW, Source.SUBSPACE, Source.DRAW) if self._history else ()
        drawn = np.isin(sources, taught)
        return U, np.pad(drawn, (0, len(U) - len(drawn)))

    @property
    def opening(self) -> bool:
        """Whether the next designs belong to the initial design, which no result guides."""
        described = self._history is not None and self._history.tokens.described
        size = int(np.clip(2 * self._codec.n_var + 2, *OPENING_SIZES))
        size = min(size, self._budget // (OPENING_PARTS * (1 + described)))
        return bool(
            self._observations.spent < size or self._observations.succeeded.sum() < FEWEST_RESULTS
        )

    def _initial_design(self, n: int, rng: np.random.Generator) -> tuple[Array, Indices]:
        """Blind designs, and with a history its draws in between."""
        spent, history = self._observations.spent, self._history
        if history is None:
            return opening(self._codec, spent, n, rng), np.full(n, Source.BLIND)
        # Two blind designs in three are probes; this rate gets them into the largest opening.
        rate = 1.5 * history.probes / OPENING_SIZES[1]
        blind_before = np.floor(np.arange(spent, spent + n + 1) * rate + 0.5).astype(int)
        blind = np.diff(blind_before) > 0
        U = np.empty((n, self._codec.n_var))
        U[blind] = opening(self._codec, blind_before[0], int(blind.sum()), rng)
        drawn = history.draw(int((~blind).sum()), rng)
        U[~blind] = history.nudged(drawn, NUDGED, self._observations, rng)
        return U, np.where(blind, Source.BLIND, Source.FIRST_DRAW)

    def _guided(self, n: int, rng: np.random.Generator) -> tuple[Array, Indices]:
        observations, source_of = self._observations, dict(self.state["sources"].tolist())
        sources = np.array([source_of.get(key, Source.BLIND) for key in observations.keys])
        attention, codec = self._settings.attention, self._codec
        fitter = Fitter(codec, self._history, self._conditions, attention, self._device, self.state)
        left, guidance = self._budget - observations.spent - n, self._settings.guidance
        schedule = Schedule.at(left, n, self._budget)
        try:
            U, sources = propose(n, observations, sources, fitter, schedule, guidance, rng)
        except torch.linalg.LinAlgError as error:  # type: ignore[attr-defined]
            logger.warning("the surrogate's fit failed (%s), so this batch is unguided", error)
            self.state = _usable({"sources": self.state["sources"]}, self._codec)
            return observations.latest(0), sources[:0]
        finite = np.isfinite(U).all(axis=1)
        return U[finite], sources[finite]

    def _stand_ins(self, n: int, near: Array, rng: np.random.Generator) -> Array:
        """Designs in place of repeats: ever farther from the others, and in the end uniform."""
        observations, d = self._observations, self._codec.n_var
        near = near if len(near) else observations.latest(100)
        found: Array = np.empty((0, d))
        for spread in np.geomspace(STAND_IN, 100, 24):
            if len(found) == n:
                break
            # The wide draws are many, so that the last free designs of a small grid are found.
            U: Array = rng.random((4 * n + (min(observations.spent, 5000) if spread > 1 else 0), d))
            if spread < 1 and len(near):
                U = near[rng.integers(len(near), size=len(U))] + spread * (U - 0.5)
            else:
                U = self._codec.spread(U, rng)
            U = self._codec.snap(U)
            U = U[observations.novel(U)][: n - len(found)]
            observations.hold(U)
            found = np.vstack([found, U])
        return found


def _usable(state: State, codec: Codec) -> State:
    """The state, without the fit of another version or of a problem of another shape."""
    sizes = [STATE_VERSION, codec.n_obj, len(codec.constraints), *codec.fixed]
    sizes += [size for each in codec.variables for size in (*each.mesh, len(each.choices))]
    key = np.array(zlib.crc32(np.array(sizes, dtype=np.int64).tobytes()))
    if state.get("key") == key:
        return dict(state)
    return {"key": key, "sources": state.get("sources", np.zeros((0, 2), dtype=np.int64))}
