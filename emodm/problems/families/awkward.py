"""Two families that break smooth assumptions: rugged milling, and constrained, unordered dispatch.

In both, a weighted sum of the objectives can be minimised exactly, which gives the front.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from emodm.arrays import Array
from emodm.problems.families.family import FRONT_POINTS, TIE_BREAK, Family, random_field


class _WeightedSums(Family):
    def _optima(self) -> Array:
        """Start from the two ends, and keep splitting the widest gap along its normal."""
        solve = self._solver()
        span = np.ptp(self._values(np.array([solve(w) for w in np.eye(2)])), axis=0)
        X = [solve(w) for w in (np.eye(2) + TIE_BREAK) / np.where(span > 0, span, 1.0)]
        F, settled = self._values(np.array(X)), [not span.all()]
        while len(X) < FRONT_POINTS[2] and not all(settled):
            gaps = np.abs(np.diff(F, axis=0))
            i = int(np.where(settled, -1, np.linalg.norm(gaps / span, axis=1)).argmax())
            x = solve(gaps[i, ::-1])
            f = self._values(x[None])[0]
            if F[i, 0] < f[0] < F[i + 1, 0]:
                X.insert(i + 1, x)
                F = np.insert(F, i + 1, f, axis=0)
                settled.insert(i, False)
            else:
                settled[i] = True
        return np.array(X)

    def _solver(self) -> Callable[[Array], Array]:
        """A function from two weights to the design with the least weighted sum."""
        raise NotImplementedError


class Milling(_WeightedSums):
    """Spindle speeds (1000 rpm) along a pass over a thin wall, whose natural frequency drifts.

    Chatter vanishes, in a kink, wherever the frequency is a whole multiple of the tooth rate. So
    each variable has three to five separate valleys. Speed also wears the tool and marks the wall.
    """

    objectives = ("cutting_time_s", "roughness_um")
    limits = (4.0, 16.0)

    def _draw(self, rng: np.random.Generator, s: Array) -> None:
        hertz = rng.uniform(1150, 1300) * np.exp(0.06 * random_field(rng, s) - 0.15 * s)
        self._first_lobe = hertz * 60 / 4 / 1000  # The cutter has four teeth.
        self._chatter = rng.uniform(0.8, 1.2) * (0.6 + s) * np.exp(0.25 * random_field(rng, s))
        stock = 600 * np.exp(0.3 * random_field(rng, s))  # Seconds for such a pass at 1000 rpm.
        self._stock, self._wear = stock / self.n_var, rng.uniform(1.6, 2.4)
        self.conditions = {
            "frequency_hz": hertz,
            "chatter_um": self._chatter,
            "stock_s": stock,
            "wear_um": self._wear,
        }

    def _per_segment(self, X: Array) -> tuple[Array, Array]:
        chatter = self._chatter * np.abs(np.sin(np.pi * self._first_lobe / X))
        return self._stock / X, (0.4 + chatter + self._wear * (X / 10) ** 2) / self.n_var

    def _values(self, X: Array) -> Array:
        return np.column_stack([part.sum(axis=1) for part in self._per_segment(X)])

    def _solver(self) -> Callable[[Array], Array]:
        kinks = (self._first_lobe / np.arange(1, 9)[:, None]).clip(*self.limits)
        speeds = np.vstack([kinks, np.linspace(self.xl, self.xu, 241)]).T.copy()
        parts = np.stack([part.T for part in self._per_segment(speeds.T)], axis=-1)
        return lambda weights: speeds[np.arange(self.n_var), (parts @ weights).argmin(axis=1)]


class Dispatch(_WeightedSums):
    """Loads (shares of capacity) of generators in three regions, listed in arbitrary order.

    Every instance has the same fleet. Fuel prices, efficiencies and the demand drift. Supply must
    meet the demand, and each region's output must fit through its line.
    """

    objectives = ("cost_eur_per_MWh", "emissions_kg_per_MWh")
    constraints = ("shortfall", "line_1", "line_2", "line_3")
    limits = (0.0, 1.0)

    def _draw(self, rng: np.random.Generator, s: Array) -> None:
        demand, fuel_price = rng.uniform(0.52, 0.6), rng.uniform(0.85, 1.15)
        lines = demand + rng.uniform(0.04, 0.12, 3)
        fleet = np.random.default_rng(11).normal(size=(self.n_var, 6))
        size, dirt, price, carbon, wear, place = (fleet + 0.3 * rng.normal(size=fleet.shape)).T
        region = fleet[:, 5].argsort().argsort() * 3 // self.n_var
        dirt = dirt + 0.6 * (region - 1)  # Cheap, dirty fuel lies at one end of the grid.
        capacity = np.exp(0.4 * size) / np.exp(0.4 * size).sum()
        cost = 55 * fuel_price * np.exp(0.15 * price - 0.25 * dirt)
        rates = np.array([cost, 450 * np.exp(0.1 * carbon + 0.35 * dirt)])
        self._linear = rates * capacity / demand
        curvatures = 0.5 * np.exp(0.3 * np.array([wear, place]))
        self._quadratic = self._linear * curvatures
        members = capacity * (region == np.arange(3)[:, None])
        regional = members / members.sum(axis=1, keepdims=True).clip(np.finfo(float).tiny)
        self._rows, self._limits = np.vstack([-capacity, regional]), np.array([-demand, *lines])
        self.conditions = {
            "capacity_mw": 100 * np.exp(0.4 * size),
            "cost_eur_per_mwh": rates[0],
            "emissions_kg_per_mwh": rates[1],
            "cost_curvature": curvatures[0],
            "emissions_curvature": curvatures[1],
            "region": region + 1.0,
            "demand_share": demand,
            **{f"line{i}_share": limit for i, limit in enumerate(lines, start=1)},
        }

    def _values(self, X: Array) -> Array:
        return np.asarray(X @ self._linear.T + X**2 @ self._quadratic.T)

    def _evaluate(self, X: Array, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        out["F"], out["G"] = self._values(X), X @ self._rows.T - self._limits

    def _solver(self) -> Callable[[Array], Array]:
        return self._dispatch

    def _dispatch(self, weights: Array) -> Array:
        """Maximise the dual: given the four prices, each generator's best load is a formula."""
        from scipy.optimize import Bounds, minimize

        weights = weights / (weights @ self._linear).sum()
        linear, quadratic = weights @ self._linear, weights @ self._quadratic

        def loads(prices: Array) -> Array:
            return np.asarray((-(linear + prices @ self._rows) / (2 * quadratic)).clip(0, 1))

        def minus_dual(prices: Array) -> tuple[float, Array]:
            x = loads(prices)
            excess = self._rows @ x - self._limits + 1e-6  # The margin keeps the result feasible.
            return -(linear @ x + quadratic @ x**2 + prices @ excess), -excess

        start, options = np.array([1.5, 0, 0, 0]), {"ftol": 0.0, "gtol": 1e-8}
        best = minimize(minus_dual, start, jac=True, bounds=Bounds(0, np.inf), options=options)
        return loads(best.x)
