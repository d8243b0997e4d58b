"""The ablation: each part of the guided sampler, how it is switched off, and cases that use it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from math import inf, log
from unittest.mock import patch

import pandas as pd
from plan import REPEATS, RUNS, Trial, simulated
from recorded import overall, rows_of

from emodm import GuidedSettings


def _simulator(name: str, size: str = "small") -> list[Trial]:
    return list(simulated(size, ("guided",), (name,), RUNS[:3]))


CASES = {
    **{name: _simulator(name) for name in ("truss", "powerflow", "plate", "water")},
    "powerflow, large": _simulator("powerflow", "large"),
    "scrambled wfg7": [Trial("wfg7", 30, i, twin="scrambled") for i in REPEATS],
    "zdt4": [Trial("zdt4", None, i) for i in REPEATS],
    "scrambled zdt6": [Trial("zdt6", None, i, twin="scrambled") for i in REPEATS],
    "kursawe": [Trial("kursawe", None, i) for i in REPEATS],
    "noisy servo": [Trial("servo", 30, i, instance=i, noise=0.03) for i in REPEATS],
    "failing servo": [
        Trial("servo", 30, i, evaluations=400, batch=50, twin="failing") for i in REPEATS
    ],
}


@dataclass(frozen=True)
class Part:
    """With no `constants` to replace, its name is a boolean field of the sampler's settings."""

    cases: tuple[str, ...]
    constants: dict[str, object] | None = None


GP, GUIDED, FAR = "emodm.gp", "emodm.samplers.guided", 1e6
PARTS = {
    "sparse means": Part(("truss", "powerflow"), {f"{GP}.sparse.MOST_TERMS": 0}),
    "unfolding": Part(("powerflow, large",), {f"{GP}.folds.UNFOLDED": 0}),
    "bends": Part(
        ("truss", "plate"), {f"{GP}.kernel.NEAR_BOUND": FAR, f"{GP}.kernel.BEND_MEAN": -log(FAR)}
    ),
    "waves": Part(
        ("kursawe",),
        {f"{GP}.kernel.MOST_HARMONICS": 0, f"{GP}.kernel.MOST_POOLED": 0},
    ),
    "warps": Part(("truss", "plate"), {f"{GP}.warp.POWERS": ()}),
    "height": Part(("scrambled wfg7",), {f"{GUIDED}.fitting.HARD_TO_PREDICT": inf}),
    "caution": Part(("scrambled wfg7",), {f"{GUIDED}.pool.CAUTION": 0}),
    "perturbation": Part(("truss", "noisy servo"), {f"{GUIDED}.exploration.EXPLORING": (0, 0)}),
    "longer steps in noise": Part(("noisy servo",), {f"{GUIDED}.exploration.STRIDE_IN_NOISE": 0}),
    "polish": Part(("water",), {f"{GUIDED}.acquisition.POLISHES": 0}),
    "variation": Part(("zdt4", "scrambled zdt6"), {f"{GUIDED}.allocation.MOST_MOVES": 0}),
    "risk of failure": Part(
        ("failing servo",),
        {f"{GUIDED}.{module}.TOLERATED_RISK": 1e3 for module in ("posterior", "fitting")},
    ),
    "attention": Part(("scrambled wfg7", "truss")),
    "guidance": Part(("scrambled wfg7", "truss")),
    # These need a history, and `learning` has their cases.
    "evidence": Part((), {"emodm.diffusion.generation.WITH_EVIDENCE": 0}),
    "past surrogates": Part((), {f"{GUIDED}.history.History.surrogates": lambda *_: None}),
}

ANY_SETTING = Part(("truss", "powerflow", "scrambled wfg7"))
"""For a boolean setting that is not listed above."""


def ablation(names: tuple[str, ...] = tuple(PARTS)) -> Iterator[Trial]:
    for name in names:
        for case in PARTS.get(name, ANY_SETTING).cases:
            for trial in CASES[case]:
                yield from (trial, replace(trial, without=name))


@contextmanager
def switched_off(name: str) -> Iterator[dict[str, bool] | None]:
    """Gives the settings to run with."""
    constants = PARTS.get(name, ANY_SETTING).constants or {}
    with ExitStack() as stack:
        for constant, value in constants.items():
            stack.enter_context(patch(constant, value))
        yield {name: False} if name in GuidedSettings.model_fields else None


def table(scores: pd.DataFrame) -> pd.DataFrame:
    rows = []
    tried = scores.loc[(scores["history"] == "none") & (scores["without"] != ""), "without"]
    for name in dict.fromkeys([*PARTS, *tried]):
        for case in PARTS.get(name, ANY_SETTING).cases:
            whole = rows_of(CASES[case], scores)["igd_plus"]
            lacking = rows_of((replace(t, without=name) for t in CASES[case]), scores)["igd_plus"]
            if (ratios := lacking / whole).notna().all():
                spread = f"{ratios.min():.2f} to {ratios.max():.2f}"
                rows.append((name, case, overall(whole), overall(lacking), overall(ratios), spread))
    return pd.DataFrame(
        rows, columns=["Part", "Case", "With", "Without", "Times worse", "In three runs"]
    )
