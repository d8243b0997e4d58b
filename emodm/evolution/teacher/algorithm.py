"""The default teacher: decomposition, fed by moves and by quasi-Newton steps that compete."""

from typing import Literal

import numpy as np

from emodm.arrays import Array, Indices
from emodm.evolution.base import ARCHIVE_FACTOR, ArrayAlgorithm
from emodm.evolution.members import Members
from emodm.evolution.teacher.descent import Descent
from emodm.evolution.teacher.moves import Moves, Parents
from emodm.evolution.teacher.subproblems import Subproblems
from emodm.runs.fronts import spread_rows
from emodm.space.initial_design import opening

LOCAL_MATING = 0.8
"""The share of mates that come from nearby directions, much as in MOEA/D."""

TOURNAMENT, ELITE_SHARE = 3, 0.5
"""This share of the parents, and every distant mate, is the best of so many members."""

DOMINANT, LEAST_EFFECT = 8.0, 0.05
"""A variable stands apart if its slope is this many times the upper quartile of an objective's
slopes, and at least this share of their sum."""

CELLS_UNTIL = 0.4
"""The share of the budget for which members are spread over the variables that stand apart."""

RESPREAD_AT = (0.6, 0.75, 0.9, 1.0)
"""The shares of the budget at which the directions are fitted to the front found so far."""

DESCENT_FAVOUR = 5.0
"""A descent counts this many times its gain, since its steps and curvature pay off later too."""

CENTRAL_ANCHORS = 0.7
"""Most descents start from the middle of the front, so that they build on one another."""

SURVEY_SWEEPS, DESCENT_SWEEPS = 4, 2
"""Slopes are measured only while the rest of the budget would pay for so many sweeps of them."""

PAUSE_CUT, PAUSE_GROWTH = 4, 2
"""The pause between descents shrinks by the first if one wins, and else grows by the second."""


class Decomposed(ArrayAlgorithm):
    """Sees only bounds and evaluated values, and no objective's units or variable's direction."""

    def _propose_first(self) -> Array:
        return opening(self.codec, 0, self.pop_size, self.random_state)

    def _accept_first(self, batch: Members) -> None:
        self._subproblems = Subproblems(batch.copy(), self.random_state)
        self._moves = Moves(self.problem.n_var, self.random_state)
        self._descent = Descent(self.random_state)
        self.members, self._archive, self._marks = batch, batch.best(), list(RESPREAD_AT)
        self._pause, self._varied, self._gained = float(self.problem.n_var + len(batch)), 0, 0.0
        self._stage: Literal["survey", "vary", "probe", "step"] = "vary"
        if self._affordable(SURVEY_SWEEPS):
            self._stage = "survey"
            # The design farthest from every bound, where no slope is hidden by a factor of zero.
            off_centre = np.abs(batch.U - 0.5).max(axis=1)
            self._descent.start(batch[np.lexsort((off_centre, batch.violation))[:1]])

    def _propose(self) -> Array:
        if self._stage == "vary":
            return self._moves.vary(self._parents(), cautious=self.progress < CELLS_UNTIL)
        if self._stage == "step":
            return self._descent.steps(self._step_weights())
        return self._descent.probes(self.pop_size)

    def _step_weights(self) -> Array:
        """Weights on the objectives: most near the anchor's own, and some for the front's ends."""
        rng, n = self.random_state, self.pop_size
        normal, away = self._subproblems.normal(self._anchor), rng.random((n, 1)) ** 2
        weights = (1 - away) * normal + away * rng.dirichlet(np.full(len(normal), 0.5), n)
        return np.asarray(weights / self._subproblems.span)

    def _parents(self) -> Parents:
        rng, n, subproblems = self.random_state, self.pop_size, self._subproblems
        entrants = rng.integers(n, size=(2 * n, TOURNAMENT))
        winners = entrants[np.arange(2 * n), subproblems.ranks()[entrants].argmin(axis=1)]
        own = np.where(rng.random(n) < ELITE_SHARE, winners[:n], np.arange(n))
        neighbours = subproblems.neighbours
        near = neighbours[own, rng.integers(neighbours.shape[1], size=(2, n))]
        a, b = np.where(rng.random(n) < LOCAL_MATING, near, rng.integers(n, size=(2, n)))
        return Parents(subproblems.members.U, np.array([own, a, b, winners[n:]]))

    def _accept(self, batch: Members) -> None:
        if self._stage in ("survey", "probe"):
            self._accept_probes(batch)
        else:
            gains = self._subproblems.offer(batch)
            (self._after_moves if self._stage == "vary" else self._after_steps)(gains)
            self._remember(batch)
            if self._subproblems.in_cells and self.progress >= CELLS_UNTIL:
                self._subproblems.release(self._archive.best())
        if self._marks and self.progress >= self._marks[0]:
            self._marks = [mark for mark in self._marks if mark > self.progress]
            self._subproblems.respread((self._archive + self._subproblems.members).best())
        self.members = self._subproblems.members

    def _accept_probes(self, batch: Members) -> None:
        self._descent.take(batch)
        if self._descent.measured and self._stage == "probe":
            self._stage = "step"
        elif self._descent.measured:
            self._stage, self._moves.apart = "vary", self._dominant()
            if len(self._moves.apart):
                self._subproblems.spread_over(self._moves.apart)

    def _dominant(self) -> Indices:
        """At most m variables whose effect on some objective dwarfs that of the others."""
        m = self.problem.n_obj
        slopes = np.abs(self._descent.slopes[:m])
        dwarfing = slopes * (slopes > DOMINANT * np.quantile(slopes, 0.75, axis=1, keepdims=True))
        total = slopes.sum(axis=1, keepdims=True).clip(np.finfo(float).tiny)
        share = (dwarfing / total).max(axis=0)
        largest = share.argsort()[-m:]
        return np.asarray(largest[share[largest] > LEAST_EFFECT])

    def _after_moves(self, gains: Array) -> None:
        self._moves.learn(gains)
        self._gained, self._varied = self._gained + gains.sum(), self._varied + len(gains)
        if self._varied >= self._pause and self._affordable(DESCENT_SWEEPS):
            if self.random_state.random() < CENTRAL_ANCHORS:
                self._anchor = self._subproblems.central()
            else:
                self._anchor = int(self.random_state.integers(len(gains)))
            self._descent.start(self._subproblems.members[[self._anchor]])
            self._stage = "probe"

    def _after_steps(self, gains: Array) -> None:
        """Descend again sooner if it gained more for each evaluation than the moves, else later."""
        rate = DESCENT_FAVOUR * gains.sum() / (self.problem.n_var + len(gains))
        if rate > self._gained / self._varied:
            self._pause = max(self._pause / PAUSE_CUT, len(gains))
        else:
            self._pause *= PAUSE_GROWTH
        self._stage, self._gained, self._varied = "vary", 0.0, 0

    def _affordable(self, sweeps: int) -> bool:
        cost = sweeps * (self.problem.n_var + self.pop_size)
        return bool(self.progress * (1 + cost / self.spent) < 1)

    def _remember(self, batch: Members) -> None:
        self._archive += batch.best()
        if len(self._archive) > 2 * (size := ARCHIVE_FACTOR * self.pop_size):
            best = self._archive.best()
            self._archive = best[spread_rows(best.F, size)]
