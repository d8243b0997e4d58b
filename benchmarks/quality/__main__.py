"""How good the guided sampler's fronts are, beside its peers and against its targets.

    python benchmarks/quality [GROUP ...] [--jobs N]

It takes about two hours of one core, and resumes from results/quality. With no group named, it
runs them all, prints the tables and writes them to benchmarks/results/quality*.csv.
"""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pandas as pd
from plan import GROUPS
from targets import tables
from tqdm import tqdm
from trials import model, result

RESULTS = Path(__file__).parents[1] / "results"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=", ".join(GROUPS))
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    trials = list(dict.fromkeys(t for group in options.groups or GROUPS for t in GROUPS[group]()))
    histories = list(dict.fromkeys(trial.history for trial in trials if trial.history))
    os.environ["OMP_NUM_THREADS"] = "1"  # Every time is that of one core.
    with ProcessPoolExecutor(options.jobs, get_context("spawn")) as pool:
        list(tqdm(pool.map(model, histories), "models", len(histories)))
        scores = pd.DataFrame(tqdm(pool.map(result, trials), "trials", len(trials)))
    if options.groups:
        keys = ["problem", "n_var", "twin", "method", "history", "evaluations", "batch", "without"]
        print(scores.groupby(keys, dropna=False)[["igd", "igd_plus"]].median().to_string())
        return
    scores.to_csv(RESULTS / "quality.csv", index=False, float_format="%.4g")
    for name, table in tables(scores).items():
        table.to_csv(RESULTS / f"quality_{name}.csv", index=False, float_format="%.3g")
        print(table.to_string(index=False, float_format="%.3g", na_rep=""), end="\n\n")


if __name__ == "__main__":
    main()
