"""The denoiser's training set: past Pareto sets on one mesh, each beside what was known before."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from emodm.arrays import Array, Indices
from emodm.diffusion.evidence import CHANNELS, Evidence
from emodm.diffusion.examples import Example
from emodm.diffusion.prior import Prior
from emodm.diffusion.task_weights import describe, task_weights
from emodm.space.layout import carry, rearranged


@dataclass(frozen=True)
class Corpus:
    """N designs of k runs, on the d cells of the vocabulary's mesh."""

    designs: Array  # [N, d], NaN where a run lacks a variable
    places: Array  # [N, m]
    owners: Indices  # [N], the run of each
    blends: Array  # [N, d], what the other runs predict
    stages: Indices  # [N, any], the rows of `evidence` that a search had before it found the design
    evidence: Array  # [any, d, CHANNELS]; row 0 is none
    spread: Array  # [d], of the past Pareto sets
    channels: Array  # [k, d, c]
    matched: Array  # [k, d]
    conditions: Array  # [k, any]

    @staticmethod
    def of(
        prior: Prior, examples: Sequence[Example], found: Sequence[Sequence[Evidence]]
    ) -> "Corpus":
        """`found` has each example's evidence at some stages, or none."""
        vocabulary, d = prior.vocabulary, prior.vocabulary.mesh.n_var
        tokens = [vocabulary.read(example.codec, example.conditions) for example in examples]
        evidence: list[Array] = [np.zeros((1, CHANNELS, d))]
        designs, stages = [], []
        for example, own, its in zip(examples, tokens, found, strict=True):
            U = carry(example.designs, example.codec, own.codec, vocabulary.anchors)
            designs.append(vocabulary.on_mesh(U, own))
            stages.append(np.zeros((len(U), max(1, *map(len, found))), dtype=int))
            for column, stage in enumerate(its):
                nearest = stage.nearest(example.positions, own.codec)
                stages[-1][:, column] = sum(map(len, evidence)) + nearest
                rows = stage.channels(own.codec).reshape(-1, own.codec.n_var)
                evidence.append(vocabulary.on_mesh(rows, own).reshape(-1, CHANNELS, d))

        places = np.vstack([example.positions for example in examples])
        owners = np.repeat(np.arange(len(designs)), list(map(len, designs)))
        blends, spread = _held_out_blends(prior)
        return Corpus(
            np.vstack(designs),
            places,
            owners,
            blends[owners, cdist(places, prior.places).argmin(axis=1)],
            np.vstack(stages),
            np.vstack(evidence).transpose(0, 2, 1),
            spread,
            np.array([vocabulary.on_mesh(own.channels.T, own).T for own in tokens]),
            np.vstack([vocabulary.on_mesh(own.matched[None] * 1.0, own) for own in tokens]),
            np.array([own.shared for own in tokens]),
        )


def _held_out_blends(prior: Prior) -> tuple[Array, Array]:
    """Each run's Pareto set as the others predict it, so the denoiser learns how wrong that is."""
    described, (k, g, d) = describe(prior.answers, prior.conditions), prior.sets.shape
    typical = np.ma.masked_invalid(described).mean(axis=0).filled(np.nan)
    tasks = task_weights(described, typical, prior.sets.reshape(k, -1), prior.answers[0].size)
    mesh, anchors = prior.vocabulary.mesh, prior.vocabulary.anchors
    sets = rearranged(prior.sets.reshape(-1, d), prior.layout, mesh, anchors, nearest=True)
    sets = sets.reshape(k, g, -1)
    return np.tensordot(tasks.held_out, sets, axes=1), sets.std(axis=0).mean(axis=0)
