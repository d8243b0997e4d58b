"""One guided batch, from top to bottom."""

from dataclasses import replace

import numpy as np

from emodm.arrays import Array, Indices
from emodm.samplers.guided.acquisition import candidates
from emodm.samplers.guided.allocation import Source, allocate
from emodm.samplers.guided.exploration import Schedule, Screen, Steps
from emodm.samplers.guided.fitting import Fitter
from emodm.samplers.guided.observations import Observations
from emodm.samplers.guided.pool import denoise
from emodm.samplers.guided.review import evidence
from emodm.samplers.guided.scalarisation import front_of
from emodm.samplers.guided.selection import select_batch
from emodm.samplers.guided.training_set import training_set
from emodm.samplers.guided.trust_region import LocalSearch
from emodm.samplers.guided.variation import MOVES, offspring

WITH_HISTORY = (1.0, 6.0, 1.5)
"""The first odds of the direct search, of that in the subspace, and of unguided draws."""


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
    odds = np.array(WITH_HISTORY if history else (1.0, subspace is not None, 0.0))
    outcomes = known.normalisation(data.every_outcome)
    counts = allocate(n - len(twin), outcomes, data.sources, odds, rng)

    # Where the surrogate is poor, the network does better alone, so it has places of its own.
    parts, found = [(twin, Source.DIRECT)], evidence(data, posterior, fitter) if history else None
    if history and counts[Source.DRAW]:
        drawn = history.draw(counts[Source.DRAW], rng, found)
        parts.append((history.nudged(drawn, 0.0, observations, rng), Source.DRAW))

    for source in filter(counts.__getitem__, (Source.DIRECT, Source.SUBSPACE)):
        # Generate candidates: by guided reverse diffusion, or by searching the posterior directly.
        space = replace(geometry, subspace=subspace if source == Source.SUBSPACE else None)
        search = LocalSearch(posterior, space, error, guidance)
        past = (history, found) if history and found and space.subspace else None
        pool = candidates(counts[source], counts[source] / n, evaluated, elite, search, past, rng)

        # Select those that most improve the predicted front, on which pending designs count too.
        normalise = pool.normalisation
        new = len(data.U) + np.flatnonzero(observations.novel(pool.U[len(data.U) :]))
        Z, front = normalise(pool.Y[new]), front_of(normalise(known.Y))
        chosen = select_batch(Z, pool.feasibility[new], front, counts[source])

        # Perturb some of them, to explore.
        screen = Screen(posterior, space, normalise, front_of(np.vstack([front, Z[chosen]])))
        U, noise = pool.U[new[chosen]], (data.Y - evaluated.Y)[:, :-1] / normalise.span
        steps = Steps.of(schedule, U, evaluated, noise, space.dimension)
        parts.append((screen.explore(U, steps, elite, rng), source))

    # Add the evolutionary moves that have earned a place.
    normalise = evaluated.normalisation
    screen = Screen(posterior, geometry, normalise, front_of(normalise(known.Y)))
    for source in filter(counts.__getitem__, MOVES):
        children = offspring(source, counts[source], data.U, normalise(data.Y), geometry, rng)
        parts.append((screen.most_promising(children, observations.novel), source))
    designs, origins = zip(*parts, strict=True)
    return np.vstack(designs), np.repeat(origins, list(map(len, designs)))
