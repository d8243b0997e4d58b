"""One guided batch, from top to bottom."""

import numpy as np

from emodm.arrays import Array, Indices
from emodm.samplers.guided.acquisition import extremes, optimise_acquisition
from emodm.samplers.guided.allocation import Source, allocate
from emodm.samplers.guided.exploration import Screen, step_size
from emodm.samplers.guided.fitting import Fitter
from emodm.samplers.guided.observations import Observations
from emodm.samplers.guided.pool import denoise
from emodm.samplers.guided.scalarisation import front_of
from emodm.samplers.guided.selection import select_batch
from emodm.samplers.guided.training_set import training_set
from emodm.samplers.guided.trust_region import LocalSearch
from emodm.samplers.guided.variation import offspring


def propose(
    n: int,
    observations: Observations,
    sources: Indices,
    fitter: Fitter,
    level: float,
    guidance: bool,
    rng: np.random.Generator,
) -> tuple[Array, Indices]:
    """At most n designs, and the source of each. `level` sets how far they explore."""
    # Normalise the observations, and fit the Gaussian processes.
    data, history = training_set(observations, sources), fitter.history
    posterior, geometry = fitter.fit(data, observations)
    evaluated, error, twin = denoise(data, posterior, observations)

    # Generate candidates, by optimising scalarisations of the posterior in trust regions.
    elite, search = evaluated.elite(rng), LocalSearch(posterior, geometry, error, guidance)
    pool = optimise_acquisition(n, evaluated, elite, search, history, rng)
    ends = extremes(n - len(twin), evaluated, pool, rng)

    # Select those that most improve the predicted front, on which pending designs count too.
    normalise, trust = pool.normalisation, history.trust if history else None
    places = n - len(twin) - len(ends)
    counts = allocate(places, normalise(data.every_outcome), data.sources, trust, error, rng)
    front = front_of(normalise(evaluated.joined(observations.pending(), posterior).Y))
    new = len(data.U) + np.flatnonzero(observations.novel(pool.U[len(data.U) :]))
    Z = normalise(pool.Y[new])
    chosen = select_batch(Z, pool.feasibility[new], front, counts[Source.GUIDED])

    # Explore: perturb the choice, and add what history and plain variation have earned.
    screen = Screen(posterior, geometry, normalise, front_of(np.vstack([front, Z[chosen]])))
    U = pool.U[new[chosen]]
    step = step_size(level, U, evaluated, (data.Y - evaluated.Y)[:, :-1] / normalise.span)
    past = history.expected(counts[Source.HISTORY], rng) if history else U[:0]
    children = offspring(counts[Source.VARIATION], data.U, normalise(data.Y), geometry, rng)
    parts = (
        np.vstack([twin, screen.explore(np.vstack([U, ends]), step, elite, rng)]),
        screen.explore(past, step, elite, rng),
        screen.most_promising(children, observations.novel),
    )
    return np.vstack(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts])
