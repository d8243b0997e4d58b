"""Catalogue pipes for a water network: cost against resilience, with enough pressure everywhere.

EPANET solves the hydraulics of the Hanoi or the Balerma network, whose files come with EPyT. An
instance changes each node's demand, and the total.
"""

import os
import warnings
import weakref
from importlib.metadata import distribution

import numpy as np
from epanet import toolkit as epanet

from emodm.arrays import Array
from emodm.problems.simulators.simulated import Simulated

INCHES = np.array([12, 16, 20, 24, 30, 40])
PVC_MM = np.array([113, 126.6, 144.6, 162.8, 180.8, 226.2, 285, 361.8, 452.2, 581.8])
PVC_EUROS = np.array([7.22, 9.1, 11.92, 14.84, 18.38, 28.6, 45.39, 76.32, 124.64, 215.85])
NETWORKS = {
    "small": ("exeter-benchmarks/hanoi-exeter", 25.4 * INCHES, 1.1 * INCHES**1.5, 30.0),
    "large": ("asce-tf-wdst/Balerma", PVC_MM, PVC_EUROS, 20.0),
}
"""The file, the bores in mm, their prices per metre, and the least pressure in m."""


class Water(Simulated):
    """x: catalogue numbers. F: cost in millions, -resilience. G: each node's lack of pressure."""

    def __init__(self, size: str = "small", instance: int = 0) -> None:
        self._arguments = size, instance
        name, self.bores, self.prices, self._pressure = NETWORKS[size]
        path = distribution("epyt").locate_file(f"epyt/networks/{name}.inp")
        self.net = net = epanet.createproject()
        epanet.open(net, str(path), os.devnull, "")
        self._nodes = range(1, epanet.getcount(net, epanet.NODECOUNT) + 1)
        self.pipes = pipes = range(1, epanet.getcount(net, epanet.LINKCOUNT) + 1)
        self.taps = np.array([epanet.getnodetype(net, i) == epanet.JUNCTION for i in self._nodes])
        self.lengths = np.array([epanet.getlinkvalue(net, k, epanet.LENGTH) for k in pipes])
        touches = [np.isin(self._nodes, epanet.getlinknodes(net, k)) for k in pipes]
        self.touches = np.transpose(touches)[self.taps]
        self.needed = self.read(epanet.ELEVATION)[self.taps] + self._pressure
        draw = np.random.default_rng([4, instance]).uniform
        factors = draw(0.7, 1.0) * draw(0.4, 1.6, self.taps.sum())
        for i, factor in enumerate(factors, start=1):  # EPANET numbers the junctions first.
            epanet.setbasedemand(net, i, 1, factor * epanet.getbasedemand(net, i, 1))
        demands = [epanet.getbasedemand(net, i, 1) for i in range(1, len(factors) + 1)]
        self.conditions = {"length_m": self.lengths, "demand": np.array(demands)}
        epanet.openH(net)
        weakref.finalize(self, epanet.deleteproject, net)
        largest = len(self.bores) - 1
        super().__init__(len(pipes), 2, n_ieq_constr=len(factors), xl=0, xu=largest, vtype=int)

    def __reduce__(self) -> tuple[type, tuple[str, int], dict[str, str]]:
        """EPANET's state cannot be copied, so a copy opens the network again."""
        return Water, self._arguments, {"label": self.label}

    def analyse(self, x: Array) -> list[float] | None:
        choice, net, taps = np.rint(x).astype(int), self.net, self.taps
        for k, bore in zip(self.pipes, self.bores[choice], strict=True):
            epanet.setlinkvalue(net, k, epanet.DIAMETER, bore)
        try:
            with warnings.catch_warnings(action="ignore"):  # G reports a negative pressure.
                epanet.initH(net, epanet.INITFLOW)
                epanet.runH(net)
        except Exception:  # The toolkit raises nothing narrower.
            return None
        head, demand = self.read(epanet.HEAD), self.read(epanet.DEMAND)
        bores, surplus = self.touches * self.bores[choice], head[taps] - self.needed
        evenness = bores.sum(axis=1) / (self.touches.sum(axis=1) * bores.max(axis=1))
        available = -demand[~taps] @ head[~taps] - demand[taps] @ self.needed
        resilience = (evenness * demand[taps]) @ surplus / available
        cost = self.prices[choice] @ self.lengths / 1e6
        return [cost, -resilience, *(-surplus / self._pressure)]

    def read(self, quantity: int) -> Array:
        return np.array([epanet.getnodevalue(self.net, i, quantity) for i in self._nodes])
