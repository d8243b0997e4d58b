"""Bayesian optimisation in a shrinking box around the front, after MORBO (Daulton et al., 2022).

It follows that recipe and is not that code: one box length and one set of processes serve the
whole front. It shares no model with the guided sampler, so that tuning that cannot move this peer.
"""

import moocore
import numpy as np
import torch
from scipy.stats import rankdata
from torch import Tensor

from emodm.arrays import Array, Indices
from emodm.evolution.bayesian import BayesianSearch
from emodm.evolution.members import Members

FIRST_LENGTH, LEAST_LENGTH = 0.8, 0.02
"""The side of the box on the unit cube."""

GROWTH, SHRINKAGE = 1.15, 0.8
"""The side's factor for each 1/25 of the budget, if over 40% or under 20% of a batch gained."""

PERTURBED = 20
"""How many variables a candidate changes at first. It falls to half as many."""

BEST_FITTED, LATEST_FITTED = 250, 100
"""The processes are fitted to the best and the latest designs, since their cost is cubic."""

CANDIDATES, CANDIDATES_EACH = 2000, 30
"""At least so many in all, and so many for each design of the batch."""

EXPLORATION = 0.5
"""The share of the posterior's deviation in each draw."""

FIRST_STEPS, LATER_STEPS = 25, 6
"""Of Adam on the marginal likelihood. A later fit starts from the last one."""

JITTER = 1e-7


class TrustRegion(BayesianSearch):
    """Each design is the best candidate under one posterior draw and one random scalarisation."""

    def __init__(self, pop_size: int = 100) -> None:
        super().__init__(pop_size)
        self.length = FIRST_LENGTH
        self._fitted: dict[int, Tensor] = {}

    def _acquire(self, n: int) -> Array:
        seen, rng, m = self.seen, self.random_state, self.problem.n_obj
        excess = self._excess(seen.G)
        order, self._centres = _ranked(seen.F, excess)
        rows = np.union1d(order[:BEST_FITTED], np.arange(len(seen))[-LATEST_FITTED:])
        front = seen.F[self._centres]
        span = np.maximum(np.ptp(front, axis=0), 0.05 * seen.F[order[:30]].std(axis=0))
        scaled = (seen.F - front.min(axis=0)) / np.where(span > 0, 2 * span, 1.0)
        Y = np.arcsinh(np.c_[scaled, excess] if seen.G.size else scaled)

        candidates = self._candidates(max(CANDIDATES, CANDIDATES_EACH * n))
        posteriors = []
        for j, y in enumerate(Y[rows].T):
            process = _Process(seen.U[rows], y, self._fitted.get(j))
            self._fitted[j] = process.parameters
            posteriors.append(process.posterior(candidates))
        mean, deviation = np.transpose(posteriors, (1, 2, 0))

        chosen: list[int] = []
        for _ in range(n):
            draw = mean + EXPLORATION * deviation * rng.normal(size=mean.shape)
            objectives, violation = draw[:, :m], draw[:, m:].clip(0).sum(axis=1)
            tchebycheff = (2 * objectives - rng.dirichlet(np.ones(m))).max(axis=1)
            cost = tchebycheff + 0.05 * objectives.sum(axis=1) + 100 * violation
            cost[chosen] = np.inf
            chosen.append(int(cost.argmin()))
        return candidates[chosen]

    def _excess(self, G: Array) -> Array:
        """The worst constraint, in its deviations."""
        return np.asarray((G / (self.seen.G.std(axis=0) + 1e-12)).max(axis=1, initial=-1.0))

    def _candidates(self, n: int) -> Array:
        rng, d = self.random_state, self.problem.n_var
        U = self.seen.U[rng.choice(self._centres, n)]
        changed = rng.random((n, d)) < min(1.0, PERTURBED / d) * (1 - self.progress / 2)
        changed[np.arange(n), rng.integers(d, size=n)] = True
        box = (U[changed] + [[-self.length / 2], [self.length / 2]]).clip(0, 1)
        U[changed] = rng.uniform(box[0], box[1])
        return np.asarray(U)

    def _accept(self, batch: Members) -> None:
        if self._fitted:
            gained = self._share_gained(batch)
            factor = GROWTH if gained > 0.4 else SHRINKAGE if gained < 0.2 else 1.0
            pace = 25 * max(self.pop_size, 5) / self.budget if self.budget else 1.0
            self.length = float(np.clip(self.length * factor**pace, LEAST_LENGTH, 1.0))
        super()._accept(batch)

    def _share_gained(self, batch: Members) -> float:
        least, excess = self._excess(self.seen.G).min(), self._excess(batch.G)
        if least > 0:
            return float(np.mean(excess < least))
        covered = np.any(np.all(self.seen.F[self._centres] <= batch.F[:, None], axis=2), axis=1)
        return float(np.mean((batch.violation == 0) & ~covered))


def _ranked(F: Array, excess: Array) -> tuple[Indices, Indices]:
    """All rows, best first, and those of the first rank, or else the best three."""
    rank, feasible = len(F) + rankdata(excess), excess <= 0
    if feasible.any():
        rank[feasible] = moocore.pareto_rank(F[feasible])
    order = np.argsort(rank, kind="stable")
    return order, order[: max((rank == rank.min()).sum(), 3)]


class _Process:
    """Matérn 5/2. Its parameters are the logs of the d lengths, the signal and the noise."""

    def __init__(self, U: Array, y: Array, start: Tensor | None) -> None:
        self._mean, self._scale = y.mean(), y.std() + 1e-12
        self._U, target = torch.as_tensor(U), torch.as_tensor((y - self._mean) / self._scale)
        d = U.shape[1]
        prior = torch.tensor(np.r_[np.full(d, 0.5 * np.log(d) + 0.4), 0.5, -6.0])
        precision = torch.tensor(np.r_[np.full(d, 1 / 3), 0.0, 1 / 4])
        self.parameters = (prior if start is None else start).clone().requires_grad_()
        adam = torch.optim.Adam([self.parameters], lr=0.15)
        for _ in range(FIRST_STEPS if start is None else LATER_STEPS):
            root = self._cholesky()
            misfit = torch.linalg.solve_triangular(root, target[:, None], upper=False)
            penalty = precision @ (self.parameters - prior).square()
            loss = (misfit.square().sum() + penalty) / 2 + root.diagonal().log().sum()
            (self.parameters.grad,) = torch.autograd.grad(loss, self.parameters)
            adam.step()
        self.parameters = self.parameters.detach()
        self._root = self._cholesky()
        self._weights = torch.cholesky_solve(target[:, None], self._root)[:, 0]

    def posterior(self, U: Array) -> tuple[Array, Array]:
        """The mean and the deviation."""
        k = self._kernel(torch.as_tensor(U))
        explained = torch.linalg.solve_triangular(self._root, k.T, upper=False).square().sum(dim=0)
        deviation = (self.parameters[-2].exp() - explained).clamp_min(0).sqrt().numpy()
        return self._mean + self._scale * (k @ self._weights).numpy(), self._scale * deviation

    def _kernel(self, U: Tensor) -> Tensor:
        A, B = (points / self.parameters[:-2].exp() for points in (U, self._U))
        squares = A.square().sum(dim=1)[:, None] + B.square().sum(dim=1) - 2 * A @ B.T
        r = (5 * squares.clamp_min(1e-14)).sqrt()
        return self.parameters[-2].exp() * (1 + r + r * r / 3) * (-r).exp()

    def _cholesky(self) -> Tensor:
        noise = (self.parameters[-1].exp() + JITTER) * torch.eye(len(self._U))
        root: Tensor = torch.linalg.cholesky(self._kernel(self._U) + noise)
        return root
