"""How good the guided sampler's fronts are, beside its peers and against its targets.

    python benchmarks/quality [GROUP ...] [--without PART ...] [--methods NAME ...] [--jobs N]

With no group named, it runs those on the simulators. Only `guided` is run, unless a peer has no
score in benchmarks/results/quality.csv or is named. The new scores replace theirs in that file, all
others stay, and the tables are rewritten from it, and printed if they changed.
It resumes from results/quality.
"""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import headline
import learning
import pandas as pd
import parts
import plan
import recorded
import targets
from plan import Trial
from tqdm import tqdm
from trials import kept_outcome, run, scores

import emodm


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "groups", nargs="*", help=", ".join([*plan.GROUPS, *learning.GROUPS, "ablation"])
    )
    parser.add_argument(
        "--without", nargs="+", default=list(parts.PARTS), help="parts, for ablation"
    )
    parser.add_argument("--methods", nargs="+", default=(), help="run only these")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--no-run", action="store_true", help="only score what has been kept")
    options = parser.parse_args()
    groups = (
        plan.GROUPS | learning.GROUPS | {"ablation": lambda: parts.ablation(tuple(options.without))}
    )
    if unknown := set(options.groups) - set(groups):
        parser.error(f"no group is called {unknown.pop()}; choose from {', '.join(groups)}")
    is_ours = Path(emodm.__file__).resolve().is_relative_to(Path(__file__).resolve().parents[2])
    if "release" in options.methods and (is_ours or len(options.methods) > 1):
        parser.error("run `release` by itself, with the release's checkout first on PYTHONPATH")
    chosen = [groups[name] for name in options.groups] or plan.HEADLINE
    options.trials = list(dict.fromkeys(trial for group in chosen for trial in group()))
    return options


def due(trials: list[Trial], methods: list[str]) -> list[Trial]:
    if methods:
        return [trial for trial in trials if trial.method in methods]
    unscored = recorded.rows_of(trials, recorded.read())["igd_plus"].isna()
    return [
        trial
        for trial, missing in zip(trials, unscored, strict=True)
        if trial.method == "guided" or (missing and trial.method != "release")
    ]


def main() -> None:
    options = arguments()
    trials = options.trials
    if not options.no_run:
        trials = due(trials, options.methods)
        os.environ["OMP_NUM_THREADS"] = "1"  # Every time is that of one core.
        with ProcessPoolExecutor(options.jobs, get_context("spawn")) as pool:
            list(tqdm(pool.map(run, trials), "trials", len(trials)))
    recorded.record(pd.DataFrame(scores(t) for t in trials if kept_outcome(t).exists()))
    every = recorded.read()
    tables = (
        headline.tables(every)
        | {"parts": parts.table(every)}
        | targets.tables(every)
        | learning.tables(every)
    )
    for name, table in tables.items():
        path = recorded.RESULTS / f"quality_{name}.csv"
        text = table.to_csv(index=False, float_format="%.3g")
        if len(table) and (not path.exists() or path.read_text(encoding="utf-8") != text):
            path.write_text(text, encoding="utf-8")
            print(table.to_string(index=False, float_format="%.3g", na_rep=""), end="\n\n")


if __name__ == "__main__":
    main()
