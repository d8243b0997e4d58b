"""The guided sampler: its initial design, its schedule of exploration, and its state."""

import logging
import zlib

import numpy as np
import torch
from scipy.spatial.distance import cdist

from emodm.arrays import Array, Indices, Mask
from emodm.device import computing
from emodm.diffusion.prior import Prior
from emodm.diffusion.task_weights import Conditions
from emodm.samplers.guided.allocation import Source
from emodm.samplers.guided.batch import propose
from emodm.samplers.guided.fitting import Fitter, State
from emodm.samplers.guided.history import History
from emodm.samplers.guided.observations import Observations, key_of
from emodm.samplers.guided.settings import GuidedSettings
from emodm.space.codec import Codec
from emodm.space.initial_design import opening

logger = logging.getLogger(__name__)

DEFAULTS = GuidedSettings()

STATE_VERSION = 3
"""Raised when the hyperparameters change meaning. Those of another version are fitted anew."""

LARGEST_PORTION = 500
"""A guided batch is made in portions of at most this size, as a portion costs its size squared."""

NEAR_COPY = 0.01
"""An initial design that is within this root mean square of another would teach nothing new."""

FEWEST_RESULTS = 4
"""No surrogate is fitted to fewer."""

OPENING_SIZES = (10, 100)
"""The opening has two designs for each variable, within these limits and a share of the budget."""

FIRST_STEP, LAST_STEP = 0.1, 0.015
"""The largest perturbation falls in a straight line between these as the budget is spent."""

CLOSING = 80
"""At most so many last designs, and a tenth of the budget, are not perturbed at all."""

OUTGROWN = 400
"""From so many results on, past Pareto sets are left out: their directions then cost more accuracy
than they add, whether they are related or not."""

UNORDERED = 0.5
"""Above this roughness, past response surfaces stay even then. A smooth problem has been learned
by then, and their errors would only blur it."""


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
        self._prior = prior
        self._history = History(prior, codec, conditions or {}, settings.network) if prior else None
        self.state: State = _usable(state or {}, codec)
        self.from_history: Mask = np.zeros(0, dtype=bool)

    def tell(self, U: Array, F: Array, G: Array) -> None:
        self._observations.add(U, F, G)

    def hold(self, U: Array) -> None:
        """Note designs that were handed out and have no result yet."""
        self._observations.hold(U)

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
        if self._history is not None and not self._outgrown:
            self._history.condition(observations)
        U, sources = self._initial_design(n, rng) if self.opening else self._guided(n, rng)
        U = self._codec.snap(U)
        novel = observations.novel(U)
        U, sources = U[novel], sources[novel]
        observations.hold(U)
        entries = np.array([list(map(key_of, U)), sources], dtype=np.int64).T
        self.state["sources"] = np.vstack([self.state["sources"], entries[sources != Source.BLIND]])
        U = np.vstack([U, self._stand_ins(n - len(U), U, rng)])
        drawn = np.isin(sources, (Source.FIRST_DRAW, Source.HISTORY))
        return U, np.pad(drawn, (0, len(U) - len(drawn)))

    @property
    def opening(self) -> bool:
        """Whether the next designs belong to the initial design, which no result guides."""
        size = int(np.clip(2 * self._codec.n_var + 2, *OPENING_SIZES))
        size = min(size, self._budget // (5 if self._history is None else 2))
        return bool(
            self._observations.spent < size or self._observations.succeeded.sum() < FEWEST_RESULTS
        )

    @property
    def _outgrown(self) -> bool:
        return bool(self._observations.succeeded.sum() >= OUTGROWN)

    def _initial_design(self, n: int, rng: np.random.Generator) -> tuple[Array, Indices]:
        """Blind designs, and with a history its draws in between."""
        spent, history = self._observations.spent, self._history
        if history is None:
            return opening(self._codec, spent, n, rng), np.full(n, Source.BLIND)
        # Two blind designs in three are probes; this rate gets them into the largest opening.
        rate = 1.5 * history.probes / OPENING_SIZES[1]
        blind_before = (np.arange(spent, spent + n + 1) * rate).astype(int)
        blind = np.diff(blind_before) > 0
        U = np.empty((n, self._codec.n_var))
        U[blind] = opening(self._codec, blind_before[0], int(blind.sum()), rng)
        U[~blind] = history.draw(int((~blind).sum()), rng)
        # A near copy moves a little toward another design, and is dropped if that is not enough.
        copies = np.flatnonzero(~blind)[~self._apart(self._codec.snap(U[~blind]))]
        away = rng.permutation(U)[: len(copies)] - U[copies]
        length = np.sqrt(np.square(away).mean(axis=1, keepdims=True)).clip(3 * NEAR_COPY)
        U[copies] += away / length * NEAR_COPY * rng.uniform(1, 3, (len(copies), 1))
        kept = blind.copy()
        kept[~blind] = self._apart(self._codec.snap(U[~blind]))
        return U[kept], np.where(blind, Source.BLIND, Source.FIRST_DRAW)[kept]

    def _apart(self, U: Array) -> Mask:
        """Which rows are no near copy of an earlier one, or of a known design."""
        observations, most = self._observations, LARGEST_PORTION
        known = np.vstack([U[:most], observations.latest(most), observations.pending(most)])
        near = cdist(U[:most], known) < NEAR_COPY * self._codec.n_var**0.5
        kept = ~near[:, len(near) :].any(axis=1)
        for i in range(len(near)):
            kept[i] &= not (near[i, :i] & kept[:i]).any()
        return np.pad(kept, (0, len(U) - len(kept)))

    def _guided(self, n: int, rng: np.random.Generator) -> tuple[Array, Indices]:
        observations, source_of = self._observations, dict(self.state["sources"].tolist())
        sources = np.array([source_of.get(key, Source.BLIND) for key in observations.keys])
        history = None if self._outgrown else self._history
        prior = self._prior if history or self.state.get("roughness", 0) > UNORDERED else None
        attention = self._settings.attention
        fitter = Fitter(self._codec, prior, history, attention, self._device, self.state)
        level, guidance = self._step(n), self._settings.guidance
        try:
            U, sources = propose(n, observations, sources, fitter, level, guidance, rng)
        except torch.linalg.LinAlgError as error:  # type: ignore[attr-defined]
            logger.warning("the surrogate's fit failed (%s), so this batch is unguided", error)
            self.state = _usable({"sources": self.state["sources"]}, self._codec)
            return observations.latest(0), sources[:0]
        finite = np.isfinite(U).all(axis=1)
        return U[finite], sources[finite]

    def _step(self, n: int) -> float:
        """A run that goes on beyond its budget stays at the last step."""
        left = self._budget - self._observations.spent - n
        if -n < left < min(self._budget / 10, CLOSING):
            return 0.0
        return LAST_STEP + (FIRST_STEP - LAST_STEP) * max(left, 0) / self._budget

    def _stand_ins(self, n: int, near: Array, rng: np.random.Generator) -> Array:
        """Designs in place of repeats: ever farther from the others, and in the end uniform."""
        observations, d = self._observations, self._codec.n_var
        near = near if len(near) else observations.latest(100)
        found: Array = np.empty((0, d))
        for spread in np.geomspace(10 * NEAR_COPY, 100, 24):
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
    sizes += [size for each in codec.variables for size in (each.width, len(each.choices))]
    key = np.array(zlib.crc32(np.array(sizes, dtype=np.int64).tobytes()))
    if state.get("key") == key:
        return dict(state)
    sources = np.array(state.get("sources", np.zeros((0, 2), dtype=np.int64)))
    sources[:, 1] = sources[:, 1].clip(max=max(Source))
    return {"key": key, "sources": sources}
