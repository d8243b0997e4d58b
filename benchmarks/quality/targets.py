"""The tables of the families and the test suites, and their targets.

A case's score is the median over its repeats, and a ratio is the geometric mean over cases.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from headline import Target
from plan import (
    FAMILIES,
    LSMOP,
    LSMOP_SIZES,
    OWN_FAMILIES,
    OWN_PROBLEMS,
    PARTS,
    PEERS,
    REAL_WORLD,
    WFG,
    ZDT_DTLZ,
)
from recorded import KEYS, overall, rows_of

# The EmoDM paper's own IGD: the means of its Table 1, and the best of 30 runs of its Table 2.
PAPER_WFG = (0.655, 0.0414, 0.0456, 0.0290, 0.0721, 0.150, 0.0209, 0.105, 0.0355)
PAPER_LSMOP = (
    *(1.08, 0.279, 0.459, 0.487),
    *(0.551, 0.623, 0.814, 0.941),
    *(0.609, 1.88, 2.02, 0.356),
    *(0.217, 0.220, 0.222, 0.212),
)
USUAL = {"history": "none", "evaluations": 800, "twin": "", "without": ""}
LARGE = {"evaluations": 1100, "column": "igd"}
SMALL = (*ZDT_DTLZ, "kursawe")


class Scores:
    """`ours` is the method that stands for the guided sampler: today's, or `release`."""

    def __init__(self, trials: pd.DataFrame, ours: str) -> None:
        self.trials, self.ours = trials, ours

    def __call__(
        self,
        problems: tuple[str, ...],
        column: str = "igd_plus",
        how: str = "median",
        **wanted: object,
    ) -> pd.Series:
        rows = self.trials[self.trials["problem"].isin(problems)]
        for key, value in ({"method": self.ours} | USUAL | wanted).items():
            rows = rows[rows[key] == value]
        return rows.groupby(["problem", "n_var"], sort=False)[column].agg(how)


def tables(scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    planned = dict.fromkeys(trial for group in OWN_PROBLEMS for trial in group())
    earlier = [replace(trial, method="release") for trial in planned if trial.method == "guided"]
    trials = rows_of([*planned, *earlier], scores)
    score, release = Scores(trials, "guided"), Scores(trials, "release")
    rows = [
        (label, before[1], measured, must, aim, "yes" if met else "**no**")
        for targets in TARGETS
        for before, (label, measured, must, aim, met) in zip(
            targets(release), targets(score), strict=True
        )
    ]
    columns = ["Target", "0.1.0", "`guided`", "Must reach", "Aim", "Met"]
    return {
        "targets": pd.DataFrame(rows, columns=columns),
        "suites": _against_release(trials),
        "families": _by_case(_families(score)).T.reset_index(names="IGD+"),
        "many": _by_case(_many(score)).T.reset_index(names="IGD+"),
        "wfg": _by_case(_wfg(score), sizes=False).T.reset_index(names="IGD"),
        "lsmop": _by_case(_lsmop(score)).reset_index(names="IGD"),
        "small": _by_case(_small(score), sizes=False).reset_index(names="IGD+"),
        "real_world": _by_case(_real_world(score), sizes=False).reset_index(names="IGD+"),
        "ablation": _ablation(score).reset_index(names="Times worse with"),
    }


def _against_release(trials: pd.DataFrame) -> pd.DataFrame:
    rows = trials[(trials["without"] == "") & (trials["feasible"] == 1)]  # Others score infinity.
    keys = [key for key in KEYS if key != "method"]
    pairs = rows[rows["method"] == "guided"].merge(rows[rows["method"] == "release"], on=keys)
    pairs["ratio"] = pairs["igd_plus_y"] / pairs["igd_plus_x"]
    family, unaided = pairs["problem"].isin(FAMILIES + OWN_FAMILIES), pairs["history"] == "none"
    suites = {
        "Families, no history": family & unaided,
        "Families, with history": family & ~unaided,
        "WFG": pairs["problem"].isin(WFG) & (pairs["twin"] == ""),
        "Scrambled WFG": pairs["problem"].isin(WFG) & (pairs["twin"] != ""),
        "ZDT, DTLZ, Kursawe": pairs["problem"].isin(SMALL),
        "RE and CRE": pairs["problem"].isin(REAL_WORLD),
        "LSMOP": pairs["problem"].isin(LSMOP),
    }
    table = []
    for label, chosen in suites.items():
        ratios = pairs[chosen].groupby("problem")["ratio"].agg(overall)
        worst = f"{ratios.min():.2f} ({ratios.idxmin()})"
        table.append((label, chosen.sum(), overall(pairs.loc[chosen, "ratio"]), worst))
    return pd.DataFrame(table, columns=["Suite", "Runs", "0.1.0 over `guided`", "Worst problem"])


def _by_case(columns: dict[str, pd.Series], sizes: bool = True) -> pd.DataFrame:
    table = pd.concat(columns, axis=1, sort=False)
    return table.set_axis([f"{name} {d}" if sizes else name for name, d in table.index])


def _families(
    score: Scores, names: tuple[str, ...] = FAMILIES + OWN_FAMILIES
) -> dict[str, pd.Series]:
    rows = {
        "NSGA-II, 20,000 evaluations": {"method": "nsga2", "evaluations": 20_000},
        **{f"`{peer}`, rich history": {"method": peer, "history": "rich"} for peer in PEERS},
        "no history": {},
        "unrelated history": {"history": "zdt_dtlz"},
        "thin history": {"history": "thin"},
        "rich history": {"history": "rich"},
        "at 300: no history": {"evaluations": 300},
        "at 300: thin history": {"history": "thin", "evaluations": 300},
    }
    return {label: score(names, **wanted) for label, wanted in rows.items()}


def _many(score: Scores) -> dict[str, pd.Series]:
    return {
        f"at {n}: {label}": score(FAMILIES, history="many", evaluations=n, without=without)
        for n in (200, 800)
        for label, without in (("network", ""), ("stored solutions", "network"))
    }


def _wfg(score: Scores) -> dict[str, pd.Series]:
    ours = score(WFG, "igd", "mean", history="zdt_dtlz")
    return {
        "EmoDM paper": pd.Series(PAPER_WFG, ours.index),
        "`guided`": ours,
        "NSGA-II": score(WFG, "igd", "mean", method="nsga2"),
        "`guided`, scrambled": score(WFG, "igd", "mean", history="zdt_dtlz", twin="scrambled"),
        "NSGA-II, scrambled": score(WFG, "igd", "mean", method="nsga2", twin="scrambled"),
    }


def _lsmop(score: Scores) -> dict[str, pd.Series]:
    cases = pd.MultiIndex.from_product([LSMOP, LSMOP_SIZES], names=["problem", "n_var"])
    return {
        "EmoDM paper": pd.Series(PAPER_LSMOP, cases),
        "`guided`": score(LSMOP, history="lsmop", **LARGE),
        "diagonal": score(LSMOP, method="diagonal", **LARGE),
        "`guided`, mirrored": score(LSMOP, history="lsmop", twin="mirrored", **LARGE),
        "`guided`, scrambled": score(LSMOP, history="lsmop", twin="scrambled", **LARGE),
        "NSGA-II, scrambled": score(LSMOP, method="nsga2", twin="scrambled", **LARGE),
    }


def _small(score: Scores) -> dict[str, pd.Series]:
    columns = {}
    for twin, suffix in (("", ""), ("scrambled", ", scrambled")):
        rivals = [score(SMALL, method="nsga2", twin=twin, batch=size) for size in (20, 100)]
        columns[f"`guided`{suffix}"] = score(SMALL, twin=twin)
        columns[f"NSGA-II{suffix}"] = np.minimum(*rivals)
    return columns


def _real_world(score: Scores) -> dict[str, pd.Series]:
    methods = {"`guided`": score.ours, "NSGA-II": "nsga2"}
    return {
        label: score(REAL_WORLD, method=name, evaluations=200) for label, name in methods.items()
    }


def _ablation(score: Scores) -> pd.DataFrame:
    suites = {
        "Families, rich history, 300 evaluations": (
            FAMILIES,
            {"history": "rich", "evaluations": 300},
        ),
        "Families, 256 instances, 200 evaluations": (
            FAMILIES,
            {"history": "many", "evaluations": 200},
        ),
        "WFG3, 7 and 9": (WFG, {"history": "zdt_dtlz", "column": "igd"}),
        "LSMOP5 and 8, d = 500": (LSMOP, {"history": "lsmop", **LARGE}),
    }
    rows = {
        label: {
            f"no {part}": overall(score(names, without=part, **wanted) / score(names, **wanted))
            for part in PARTS
        }
        for label, (names, wanted) in suites.items()
    }
    return pd.DataFrame(rows).T


def _timing_targets(score: Scores) -> Iterator[Target]:
    # All of our batches but the blind first, against Optuna's first fitted batch, its quickest.
    ours = score(("servo",), "cpu_seconds") / 7
    theirs = score(("servo",), "cpu_seconds", method="optuna_gp", evaluations=200)
    for (_, d), ratio in (theirs / ours).items():
        measured = f"{ratio:.0f}× ({ours['servo', d]:.2f} s, {theirs['servo', d]:.0f} s)"
        yield f"Time per batch against GPSampler, d = {d}", measured, "100×", "300×", ratio >= 100


def _better(label: str, ratios: pd.Series, must: float, aim: str) -> Target:
    return label, f"{overall(ratios):.2f}×", f"{must:g}×", aim, overall(ratios) >= must


def _at_most(label: str, ratio: float, must: float, aim: str) -> Target:
    return label, f"{ratio:.2f}×", f"at most {must:g}×", aim, ratio <= must


def _count(label: str, passed: pd.Series, must: int) -> Target:
    cases = len(passed)
    return label, f"{passed.sum()} of {cases}", str(must), str(cases), passed.sum() >= must


def _family_targets(row: dict[str, pd.Series], prefix: str) -> Iterator[Target]:
    peers = pd.concat([row[f"`{peer}`, rich history"] for peer in PEERS], axis=1)
    lead, none = peers.min(axis=1) / row["rich history"], row["no history"]
    early = row["at 300: no history"] / row["at 300: thin history"]
    yield _better(f"{prefix}Rich history against the best peer", lead, 1.5, "2.5×")
    yield _at_most(f"{prefix}Its worst case, as a multiple of the peer's", 1 / lead.min(), 1.15, "")
    nsga2 = row["NSGA-II, 20,000 evaluations"]
    yield _better(f"{prefix}No history against NSGA-II at 20,000", nsga2 / none, 4, "6×")
    yield _better(f"{prefix}Thin history against none, at 300", early, 2, "3×")
    yield _better(
        f"{prefix}Thin history against none, at 800", none / row["thin history"], 1.3, "2×"
    )
    if len(row["unrelated history"]):
        harm = overall(row["unrelated history"] / none)
        yield _at_most("Unrelated history, as a multiple of none", harm, 1.1, "1×")


def _families_targets(score: Scores) -> Iterator[Target]:
    yield from _family_targets(_families(score, FAMILIES), "")
    yield from _family_targets(_families(score, OWN_FAMILIES), "Milling and dispatch: ")


def _network_targets(score: Scores) -> Iterator[Target]:
    row = _many(score)
    for n, must, aim in ((200, 1.5, "3×"), (800, 1, "")):
        lead = row[f"at {n}: stored solutions"] / row[f"at {n}: network"]
        yield _better(f"Network against stored solutions, at {n}", lead, must, aim)


def _scrambled(table: dict[str, pd.Series]) -> pd.Series:
    return table["NSGA-II, scrambled"] / table["`guided`, scrambled"]


def _suite_targets(score: Scores) -> Iterator[Target]:
    wfg, small, real = _wfg(score), _small(score), _real_world(score)
    yield _count("WFG at or under the paper's mean", wfg["`guided`"] <= wfg["EmoDM paper"], 6)
    yield _better("Scrambled WFG against NSGA-II", _scrambled(wfg), 2.5, "4×")
    worst = 1 / min((small["NSGA-II"] / small["`guided`"]).min(), _scrambled(small).min())
    yield _at_most("ZDT, DTLZ, Kursawe: worst multiple of NSGA-II's", worst, 1.1, "under 1×")
    missed = score.trials.loc[score.trials["method"] == score.ours, "pieces_missed"].dropna()
    yield _count("Runs that find every piece of ZDT3 and DTLZ7", missed == 0, len(missed))
    yield _count(
        "RE and CRE: better than NSGA-II", real["`guided`"] < real["NSGA-II"], len(REAL_WORLD)
    )


def _lsmop_targets(score: Scores) -> Iterator[Target]:
    large = _lsmop(score)
    ours = large["`guided`"].reindex(large["EmoDM paper"].index)
    yield _count("LSMOP at or under the paper's best", ours <= large["EmoDM paper"], 9)
    yield _better("LSMOP against the diagonal control", large["diagonal"] / ours, 1.3, "")
    mirrored = overall(large["`guided`, mirrored"] / ours)
    yield _at_most("Mirrored LSMOP, as a multiple of plain", mirrored, 1.15, "1×")
    yield _better("Scrambled LSMOP against NSGA-II", _scrambled(large), 1.5, "3×")


TARGETS = _families_targets, _network_targets, _suite_targets, _lsmop_targets, _timing_targets
