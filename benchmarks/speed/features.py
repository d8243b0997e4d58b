"""What the sweep times. A feature is a function from the sizes of its input to its steps.

A large input is about ten times the usual one, in one of its sizes. The usual ones are 500
variables, 800 evaluations, eight past runs, and prompts of 200 generations.
"""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import peers
from inputs import Experiment, Scores, sphere, write_evaluations, write_problem, write_study
from steps import Call, Command, Job, Setup, Step, Work

import emodm

Steps = Callable[..., list[Step]]


@dataclass(frozen=True)
class Feature:
    """The docstring of `function` describes the input, with a field for each parameter."""

    function: Steps
    sizes: dict[str, tuple[int, ...]]

    def steps(self, size: str) -> list[Step]:
        return self.function(*self.sizes[size])

    def describe(self, size: str) -> str:
        given = inspect.signature(self.function).bind(*self.sizes[size]).arguments
        return str(self.function.__doc__).format_map({k: f"{v:,}" for k, v in given.items()})


FEATURES: dict[str, Feature] = {}


def feature(small: tuple[int, ...], large: tuple[int, ...]) -> Callable[[Steps], None]:
    def register(function: Steps) -> None:
        name = function.__name__.removesuffix("_")
        FEATURES[name] = Feature(function, {"small": small, "large": large})

    return register


@feature(small=(200, 30), large=(800, 5000))
def minimize(evaluations: int, d: int) -> list[Step]:
    """{evaluations} evaluations of ZDT1 with {d} variables, and no model"""
    problem = partial(emodm.get_problem, "zdt1", d)
    fields = {"test": "zdt1", "dimensions": [d], "evaluations": evaluations, "methods": ["guided"]}

    def in_pymoo() -> Work:
        solve = resolve_name("pymoo.optimize:minimize")
        return partial(solve, problem(), emodm.EmoDM(), ("n_eval", evaluations), seed=0)

    return [
        Call("`minimize`", lambda: partial(emodm.minimize, problem(), evaluations=evaluations)),
        Call("`EmoDM` under pymoo", in_pymoo),
        Job("generate", partial(Experiment(fields).run, "generate")),
        Setup(partial(write_problem, d, 200)),
        Command("`solve`, 200 evaluations, each in its own processes", "solve zdt1.yaml solved"),
    ]


@feature(small=(2, 30), large=(80, 500))
def train(runs: int, d: int) -> list[Step]:
    """{runs} runs of 800 evaluations of `servo` with {d} variables"""
    experiment = Experiment(
        {
            "train": {"name": "servo", "instance": list(range(runs))},
            "test": {"name": "servo", "instance": runs},
            "dimensions": [d],
            "prompts": {"teachers": "nsga2", "evaluations": 800},
            "methods": ["guided"],
        }
    )

    def with_model() -> Work:
        problem = emodm.get_problem("servo", d, instance=runs)
        return partial(emodm.minimize, problem, model="servo.model", evaluations=300)

    return [
        Setup(partial(experiment.provide, "prompts")),
        Call("`train`", lambda: partial(emodm.train, experiment.paths("prompts"))),
        Command("`train`", "train results/prompts/servo* -o servo.model"),
        Job("train, for `guided` only", partial(experiment.run, "train")),
        Call("`minimize` with the model, 300 evaluations", with_model),
    ]


@feature(small=(2000, 30), large=(200_000, 100))
def evolve(evaluations: int, d: int) -> list[Step]:
    """{evaluations} evaluations of DTLZ2 with {d} variables"""
    problem = partial(emodm.get_problem, "dtlz2", d)
    fields = {"train": "dtlz4", "test": "dtlz2", "dimensions": [d], "evaluations": evaluations}
    methods = {"methods": ["nsga2", "guided"], "prompts": {"evaluations": evaluations}}
    experiment = Experiment(fields | methods)

    def run(*algorithm: str) -> Work:
        return partial(emodm.evolve, problem(), *algorithm, evaluations=evaluations, keep="summary")

    return [
        Call("`evolve`, default teacher", run),
        Job("prompts, which stores every population", partial(experiment.run, "prompts")),
        Call("`evolve`, NSGA-II", partial(run, "nsga2")),
        Job("baselines, NSGA-II", partial(experiment.run, "baselines")),
        Call("NSGA-II at its defaults", lambda: peers.nsga2(problem(), evaluations), "pymoo"),
    ]


def _paper_experiment(generations: int, d: int) -> Experiment:
    prompts = {"evaluations": 100 * generations}
    fields = {"train": "zdt1", "test": "zdt2", "dimensions": [d], "prompts": prompts}
    return Experiment(fields | {"methods": ["paper"]})


@feature(small=(20, 30), large=(2000, 500))
def stores(generations: int, d: int) -> list[Step]:
    """{generations} generations of 100 designs with {d} variables"""
    experiment = _paper_experiment(generations, d)

    def load() -> Callable[[], emodm.Run]:
        return partial(emodm.load_run, *experiment.paths("prompts"))

    def read() -> Work:
        designs = load()().designs
        return lambda: designs[:]

    return [
        Setup(partial(experiment.provide, "prompts")),
        Call("`load_run`", load, repeat=True),
        Call("reading every design", read),
        Call("`save_run` of a stored run", lambda: partial(emodm.save_run, load()(), "copy.zarr")),
    ]


@feature(small=(20, 30, 100), large=(2000, 500, 1000))
def attention(generations: int, d: int, designs: int) -> list[Step]:
    """{generations} generations with {d} variables; one step of {designs} designs"""
    experiment = _paper_experiment(generations, d)
    U, F = np.hsplit(np.random.default_rng(0).random((designs, d + 3)), [d])

    def whole_run() -> Work:
        compute = resolve_name("emodm.attention.store:compute_attention")
        return partial(compute, *experiment.paths("prompts"), "attention.zarr")

    def one_step() -> Work:
        return partial(resolve_name("emodm.attention.information:mutual_information"), U, F)

    return [
        Setup(partial(experiment.provide, "prompts")),
        Call("`compute_attention`", whole_run),
        Job("attention", partial(experiment.run, "attention")),
        Call("one step", one_step, repeat=True),
        Call("one step", partial(peers.mutual_information, U, F), "scikit-learn"),
    ]


@feature(small=(20, 30), large=(2000, 500))
def paper(generations: int, d: int) -> list[Step]:
    """One prompt of {generations} generations with {d} variables, and T = {generations}"""
    experiment = _paper_experiment(generations, d)

    def fit() -> Work:
        return partial(emodm.train, experiment.paths("prompts"), settings={"samplers": ["paper"]})

    def generate() -> Work:
        (model,), problem = experiment.paths("train"), emodm.get_problem("zdt2", d)
        return partial(emodm.minimize, problem, model=model, method="paper")

    return [
        Setup(partial(experiment.provide, "prompts", "attention")),
        Call("`train`, with its attention", fit),
        Job("train, from stored attention", partial(experiment.run, "train")),
        Call("`minimize`", generate),
        Job("generate, with the trace for Figure 4", partial(experiment.run, "generate")),
    ]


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
        Job("rank", scores.rank),
        Command("`rank`", "rank ranking/scores.csv"),
    ]


@feature(small=(800, 30), large=(10_000, 5000))
def study(designs: int, d: int) -> list[Step]:
    """{designs} designs with {d} variables; 100 rows are told, with all their variables"""

    def call(method: str, *arguments: str) -> Call:
        return Call(f"`{method}`", lambda: partial(getattr(_opened(), method), *arguments))

    return [
        Setup(partial(write_study, d, designs, ("a.csv", "b.csv", "c.xlsx"))),
        Command("`--help`", "--help"),
        call("tell", "a.csv"),
        Command("`tell`", "tell study b.csv"),
        Command("`tell`, XLSX", "tell study c.xlsx"),
        *(
            step
            for name in ("status", "front", "pick", "ask")
            for step in (call(name), Command(f"`{name}`", f"{name} study"))
        ),
    ]


def _opened() -> Any:
    """The study, with the modules loaded that its methods would import when first called."""
    for module in ("picking", "status", "telling"):
        resolve_name(f"emodm.study.{module}")
    return emodm.Study("study")


@feature(small=(100, 30), large=(8000, 100))
def import_(rows: int, d: int) -> list[Step]:
    """{rows} rows with {d} variables"""
    command = "import evaluations.{0} --problem zdt1.yaml --into imported-{0}"
    return [
        Setup(partial(write_evaluations, d, rows)),
        Call("`import_run`", lambda: partial(emodm.import_run, "evaluations.csv", "zdt1.yaml")),
        Call("`read_csv`, with no checks", partial(peers.read_csv, "evaluations.csv"), "pandas"),
        Command("`import`", command.format("csv")),
        Command("`import`, XLSX", command.format("xlsx")),
    ]


@feature(small=(2, 4, 3, 800), large=(48, 10, 30, 8000))
def report(problems: int, methods: int, seeds: int, designs: int) -> list[Step]:
    """{problems} problems, {methods} methods and {seeds} seeds; a study of {designs} designs"""
    scores = Scores(problems, methods, seeds)
    return [
        Setup(scores.write),
        Setup(scores.rank),
        Setup(partial(write_study, 500, designs)),
        Job("report", scores.report),
        Command("`rank -o FOLDER`", "rank ranking/scores.csv -o comparison"),
        Command("`report` of a study", "report study"),
    ]


@feature(small=(2, 20), large=(200, 1000))
def pipeline(runs: int, planned: int) -> list[Step]:
    """{runs} jobs of random search; a dry run of {planned}"""
    experiment = Experiment({"test": "zdt1", "dimensions": [30], "methods": ["random"]})
    command = "pipeline --configfile speed.yaml --cores 1 --seeds"
    return [
        Setup(lambda: Path("speed.yaml").write_text(json.dumps(experiment.config))),
        Command("scheduling a run", f"{command} {runs}"),
        Command("a second run", f"{command} {runs}"),
        Command("a dry run", f"{command} {planned} --dry-run"),
    ]
