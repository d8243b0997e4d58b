"""The prior as one problem sees it: in its variables, and given what it has answered so far."""

from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from emodm.arrays import Array, Indices
from emodm.diffusion.evidence import Evidence
from emodm.diffusion.examples import EARLY_ROWS, answers
from emodm.diffusion.generation import Generator, Guide
from emodm.diffusion.prior import Prior
from emodm.diffusion.surrogates import past_surrogates
from emodm.diffusion.task_weights import even_weights
from emodm.gp.process import PriorMeans
from emodm.runs.fronts import spread_rows
from emodm.samplers.guided.observations import Observations
from emodm.samplers.guided.perturbation import log_uniform
from emodm.samplers.guided.subspace import Subspace, descriptions, standardised
from emodm.space.codec import Codec
from emodm.space.conditions import Conditions, per_problem
from emodm.space.initial_design import PROBES
from emodm.space.layout import anchor_columns

FEWEST_PROBES = (24, 6)
"""Without and with conditions that tell the problem from past ones. The latter are only enough to
notice that the history is of no use."""

REPLAYED = 0.25
"""This share of the draws are past solutions as they were, in case the network errs."""

TEMPERATURES = (-0.3, 1.5)
"""Drawn evenly, and cut off at 0 and 1. Cold draws are safer, and hot ones more varied."""

NUDGE, NEAR_COPY, COMPARED = (0.005, 0.05), 0.001, 300
"""As root mean squares: a nudge, and the distance within which a design only repeats one of so
many latest."""

SPANNING = (24, 150, 3)
"""The subspace is found from so many cold draws, past solutions, and places' hidden features."""


class History:
    """Without the `network`, its draws are stored solutions, all equally likely."""

    def __init__(
        self, prior: Prior, codec: Codec, conditions: Conditions, network: bool, device: str
    ) -> None:
        self.prior, self.codec, self.conditions = prior, codec, conditions
        self.tokens = tokens = prior.vocabulary.read(codec, conditions)
        self.generator = (
            Generator(prior, codec, tokens, device) if network and prior.denoiser else None
        )
        self._weighs, self._answered = network, -1
        self._even = self.weights = even_weights(len(prior.sets)).weights

    def condition(self, observations: Observations) -> None:
        """Weigh the past runs by the answers to the probes, and by the problem's conditions."""
        if not self._weighs:
            return
        rows = np.flatnonzero(observations.succeeded[:EARLY_ROWS])
        U, F = observations.designs(rows), observations.F[rows]
        heard = answers(U, F, self.codec, self.prior.layout)
        if (answered := int(np.isfinite(heard).sum())) != self._answered:
            scalars = per_problem(self.codec, self.conditions)
            self.weights, self._answered = self.prior.task_weights(heard, scalars).weights, answered

    @property
    def probes(self) -> int:
        """How many probes are worth asking: more than there are past runs tell nothing new."""
        if self.tokens.described:
            return FEWEST_PROBES[1]
        fingerprinted = int(np.isfinite(self.prior.answers).any(axis=(1, 2)).sum())
        return int(np.clip(fingerprinted * self._weighs, FEWEST_PROBES[0], PROBES))

    @property
    def anchors(self) -> Indices:
        d = self.codec.n_var
        return anchor_columns(self.prior.vocabulary.anchors, d, min(d, self.prior.layout.n_var))

    def surrogates(self, cells: Indices) -> PriorMeans | None:
        """Past surrogates as functions of these cells, if the cells mean anything to them."""
        prior, tokens = self.prior, self.tokens
        if prior.surrogates is None or not (tokens.matched.any() or prior.vocabulary.per_variable):
            return None
        return past_surrogates(prior.surrogates, prior.vocabulary, tokens, self.codec, cells)

    @cached_property
    def subspace(self) -> Subspace:
        """It does not depend on any result, so the surrogate's features keep their meaning."""
        rng, (draws, replays, places) = np.random.default_rng(0), SPANNING
        designs = [
            self.generate(np.zeros((draws, 1)), self._even, rng),
            self.replay(round(replays * self.tokens.matched.mean()), self._even, rng),
        ]
        if self.generator:
            at = self.prior.places[spread_rows(self.prior.places, places)]
            features = self.generator.features(at, self._even)
        else:
            features = standardised(descriptions(self.codec, self.conditions))
        return Subspace.of(np.nan_to_num(np.vstack(designs)), np.nan_to_num(features))

    def draw(
        self,
        n: int,
        rng: np.random.Generator,
        evidence: Evidence | None = None,
        guide: Guide | None = None,
    ) -> Array:
        """Designs that might be Pareto optimal. Variables that no past run had are uniform."""
        replayed = rng.binomial(n, REPLAYED * self.tokens.matched.mean())
        temperature = rng.uniform(*TEMPERATURES, (n - replayed, 1)).clip(0, 1)
        generated = self.generate(temperature, self.weights, rng, evidence, guide)
        U = np.vstack([generated, self.replay(replayed, self.weights, rng)])
        return rng.permutation(np.where(np.isnan(U), rng.random(U.shape), U).clip(0.0, 1.0))

    def nudged(
        self, U: Array, share: float, known: Observations, rng: np.random.Generator
    ) -> Array:
        """A share of the draws, and every near copy, take a small step. Values on a bound stay."""
        others, (n, d) = np.vstack([known.latest(COMPARED), known.pending(COMPARED)]), U.shape
        copies = (cdist(U, others) < NEAR_COPY * d**0.5).any(axis=1)
        sizes = log_uniform(*NUDGE, n, rng) * (copies | (rng.random(n) < share))[:, None]
        free = (U > 0) & (U < 1) & ~self.codec.categorical
        return np.asarray(U + sizes * self.subspace.steps(n, rng) * free)

    def generate(
        self,
        temperature: Array,
        weights: Array,
        rng: np.random.Generator,
        evidence: Evidence | None = None,
        guide: Guide | None = None,
    ) -> Array:
        """A design for each temperature, spread along the front. Unordered choices are replayed."""
        places = self.prior.spread_places(len(temperature), rng)
        replayed = self.prior.replay(places, weights, self.codec, rng)
        if self.generator is None or not len(places):
            return replayed
        drawn = self.generator.draw(places, weights, temperature, rng, evidence, guide)
        return np.where(self.codec.categorical, replayed, drawn)

    def replay(self, n: int, weights: Array, rng: np.random.Generator) -> Array:
        return self.prior.replay(self.prior.spread_places(n, rng), weights, self.codec, rng)
