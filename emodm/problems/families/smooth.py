"""The smooth families: a spar, a servo's force history, a battery's schedule and a portfolio."""

import numpy as np

from emodm.arrays import Array
from emodm.problems.families.family import SmoothFamily, random_field

ROOT_FLOOR = 1e-18
"""Added under a square root, whose derivative at zero would be infinite."""


class Beam(SmoothFamily):
    """Segment heights (m) of an aluminium cantilever spar under lift and two hung loads."""

    objectives = ("mass_kg", "log10_compliance_J")
    limits = (0.05, 0.40)

    def _draw(self, rng: np.random.Generator, s: Array) -> None:
        length, width, modulus, density = rng.uniform(4.5, 5.5), 0.05, 70e9, 2700.0
        dx = length / self.n_var
        lift = 4e3 * np.sqrt(1 - s**2) * np.exp(0.3 * random_field(rng, s))  # N/m
        moment = _sum_to_end(_sum_to_end(lift) - lift / 2) * dx**2
        stations, loads = rng.uniform([0.25, 0.7], [0.55, 1]), rng.uniform(2e3, [16e3, 6e3])
        for station, load in zip(stations, loads, strict=True):
            moment -= load * length * np.maximum(station - s, 0)
        gust_moment = 300.0 * length * (1 - s)  # A second load case, at the tip.
        self._flexibility = 12 * (moment**2 + gust_moment**2) * dx / (modulus * width)
        self._mass_per_height = density * width * dx
        self.conditions = {"lift_n_per_m": lift, "length_m": length}
        for i, (station, load) in enumerate(zip(stations, loads, strict=True), start=1):
            self.conditions |= {f"station{i}_m": station * length, f"load{i}_n": load}

    def _values(self, X: Array) -> Array:
        compliance = (1 / (X * X * X)) @ self._flexibility
        return np.column_stack([self._mass_per_height * X.sum(axis=1), np.log10(compliance)])

    def _jacobian(self, x: Array) -> Array:
        compliance = self._flexibility / (x * x * x)
        stiffening = -3 * compliance / (x * compliance.sum() * np.log(10))
        return np.array([np.full_like(x, self._mass_per_height), stiffening])


class Servo(SmoothFamily):
    """Force history (N) that moves a damped, sprung stage along a path, against a disturbance."""

    objectives = ("rms_net_force_N", "rms_tracking_error_m")
    limits = (-2.0, 3.0)

    def _draw(self, rng: np.random.Generator, s: Array) -> None:
        from scipy.signal import cont2discrete

        omega, damping, seconds = rng.uniform(1.6, 2.4), rng.uniform(0.15, 0.4), 12.0
        plant = ([omega**2], [1, 2 * damping * omega, omega**2])  # Its stiffness is 1 N/m.
        numerator, denominator, _ = cont2discrete(plant, seconds / self.n_var)
        self._plant = numerator[0, 1:], denominator  # Position is read at the end of each step.
        out, back = _bump(s, rng.normal(0.3, 0.03), 0.1), _bump(s, rng.normal(0.7, 0.03), 0.1)
        stroke = rng.uniform(0.8, 1.2) * (1.5 * out - back)
        self._path = stroke + 0.3 * random_field(rng, s) * np.tanh(8 * s) ** 2
        self._disturbance = 0.5 * np.sin(5 * np.pi * s) + 0.25 * random_field(rng, s)
        self.conditions = {
            "path_m": self._path,
            "disturbance_n": self._disturbance,
            "frequency_rad_per_s": omega,
            "damping": damping,
        }

    def _position(self, force: Array) -> Array:
        from scipy.signal import lfilter

        return np.asarray(lfilter(*self._plant, force))

    def _values(self, X: Array) -> Array:
        force = X + self._disturbance
        return np.column_stack([_rms(force), _rms(self._position(force) - self._path)])

    def _jacobian(self, x: Array) -> Array:
        force = x + self._disturbance
        error = _rms_gradient(self._position(force) - self._path)
        return np.array([_rms_gradient(force), self._position(error[::-1])[::-1]])


class Battery(SmoothFamily):
    """Charging power (MW) of a site's battery over a day with its own prices and weather.

    Leaving the charge window, or ending the day off the first charge, penalises all objectives.
    """

    objectives = ("cost_eur", "emissions_kg", "rms_grid_import_MW")
    limits = (-1.5, 1.0)
    _window = 3.0  # MWh either side of half full.

    def _draw(self, rng: np.random.Generator, s: Array) -> None:
        sun = rng.uniform(0.4, 1.3) * _bump(s, rng.normal(0.52, 0.03), 0.11)
        evening = _bump(s, rng.normal(0.78, 0.04), 0.07)
        peak = evening + 0.6 * _bump(s, rng.normal(0.3, 0.03), 0.05)
        price = 70 + 60 * peak - 15 * sun + 15 * random_field(rng, s, 10)  # EUR/MWh
        carbon = 380 - 120 * peak - 150 * sun + 50 * random_field(rng, s)  # kg/MWh
        load = 0.8 + 0.6 * peak - sun + 0.2 * random_field(rng, s, 10)
        self._set_site(price.clip(10), carbon.clip(50), load, rng.uniform(0.2, 0.3), days=1.0)

    def _set_site(self, price: Array, carbon: Array, load: Array, loss: float, days: float) -> None:
        self._load, self._loss, self._days = load, loss, days
        self._hours = 24 * days / self.n_var
        self._tariffs = self._hours * np.column_stack([price, carbon])
        self._penalty = np.array([15.0, 50.0, 0.01 / days])  # Per MWh squared.
        self.conditions = {
            "price_eur_per_mwh": price,
            "carbon_kg_per_mwh": carbon,
            "load_mw": load,
            "loss_per_mw": loss,
        }

    def _state(self, X: Array) -> tuple[Array, Array, Array]:
        """The import from the grid, the charge beyond the window, and the charge at the end."""
        charge = np.cumsum(X, axis=-1) * self._hours
        excess = charge - charge.clip(-self._window, self._window)
        return self._load + X + self._loss * X * X, excess, charge[..., -1]

    def _values(self, X: Array) -> Array:
        grid, excess, left = self._state(X)
        F = np.column_stack([grid @ self._tariffs, _rms(grid)])
        return np.asarray(F + np.outer(self._days * _rms(excess) ** 2 + left**2, self._penalty))

    def _jacobian(self, x: Array) -> Array:
        grid, excess, left = self._state(x)
        direct = np.vstack([self._tariffs.T, _rms_gradient(grid)]) * (1 + 2 * self._loss * x)
        breach = 2 * self._hours * (self._days * _sum_to_end(excess) / x.size + left)
        return np.asarray(direct + np.outer(self._penalty, breach))


class BatteryWeek(Battery):
    """The same battery, hour by hour for `n_var` hours, at prices that jump from one to the next.

    Each day has its own sun and price level. Around the daily cycle, prices are noisy and spike.
    """

    def __init__(self, n_var: int = 168, instance: int = 0) -> None:
        super().__init__(n_var, instance)

    def _draw(self, rng: np.random.Generator, s: Array) -> None:
        day, time = np.divmod((np.arange(self.n_var) + 0.5) / 24, 1)
        loss, (by_day, by_hour, by_spike) = rng.uniform(0.2, 0.3), rng.spawn(3)
        daily = by_day.uniform([0.4, -10], [1.3, 10], (int(day[-1]) + 1, 2))
        brightness, level = daily[day.astype(int)].T
        noise = by_hour.normal(size=(self.n_var, 3)).T
        chance, height = by_spike.random((self.n_var, 2)).T
        sun = brightness * _bump(time, 0.52, 0.11)
        peak = _bump(time, 0.78, 0.07) + 0.6 * _bump(time, 0.3, 0.05)
        spikes = (chance < 0.05) * (50 + 150 * height)
        price = 70 + level + 40 * peak - 15 * sun + 25 * noise[0] + spikes
        carbon = 380 - 120 * peak - 150 * sun + 50 * noise[1]
        load = 0.8 + 0.6 * peak - sun + 0.15 * noise[2]
        self._set_site(price.clip(10), carbon.clip(50), load, loss, days=self.n_var / 24)


class Portfolio(SmoothFamily):
    """Holdings (multiples of equal weight, the rest in cash) under a five-factor risk model.

    Every instance has the same assets, in arbitrary order. The forecasts and the index drift.
    """

    objectives = ("tracking_error_pct", "minus_net_excess_return_pct")
    limits = (0.0, 3.0)

    def _draw(self, rng: np.random.Generator, s: Array) -> None:
        shape = (self.n_var, 10)
        traits = 0.85 * np.random.default_rng(7).normal(size=shape) + 0.5 * rng.normal(size=shape)
        betas = traits[:, :5] * [0.3, 1, 1, 1, 1] + [1, 0, 0, 0, 0]
        volatility, log_size, forecast, illiquidity, drift = traits[:, 5:].T
        size = np.exp(0.45 * log_size)
        self._exposure = betas * [15, 5, 4, 3, 3] / self.n_var
        volatility, forecast = 25 * np.exp(0.3 * volatility), 2.0 * forecast + 0.4 * traits[:, 1]
        impact = 1.5 * np.exp(0.3 * illiquidity) / np.sqrt(size)
        self._own_variance = (volatility / self.n_var) ** 2
        self._index = (size / size.mean()).clip(max=2.8)
        self._alpha, self._impact = forecast / self.n_var, impact / self.n_var
        self._held = self._index * np.exp(0.2 * drift)
        self.conditions = {
            "betas": betas,
            "volatility_pct": volatility,
            "index_weight": self._index,
            "forecast_pct": forecast,
            "impact_pct": impact,
            "holding": self._held,
        }

    def _values(self, X: Array) -> Array:
        active = X - self._index
        variance = ((active @ self._exposure) ** 2).sum(axis=1) + active**2 @ self._own_variance
        net_return = active @ self._alpha - (X - self._held) ** 2 @ self._impact
        return np.column_stack([np.sqrt(variance + ROOT_FLOOR), -net_return])

    def _jacobian(self, x: Array) -> Array:
        active = x - self._index
        covariance = self._exposure @ (active @ self._exposure) + self._own_variance * active
        risk = covariance / np.sqrt(active @ covariance + ROOT_FLOOR)
        return np.array([risk, 2 * self._impact * (x - self._held) - self._alpha])


def _bump(s: Array, centre: float, width: float) -> Array:
    return np.asarray(np.exp(-0.5 * ((s - centre) / width) ** 2))


def _rms(a: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("...i,...i", a, a) / a.shape[-1] + ROOT_FLOOR))


def _rms_gradient(a: Array) -> Array:
    return a / (a.size * _rms(a))


def _sum_to_end(a: Array) -> Array:
    return np.cumsum(a[::-1])[::-1]
