"""Solvers that know a network: the power flow, the water network and the rover's map."""

from copy import deepcopy

import numpy as np
from archive import MARGIN, Archive, blend, local_search
from epanet import toolkit as epanet
from pypower import api
from pypower.idx_brch import RATE_A
from pypower.idx_bus import BUS_TYPE, REF, VM, VMAX, VMIN
from pypower.idx_cost import COST
from pypower.idx_gen import GEN_BUS, PG, QMAX, QMIN
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from emodm.arrays import Array
from emodm.problems.simulators import rover as forest


def powerflow(archive: Archive) -> None:
    """PYPOWER's interior-point OPF. The load is fixed, so a price on output is one on losses."""
    tight = deepcopy(archive.problem.case)
    del tight["order"]
    tight["bus"][:, [VMIN, VMAX]] += [MARGIN / 10, -MARGIN / 10]
    tight["gen"][:, [QMIN, QMAX]] += [100 * MARGIN, -100 * MARGIN]
    tight["branch"][:, RATE_A] -= 100 * MARGIN
    sites = tight["gen"][:, GEN_BUS].astype(int)
    free = tight["bus"][sites, BUS_TYPE] != REF
    typical = tight["gencost"][:, COST + 1].mean()
    for price in typical * np.r_[0, np.geomspace(0.5, 300, 22), 1000]:
        case = deepcopy(tight)
        case["gencost"][:, COST + 1] += price
        case["gencost"][:, COST:] /= 1 + price / typical
        solved = api.opf(case, api.ppoption(VERBOSE=0, OUT_ALL=0))
        archive.add(np.r_[solved["gen"][free, PG], solved["bus"][sites, VM]])
    solved = archive.X[archive.F[:, 0].argsort()]
    shares = np.linspace(0, 1, 12)[1:-1, None, None]
    archive.add(np.vstack(shares * solved[1:] + (1 - shares) * solved[:-1]))
    blend(archive, 100)


def water(archive: Archive) -> None:
    """Descent on weighted sums, by the network's linearised hydraulics, and then local search."""
    problem, rng = archive.problem, archive.rng
    n, sizes, taps = problem.n_var, np.arange(len(problem.bores)), problem.taps
    ends = np.array([epanet.getlinknodes(problem.net, k) for k in problem.pipes]) - 1
    incidence = (np.eye(len(taps))[ends[:, 0]] - np.eye(len(taps))[ends[:, 1]])[:, taps]
    node, pipe = np.nonzero(problem.touches)
    degree = problem.touches.sum(axis=1)

    def flows() -> Array:
        return np.array([epanet.getlinkvalue(problem.net, k, epanet.FLOW) for k in problem.pipes])

    def predicted(x: Array, price: float) -> Array:
        """How the weighted sum changes if one pipe takes another size: [pipes, sizes]."""
        archive.add(x)
        head, demand, flow = problem.read(epanet.HEAD), problem.read(epanet.DEMAND), flows()
        drop, bore = head[ends[:, 0]] - head[ends[:, 1]], problem.bores[x]
        conductance = (abs(flow) + 1e-6) / (2 * abs(drop) + 1e-6)
        A = sparse.csr_array(incidence)
        response = (A @ np.linalg.inv((A.T * conductance @ A).toarray())).T * conductance
        own = (incidence * response.T).sum(axis=1).clip(0, 1)[:, None]  # 1 outside any loop
        ratio = (bore[:, None] / problem.bores) ** 5
        extra = drop[:, None] * (ratio - 1) / (own + (1 - own) * np.sqrt(ratio))
        surplus, bores = head[taps] - problem.needed, problem.touches * bore
        total, top = bores.sum(axis=1), np.sort(bores, axis=1)[:, -2:]
        evenness = total / (degree * top[:, 1])
        others = np.where(bore[pipe] == top[node, 1], top[node, 0], top[node, 1])[:, None]
        changed = ((total[node] - bore[pipe])[:, None] + problem.bores) / np.maximum(
            others, problem.bores
        )
        gain = ((evenness * demand[taps]) @ response)[:, None] * extra
        evened = changed / degree[node, None] - evenness[node, None]
        np.add.at(gain, pipe, (demand[taps] * surplus)[node, None] * evened)
        available = -demand[~taps] @ head[~taps] - demand[taps] @ problem.needed
        cost = (problem.prices - problem.prices[x, None]) * problem.lengths[:, None] / 1e6
        room = surplus.clip(1e-9)[:, None]
        allowed = (extra * (response / room).min(axis=0)[:, None] > -1) & (
            extra * (response / room).max(axis=0)[:, None] > -1
        )
        return np.where(allowed, cost - price * gain / available, np.inf)

    def descend(x: Array, price: float) -> None:
        def value(design: Array) -> float:
            y = archive.add(design)[0]
            return y[0] + price * y[1] if (y[2:] <= 0).all() else np.inf

        best = value(x)
        for _ in range(8):
            change = np.where(abs(sizes - x[:, None]) <= 2, predicted(x, price), np.inf)
            order = change.min(axis=1).argsort()[: (change.min(axis=1) < -1e-9).sum()]
            for moved in np.array_split(rng.permutation(order[:120]), 10) if len(order) else ():
                new = x.copy()
                new[moved] = change[moved].argmin(axis=1)
                if (now := value(new)) < best:
                    x, best = new, now

    def mutate(X: Array) -> Array:
        """A short run of pipes a size up or down, and half of the time another the other way."""
        sign = rng.choice([-1, 1], (len(X), 1))
        for step in (sign, -sign * rng.integers(2, size=sign.shape)):
            place = np.arange(n) - rng.integers(n, size=sign.shape)
            X = X + step * ((place >= 0) & (place < rng.geometric(0.6, sign.shape)))
        return X

    # The starts size each pipe by its flow, above a least bore.
    for least in problem.bores:
        for power in (0.2, 0.35, 0.5):
            for factor in np.geomspace(0.7, 5, 10):
                x = problem.xu
                for _ in range(3):
                    archive.add(x)
                    flow = abs(flows())
                    wanted = (factor * problem.bores[-1] * (flow / flow.max()) ** power).clip(least)
                    x = abs(wanted[:, None] - problem.bores).argmin(axis=1)
    slope = np.ptp(archive.F[:, 0]) / np.ptp(archive.F[:, 1])
    for price in slope * np.tile(np.geomspace(10, 0.005, 12), 2):
        descend(archive.X[(archive.F @ [1, price]).argmin()].astype(int), price)
    local_search(archive, 60_000 if n < 100 else 15_000, mutate)


def rover(archive: Archive) -> None:
    """Dijkstra's shortest paths on a grid, to every distance from the goal; then local search."""
    problem, rng, side = archive.problem, archive.rng, 451
    steps, axis = problem.n_var // 2, np.linspace(forest.START[0], forest.GOAL[0], side)
    cell = np.arange(side**2).reshape(side, side)
    for clearance in (0.0005, 0.002, 0.005):
        east, north = (
            1.0 * (abs(axis[:, None] - centres) < forest.HALF_WIDTH + clearance)
            for centres in problem.trees.T
        )
        rate = forest.OPEN_COST + forest.BLOCKED_COST * (east @ north.T > 0).ravel()
        graph = sparse.csr_array((side**2, side**2))
        for a, b in ((1, 0), (0, 1), (1, 1), (2, 1), (1, 2)):
            tail, head = cell[: side - a, : side - b].ravel(), cell[a:, b:].ravel()
            cost = np.hypot(a, b) * (rate[tail] + rate[head])
            graph += sparse.csr_array((cost, (tail, head)), shape=graph.shape)
        cost, previous = dijkstra(graph, indices=0, return_predecessors=True)
        level = np.add(*np.divmod(cell.ravel(), side))
        for wanted in np.linspace(1, 2 * side - 2, 100).astype(int):
            path = [np.flatnonzero(level == wanted)[cost[level == wanted].argmin()]]
            while path[-1]:
                path.append(previous[path[-1]])
            points = axis[np.array(np.divmod(path[::-1], side))]
            run = np.r_[0, np.diff(points).max(axis=0).cumsum()]
            stops = np.linspace(0, run[-1], steps + 1)
            archive.add(np.diff([np.interp(stops, run, along) for along in points]).T.ravel())
    archive.add(problem.xl)

    def mutate(X: Array) -> Array:
        """Move a few neighbouring way points together, or stop early."""
        path, shape = X.reshape(len(X), steps, 2).cumsum(axis=1), (len(X), 1, 1)
        place = np.arange(steps)[:, None] - rng.integers(steps, size=shape)
        moved = (place >= 0) & (place < rng.geometric(0.5, shape))
        path += moved * rng.normal(size=(len(X), 1, 2)) * 10 ** rng.uniform(-3.3, -2, shape)
        stopped = (rng.random(shape) < 0.1) & (place > 0)
        return (np.diff(path, axis=1, prepend=0) * ~stopped).reshape(X.shape)

    local_search(archive, 4000, mutate, batch=50)
