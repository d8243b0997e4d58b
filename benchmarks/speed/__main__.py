"""Time every feature through each of its interfaces, on a small input and a large one.

    python benchmarks/speed [FEATURE ...]

It takes about 8 minutes of one core, and resumes from results/speed. A feature that is named is
timed again. Either way, its rows are replaced in benchmarks/results/speed.csv.
"""

import argparse
import csv
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from features import FEATURES
from steps import Command, Setup, measure

from emodm.errors import unknown
from emodm.files import atomic

HERE = Path(__file__).resolve().parent
RESULTS, FINISHED = HERE.parent / "results", HERE.parents[1] / "results" / "speed"
SIZES = ("small", "large")
HEADER = ["Feature", "Task", "Through", "Small, s", "Small, MB", "Large, s", "Large, MB"]


def timings(name: str, size: str, folder: Path) -> Iterator[list[str]]:
    """The task, the interface, the seconds and the peak memory of each timed step."""
    for index, step in enumerate(FEATURES[name].steps(size)):
        arguments = [str(HERE), "--step", name, size, str(index)]
        if isinstance(step, Command):
            arguments = ["-m", "emodm", *step.arguments.split()]
        seconds, megabytes = measure(arguments, folder)
        if not isinstance(step, Setup):
            shown = f"{float(f'{seconds:.2g}'):f}".rstrip("0").rstrip(".")
            print(f"{name}, {size}: {step.task} ({step.through}): {shown} s, {megabytes} MB")
            yield [step.task, step.through, shown, str(megabytes)]


def sweep(names: Iterable[str]) -> None:
    """The features share a folder for each size, so that a prompt is evolved only once."""
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        for name in names:
            small, large = timings(name, "small", Path(first)), timings(name, "large", Path(second))
            rows = [[name, *a, *b[2:]] for a, b in zip(small, large, strict=True)]
            write(FINISHED / f"{name}.csv", rows)


def publish(names: Sequence[str]) -> None:
    table = RESULTS / "speed.csv"
    rows = [row for row in read(table) if row[0] in FEATURES and row[0] not in names]
    rows += [row for name in names for row in read(FINISHED / f"{name}.csv")]
    write(table, [HEADER, *sorted(rows, key=lambda row: [*FEATURES].index(row[0]))])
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
    unfinished = [name for name in FEATURES if not (FINISHED / f"{name}.csv").exists()]
    sweep(options.features or unfinished)
    publish(options.features or [*FEATURES])


if __name__ == "__main__":
    main()
