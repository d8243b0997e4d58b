"""What the network must beat: other ways to turn past runs into draws, inside the same sampler.

Each gets the same conditions, past surrogates and search. `network: false` is the fourth control.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

import emodm
from emodm.arrays import Array
from emodm.diffusion.task_weights import task_weights
from emodm.diffusion.tokens import Tokens
from emodm.samplers.guided.history import History
from emodm.space.layout import carry

NEAREST, POWERS, RIDGE = 4, 4, 1e-3


class Control(History):
    """`past` holds each past run's codec and conditions."""

    past: Sequence[emodm.Run]

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.generator = None

    @cached_property
    def past_tokens(self) -> list[Tokens]:
        return [self.prior.vocabulary.read(run.codec, run.conditions) for run in self.past]

    @cached_property
    def described(self) -> Array:
        """[past runs and this problem, any]. Per-variable conditions count on the same mesh."""
        every = [*self.past_tokens, self.tokens]
        alike = self.tokens.matched.all() and self.prior.vocabulary.per_variable
        rows = [
            np.r_[t.shared, self.prior.vocabulary.on_mesh(t.channels.T, t).ravel() if alike else []]
            for t in every
        ]
        return np.array(rows)

    def at_places(self, designs: Array, n: int, rng: np.random.Generator) -> Array:
        return designs[np.resize(rng.permutation(len(designs)), n)].clip(0, 1)


class Nearest(Control):
    def generate(self, temperature: Array, _: Array, rng: np.random.Generator, *__: Any) -> Array:
        distance = np.square(self.described[:-1] - self.described[-1]).sum(axis=1)
        weights = (distance <= np.sort(distance)[:NEAREST][-1]) * 1.0
        return self.replay(len(temperature), weights, rng)


class KernelBlend(Control):
    @cached_property
    def blend(self) -> Array:
        prior, described = self.prior, self.described
        sets = prior.sets.reshape(len(prior.sets), -1)
        weights = task_weights(described[:-1], described[-1], sets, 0).weights
        return carry(np.tensordot(weights, prior.sets, axes=1).clip(0, 1), prior.layout, self.codec)

    def generate(self, temperature: Array, _: Array, rng: np.random.Generator, *__: Any) -> Array:
        return self.at_places(self.blend, len(temperature), rng)


class Linear(Control):
    """Ridge regression shared by all variables, of each one's channels and cubic in the place."""

    def inputs(self, tokens: Tokens) -> Array:
        ones = np.ones((len(tokens.channels), 1))
        return np.hstack([tokens.channels, ones * tokens.shared[:8] / 10, ones])

    @cached_property
    def designs(self) -> Array:
        places = self.prior.places
        T = np.hstack([np.ones((len(places), 1)), *(places**k for k in range(1, POWERS))])
        A = np.vstack([self.inputs(tokens) for tokens in self.past_tokens])
        values = np.hstack(list(self.prior.sets))
        gram = A.T @ A + RIDGE * len(A) * np.eye(A.shape[1])
        weights = T @ np.linalg.pinv(T) @ np.linalg.solve(gram, A.T @ values.T).T
        return carry(
            (weights @ self.inputs(self.tokens).T).clip(0, 1), self.tokens.codec, self.codec
        )

    def generate(self, temperature: Array, _: Array, rng: np.random.Generator, *__: Any) -> Array:
        return self.at_places(self.designs, len(temperature), rng)


CONTROLS = {"nearest": Nearest, "kernel": KernelBlend, "linear": Linear}

_loaded = cache(emodm.load_run)


@contextmanager
def controlled(name: str, past: Callable[[], list[Path]]) -> Iterator[None]:
    """Put the control of this name, if there is one, in the network's place."""
    if name not in CONTROLS:
        yield
        return
    control = type(name, (CONTROLS[name],), {"past": list(map(_loaded, past()))})
    with patch("emodm.samplers.guided.sampler.History", control):
        yield
