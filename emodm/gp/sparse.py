"""Sparse additive means: the few variables on which each of many outputs depends most.

Outputs that share a kernel share its length scales. What is particular to one, such as a bar's
stress on that bar's area, is found by forward selection in generalised least squares.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from emodm.gp.kernel import bends

MOST_TERMS, ROWS_PER_TERM = 12, 6
"""For each output. What remains is spread over many variables, and the kernel fits it."""

EVIDENCE = 1.0
"""A term must gain this much log-likelihood beyond the log of the number of terms on offer."""

LOCAL = 100
"""The local terms fade beyond so many rows, and a third of all, that lie nearest to the best."""


@dataclass(frozen=True)
class Terms:
    """Of each variable a line, a curve that steepens toward each bound, and a local line."""

    centre: Tensor
    reach: Tensor

    @staticmethod
    def around(centre: Tensor, U: Tensor) -> "Terms":
        distances = (U - centre).square().sum(1).sort().values
        return Terms(centre, 2 * distances[min(LOCAL, len(U) // 3)] + 1e-12)

    def __call__(self, U: Tensor) -> Tensor:
        """[n, 4 d]."""
        offset = U - self.centre
        window = torch.exp(-(offset.square().sum(1, keepdim=True) / self.reach).square())
        return torch.cat([U, *bends(U), offset * window], dim=1)


def select(whiten: Callable[[Tensor], Tensor], offered: Tensor, y: Tensor) -> Tensor:
    """Coefficients [k, q], mostly zero, of the terms [n, q] for the values y [k, n]."""
    (n, q), k = offered.shape, len(y)
    white = whiten(torch.cat([torch.ones_like(offered[:, :1]), offered, y.T], dim=1))
    ones, white = white[:, 0] / white[:, 0].norm(), white[:, 1:]
    white = white - torch.outer(ones, ones @ white)
    lengths = white[:, :q].norm(dim=0).clamp_min(1e-100)
    A, target = white[:, :q] / lengths, white[:, q:].T
    steps = min(MOST_TERMS, n // ROWS_PER_TERM)
    threshold = -math.expm1(-2 * (math.log(q) + EVIDENCE) / n)

    # Each chosen term is made orthogonal to the earlier ones, through its products with all terms.
    match, left = target @ A, target.square().sum(1)
    floor, free = 1e-12 * left, torch.ones_like(match)
    products, loads = match.new_zeros(k, steps, q), match.new_zeros(k, steps, 1)
    chosen = torch.zeros(k, steps, dtype=torch.long, device=y.device)
    rows = torch.arange(k, device=y.device)
    for step in range(steps):
        gain, best = (match[rows].square() / free[rows]).masked_fill(free[rows] < 1e-6, 0).max(1)
        going = (gain > threshold * left[rows]) & (left[rows] > floor[rows])
        rows, gain, best = rows[going], gain[going], best[going]
        if not len(rows):
            break
        earlier, norm = products[rows, :step], free[rows, best].sqrt()
        overlap = products[rows, :step, best]
        product = (A[:, best].T @ A - (overlap[:, None] @ earlier)[:, 0]) / norm[:, None]
        load = match[rows, best] / norm
        products[rows, step], loads[rows, step, 0], chosen[rows, step] = product, load, best
        match[rows] -= load[:, None] * product
        free[rows] -= product.square()
        left[rows] -= gain
    triangle = products.gather(2, chosen[:, None].expand(k, steps, steps))
    triangle.diagonal(dim1=1, dim2=2).add_(loads[..., 0] == 0)
    weights = torch.linalg.solve_triangular(triangle, loads, upper=True)[..., 0]
    return torch.div(torch.zeros_like(match).scatter_add_(1, chosen, weights), lengths)
