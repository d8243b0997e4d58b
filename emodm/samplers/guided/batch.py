"""One guided batch, from top to bottom."""

import numpy as np

from emodm.arrays import Array, Indices
from emodm.samplers.guided import noise
from emodm.samplers.guided.acquisition import extremes, gap_fillers, optimise_acquisition
from emodm.samplers.guided.allocation import Source, shares
from emodm.samplers.guided.exploration import DRAWS, Screen, step_size
from emodm.samplers.guided.fitting import Fitter
from emodm.samplers.guided.gaps import TRIED
from emodm.samplers.guided.observations import Observations
from emodm.samplers.guided.pool import Pool
from emodm.samplers.guided.posterior import Posterior
from emodm.samplers.guided.scalarisation import front_of
from emodm.samplers.guided.selection import select_batch
from emodm.samplers.guided.training_set import LATEST_ROWS, TrainingSet, training_set
from emodm.samplers.guided.trust_region import LocalSearch
from emodm.samplers.guided.variation import MOVES, offspring
from emodm.space.codec import Codec

GAP_SHARE = 0.35
"""The share of the batch that goes to gaps when the front is all gaps."""

END_SHARE = 0.12
"""At most this share of the batch, and two designs for each objective, go to the front's ends."""

MOST_PENDING = 1000
"""The latest so many pending designs count as if they had turned out as predicted."""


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
    data, history = training_set(observations, sources, rng), fitter.history
    posterior, geometry = fitter.fit(data, observations)
    evaluated, error, twin = _denoised(data, posterior, observations, geometry.codec)
    n -= len(twin)

    elite, search = evaluated.elite(rng), LocalSearch(posterior, geometry, error, guidance)
    pool = optimise_acquisition(n, evaluated, elite, search, history, rng)
    aimed = gap_fillers(pool, elite, search, rng) if level else elite[:0]
    aimed = aimed[: rng.binomial(n, GAP_SHARE * len(aimed) / TRIED)]
    ends = extremes(rng.binomial(n - len(aimed), END_SHARE), evaluated, data.Y, search, rng)

    normalise, trust = pool.normalisation, history.trust if history else None
    odds = shares(normalise(data.every_outcome), data.sources, trust, error, rng)
    counts = rng.multinomial(n - len(aimed) - len(ends), odds)
    front = front_of(normalise(_with_pending(evaluated.Y, observations, posterior)))
    new = len(data.U) + np.flatnonzero(observations.novel(pool.U[len(data.U) :]))
    chosen = new[select_batch(normalise(pool.Y[new]), front, counts[Source.GUIDED])]

    hoped = Screen(posterior, normalise, front_of(np.vstack([front, normalise(pool.Y[chosen])])))
    step = step_size(level, (data.Y - evaluated.Y)[-LATEST_ROWS:, :-1] / normalise.span)
    guided = np.vstack([pool.U[chosen], aimed, ends])
    parts = {Source.GUIDED: np.vstack([hoped.explore(guided, step, elite, geometry, rng), twin])}
    if history and counts[Source.HISTORY]:
        expected = history.expected(counts[Source.HISTORY], rng)
        parts[Source.HISTORY] = hoped.explore(expected, step, elite, geometry, rng)
    for source in filter(counts.__getitem__, MOVES):
        # Parents are chosen by what was observed: the surrogate may take ruggedness for noise.
        Z, screen = normalise(data.Y), Screen(posterior, normalise, front)
        children = offspring(MOVES[source], counts[source] * DRAWS, data.U, Z, geometry, rng)
        parts[source] = screen.most_promising(children, observations.novel(children))
    return np.vstack(list(parts.values())), np.repeat(list(parts), list(map(len, parts.values())))


def _denoised(
    data: TrainingSet, posterior: Posterior, observations: Observations, codec: Codec
) -> tuple[Pool, float, Array]:
    """The fitted rows without noise, and the typical normalised error of the latest, held out."""
    F, span = posterior.outputs.denoised()[:, : posterior.m], data.normalisation.span
    errors = np.abs(posterior.outputs.leave_one_out()[:, : posterior.m] - F)
    error = float(np.median(errors[-LATEST_ROWS:] / span))
    twin = data.U[:0]
    if not observations.twins and noise.suspected(data.F - F, span).any():
        twin = codec.snap(noise.twin_of(data.U[data.remoteness.argmin()], codec))
        twin = twin[observations.novel(twin)]
    return Pool(data.U, np.column_stack([F, data.Y[:, -1]]), data.blind), error, twin


def _with_pending(Y: Array, observations: Observations, posterior: Posterior) -> Array:
    pending = observations.pending(MOST_PENDING)
    return np.vstack([Y, posterior.quantiles(pending, 0.0)[0]]) if len(pending) else Y
