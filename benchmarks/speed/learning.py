"""The features that learn from past runs, and the stores that hold them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name

import numpy as np
import peers
from features import feature
from inputs import (
    Experiment,
    write_histories,
)
from steps import Call, Command, Job, Setup, Step, Work

import emodm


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
        Command("`train`", "train results/prompts/servo* -o servo.model", needed=True),
        Job("train, for `guided` only", partial(experiment.run, "train")),
        Call("`minimize` with the model, 300 evaluations", with_model),
    ]


@feature(small=(2, 60), large=(80, 5000))
def transfer(runs: int, d: int) -> list[Step]:
    """{runs} imported runs of `portfolio` with 60 variables; a new one with {d}"""
    test = {"test": {"name": "portfolio", "instance": 201}, "evaluations": 300, "methods": "guided"}
    experiment = Experiment(test | {"history": "past/*", "dimensions": [d]})
    prompts = {"teachers": "guided", "evaluations": 200}
    own = Experiment(test | {"train": "portfolio", "dimensions": [d], "prompts": prompts})
    return [
        Job("own_runs, one of 200 evaluations", partial(own.run, "own_runs")),
        Setup(partial(write_histories, runs)),
        Setup(partial(experiment.save, "history.yaml")),
        Command("a dry run with `history`", "pipeline --configfile history.yaml --dry-run"),
        Job("train, from `history`", partial(experiment.run, "train"), needed=True),
        Job("generate, 300 evaluations", partial(experiment.run, "generate")),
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
        Job("train, from stored attention", partial(experiment.run, "train"), needed=True),
        Call("`minimize`", generate),
        Job("generate, with the trace for Figure 4", partial(experiment.run, "generate")),
    ]
