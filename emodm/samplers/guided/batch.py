"""Composing a batch from guided candidates, noise that explores, history and plain variation."""

import numpy as np

from emodm.arrays import Array, Indices
from emodm.runs.fronts import front_rows
from emodm.samplers.guided.choice import choose
from emodm.samplers.guided.evidence import Evidence
from emodm.samplers.guided.frame import (
    Frame,
    contenders,
    costs,
    front_of,
    lag,
    near_best,
    references,
)
from emodm.samplers.guided.gaps import TRIED
from emodm.samplers.guided.noise import noise
from emodm.samplers.guided.particles import Swarm
from emodm.samplers.guided.scene import LATEST_ROWS, Scene
from emodm.samplers.guided.sources import Source, shares
from emodm.samplers.guided.variation import MOVES, Move, rescale

EXPLORING = 0.8
"""The share of guided designs that are re-noised before they are evaluated."""

GAP_SHARE = 0.35
"""The share of the batch that goes to gaps when the front is all gaps."""

END_SHARE = 0.12
"""At most this share of the batch, and two designs for each objective, go to the front's ends."""

DRAWS = 4
"""The forecast picks each re-noised or varied design from this many."""

STRIDE_IN_NOISE = 2.5
"""Noisy results need larger steps to show a slope: this times the root of the noise."""

MOST_PENDING = 1000
"""The latest so many pending designs count as if they had turned out as predicted."""


class Composer:
    """`level` is the noise level: it falls over the budget, to 0 for the last designs."""

    def __init__(
        self,
        scene: Scene,
        evidence: Evidence,
        level: float,
        guidance: bool,
        rng: np.random.Generator,
    ) -> None:
        self._scene, self._evidence, self._level, self._rng = scene, evidence, level, rng
        self._swarm = Swarm(scene, guidance, rng)

    def compose(self, n: int) -> tuple[Array, Indices]:
        """At most n designs, and the source of each."""
        scene, history, rng = self._scene, self._scene.history, self._rng
        candidates = self._swarm.diffuse(n, fill_gaps=self._level > 0)
        frame = scene.frame(np.vstack([scene.believed, candidates.Y]))
        fillers = candidates.gap_fillers
        fillers = fillers[: rng.binomial(n, GAP_SHARE * len(fillers) / TRIED)]
        fillers = np.vstack([fillers, self._ends(rng.binomial(n - len(fillers), END_SHARE))])
        trust = None if history is None else history.trust
        odds = shares(frame(scene.every_outcome), scene.sources, trust, scene.error, rng)
        counts = rng.multinomial(n - len(fillers), odds)

        known = scene.believed
        if len(pending := self._evidence.pending(MOST_PENDING)):
            known = np.vstack([known, scene.forecast.outcomes(pending, 0.0)[0]])
        front = front_of(frame(known))
        novel = self._evidence.novel(candidates.U)
        U, Z = candidates.U[novel], frame(candidates.Y[novel])
        chosen = choose(Z, front, counts[Source.GUIDED])
        hoped = front_of(np.vstack([front, Z[chosen]]))

        parts = {Source.GUIDED: self._explore(np.vstack([U[chosen], fillers]), frame, hoped)}
        if history is not None and counts[Source.HISTORY]:
            expected = history.expected(counts[Source.HISTORY], rng)
            parts[Source.HISTORY] = self._explore(expected, frame, hoped)
        for source, move in MOVES.items():
            if counts[source]:
                parts[source] = self._vary(move, counts[source], frame, front)
        sizes = [len(part) for part in parts.values()]
        return np.vstack(list(parts.values())), np.repeat(list(parts), sizes)

    def _ends(self, n: int) -> Array:
        """The frame ignores extremes, however many orders of magnitude they reach over.

        So a few designs go to the very ends, and to geometric means of those and the rest.
        """
        scene, rng = self._scene, self._rng
        if not n:
            return scene.U[:0]
        rows = contenders(scene.observed)
        F, U = scene.observed[rows, :-1], scene.U[rows]
        mates = U[rng.choice(front_rows(F), scene.codec.n_obj)]
        between = rescale(scene, U[F.argmin(axis=0)], mates, rng)
        return rng.permutation(np.vstack([self._swarm.ends(), between]))[:n]

    def _explore(self, U: Array, frame: Frame, front: Array) -> Array:
        """Re-noise most rows, each by the draw that teaches the most for what it should lose."""
        scene, rng = self._scene, self._rng
        rows = np.flatnonzero(rng.random(len(U)) < EXPLORING * (self._level > 0))
        if not len(rows):
            return U
        blur = np.abs((scene.observed - scene.believed)[-LATEST_ROWS:, :-1] / frame.span).mean()
        level = min(self._level + STRIDE_IN_NOISE * float(blur) ** 0.5, 2.0)
        centres, best = U[rows], np.full(len(rows), -np.inf)
        before = lag(frame.soft(scene.forecast.outcomes(centres, 0.0)[0]), front).clip(0)
        for _ in range(DRAWS):
            shift = noise(scene, self._swarm.elite, len(rows), level, rng)
            drawn = scene.codec.snap(centres + shift)
            lucky, expected = frame.soft(scene.forecast.outcomes(drawn, -1.0, 0.0))
            loss = (lag(expected, front) - before).clip(0)
            worth = np.linalg.norm(expected - lucky, axis=1) / (loss + 0.1 * level)
            U[rows[worth > best]], best = drawn[worth > best], np.maximum(worth, best)
        return U

    def _vary(self, move: Move, n: int, frame: Frame, front: Array) -> Array:
        """Parents are chosen by what was observed: the surrogate may take ruggedness for noise."""
        scene, rng = self._scene, self._rng
        cost = costs(frame(scene.observed), references(n * DRAWS, scene.codec.n_obj, rng))
        parents, mates = near_best(cost, 3, rng), rng.permutation(near_best(cost, 30, rng))
        children = scene.codec.snap(move(scene, scene.U[parents], scene.U[mates], rng))
        behind = lag(frame(scene.forecast.outcomes(children, -1.0)[0]), front)
        behind[~self._evidence.novel(children)] = np.inf
        return np.asarray(children[np.arange(n) * DRAWS + behind.reshape(n, -1).argmin(axis=1)])
