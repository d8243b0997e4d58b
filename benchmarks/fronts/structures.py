"""Solvers with exact gradients: the plate, the truss and the wind farm."""

from collections.abc import Callable

import numpy as np
import torch
from archive import MARGIN, Archive, blend
from scipy.optimize import minimize
from scipy.sparse.csgraph import minimum_spanning_tree

from emodm.arrays import Array
from emodm.problems.simulators import truss as steel
from emodm.problems.simulators import windfarm as wind

Loss = Callable[[Array], tuple[float, Array]]


def descend(loss: Loss, x: Array, lower: Array, upper: Array, iterations: int) -> Array:
    options = {"maxfun": iterations, "maxiter": iterations, "ftol": 1e-8, "gtol": 1e-9}
    bounds = np.c_[lower, upper]
    return minimize(loss, x, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x


def plate(archive: Archive) -> None:
    """Optimality criteria at each volume, from a uniform plate and from the last optimum."""
    problem = archive.problem
    x = problem.xu
    archive.add(x)
    for k, volume in enumerate(np.geomspace(0.98, 0.02, 200)):
        tried = [problem.optimum(volume, 5, x)]
        if problem.power > 1 and k % 8 == 0:
            tried.append(problem.optimum(volume, 70))
        outputs = archive.add(np.array(tried))
        x = tried[outputs[:, 1].argmin()]
        if outputs[:, 2].min() > 0.3:
            break
    for volume in np.geomspace(archive.F[:, 0].min() * 0.95, 0.9, 100):  # Upwards again.
        if volume < problem.analyse(x)[0]:
            x = archive.X[np.abs(archive.F[:, 0] - volume).argmin()]
        archive.add(x := problem.optimum(volume, 4, x))
    blend(archive, 600)


def truss(archive: Archive) -> None:
    """An augmented Lagrangian of the mass, in log areas, under ever tighter deflection limits."""
    problem = archive.problem
    strain, length, loads = map(torch.as_tensor, (problem.strain, problem.length, problem.loads))
    lower, upper = np.log(problem.xl), np.log(problem.xu)

    def outputs(z: torch.Tensor, log_limit: float) -> tuple[torch.Tensor, torch.Tensor]:
        area = 1e-4 * z.exp()
        moved = torch.linalg.solve(strain.T * (steel.YOUNG * area * length) @ strain, loads)
        stress = steel.YOUNG * strain @ moved
        buckling = (np.pi**2 * steel.YOUNG / steel.BUCKLING_SAFETY * area / length**2)[:, None]
        used = torch.maximum(stress.abs() / steel.ALLOWED_STRESS, -stress / buckling)
        deflection = (1e6 * (moved[::2] ** 2 + moved[1::2] ** 2)).log() / 2
        limits = [used.ravel() - 1 + 10 * MARGIN, 5 * (deflection.ravel() - log_limit)]
        return (area @ length).log(), torch.cat(limits)

    def optimum(z: Array, log_limit: float, prices: torch.Tensor, rounds: int) -> Array:
        stiffness = 20 / len(z)

        def loss(values: Array) -> tuple[float, Array]:
            variables = torch.tensor(values, requires_grad=True)
            mass, g = outputs(variables, log_limit)
            total = mass + stiffness / 2 * (g + prices / stiffness).relu().square().sum()
            return total.item(), torch.autograd.grad(total, variables)[0].numpy()

        for _ in range(rounds):
            z = descend(loss, z, lower, upper, 50)
            prices.add_(stiffness * outputs(torch.as_tensor(z), log_limit)[1]).relu_()
            excess = archive.add(np.exp(z))[0, 2:].max()
            archive.add(np.exp(z) * (1 + max(excess, 0) + MARGIN))
        return z

    stiffest = np.log(archive.add(problem.xu)[0, 1])
    prices = 0 * outputs(torch.as_tensor(upper), 0)[1]
    z = upper - 0.3
    for log_limit in stiffest + np.r_[0.002, 0.01, 0.03, 0.06, np.arange(0.12, 3, 0.09)]:
        z = optimum(z, log_limit, prices, 4)
        if archive.add(np.exp(z))[0, 1] < 0.9 * np.exp(log_limit):  # The limit no longer binds.
            break
    optimum(z, np.inf, prices, 8)
    blend(archive, 1000)


def windfarm(archive: Archive) -> None:
    """L-BFGS on weighted sums with a spacing penalty, restarted with a few turbines moved."""
    problem, rng = archive.problem, archive.rng
    n, given = problem.n_var // 2, problem.conditions
    upper, (i, j) = problem.xu / wind.DIAMETER, np.triu_indices(n, 1)
    substation = complex(given["substation_east_m"], given["substation_north_m"]) / wind.DIAMETER
    turn = np.exp(-1j * np.radians(270 - given["rose_turn_deg"] - 22.5 * np.arange(16)))[:, None]
    rows, full = n * np.arange(16)[:, None], 8.76 * wind.RATED_MW * n

    def loss(x: Array, price: float, penalty: float, widening: float) -> tuple[float, Array]:
        """The share of energy lost, plus priced cable. Lengths are in diameters."""
        sites = x[::2] + 1j * x[1::2]
        offset = (apart := sites[i] - sites[j]) * turn
        side, width = np.sign(offset.real), wind.WAKE_GROWTH * abs(offset.real) + 8**-0.5
        load = wind.THRUST / (8 * width**2)
        root, across = np.sqrt(1 - load), offset.imag / (widening * width)
        squared = (1 - root) ** 2 * np.exp(-np.minimum(across**2, 50))
        waked = rows + np.where(side > 0, i, j)
        deficit = np.sqrt(np.bincount(waked.ravel(), squared.ravel(), 16 * n)) + 1e-12
        slope = wind.WIND / (wind.WIND - wind.CUT_IN)
        speed, chance = (1 - slope * deficit).clip(0), np.repeat(wind.ROSE, n) / n
        pull = (3 * chance * slope * speed**2 / deficit)[waked] * squared / width
        along = side * wind.WAKE_GROWTH * (across**2 - load / root / (1 - root))
        force = (pull * (along - 1j * across / widening) * turn.conj()).sum(axis=0)
        overlap = (2.004 - abs(apart)).clip(0)
        force -= 2 * penalty * overlap * apart / (abs(apart) + 1e-9)
        nodes = np.append(sites, substation)
        tree = minimum_spanning_tree(np.triu(abs(nodes[:, None] - nodes) + 1e-6, 1)).tocoo()
        tension = price * (nodes[tree.row] - nodes[tree.col]) / tree.data
        gradient = np.zeros(n + 1, complex)
        np.add.at(
            gradient, np.r_[i, j, tree.row, tree.col], np.r_[force, -force, tension, -tension]
        )
        total = 1 - chance @ speed**3 + price * tree.data.sum() + penalty * overlap @ overlap
        return 100 * n * total, 100 * n * gradient[:n].view(float)

    def optimum(x: Array, price: float, widenings: tuple[float, ...]) -> None:
        stages = [(3 * price + 0.02 / n, w) for w in widenings] + [(300 * price + 1 / n, 1.0)]
        for penalty, widening in stages:
            x = descend(lambda v, p=penalty, w=widening: loss(v, price, p, w), x, 0 * x, upper, 50)
        archive.add(x * wind.DIAMETER)

    prices = np.geomspace(0.002, 0.5, 12) / n
    for price in np.tile(prices, 2 if n < 32 else 1):
        optimum(rng.uniform(0, upper), price, (2.5, 1.5, 1.0))
    for price in rng.choice(np.geomspace(prices[0] / 2, prices[-1], 100), 350 if n < 32 else 150):
        nearby = price * np.exp(rng.normal(0, 0.5))
        cost = archive.F @ [1 / full, 1000 * nearby / wind.DIAMETER]
        x = archive.X[cost.argmin()] / wind.DIAMETER
        moved = np.repeat(rng.random(n) < 1.5 / n, 2)
        optimum(np.where(moved, rng.uniform(0, upper), x), price, (rng.choice([1.0, 1.5]),))
    blend(archive, 500)
