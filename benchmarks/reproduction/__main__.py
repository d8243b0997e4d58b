"""Run the paper and families presets scaled down, and write what docs/reproduction.md shows.

python benchmarks/reproduction FOLDER [--guided] [flags of `emodm pipeline`]

The same command resumes, and after a change to emodm it reruns only the stages that changed.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import pandas as pd
from figures import draw
from ruamel.yaml import YAML
from scaled import scaled_down
from tables import CASE, families_table, paper_tables

ROOT = Path(__file__).parents[2]


def run(preset: str, folder: Path, guided_only: bool, flags: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    YAML().dump(scaled_down(preset, guided_only=guided_only), folder / "config.yaml")
    if subprocess.run([sys.executable, "-m", "emodm", "pipeline", *flags], cwd=folder).returncode:
        sys.exit(1)


def publish(name: str, table: pd.DataFrame) -> None:
    """Replace the published table's cells with those that were measured."""
    path = ROOT / "benchmarks" / "results" / f"reproduction_{name}.csv"
    keys = list(table.columns.intersection(["Table", *CASE]))
    new, old = table.set_index(keys), pd.read_csv(path, dtype=str).set_index(keys)
    new.mask(new == "").fillna(old).to_csv(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--guided",
        action="store_true",
        help="Of the paper preset, run only `guided` and what the figure draws. Other cells stay.",
    )
    given, flags = parser.parse_known_args()
    paper, families = given.folder / "paper", given.folder / "families"
    run("paper", paper, given.guided, flags)
    if measuring := not {"-n", "--dry-run"} & set(flags):
        for name, table in paper_tables(pd.read_csv(paper / "results/scores.csv")).items():
            publish(name, table)
        draw(paper, ROOT / "docs" / "reproduction.png")
    run("families", families, False, flags)
    if measuring:
        publish("families", families_table(pd.read_csv(families / "results/scores.csv")))


if __name__ == "__main__":
    main()
