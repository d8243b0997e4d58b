"""The prior as one problem sees it: in its variables, and given what it has answered so far."""

from functools import cached_property

import numpy as np

from emodm.arrays import Array, Indices
from emodm.diffusion.examples import EARLY_ROWS, answers
from emodm.diffusion.prior import Prior
from emodm.diffusion.task_weights import Conditions, TaskWeights, even_weights
from emodm.samplers.guided.observations import Observations
from emodm.space.codec import Codec
from emodm.space.conditions import per_problem
from emodm.space.initial_design import PROBES
from emodm.space.layout import anchor_columns, carry
from emodm.space.modes import principal_directions

AXES, AXES_ROWS = 48, 600
"""So many directions of past Pareto sets are found, from so many of their designs."""

FEWEST_PROBES = 24
"""Enough blind designs to notice that the history is of no use."""

DOUBT = 0.1
"""This share of the draws ignores the conditioning, however well it is trusted."""

REPLAYED = 0.5
"""Of those draws, this share are past solutions as they were. Where past problems are unrelated to
each other, one of them may match the new one exactly while every blend of them is poor."""

TEMPERATURES = (0.3, 1.7)
"""Drawn evenly and cut off at 1, so that half of the draws lean toward the prior mean."""


class History:
    def __init__(self, prior: Prior, codec: Codec, conditions: Conditions, network: bool) -> None:
        self._prior, self._codec = prior, codec
        self._conditions, self._network = per_problem(codec, conditions), network
        self._even = self._tasks = even_weights(len(prior.sets))
        self._answered = -1

    def condition(self, observations: Observations) -> None:
        """Condition on the answers to the probes, and on the problem's conditions."""
        rows = np.flatnonzero(observations.succeeded[:EARLY_ROWS])
        heard = answers(
            observations.designs(rows), observations.F[rows], self._codec, self._prior.layout
        )
        if self._network and (answered := int(np.isfinite(heard).sum())) != self._answered:
            self._tasks, self._answered = (
                self._prior.task_weights(heard, self._conditions),
                answered,
            )

    @property
    def probes(self) -> int:
        """How many probes are worth asking: more than there are past runs tell nothing new."""
        fingerprinted = int(np.isfinite(self._prior.answers).any(axis=(1, 2)).sum())
        return int(np.clip(fingerprinted * self._network, FEWEST_PROBES, PROBES))

    @property
    def trust(self) -> float:
        """The share of the differences between past problems that the conditioning explains."""
        return 1 - self._tasks.unexplained

    @property
    def anchors(self) -> Indices:
        d = self._codec.n_var
        return anchor_columns(self._prior.anchors, d, min(d, self._prior.layout.n_var))

    @cached_property
    def axes(self) -> tuple[Array, Array]:
        """The principal directions of past Pareto sets, [r, d], and the deviation along each."""
        stored = self._prior.stored(AXES_ROWS, np.random.default_rng(0))
        designs = np.nan_to_num(self._carry(stored))
        return principal_directions(designs - designs.mean(axis=0), AXES)

    def expected(self, n: int, rng: np.random.Generator) -> Array:
        """Up to n designs, evenly spread over the Pareto set that the network expects."""
        if not n or not self._network:
            return self.draw(n, rng) if n else np.empty((0, self._codec.n_var))
        designs = self._prior.expected(self._tasks)
        return self._arrive(designs[np.sort(rng.permutation(len(designs))[:n])], rng)

    def draw(self, n: int, rng: np.random.Generator) -> Array:
        """Designs that might be Pareto optimal. Some ignore the conditioning, in case it errs."""
        if not self._network:
            return self._arrive(self._prior.stored(n, rng), rng)
        prior, informed = self._prior, round(n * (1 - DOUBT) * self.trust)
        replayed = round((n - informed) * REPLAYED)

        def generated(tasks: TaskWeights, k: int) -> Array:
            temperature = rng.uniform(*TEMPERATURES, (k, 1)).clip(max=1)
            return prior.draw(tasks, rng.integers(len(prior.places), size=k), temperature, rng)

        parts = (
            generated(self._tasks, informed),
            generated(self._even, n - informed - replayed),
            prior.stored(replayed, rng),
        )
        return self._arrive(rng.permutation(np.vstack(parts)), rng)

    def _carry(self, U: Array) -> Array:
        return carry(U, self._prior.layout, self._codec, self._prior.anchors)

    def _arrive(self, U: Array, rng: np.random.Generator) -> Array:
        """Variables that no past run had are drawn uniformly."""
        U = self._carry(U)
        unknown = np.isnan(U)
        U[unknown] = rng.random(unknown.sum())
        return U.clip(0.0, 1.0)
