"""The tables of the real simulators, and their targets.

A case's score is the geometric mean of its runs. A ratio uses the runs that both methods made.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
import plan
from plan import Trial
from recorded import overall, rows_of
from scipy import stats

LABELS = {
    "guided": "`guided`",
    "release": "0.1.0",
    "trust_region": "Trust region",
    "pymoo_nsga2": "NSGA-II",
    "qlognehvi_light": "qLogNEHVI",
    "optuna_gp": "GPSampler",
}

TOLERATED = 1.15
"""No case may be so many times worse than a peer, beyond the noise of its paired runs."""

CONFIDENCE = 0.95

Target = tuple[str, str, str, str, bool]
"""What is measured, the figure, what it must reach, the aim, and whether it is met."""


def runs(
    trials: Iterable[Trial], scores: pd.DataFrame, by: str = "method", value: str = "igd_plus"
) -> pd.DataFrame:
    """A row for each case, instance and seed, and a column for each method."""
    rows = rows_of(dict.fromkeys(trials), scores)
    rows["case"] = (rows["problem"] + rows["size"].map({"large": ", large"}).fillna("")).str.strip()
    index = ["case", "instance", "seed"]
    table = rows.pivot(index=index, columns=by, values=value)
    return table.loc[rows["case"].unique(), rows[by].unique()]


def by_case(values: pd.DataFrame | pd.Series) -> pd.DataFrame | pd.Series:
    return np.exp(np.log(values).groupby("case", sort=False).mean())


def tables(scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    ours, release = (list(_targets(scores, method)) for method in plan.OURS)
    rows = [
        (
            label,
            before[1],
            *(
                ("not run", must, aim, "")
                if "nan" in now
                else (now, must, aim, _verdict(must, met))
            ),
        )
        for (label, now, must, aim, met), before in zip(ours, release, strict=True)
    ]
    columns = ["Target", "0.1.0", "`guided`", "Must reach", "Aim", "Met"]
    groups = {
        "simulators": [*plan.small(), *plan.large()],
        "fives": plan.fives(),
        "singly": plan.singly(),
        "quick": plan.quick(),
    }
    return {
        "headline": pd.DataFrame(rows, columns=columns),
        **{name: _cases(list(trials), scores) for name, trials in groups.items()},
        "cpu": _seconds(scores),
        "rover": _rover(scores),
    }


def _verdict(must: str, met: bool) -> str:
    return "" if not must else "yes" if met else "**no**"


def _cases(trials: list[Trial], scores: pd.DataFrame) -> pd.DataFrame:
    """In brackets, how many runs found nothing feasible."""
    igd, feasible = runs(trials, scores), runs(trials, scores, value="feasible")
    lost = (feasible == 0).groupby("case", sort=False).sum()
    table = by_case(igd).map("{:.3g}".format).replace("nan", "")
    table = (table + lost.map(lambda n: f" ({n})" if n else "")).rename(columns=LABELS)
    table["0.1.0 over `guided`"] = by_case(igd["release"] / igd["guided"])
    if peers := [name for name in igd if name not in plan.OURS]:
        table["Best peer over `guided`"] = by_case(_best(igd[peers]) / igd["guided"])
    return table.reset_index(names="IGD+")


def _seconds(scores: pd.DataFrame) -> pd.DataFrame:
    groups = {
        "Small, 200 in tens": plan.small,
        "Large, 800 in hundreds": plan.large,
        "100 in fives": plan.fives,
        "40 singly": plan.singly,
    }
    rows = {k: runs(group(), scores, value="cpu_seconds").mean() for k, group in groups.items()}
    return (
        pd.DataFrame(rows).T[list(LABELS)].rename(columns=LABELS).reset_index(names="CPU seconds")
    )


def _rover(scores: pd.DataFrame) -> pd.DataFrame:
    trials = [trial for trial in (*plan.small(), *plan.large()) if trial.problem == "rover"]
    table = by_case(runs(trials, scores, value="igd_plus_wide")).rename(columns=LABELS)
    return table.reset_index(names="IGD+, with cost in trees")


def _best(peers: pd.DataFrame) -> pd.Series:
    """The runs of whichever peer is better in each case."""
    winners = by_case(peers).fillna(np.inf).idxmin(axis=1)
    return pd.Series([row[winners[key[0]]] for key, row in peers.iterrows()], peers.index, float)


def _better(label: str, ratios: pd.Series, must: float, aim: str) -> Target:
    ratio = overall(by_case(ratios))
    return label, f"{ratio:.2f}×", f"{must:g}×" if must else "", aim, ratio >= must


def _worst_case(label: str, ratios: pd.Series, aim: str) -> Target:
    """`ratios` are ours over the other's. A case fails by a one-sided t-test of their logs."""
    logs = np.log(ratios.dropna()).groupby("case")
    doubt = stats.t.ppf(CONFIDENCE, logs.count() - 1) * logs.sem()
    doubt = doubt.fillna(0)  # One run has no noise to excuse it.
    beyond = (logs.mean() - doubt > np.log(TOLERATED)).any()
    measured = _largest(np.exp(logs.mean()))
    if not beyond and logs.mean().max() > np.log(TOLERATED):
        measured += ", within noise"
    return label, measured, f"at most {TOLERATED}×", aim, not beyond


def _largest(ratios: pd.Series) -> str:
    return f"{ratios.max():.2f}× ({ratios.idxmax()})" if ratios.notna().any() else "nan"


def _share(passed: pd.Series) -> str:
    return f"{passed.sum():.0f} of {passed.count()}" if passed.count() else "nan"


def _targets(scores: pd.DataFrame, ours: str) -> Iterator[Target]:
    small, large = runs(plan.small(), scores), runs(plan.large(), scores)
    both = pd.concat([small, large])
    for label, igd in (("Small, 200 in tens", small), ("Large, 800 in hundreds", large)):
        yield _better(f"{label}, against 0.1.0", igd["release"] / igd[ours], 1.5, "2.5×")
    lead = _best(both[list(plan.RIVALS)]) / both[ours]
    yield _better("Both, against the better of trust region and NSGA-II", lead, 0, "")
    yield _worst_case("Its worst case, as a multiple of the peer's", 1 / lead, "0.5×")

    fives = runs(plan.fives(), scores)
    lead = fives["qlognehvi_light"] / fives[ours]
    yield _better("100 in fives, against qLogNEHVI", lead, 3, "5×")
    yield _worst_case("Its worst case, as a multiple of qLogNEHVI's", 1 / lead, "")

    singly, found = runs(plan.singly(), scores), runs(plan.singly(), scores, value="feasible")
    yield _better("40 singly, against GPSampler", singly["optuna_gp"] / singly[ours], 2, "3×")
    found = found[found["optuna_gp"].notna()]
    theirs, met = found["optuna_gp"], found[ours].sum() >= found["optuna_gp"].sum()
    yield "Its runs with a feasible design", _share(found[ours]), _share(theirs), "", met

    found = runs(plan.feasibility(), scores, value="feasible")[ours]
    for name, must in (("powerflow", 2 / 3), ("windfarm", 0)):
        case = found[found.index.get_level_values("case") == f"{name}, large"]
        label = f"Large `{name}`: runs with a feasible design"
        yield label, _share(case), "2 of 3" if must else "", "all", case.mean() >= must

    worst = both[ours].groupby("case").max() / both["release"].groupby("case").median()
    label = "Each case's worst run, over the median of 0.1.0"
    yield label, _largest(worst), "at most 2×", "1×", worst.max() <= 2

    noisy = overall(runs(plan.noise(), scores)[ours])
    yield "Servo 30 with 3% noise: true IGD+", f"{noisy:.3f}", "0.02", "0.01", noisy <= 0.02

    seconds = runs(plan.water_time(), scores, value="cpu_seconds")
    label, ratio, *rest = _better(
        "Large `water`: speed against 0.1.0", seconds["release"] / seconds[ours], 1.5, "3×"
    )
    yield label, f"{ratio} ({seconds[ours].mean():.0f} s)", *rest

    listed = runs((trial for trial in plan.choices() if trial.method == ours), scores, by="twin")
    label = "Choices listed at random, as a multiple of listed by size"
    yield _worst_case(label, listed["relisted"] / listed["listed"], "1×")
