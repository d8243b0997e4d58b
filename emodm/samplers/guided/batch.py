"""One guided batch. `propose` has its steps, from top to bottom."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from emodm.arrays import Array, Indices
from emodm.diffusion.evidence import Evidence
from emodm.samplers.guided.acquisition import candidates
from emodm.samplers.guided.allocation import Source, allocate
from emodm.samplers.guided.exploration import Schedule, Screen, Steps
from emodm.samplers.guided.fitting import Fitter
from emodm.samplers.guided.geometry import Geometry
from emodm.samplers.guided.history import History
from emodm.samplers.guided.observations import Observations
from emodm.samplers.guided.pool import Pool, denoise
from emodm.samplers.guided.posterior import Posterior
from emodm.samplers.guided.review import evidence
from emodm.samplers.guided.scalarisation import front_of
from emodm.samplers.guided.selection import select_batch
from emodm.samplers.guided.training_set import TrainingSet, training_set
from emodm.samplers.guided.trust_region import LocalSearch
from emodm.samplers.guided.variation import MOVES, offspring

WITH_HISTORY = (1.0, 6.0, 1.5)
"""The first odds of the direct search, of that in the subspace, and of unguided draws."""


@dataclass(frozen=True)
class Batch:
    """What every source of its n designs works from."""

    n: int
    observations: Observations
    data: TrainingSet
    fitter: Fitter
    posterior: Posterior
    geometry: Geometry
    evaluated: Pool
    known: Pool  # pending designs count as if they had turned out as predicted
    elite: Array
    rng: np.random.Generator

    @cached_property
    def evidence(self) -> Evidence:
        return evidence(self.data, self.posterior, self.fitter)

    def drawn(self, count: int, history: History) -> Array:
        """Unguided draws. Where the surrogate is poor, the network does better alone."""
        U = history.draw(count, self.rng, self.evidence)
        return history.nudged(U, 0.0, self.observations, self.rng)

    def searched(self, count: int, search: LocalSearch, schedule: Schedule) -> Array:
        data, evaluated, elite, rng = self.data, self.evaluated, self.elite, self.rng
        history, space = self.fitter.history, search.geometry

        # Generate candidates: by guided reverse diffusion, or by searching the posterior directly.
        past = (history, self.evidence) if history and space.subspace else None
        pool = candidates(count, count / self.n, evaluated, elite, search, past, rng)

        # Select those that most improve the predicted front.
        normalise = pool.normalisation
        new = len(data.U) + np.flatnonzero(self.observations.novel(pool.U[len(data.U) :]))
        Z, front = normalise(pool.Y[new]), front_of(normalise(self.known.Y))
        chosen = select_batch(Z, pool.feasibility[new], front, count)

        # Perturb some of them, to explore.
        screen = Screen(self.posterior, space, normalise, front_of(np.vstack([front, Z[chosen]])))
        U, noise = pool.U[new[chosen]], (data.Y - evaluated.Y)[:, :-1] / normalise.span
        steps = Steps.of(schedule, U, evaluated, noise, space.dimension)
        return screen.explore(U, steps, elite, rng)

    def varied(self, count: int, move: Source) -> Array:
        """Children of an evolutionary move, each the most promising of a few."""
        data, geometry, normalise = self.data, self.geometry, self.evaluated.normalisation
        children = offspring(move, count, data.U, normalise(data.Y), geometry, self.rng)
        screen = Screen(self.posterior, geometry, normalise, front_of(normalise(self.known.Y)))
        return screen.most_promising(children, self.observations.novel)


def propose(
    n: int,
    observations: Observations,
    sources: Indices,
    fitter: Fitter,
    schedule: Schedule,
    guidance: bool,
    rng: np.random.Generator,
) -> tuple[Array, Indices]:
    """At most n designs, and the source of each."""
    # Normalise the observations, and fit the Gaussian processes on past surrogates.
    data = training_set(observations, sources)
    fitter = replace(fitter, history=None) if data.misled else fitter
    history, subspace = fitter.history, fitter.subspace
    posterior, geometry = fitter.fit(data, observations)
    evaluated, error, twin = denoise(data, posterior, observations)
    known, elite = evaluated.joined(observations.pending(), posterior), evaluated.elite(rng)
    batch = Batch(n, observations, data, fitter, posterior, geometry, evaluated, known, elite, rng)

    # Share the places among the sources, by what each has gained.
    odds = np.array(WITH_HISTORY if history else (1.0, subspace is not None, 0.0))
    outcomes = known.normalisation(data.every_outcome)
    counts = allocate(n - len(twin), outcomes, data.sources, odds, rng)

    parts = [(twin, Source.DIRECT)]
    if history and counts[Source.DRAW]:
        parts.append((batch.drawn(counts[Source.DRAW], history), Source.DRAW))
    for source, space in ((Source.DIRECT, None), (Source.SUBSPACE, subspace)):
        if counts[source]:
            search = LocalSearch(posterior, replace(geometry, subspace=space), error, guidance)
            parts.append((batch.searched(counts[source], search, schedule), source))
    parts += [(batch.varied(counts[move], move), move) for move in MOVES if counts[move]]
    designs, origins = zip(*parts, strict=True)
    return np.vstack(designs), np.repeat(origins, list(map(len, designs)))
