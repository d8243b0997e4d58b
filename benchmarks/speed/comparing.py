"""The features that score and rank methods, and the pipeline that runs them."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
import peers
from features import feature
from inputs import (
    Experiment,
    Scores,
    sphere,
    write_fronts,
    write_stacked_scores,
    write_study,
)
from steps import Call, Command, Job, Setup, Step, Work

import emodm


@feature(small=(100, 2), large=(1000, 200))
def indicators(points: int, runs: int) -> list[Step]:
    """{points} points against a front of 10,000, in 3 objectives; {runs} runs to evaluate"""
    F, front = 1.05 * sphere(points), [sphere(10_000)]
    given = {"igd": front, "igd_plus": front, "gd": front, "spacing": []}
    fields = {"test": {"name": "dtlz2", "n_obj": 3}, "dimensions": [12], "methods": ["nsga2"]}
    experiment = Experiment(fields, seeds=runs)

    def ours(name: str, *arguments: Any) -> Work:
        return partial(getattr(emodm.indicators, name), *arguments)

    steps: list[Step] = []
    for name, rest in (given | {"hypervolume": [np.full(3, 1.1)]}).items():
        for call, through in ((ours, "Python"), (peers.indicator, "pymoo")):
            steps.append(Call(f"`{name}`", partial(call, name, F, *rest), through, repeat=True))
    return [
        *steps,
        Setup(partial(experiment.provide, "baselines")),
        Job("evaluate", partial(experiment.run, "evaluate")),
    ]


@feature(small=(6, 5, 2, 4, 3), large=(10_000, 20, 48, 10, 30))
def ranking(rows: int, columns: int, problems: int, methods: int, seeds: int) -> list[Step]:
    """A {rows} × {columns} matrix; {problems} problems, {methods} methods and {seeds} seeds"""
    matrix = np.random.default_rng(0).uniform(1, 2, (rows, columns))
    scores = Scores(problems, methods, seeds)

    def ours(name: str, matrix: Any) -> Work:
        return partial(getattr(emodm.ranking, name), matrix)

    return [
        *(
            Call(f"`{name}`", partial(call, name, matrix), through, repeat=True)
            for name in ("topsis", "vikor")
            for call, through in ((ours, "Python"), (peers.rule, "pymcdm"))
        ),
        Setup(scores.write),
        Job("rank", scores.rank, needed=True),
        Command("`rank`", "rank ranking/scores.csv"),
        Setup(write_stacked_scores),
        Command("`rank`, jMetal's summary", "rank jmetal.csv"),
    ]


@feature(small=(2, 4, 3, 800), large=(48, 10, 30, 8000))
def report(problems: int, methods: int, seeds: int, designs: int) -> list[Step]:
    """{problems} problems, {methods} methods and {seeds} seeds; a study of {designs} designs"""
    scores = Scores(problems, methods, seeds)
    return [
        Setup(scores.write),
        Setup(scores.rank),
        Setup(partial(write_study, 500, designs)),
        Job("report, with its PDF figures", scores.report),
        Command("`rank -o FOLDER`", "rank ranking/scores.csv -o comparison"),
        Command("`report` of a study", "report study"),
    ]


@feature(small=(2, 20), large=(200, 1000))
def pipeline(runs: int, planned: int) -> list[Step]:
    """{runs} jobs of random search; a dry run of {planned}"""
    experiment = Experiment({"test": "zdt1", "dimensions": [30], "methods": ["random"]})
    command = "pipeline --configfile speed.yaml --cores 1 --seeds"
    return [
        Setup(partial(experiment.save, "speed.yaml")),
        Command("scheduling a run", f"{command} {runs}", needed=True),
        Command("a second run", f"{command} {runs}"),
        Command("a dry run", f"{command} {planned} --dry-run"),
    ]


@feature(small=(2, 2), large=(100, 300))
def joining(settings: int, files: int) -> list[Step]:
    """A grid of {settings} `options`, with 5 seeds; {files} `external` fronts of 1,000 points"""
    factory = "pymoo.algorithms.moo.nsga2:NSGA2"
    options = {"name": factory, "options": {"n_offsprings": list(range(1, settings + 1))}}
    grid = Experiment({"test": "zdt1", "methods": [options]}, seeds=5)
    method = {"name": "external", "files": "fronts/{seed}.csv"}
    external = Experiment({"test": {"name": "dtlz2", "n_obj": 3}, "methods": [method]}, files)
    return [
        Setup(partial(grid.save, "grid.yaml")),
        Command("a dry run of the grid", "pipeline --configfile grid.yaml --dry-run"),
        Setup(partial(write_fronts, files)),
        Setup(partial(external.save, "external.yaml")),
        Command("a dry run, which reads each file", "pipeline --configfile external.yaml -n"),
        Job("evaluate", partial(external.run, "evaluate")),
    ]
