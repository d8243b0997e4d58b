"""Time every feature through each of its interfaces, on a small input and a large one.

    python benchmarks/speed [FEATURE ...] [--only PATTERN] [--missing]

With no argument it times everything, and resumes from results/speed. The rows that are timed are
replaced in benchmarks/results/speed.csv, and the others stay.
"""

import argparse
import csv
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path

from features import FEATURES
from steps import Command, Setup, measure

from emodm.errors import unknown
from emodm.files import atomic

for module in ("optimising", "learning", "studies", "comparing"):
    import_module(module)  # Each registers its features, in the table's order.

HERE = Path(__file__).resolve().parent
RESULTS, FINISHED = HERE.parent / "results", HERE.parents[1] / "results" / "speed"
SIZES = ("small", "large")
HEADER = ["Feature", "Task", "Through", "Small, s", "Small, MB", "Large, s", "Large, MB"]

Key = tuple[str, ...]
"""A row's feature, task and interface."""


def keys(name: str) -> dict[int, Key]:
    """Each timed step's row, by its place among the feature's steps."""
    steps = enumerate(FEATURES[name].steps("small"))
    return {i: (name, step.task, step.through) for i, step in steps if not isinstance(step, Setup)}


def timings(name: str, size: str, chosen: list[int], folder: Path) -> Iterator[list[str]]:
    """The seconds and the peak memory of each chosen step."""
    for index, step in enumerate(FEATURES[name].steps(size)[: max(chosen) + 1]):
        if not (index in chosen or isinstance(step, Setup) or step.needed):
            continue
        arguments = [str(HERE), "--step", name, size, str(index)]
        if isinstance(step, Command):
            arguments = ["-m", "emodm", *step.arguments.split()]
        seconds, megabytes = measure(arguments, folder)
        if index in chosen:
            shown = f"{float(f'{seconds:.2g}'):f}".rstrip("0").rstrip(".")
            print(f"{', '.join(keys(name)[index])}, {size}: {shown} s, {megabytes} MB", flush=True)
            yield [shown, str(megabytes)]


def sweep(names: Iterable[str], pattern: str, *, missing: bool, marks: Path | None) -> None:
    """The features share a folder for each size, so that a prompt is evolved only once."""
    table = {tuple(row[:3]): row[3:] for row in read(RESULTS / "speed.csv")}
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        for name in names:
            rows = {
                index: key
                for index, key in keys(name).items()
                if re.search(pattern, " ".join(key[1:])) and not (missing and key in table)
            }
            if rows:
                small = timings(name, "small", [*rows], Path(first))
                large = timings(name, "large", [*rows], Path(second))
                table |= {k: a + b for k, a, b in zip(rows.values(), small, large, strict=True)}
                publish(table)
            if marks:
                write(marks / name, [])


def publish(table: dict[Key, list[str]]) -> None:
    order = [key for name in FEATURES for key in keys(name).values() if key in table]
    write(RESULTS / "speed.csv", [HEADER, *([*key, *table[key]] for key in order)])
    inputs = [[name, *map(feature.describe, SIZES)] for name, feature in FEATURES.items()]
    write(RESULTS / "speed_inputs.csv", [["Feature", "Small", "Large"], *inputs])


def read(path: Path) -> list[list[str]]:
    return list(csv.reader(path.read_text("utf-8").splitlines())) if path.exists() else []


def write(path: Path, rows: Iterable[list[str]]) -> None:
    with atomic(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("features", nargs="*", help=", ".join(FEATURES))
    parser.add_argument("--only", default="", help="a regular expression for 'TASK THROUGH'")
    parser.add_argument("--missing", action="store_true", help="only rows that the table lacks")
    parser.add_argument("--step", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.step:
        name, size, index = options.step
        step = FEATURES[name].steps(size)[int(index)]
        assert not isinstance(step, Command)
        step.run()
        return
    for name in options.features:
        if name not in FEATURES:
            sys.exit(unknown("feature", name, FEATURES))
    names, marks = options.features or [*FEATURES], None
    if not (options.features or options.only or options.missing):
        names, marks = [name for name in names if not (FINISHED / name).exists()], FINISHED
    sweep(names, options.only, missing=options.missing, marks=marks)


if __name__ == "__main__":
    main()
