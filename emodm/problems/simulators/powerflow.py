"""AC optimal power flow: fuel cost against transmission losses, within every operating limit.

PYPOWER's Newton solver runs its 30-bus or 118-bus case. Reactive limits are constraints, and taps
and shunts stay fixed. An instance changes loads and fuel prices.
"""

import warnings

import numpy as np
from pypower import api
from pypower.idx_brch import F_BUS, RATE_A, T_BUS
from pypower.idx_bus import PD, QD, VA, VMAX, VMIN
from pypower.idx_cost import COST
from pypower.idx_gen import GEN_BUS, PMAX, PMIN, QMAX, QMIN

from emodm.arrays import Array
from emodm.problems.simulators.simulated import Simulated

CASES = {"small": api.case30, "large": api.case118}
OPTIONS = api.ppoption(VERBOSE=0, OUT_ALL=0, PF_TOL=1e-6)


class PowerFlow(Simulated):
    """x: MW of each generator but the slack, then the voltages of all. F: $/h, MW lost.

    G, per unit: the slack's active power, reactive powers, load buses' voltages, lines' flows.
    """

    def __init__(self, size: str = "small", instance: int = 0) -> None:
        self.case = case = api.ext2int(CASES[size]())
        bus, gen, line = case["bus"], case["gen"], case["branch"]
        draw = np.random.default_rng([9, instance]).uniform
        bus[:, [PD, QD]] *= (draw(0.7, 0.95) * draw(0.75, 1.2, len(bus)))[:, None]
        case["gencost"][:, COST:] *= draw(0.7, 1.4, len(gen))[:, None]
        self._kinds, self._sites = api.bustypes(bus, gen), gen[:, GEN_BUS].astype(int)
        self._free = self._sites != self._kinds[0][0]
        self._y_bus, *self._y_ends = api.makeYbus(case["baseMVA"], bus, line)
        xl = np.r_[gen[self._free, PMIN], bus[self._sites, VMIN]]
        xu = np.r_[gen[self._free, PMAX], bus[self._sites, VMAX]]
        limits = 1 + len(bus) + len(line)
        super().__init__(n_var=len(xl), n_obj=2, n_ieq_constr=limits, xl=xl, xu=xu)
        self.conditions = {"load_mw": bus[:, PD].copy(), "load_mvar": bus[:, QD].copy()}
        for name, prices in zip(
            ("usd_per_mw2h", "usd_per_mwh"), case["gencost"].T[COST:], strict=False
        ):
            self.conditions[name] = np.r_[prices[self._free], np.full(len(gen), np.nan)]
            self.conditions[f"slack_{name}"] = prices[~self._free].item()

    def analyse(self, x: Array) -> list[float] | None:
        bus, gen, line, base = (self.case[key] for key in ("bus", "gen", "branch", "baseMVA"))
        demand, sites = bus[:, PD] + 1j * bus[:, QD], self._sites
        injected, guess = -demand, np.exp(1j * np.radians(bus[:, VA]))
        injected[sites[self._free]] += x[: len(gen) - 1]
        guess[sites] *= x[len(gen) - 1 :]
        with warnings.catch_warnings(action="ignore"):
            volts, converged, _ = api.newtonpf(
                self._y_bus, injected / base, guess, *self._kinds, OPTIONS
            )
        if not converged:
            return None
        net = base * volts * np.conj(self._y_bus @ volts)
        made, ends = (net + demand)[sites], line[:, [F_BUS, T_BUS]].astype(int).T
        flows = [volts[end] * np.conj(y @ volts) for end, y in zip(ends, self._y_ends, strict=True)]
        limits = (
            _excess(made.real, gen[:, PMIN], gen[:, PMAX])[~self._free] / base,
            _excess(made.imag, gen[:, QMIN], gen[:, QMAX]) / base,
            _excess(abs(volts), bus[:, VMIN], bus[:, VMAX])[self._kinds[2]],
            np.abs(flows).max(axis=0) - line[:, RATE_A] / base,
        )
        cost = api.totcost(self.case["gencost"], made.real).sum()
        return [cost, net.real.sum(), *np.concatenate(limits)]


def _excess(values: Array, lower: Array, upper: Array) -> Array:
    return np.maximum(lower - values, values - upper)
