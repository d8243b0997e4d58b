"""What a history is worth: the trials, their tables and their targets."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from best_known import WORST
from plan import BUDGETS, RUNS, History, Trial
from recorded import overall, rows_of

from emodm.problems.registry import SIMULATORS


def _family(name: str, past: int, d: int) -> Trial:
    return Trial(name, d, 0, history=History("few", name, past), evaluations=300)


def _plate(name: str, size: str) -> Trial:
    return Trial(
        name, None, 0, history=History("solved", name), evaluations=300, size=size, twin="log"
    )


LARGE = {
    "portfolio 60→500": _family("portfolio", 60, 500),
    "portfolio 60→5000": _family("portfolio", 60, 5000),
    "dispatch 60→500": _family("dispatch", 60, 500),
    "battery_week": _family("battery_week", 168, 168),
    "plate": _plate("plate", "large"),
    "plate_two_loads": _plate("plate_two_loads", "large"),
}
SMALL = {
    name: Trial(name, None, 0, history=History("own", name), evaluations=60, batch=10, size="small")
    for name in SIMULATORS
}
HUGE = replace(_plate("plate", "huge"), evaluations=100)
CONTROLLED = ("portfolio 60→500", "dispatch 60→500", "battery_week", "plate_two_loads")
CONTROLS = {"network": "Stored", "nearest": "Nearest", "kernel": "Kernel", "linear": "Linear"}
PARTS = ("guidance", "evidence", "past surrogates", "attention")

MOST_SINGLES = {"": 200, "large": 200, "small": 100}
"""A run of single evaluations that has not reached its score by then counts as no gain at all."""

MISLED = {
    "Another family's history": {"history": History("few", "dispatch", 60)},
    "The right history, with the problem's conditions shuffled": {"twin": "shuffled"},
}
MISLED_CASES = ("portfolio 60→500", "battery_week")


def runs(trial: Trial, count: int = len(RUNS), **changes: object) -> list[Trial]:
    return [replace(trial, instance=i, seed=seed, **changes) for i, seed in RUNS[:count]]


def unaided(trial: Trial) -> Trial:
    """With no history, and the whole budget."""
    evaluations, batch = BUDGETS["small" if trial.size == "small" else "large"]
    return replace(trial, history=None, evaluations=evaluations, batch=batch, without="")


def transfer() -> Iterator[Trial]:
    for trial, evaluations in product(LARGE.values(), (100, 300)):
        yield from runs(trial, evaluations=evaluations)
    for trial in (*LARGE.values(), *SMALL.values()):
        yield from runs(trial) + runs(trial, 6 if trial.size == "small" else 3, history=None)
    yield from runs(HUGE)


def controls() -> Iterator[Trial]:
    for name, case, evaluations in product(CONTROLS, CONTROLLED, (100, 300)):
        yield from runs(LARGE[case], evaluations=evaluations, without=name)
    for name, trial in product(CONTROLS, SMALL.values()):
        yield from runs(trial, without=name)


def _singly(trial: Trial) -> list[Trial]:
    return runs(
        trial, 2 if trial.size == "small" else 1, batch=1, evaluations=MOST_SINGLES[trial.size]
    )


def singles() -> Iterator[Trial]:
    for trial in (*LARGE.values(), *SMALL.values()):
        yield from _singly(trial)


def misled() -> Iterator[Trial]:
    for case, changes in product(MISLED_CASES, ({"history": None}, *MISLED.values())):
        yield from runs(LARGE[case], 2, evaluations=800, **changes)
    for case in MISLED_CASES:
        for twin in ("shuffled", "bare"):
            yield from runs(unaided(LARGE[case]), 2, twin=twin)


def learned_parts() -> Iterator[Trial]:
    for part, trial in product(PARTS, (*map(LARGE.get, CONTROLLED), *SMALL.values())):
        yield from runs(trial, 3, without=part)


GROUPS = {group.__name__: group for group in (transfer, controls, singles, misled, learned_parts)}


def tables(scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    def score(trials: Iterable[Trial], column: str = "igd_plus") -> float:
        values = rows_of(trials, scores).reindex(columns=[column])[column]
        values = values.clip(upper=WORST) if column == "igd_plus" else values
        return overall(values) if values.notna().all() else np.nan

    def row(trial: Trial, evaluations: int, controlled: bool) -> dict[str, float]:
        trial = replace(trial, evaluations=evaluations)
        others = {label: score(runs(trial, without=c)) for c, label in CONTROLS.items()}
        found = {"Network": score(runs(trial)), **(others if controlled else {})}
        return found | {"Best control over network": pd.Series(others).min() / found["Network"]}

    large = pd.DataFrame(
        {
            f"{case}, at {n}": row(trial, n, case in CONTROLLED)
            | {"No history": score(runs(trial, 3, history=None)) if n == 300 else np.nan}
            for (case, trial), n in product(LARGE.items(), (100, 300))
        }
    ).T
    large.loc["plate 800→5000, at 100", "Network"] = score(runs(HUGE))
    small = pd.DataFrame(
        {
            c: row(t, 60, True) | {"No history": score(runs(t, history=None))}
            for c, t in SMALL.items()
        }
    ).T
    small["No history over network"] = small["No history"] / small["Network"]
    needed = pd.DataFrame(
        {
            case: {
                "No history": unaided(t).evaluations,
                "With history": score(_singly(t), "reached"),
            }
            for case, t in (LARGE | {f"{k}, small": t for k, t in SMALL.items()}).items()
        }
    ).T
    needed["Times fewer"] = needed["No history"] / needed["With history"]
    suites = {
        "Four large cases": [LARGE[c] for c in CONTROLLED],
        "Small simulators": SMALL.values(),
    }
    parts = pd.DataFrame(
        {
            label: {
                f"no {part}": overall(
                    pd.Series([score(runs(t, 3, without=part)) / score(runs(t, 3)) for t in trials])
                )
                for part in PARTS
            }
            for label, trials in suites.items()
        }
    ).T
    harm = {}
    for case in MISLED_CASES:
        whole = replace(LARGE[case], evaluations=800)
        none, bare = (score(runs(unaided(whole), 2, twin=twin)) for twin in ("", "bare"))
        history, conditions = (score(runs(whole, 2, **changes)) for changes in MISLED.values())
        meaningless = score(runs(unaided(whole), 2, twin="shuffled"))
        harm[case] = history / none, conditions / bare, meaningless / bare, none / bare
    labels = [*MISLED, "No history, and shuffled conditions", "No history, and true conditions"]
    misleading = pd.DataFrame(harm, index=labels)
    targets = _targets(large, small, needed, parts, misleading)
    return {
        "learning": pd.DataFrame(
            targets, columns=["Target", "`guided`", "Must reach", "Aim", "Met"]
        ),
        "learning_large": large[
            ["Network", *CONTROLS.values(), "Best control over network", "No history"]
        ].reset_index(names="IGD+"),
        "learning_small": small.reset_index(names="IGD+ at 60"),
        "learning_singles": needed.reset_index(names="Evaluations"),
        "learning_parts": parts.reset_index(names="Times worse with"),
        "learning_misled": misleading.reset_index(names="Times worse"),
    }


def _targets(
    large: pd.DataFrame,
    small: pd.DataFrame,
    needed: pd.DataFrame,
    parts: pd.DataFrame,
    misleading: pd.DataFrame,
) -> Iterator[tuple[str, ...]]:
    def target(label: str, value: float, must: float, aim: str, form: str) -> tuple[str, ...]:
        met = value >= must if form == "{}×" else value <= must
        shown = f"{value:.2f}×" if "×" in form else f"{value:.3f}"
        verdict = "" if np.isnan(value) else "yes" if met else "**no**"
        return label, "not run" if np.isnan(value) else shown, form.format(must), aim, verdict

    limits = {
        "portfolio 60→500, at 100": (0.10, "0.04"),
        "portfolio 60→500, at 300": (0.04, "0.015"),
        "portfolio 60→5000, at 100": (0.10, "0.04"),
        "portfolio 60→5000, at 300": (0.04, "0.015"),
        "dispatch 60→500, at 300": (0.02, "0.01"),
        "plate, at 100": (0.035, "0.02"),
        "plate, at 300": (0.025, "0.01"),
    }
    for case, (must, aim) in limits.items():
        yield target(f"IGD+ of {case}", large["Network"][case], must, aim, "{}")
    lead, gain, most = "Best control over network", small["No history over network"], "at most {}×"
    for n in (100, 300):
        leads = large[lead][[f"{case}, at {n}" for case in CONTROLLED]]
        yield target(f"Network against the best control, at {n}", overall(leads), 1.5, "3×", "{}×")
    yield target("The same on the small simulators", overall(small[lead]), 1.1, "1.5×", "{}×")
    yield target("Six own runs against no history", overall(gain), 3.5, "6×", "{}×")
    yield target("Its worst case, as a multiple of no history's", 1 / gain.min(), 1.15, "", most)
    yield target("Fewer single evaluations", overall(needed["Times fewer"]), 4, "10×", "{}×")
    worst = 1 / parts["no attention"].min()
    yield target(
        "MI attention on, as a multiple of off, in the worse suite", worst, 1.05, "0.83×", most
    )
    harm = max(overall(row) for _, row in misleading.iloc[:3].iterrows())
    yield target("Misleading history or conditions, as a multiple of none", harm, 1.1, "", most)
