"""What earlier runs say about a new problem, and how that is stored."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy.spatial.distance import cdist
from torch import Tensor

from emodm.arrays import Array
from emodm.diffusion.denoiser import Denoiser
from emodm.diffusion.examples import between_neighbours
from emodm.diffusion.fitting import seeded
from emodm.diffusion.surrogates import Surrogates
from emodm.diffusion.task_weights import Scalars, TaskWeights, describe, task_weights
from emodm.diffusion.tokens import Vocabulary
from emodm.runs.fronts import spread_rows
from emodm.space.codec import Codec
from emodm.space.layout import carry

STRETCH = 1.06
"""Draws reach this far beyond the places of past runs, whose fronts' ends were unfinished."""

FEWEST_SPREAD = 8
"""Fewer places are drawn at random, as spreading them would always give the front's ends."""

ARRAYS = ("places", "sets", "answers")
NETWORKS = {"denoiser": Denoiser, "surrogates": Surrogates}


@dataclass(frozen=True)
class Prior:
    vocabulary: Vocabulary
    conditions: tuple[Scalars, ...]
    places: Array  # [g, m], positions along the front
    sets: Array  # [k, g, d], each past Pareto set at each place, in the layout
    answers: Array  # [k, probes, m]
    denoiser: Denoiser | None = None
    surrogates: Surrogates | None = None

    @property
    def layout(self) -> Codec:
        return self.vocabulary.layout

    def task_weights(self, answers: Array, conditions: Scalars) -> TaskWeights:
        """Weigh the past runs for a problem with these answers, [probes, m], and conditions."""
        rows = describe(np.vstack([self.answers, answers[None]]), [*self.conditions, conditions])
        return task_weights(
            rows[:-1], rows[-1], self.sets.reshape(len(self.sets), -1), answers.size
        )

    def replay(
        self, places: Array, weights: Array, codec: Codec, rng: np.random.Generator
    ) -> Array:
        """Past solutions at these places, most often those of the runs with the most weight."""
        odds = weights.clip(0) ** 2
        runs = rng.choice(len(odds), len(places), p=odds / odds.sum())
        U = self.sets[runs, cdist(places / STRETCH, self.places).argmin(axis=1)].astype(float)
        return carry(U, self.layout, codec, self.vocabulary.anchors)

    def spread_places(self, n: int, rng: np.random.Generator) -> Array:
        """n positions that are spread over the front, and differ from one call to the next."""
        count = n if n >= FEWEST_SPREAD else len(self.places)
        places = between_neighbours(self.places, 8 * max(count, len(self.places)), rng)
        return np.asarray(STRETCH * rng.permutation(places[spread_rows(places, count)])[:n])

    def pack(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        description = self.vocabulary.to_json() | {"conditions": list(map(dict, self.conditions))}
        tensors = {name: torch.from_numpy(getattr(self, name)) for name in ARRAYS}
        for name in NETWORKS:
            if (network := getattr(self, name)) is not None:
                description[name] = network.sizes
                tensors |= network.state_dict(prefix=f"{name}.")
        return description, tensors

    @staticmethod
    def unpack(description: dict[str, Any], tensors: dict[str, Tensor]) -> "Prior":
        networks: dict[str, Any] = {}
        for name in NETWORKS.keys() & description.keys():
            with seeded(0):
                networks[name] = network = NETWORKS[name](**description[name])
            network.load_state_dict({key: tensors[f"{name}.{key}"] for key in network.state_dict()})
            network.requires_grad_(False)
        arrays: dict[str, Any] = {name: tensors[name].numpy() for name in ARRAYS}
        return Prior(
            Vocabulary.from_json(description),
            tuple(description["conditions"]),
            **arrays,
            **networks,
        )


def migrated(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """Formats 1 and 2 hold the Pareto sets as principal components. Their network is not used."""
    sets = tensors["centre"] + tensors["sets"] @ tensors["basis"]
    return tensors | {"sets": sets.clamp(0, 1).float()}
