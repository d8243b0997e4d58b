"""The features of a study, and importing evaluations."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pkgutil import resolve_name

import numpy as np
import peers
from features import feature
from inputs import (
    write_changes,
    write_evaluations,
    write_other_formats,
    write_study,
    write_template_problem,
    zdt1,
)
from steps import Call, Command, Setup, Step, Work

import emodm


def _method(name: str, *arguments: object, **options: object) -> Call:
    """Timed with the modules loaded that the study's methods would import when first called."""

    def prepare() -> Work:
        for module in ("picking", "status", "telling"):
            resolve_name(f"emodm.study.{module}")
        return partial(getattr(emodm.Study("study"), name), *arguments, **options)

    return Call(f"`{name}`{' with tolerances' * ('tolerances' in options)}", prepare)


@feature(small=(800, 30), large=(10_000, 5000))
def study(designs: int, d: int) -> list[Step]:
    """{designs} designs with {d} variables; 100 rows are told, with all their variables"""
    return [
        Setup(partial(write_study, d, designs, ("a.csv", "b.csv", "c.xlsx"))),
        Command("`--help`", "--help"),
        replace(_method("tell", "a.csv"), needed=True),
        Command("`tell`", "tell study b.csv", needed=True),
        Command("`tell`, XLSX", "tell study c.xlsx", needed=True),
        *(
            step
            for name in ("status", "front", "pick", "ask")
            for step in (_method(name), Command(f"`{name}`", f"{name} study"))
        ),
    ]


@feature(small=(200, 30), large=(8000, 500))
def changing(designs: int, d: int) -> list[Step]:
    """{designs} designs with {d} variables; 100 results are added, and the bounds widened"""
    return [
        Setup(partial(write_study, d, designs)),
        Setup(partial(write_changes, d)),
        _method("add", "added1.csv"),
        Command("`add`", "add study added2.csv"),
        _method("amend", "wider1.yaml"),
        Command("`amend`", "amend study wider2.yaml"),
    ]


@feature(small=(200, 30), large=(8000, 500))
def deciding(designs: int, d: int) -> list[Step]:
    """{designs} designs with {d} variables; 100 are predicted"""
    return [
        Setup(partial(write_study, d, designs)),
        Setup(partial(write_changes, d)),
        _method("predict", "new.csv"),
        Command("`predict`", "predict study new.csv"),
        *(
            step
            for name in ("accuracy", "sensitivity")
            for step in (_method(name), Command(f"`{name}`", f"{name} study"))
        ),
        _method("pick", tolerances={"x": 0.01}),
        Command("`pick --tolerance`", "pick study --tolerance x=0.01"),
    ]


@feature(small=(30,), large=(5000,))
def solving(d: int) -> list[Step]:
    """16 designs with {d} variables, each `given` a condition from a file"""
    return [
        Setup(partial(write_template_problem, d)),
        Call("`solve` of a function", lambda: partial(emodm.Study("a", "deck.yaml").solve, zdt1)),
        Command("`solve --jobs 2`, with a template and a log", "solve deck.yaml b --jobs 2"),
    ]


@feature(small=(100, 30), large=(8000, 100))
def import_(rows: int, d: int) -> list[Step]:
    """{rows} rows with {d} variables"""
    command = "import evaluations.{0} --problem zdt1.yaml --into imported-{0}"

    def arrays() -> Work:
        problem, X = emodm.get_problem("zdt1", d), np.random.default_rng(0).random((rows, d))
        return partial(emodm.import_run, (X, problem.evaluate(X)), problem)

    return [
        Setup(partial(write_evaluations, d, rows)),
        Call("`import_run`", lambda: partial(emodm.import_run, "evaluations.csv", "zdt1.yaml")),
        Call("`read_csv`, with no checks", partial(peers.read_csv, "evaluations.csv"), "pandas"),
        Command("`import`", command.format("csv")),
        Command("`import`, XLSX", command.format("xlsx")),
        Call("`import_run` of arrays", arrays),
        Setup(write_other_formats),
        Command("`import`, Optuna's CSV", command.format("optuna.csv")),
        Command("`import`, Dakota's tabular file", command.format("dat")),
    ]
