"""What earlier runs say about where a new problem's Pareto set lies.

Shapes: k past runs, g places along the front, r principal components, d variables of the layout.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from emodm.arrays import Array, Indices
from emodm.diffusion.denoiser import Denoiser, context_of
from emodm.diffusion.task_weights import Conditions, TaskWeights, describe, task_weights
from emodm.space.codec import Codec

ARRAYS = ("centre", "basis", "places", "sets", "answers", "axes", "surfaces", "profiles")


@dataclass(frozen=True)
class Prior:
    layout: Codec
    anchors: tuple[int, ...]
    conditions: tuple[Conditions, ...]
    centre: Array  # [d]
    basis: Array  # [r, d], orthonormal rows (or zero)
    places: Array  # [g, m], positions along the front
    sets: Array  # [k, g, r], each past Pareto set at each place
    answers: Array  # [k, probes, m]
    axes: Array  # [a, d], the coordinates of the surfaces
    surfaces: Array  # [s, a + 1, a + 1]
    profiles: Array  # [s, 2, d], each variable's own line and parabola
    denoiser: Denoiser

    def task_weights(self, answers: Array, conditions: Conditions) -> TaskWeights:
        """Weigh the past runs for a problem with these answers, [probes, m], and conditions."""
        rows = describe(np.vstack([self.answers, answers[None]]), [*self.conditions, conditions])
        return task_weights(
            rows[:-1], rows[-1], self.sets.reshape(len(self.sets), -1), answers.size
        )

    def expected(self, tasks: TaskWeights) -> Array:
        """The Pareto set that the blend predicts, [g, d]."""
        return self.decode(self._prior_means(tasks))

    def draw(
        self, tasks: TaskWeights, places: Indices, temperature: Array, rng: np.random.Generator
    ) -> Array:
        """Designs by reverse diffusion. At temperature 1, [n, 1], they vary as past sets did."""
        unit, means = departure_unit(self.sets), self._prior_means(tasks)
        arrays = (
            rng.normal(size=(len(places), len(self.basis))),
            self.places[places],
            (means - self.sets.mean(axis=0))[places] / unit,
        )
        noise, positions, prior_mean = (
            torch.tensor(array, dtype=torch.float32) for array in arrays
        )
        context = context_of(positions, prior_mean, informed=tasks.unexplained < 1)
        departure = unit * self.denoiser.generate(noise, context).double().numpy()
        return self.decode(means[places] + temperature * departure)

    def stored(self, n: int, rng: np.random.Generator) -> Array:
        """Past solutions as they were, drawn at random."""
        rows = self.sets.reshape(-1, len(self.basis))
        return self.decode(rows[rng.choice(len(rows), n, replace=n > len(rows))])

    def decode(self, components: Array) -> Array:
        return np.asarray(self.centre + components @ self.basis)

    def pack(self) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
        description = {
            "layout": self.layout.to_json(),
            "anchors": list(self.anchors),
            "conditions": [dict(each) for each in self.conditions],
        }
        tensors = {name: torch.from_numpy(getattr(self, name)).contiguous() for name in ARRAYS}
        return description, tensors | self.denoiser.state_dict(prefix="denoiser.")

    @staticmethod
    def unpack(description: dict[str, Any], tensors: dict[str, torch.Tensor]) -> "Prior":
        denoiser = Denoiser(torch.Generator()).requires_grad_(False)
        denoiser.load_state_dict({key: tensors[f"denoiser.{key}"] for key in denoiser.state_dict()})
        flat = torch.zeros(len(tensors["surfaces"]), 2, len(tensors["centre"]))
        tensors = {"profiles": flat} | tensors  # The format makes them optional.
        return Prior(
            Codec.from_json(description["layout"]),
            tuple(description["anchors"]),
            tuple(description["conditions"]),
            **{name: tensors[name].cpu().numpy().copy() for name in ARRAYS},
            denoiser=denoiser,
        )

    def _prior_means(self, tasks: TaskWeights) -> Array:
        return np.tensordot(tasks.weights, self.sets, axes=1)


def departure_unit(sets: Array) -> float:
    """How far a past Pareto set typically lies from the mean of them all."""
    return max(float(np.sqrt(sets.var(axis=0).mean(axis=0).sum())), 1e-6)
