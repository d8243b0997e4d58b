"""Any history serves any problem: it may not help, but the run goes on with valid designs."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from pymoo.core.problem import Problem

import emodm
from emodm.samplers.guided.history import History
from emodm.space.codec import Codec, Objective, Variable

A, LOG = Variable("a", 0, 10), Variable("gain", 1e-3, 10, log=True)
CHOICE, WHOLE = Variable("kind", 0, 2, choices=tuple("xyz")), Variable("n", 1, 9, integer=True)
GRID = Variable("field", 0, 1, 24, shape=(6, 4))
VECTOR = Variable("power", -1, 1, 12, given=("price",))


class Any(Problem):
    def __init__(self, variables, m=2, c=0, named=True, **conditions):
        objectives, limits = (Objective(f"f{i}") for i in range(m)), (f"g{i}" for i in range(c))
        self.codec = codec = Codec(variables, tuple(objectives), tuple(limits), named)
        self.conditions = conditions
        super().__init__(codec.n_var, m, c, xl=codec.lower, xu=codec.upper)

    def _evaluate(self, X, out):
        U = self.codec.encode(X)
        out["F"] = np.square(U[:, None] - np.linspace(0.2, 0.8, self.n_obj)[:, None]).mean(axis=2)
        out["F"][U[:, 0] > 0.9] = np.nan
        if self.n_ieq_constr:
            out["G"] = np.abs(U[:, np.arange(self.n_ieq_constr) % self.n_var] - 0.5) - 0.45


def plain(d, shape=(), **options):
    return Any((Variable("x", 0, 1, d, shape=shape),), named=False, **options)


PROBLEMS = {
    "one variable": plain(1),
    "one objective": plain(9, m=1, load=2.0),
    "many constraints": plain(30, m=3, c=9, price=np.arange(30.0), load="high"),
    "a plain grid": plain(40, (8, 5), load=3.0),
    "a cube": plain(27, (3, 3, 3)),
    "mixed": Any((A, LOG, CHOICE, WHOLE, VECTOR), c=2, price=np.arange(12.0), site="north"),
    "changed": Any(
        (replace(VECTOR, size=20, upper=3), replace(A, upper=4), GRID, replace(LOG, log=False)),
        price=np.r_[np.nan, np.arange(19.0)],
        site=7,
    ),
    "a grid undeclared": Any((replace(GRID, shape=(), size=30), Variable("fixed", 2, 2))),
}


def past_run(problem, n):
    X = problem.codec.decode(np.random.default_rng(n).random((n, problem.n_var)) * 0.93)
    found = problem.evaluate(X)
    return emodm.import_run((X, *found) if problem.n_ieq_constr else (X, found), problem)


HISTORIES = {
    "one result": [("one variable", 1)],
    "unnamed": [("many constraints", 25), ("a plain grid", 5), ("one objective", 22)],
    "grids": [("a plain grid", 21), ("a plain grid", 3)],
    "named": [("mixed", 24), ("changed", 21)],
}


@pytest.fixture(scope="module", params=HISTORIES)
def model(request, tmp_path_factory):
    runs = [past_run(PROBLEMS[name], n) for name, n in HISTORIES[request.param]]
    path = tmp_path_factory.mktemp("models") / "a.model"
    emodm.train(runs, settings={"prior": {"steps": 3}}).save(path)
    return emodm.load_model(path)


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_run_spends_its_budget_on_valid_designs(model, name, caplog):
    codec = (problem := PROBLEMS[name]).codec
    run = emodm.minimize(problem, model=model, evaluations=24, batch=12)
    X = np.asarray(run.designs)
    assert len(np.unique(X, axis=0)) == 24
    np.testing.assert_allclose(codec.decode(codec.encode(X)), X, atol=1e-9)
    assert "fit failed" not in caplog.text


@pytest.fixture(scope="module")
def named_prior():
    """Material x is best in the first half of the front, and y in the second."""
    t = np.linspace(0, 1, 40)
    problem = Any((Variable("a", 0, 1), Variable("b", 0, 1), CHOICE))
    run = emodm.import_run((np.c_[t, 0.5 + t / 9, t > 0.5], np.c_[t, 1 - t]), problem)
    return emodm.train(run, settings={"prior": {"steps": 120}}).prior


def test_a_drawn_choice_belongs_with_the_rest_of_its_design(named_prior):
    history = History(named_prior, named_prior.layout, {}, True, "cpu")
    X = named_prior.layout.decode(history.draw(100, np.random.default_rng(0)))
    assert ((X[:, 0] > 0.5) == X[:, 2]).mean() > 0.85


@pytest.mark.parametrize(
    "change",
    [
        {"input_constraints": ("a + b == 1",)},
        {"variables": (Variable("a", 0, 4), Variable("b", -1, 1), CHOICE)},
    ],
)
def test_past_surrogates_keep_their_physical_meaning(named_prior, change):
    X = np.c_[np.random.default_rng(0).random((20, 2)), np.zeros(20)]
    values = [
        History(named_prior, codec, {}, True, "cpu").surrogates(np.arange(3))(
            torch.tensor(codec.encode(X))
        )
        for codec in (named_prior.layout, replace(named_prior.layout, **change))
    ]
    assert values[0].std() > 0.1
    np.testing.assert_allclose(*values, atol=1e-4)
