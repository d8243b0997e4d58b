"""The pipeline's scores beside printed.csv, which has the EmoDM paper's IGD, misprints and all."""

from pathlib import Path

import numpy as np
import pandas as pd
from scaled import BASELINE_EVALUATIONS

CASE = ["problem", "d"]
STATISTICS = {1: "mean", 2: "min", 3: "mean", 4: "min"}
"""What each of the paper's tables reports of its runs."""

BASELINES = {
    f"{name}@{BASELINE_EVALUATIONS}": title
    for name, title in [
        ("nsga2", "NSGA-II"),
        ("moead", "MOEA/D"),
        ("smsemoa", "SMS-EMOA"),
        ("ansga2", "ANSGA-II"),
    ]
}
VARIANTS = {f"paper/{letter}": f"Variant {letter}" for letter in "AMT"}
CHECKS = {
    "paper/xi=1": "ξ = 1",
    "paper/xi=T/10": "ξ = T/10",
    "paper": "ξ = log₂T",
    "paper/xi=T": "ξ = T",
}
SIDE_BY_SIDE = ["paper", "guided", "diagonal"]


def paper_tables(scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    one, two, three, four = (Table(number, scores) for number in STATISTICS)
    wfg = one.printed.index.get_level_values("problem").str.startswith("wfg")
    parts = {"1, WFG": (one, wfg), "1, LSMOP": (one, ~wfg)}
    parts |= {str(table.number): (table, slice(None)) for table in (two, three)}
    summary = [{"Table": name} | table.summary(rows) for name, (table, rows) in parts.items()]
    full = _text(two.ours, ["paper/full"])
    beyond = scores[~scores["experiment"].str.startswith("table")]
    others = ["guided/no-model", f"nsga2@{BASELINE_EVALUATIONS}", "nsga2", "diagonal"]
    return {
        "summary": pd.DataFrame(summary),
        "table1": one.side_by_side().join(one.paired(BASELINES)).reset_index(),
        "table2": two.side_by_side().join(full).reset_index(),
        "table2_others": two.paired(VARIANTS | BASELINES).reset_index(),
        "table3": three.side_by_side().reset_index(),
        "table4": four.paired(CHECKS).join(_text(four.ours, ["guided"])).reset_index(),
        "beyond": _text(_pivot(beyond, "igd"), ["paper", "guided", *others]).reset_index(),
    }


def families_table(scores: pd.DataFrame) -> pd.DataFrame:
    means = _pivot(scores, "igd_plus_scaled")
    means["best peer"] = means.filter(regex="warm_|reduced_basis").min(axis=1)
    return _text(means, ["paper", "best peer", "nsga2@20000", "nsga2", "diagonal"]).reset_index()


class Table:
    """One of the paper's tables: `printed` and `ours` have a row per case, a column per method."""

    def __init__(self, number: int, scores: pd.DataFrame) -> None:
        self.number, self.printed = number, _printed(number)
        runs = scores[scores["experiment"].str.startswith(f"table{number}")]
        runs = runs.replace({"n_var": {31: 30}, "train_n_var": {31: 30}})  # WFG2 and WFG3
        self.ours = _pivot(runs, "igd", STATISTICS[number]).loc[self.printed.index]

    def side_by_side(self) -> pd.DataFrame:
        printed = self.printed["paper"].map(_number).to_frame("Printed")
        return printed.join(_text(self.ours, SIDE_BY_SIDE))

    def paired(self, titles: dict[str, str]) -> pd.DataFrame:
        """Our figure for each method that the table has, with the printed one in brackets."""
        methods = [method for method in titles if method in self.printed]
        ours = self.ours.reindex(columns=methods).map(_number)
        cells = ours + " (" + self.printed[methods].map(_number) + ")"
        return cells.where(ours != "", "").rename(columns=titles)

    def summary(self, rows: slice | np.ndarray) -> dict[str, str]:
        ours = self.ours.reindex(columns=[*SIDE_BY_SIDE, *BASELINES]).loc[rows]
        printed = self.printed.reindex(columns=ours.columns).loc[rows]
        ratios = {f"`{method}`": ours[method] / printed["paper"] for method in SIDE_BY_SIDE}
        ratios["Baselines"] = (ours / printed)[list(BASELINES)].stack()
        if not {*BASELINES} & {*self.printed} <= {*self.ours}:
            del ratios["Baselines"]  # Some were not run.
        return {name: _outcome(ratio.dropna()) for name, ratio in ratios.items()}


def _printed(number: int) -> pd.DataFrame:
    rows = pd.read_csv(Path(__file__).with_name("printed.csv"))
    rows = rows[rows["table"] == number]
    variants = ("paper/" + rows["variant"]).replace({"paper/xi=log2T": "paper"}).fillna("paper")
    baselines = rows["algorithm"].map({title: method for method, title in BASELINES.items()})
    rows = rows.assign(problem=rows["problem"].str.lower(), method=baselines.fillna(variants))
    return _pivot(rows.rename(columns={"d": "n_var", "train_d": "train_n_var"}), "igd")


def _pivot(runs: pd.DataFrame, score: str, statistic: str = "mean") -> pd.DataFrame:
    tested = runs["n_var"].astype(str)
    trained = runs["train_n_var"].fillna(runs["n_var"]).astype(int).astype(str)
    runs = runs.assign(d=tested.where(trained == tested, trained + "→" + tested))
    table = runs.groupby([*CASE, "method"])[score].agg(statistic).unstack()
    return table.loc[pd.MultiIndex.from_frame(runs[CASE].drop_duplicates())]


def _outcome(ratios: pd.Series) -> str:
    """The geometric mean of ours over the printed figure, and how often ours is no higher."""
    if ratios.empty:
        return ""
    return f"{_number(np.exp(np.log(ratios).mean()))}×, {(ratios <= 1).sum()} of {len(ratios)}"


def _text(table: pd.DataFrame, methods: list[str]) -> pd.DataFrame:
    cells = table.reindex(columns=methods).map(_number)
    return cells.rename(columns=lambda name: name if " " in name else f"`{name}`")


def _number(value: float) -> str:
    return "" if np.isnan(value) else f"{float(f'{value:.3g}'):,g}"
