"""The teacher's ways of varying a design, and the contest that shares a generation among them.

A move takes parents and a size for each, [n, 1], and returns children on or beyond the unit cube.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.fft import dct, idct

from emodm.arrays import Array, Indices
from emodm.evolution.operators import crossover, mutate

FIXED_SHARE = 0.5
"""This much of a generation is dealt by fixed weights, for the moves that pay only in the end."""

MEMORY = 0.85
"""The share of a move's record that outlives a generation."""

FIRST_SIZE, SIZE_DEVIATION = 0.2, 1.2
"""Sizes are log-normal with this deviation, about a centre that follows what succeeds."""

HOP = 0.07
"""A step that can leave a narrow valley: the deviation of the usual polynomial mutation."""

SIZE_RATE = 0.5
"""The centre moves this share of the way toward the sizes that gained."""

APART_SHARE, HOP_SHARE, REDRAW_SHARE = 0.3, 0.5, 0.3
"""Of the moves of one variable: those that pick one which stands apart, hop, or draw it anew."""

MOST_MODES = 64
"""The finest wave or bump. Finer detail is left to the moves of single variables."""

LONGEST_LEAP = 4.0
"""In lengths of the step that is continued."""


@dataclass(frozen=True)
class Parents:
    """`rows` [4, n] picks from U each child's parent, two mates from nearby, and a good one."""

    U: Array
    rows: Indices

    def __len__(self) -> int:
        return int(self.rows.shape[1])

    @property
    def own(self) -> Array:
        return np.asarray(self.U[self.rows[0]])

    @property
    def nearby(self) -> Array:
        return np.asarray(self.U[self.rows[1:3]])

    @property
    def good(self) -> Array:
        return np.asarray(self.U[self.rows[3]])


class Moves:
    """`apart` lists the variables that are no part of a smooth profile."""

    def __init__(self, d: int, rng: np.random.Generator) -> None:
        self._rng, self._place = rng, (np.arange(d) + 0.5) / d
        self.apart: Indices = np.empty(0, dtype=int)
        weights: dict[Callable[[Parents, Array], Array], float] = {
            self._genetic: 6,
            self._single: 3,
            self._leap: 2,
            self._graft: 1,
            self._difference: 1,
            self._repeat: 1,
            self._wave: 1,
            self._bump: 1,
            self._straighten: 1,
            self._blend: 0.5,
        }
        self._moves = list(weights)
        self._fixed = np.array([*weights.values()]) / sum(weights.values())
        self._credit, self._tries = np.zeros(len(weights)), np.zeros(len(weights))
        self._centres = np.full(len(weights), np.log(FIRST_SIZE))
        self._successes: Array = np.zeros((1, d))

    def vary(self, parents: Parents, *, cautious: bool) -> Array:
        """One child each. A cautious step that would cross a bound goes only halfway to it."""
        rng, n, U = self._rng, len(parents), parents.own
        merit = self._credit / (self._tries + 1) + np.finfo(float).tiny
        shares = FIXED_SHARE * self._fixed + (1 - FIXED_SHARE) * merit / merit.sum()
        self._used = rng.choice(len(shares), n, p=shares)
        log_sizes = np.minimum(rng.normal(self._centres[self._used], SIZE_DEVIATION), 0)
        self._deviations = log_sizes - self._centres[self._used]
        children = np.empty_like(U)
        for i, move in enumerate(self._moves):
            if len(rows := np.flatnonzero(self._used == i)):
                sizes = np.exp(log_sizes[rows, None])
                children[rows] = move(Parents(parents.U, parents.rows[:, rows]), sizes)
        inside = children.clip(0, 1)
        if cautious:
            inside = np.where(inside == children, inside, (U + inside) / 2)
        self._steps = inside - U
        return inside

    def learn(self, gains: Array) -> None:
        """Take how much each child gained. The root keeps one lucky child from deciding."""
        count, credit = len(self._moves), np.sqrt(gains)
        self._credit = MEMORY * self._credit + np.bincount(self._used, credit, count)
        self._tries = MEMORY * self._tries + np.bincount(self._used, minlength=count)
        pull = np.bincount(self._used, credit * self._deviations, count)
        self._centres += SIZE_RATE * pull / np.where(self._credit > 0, self._credit, 1.0)
        self._successes = np.vstack([self._steps[gains > 0], self._successes])[: len(gains)]

    def _genetic(self, parents: Parents, sizes: Array) -> Array:
        return mutate(crossover(np.array([parents.own, parents.good]), self._rng)[0], self._rng)

    def _single(self, parents: Parents, sizes: Array) -> Array:
        """Nudge, hop or redraw one variable, with a preference for those that stand apart."""
        rng, U, n = self._rng, parents.own, len(parents)
        columns = rng.integers(U.shape[1], size=n)
        if len(self.apart):
            columns = np.where(rng.random(n) < APART_SHARE, rng.choice(self.apart, n), columns)
        sites = np.arange(n), columns
        moved = rng.normal(U[sites], np.where(rng.random(n) < HOP_SHARE, HOP, sizes[:, 0]))
        U[sites] = np.where(rng.random(n) < REDRAW_SHARE, rng.random(n), moved)
        return U

    def _leap(self, parents: Parents, sizes: Array) -> Array:
        """Go on along the line from a good design, beyond the front's end or across a gap in it."""
        U = parents.own
        step = U - parents.good
        room = np.where(step > 0, 1 - U, U) / np.maximum(np.abs(step), 1e-12)
        reach = np.minimum(np.median(room, axis=1, keepdims=True), LONGEST_LEAP)
        return np.asarray(U + self._rng.random(sizes.shape) * reach * step)

    def _graft(self, parents: Parents, sizes: Array) -> Array:
        """Copy some variables from a good design."""
        U = parents.own
        return np.where(self._rng.random(U.shape) < sizes + 1 / U.shape[1], parents.good, U)

    def _difference(self, parents: Parents, sizes: Array) -> Array:
        a, b = parents.nearby
        return np.asarray(parents.own + 2 * sizes * (a - b))

    def _repeat(self, parents: Parents, sizes: Array) -> Array:
        """Take a step that succeeded lately, wherever that was."""
        return np.asarray(parents.own + 3 * sizes * self._rng.choice(self._successes, len(parents)))

    def _blend(self, parents: Parents, sizes: Array) -> Array:
        """Move toward the mean of the mates, in which their errors cancel, or a little away."""
        U, share = parents.own, self._rng.uniform(-0.5, 1, sizes.shape)
        return np.asarray(U + share * (parents.nearby.mean(axis=0) - U))

    def _wave(self, parents: Parents, sizes: Array) -> Array:
        shape = np.cos(np.pi * (self._modes(len(parents)) - 1) * self._place)
        return self._smoothly(parents.own, self._rng.normal(0, sizes) * shape)

    def _bump(self, parents: Parents, sizes: Array) -> Array:
        offset = (self._place - self._rng.random(sizes.shape)) * 2 * self._modes(len(parents))
        shape = (1 - offset**2).clip(0) ** 2
        return self._smoothly(parents.own, self._rng.normal(0, sizes) * shape)

    def _straighten(self, parents: Parents, sizes: Array) -> Array:
        """Move a design toward its low cosine modes."""
        U, profile = parents.own, np.delete(np.arange(len(self._place)), self.apart)
        spectrum = dct(U[:, profile]) * (np.arange(len(profile)) < self._modes(len(U)))
        share = self._rng.uniform(0, 2, sizes.shape).clip(max=1)
        U[:, profile] += share * (idct(spectrum) - U[:, profile])
        return U

    def _modes(self, n: int) -> Array:
        """Numbers of modes from 1 up, evenly spread on a log scale."""
        most = min(len(self._place), MOST_MODES)
        return np.asarray(np.floor((most + 1) ** self._rng.random((n, 1))))

    def _smoothly(self, U: Array, steps: Array) -> Array:
        steps[:, self.apart] = 0
        return U + steps
