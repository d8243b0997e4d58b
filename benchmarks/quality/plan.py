"""Every trial of the quality benchmark. Only `quick` uses the instances that are tuned on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from emodm.problems.registry import SIMULATORS

FAMILIES = ("beam", "servo", "battery", "portfolio")
OWN_FAMILIES = ("milling", "dispatch")
SIZES = (30, 500)
REPEATS = (201, 202, 203)
"""Each is a family's instance, a test problem's scramble, and the run's seed."""

ZDT_DTLZ = (*(f"zdt{i}" for i in (1, 2, 3, 4, 6)), *(f"dtlz{i}" for i in range(1, 8)))
WFG = tuple(f"wfg{i}" for i in range(1, 10))
LSMOP = tuple(f"lsmop{i}" for i in (5, 6, 7, 8))
LSMOP_SIZES = (500, 1000, 3000, 5000)
REAL_WORLD = (
    *(f"re{i}" for i in (21, 22, 23, 24, 31, 32, 33, 34, 37, 41)),
    "cre21",
    "cre22",
    "cre31",
)
PEERS = ("warm_nsga2", "reduced_basis_pca", "reduced_basis_cosine")
PARTS = ("network", "attention", "guidance")

RUNS = tuple((instance, instance + offset) for offset in (0, 100) for instance in REPEATS)
TUNING_RUNS = ((0, 0), (1, 1))
"""A simulator's instance, and the run's seed."""

BUDGETS = {"small": (200, 10), "large": (800, 100)}
"""A simulator's evaluations and batch, unless a group says otherwise."""

OURS, RIVALS = ("guided", "release"), ("trust_region", "pymoo_nsga2")
"""`release` is the guided sampler of version 0.1.0."""

FEW_VARIABLES = ("airfoil", "opamp", "powerflow", "plate")
"""The cases on which qLogNEHVI and GPSampler run."""


@dataclass(frozen=True)
class History:
    """rich and thin: 8 runs of the teacher, or of the guided sampler. many: 256 of the teacher.

    few: 8 runs of the guided sampler on a small problem. own: 6 of 200 on a small simulator.
    solved: 64 plates, solved by optimality criteria.
    zdt_dtlz and lsmop: the teacher on the EmoDM paper's training problems.
    """

    kind: str
    family: str = ""
    n_var: int = 30
    twin: str = ""

    @property
    def name(self) -> str:
        return "-".join(filter(None, (self.kind, self.family, str(self.n_var), self.twin)))


@dataclass(frozen=True)
class Trial:
    problem: str
    n_var: int | None
    seed: int
    method: str = "guided"
    history: History | None = None
    evaluations: int = 800
    batch: int = 100
    twin: str = ""
    """A twin, or another way in which the problem is shown or scored."""
    without: str = ""
    """The part that is switched off, or the control that takes the network's place."""
    size: str = ""
    """Only a simulator has one."""
    instance: int = 0
    noise: float = 0.0


def simulated(
    size: str,
    methods: tuple[str, ...],
    names: tuple[str, ...] = tuple(SIMULATORS),
    runs: tuple[tuple[int, int], ...] = RUNS,
    **changes: Any,
) -> Iterator[Trial]:
    evaluations, batch = BUDGETS[size]
    for (instance, seed), name, method in product(runs, names, methods):
        if size in SIMULATORS[name]:
            trial = Trial(name, None, seed, method, None, evaluations, batch)
            yield replace(trial, size=size, instance=instance, **changes)


def small() -> Iterator[Trial]:
    return simulated("small", (*OURS, *RIVALS))


def large() -> Iterator[Trial]:
    return simulated("large", (*OURS, *RIVALS))


def fives() -> Iterator[Trial]:
    """qLogNEHVI has one instance only, since a run of it takes a minute or two."""
    for methods, runs in ((OURS, RUNS[:3]), (("qlognehvi_light",), RUNS[:1])):
        yield from simulated("small", methods, FEW_VARIABLES, runs, evaluations=100, batch=5)


def singly() -> Iterator[Trial]:
    methods = (*OURS, "optuna_gp")
    return simulated("small", methods, FEW_VARIABLES, RUNS[:3], evaluations=40, batch=1)


def feasibility() -> Iterator[Trial]:
    return simulated("large", (*OURS, *RIVALS), ("powerflow", "windfarm"))


def worst_runs() -> Iterator[Trial]:
    for size in BUDGETS:
        yield from simulated(size, OURS)


def noise() -> Iterator[Trial]:
    for (instance, seed), method in product(RUNS, OURS):
        yield Trial("servo", 30, seed, method, instance=instance, noise=0.03)


def water_time() -> Iterator[Trial]:
    return simulated("large", OURS, ("water",))


def choices() -> Iterator[Trial]:
    for twin in ("listed", "relisted"):
        yield from simulated("small", OURS, ("water", "plate"), evaluations=100, twin=twin)


def quick() -> Iterator[Trial]:
    """Every case once, on the instances that are for tuning."""
    for size in BUDGETS:
        yield from simulated(size, OURS, runs=TUNING_RUNS)


def families() -> Iterator[Trial]:
    for name, d, seed in product(FAMILIES + OWN_FAMILIES, SIZES, REPEATS):
        trial = Trial(name, d, seed)
        rich, thin = (replace(trial, history=History(kind, name, d)) for kind in ("rich", "thin"))
        yield from (trial, rich, thin, replace(trial, method="nsga2", evaluations=20_000))
        yield from (replace(each, evaluations=300) for each in (trial, thin))
        yield from (replace(rich, method=peer) for peer in PEERS)
        if name in FAMILIES:
            yield replace(trial, history=History("zdt_dtlz"))


def many_instances() -> Iterator[Trial]:
    """Ordered families are taught at 30 variables, whatever the size at which they are solved."""
    for name, d, seed in product(FAMILIES, SIZES, REPEATS):
        history = History("many", name, d if name == "portfolio" else 30)
        for evaluations, without in product((200, 800), ("", "network")):
            yield Trial(name, d, seed, history=history, evaluations=evaluations, without=without)


def small_suites() -> Iterator[Trial]:
    for name, seed, twin in product(WFG, REPEATS, ("", "scrambled")):
        trial = Trial(name, 30, seed, history=History("zdt_dtlz"), twin=twin)
        yield from (trial, replace(trial, method="nsga2", history=None))
    for name, seed, twin in product((*ZDT_DTLZ, "kursawe"), REPEATS, ("", "scrambled")):
        trial = Trial(name, None, seed, twin=twin)
        yield from (trial, *(replace(trial, method="nsga2", batch=size) for size in (20, 100)))
    for name, seed, method in product(REAL_WORLD, REPEATS, ("guided", "nsga2")):
        yield Trial(name, None, seed, method, evaluations=200, batch=20)


def large_suite() -> Iterator[Trial]:
    """One run a case, as each takes about half a minute."""
    sizes = {"": LSMOP_SIZES, "mirrored": (500, 3000), "scrambled": (200,)}
    for twin, name, seed in product(sizes, LSMOP, REPEATS[:1]):
        for d in sizes[twin]:
            trial = Trial(name, d, seed, evaluations=1100, twin=twin)
            yield replace(trial, history=History("lsmop", n_var=200, twin=twin))
            yield replace(trial, method="nsga2" if twin == "scrambled" else "diagonal")


def history_ablation() -> Iterator[Trial]:
    """The families at 300 evaluations, where they are not yet solved; LSMOP with its history."""
    for seed, without in product(REPEATS, ("", *PARTS)):
        for name, d in product(FAMILIES, SIZES):
            yield Trial(
                name, d, seed, history=History("rich", name, d), evaluations=300, without=without
            )
        for name in ("wfg3", "wfg7", "wfg9"):
            yield Trial(name, 30, seed, history=History("zdt_dtlz"), without=without)
        for name in ("lsmop5", "lsmop8"):
            history = History("lsmop", n_var=200)
            if seed == REPEATS[0]:  # As in `large_suite`.
                yield Trial(name, 500, seed, history=history, evaluations=1100, without=without)


def timing() -> Iterator[Trial]:
    """Optuna's first batch is random, so its time is that of its one fitted batch."""
    for d in SIZES:
        yield Trial("servo", d, REPEATS[0], "optuna_gp", evaluations=200)
        yield Trial("servo", d, REPEATS[0])


HEADLINE = (small, large, fives, singly, feasibility, worst_runs, noise, water_time, choices)
OWN_PROBLEMS = (families, many_instances, small_suites, large_suite, history_ablation, timing)
GROUPS = {group.__name__: group for group in (*HEADLINE, quick, *OWN_PROBLEMS)}
