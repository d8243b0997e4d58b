from dataclasses import replace

import numpy as np
import pytest
from pymoo.core.problem import Problem

import emodm
from emodm.diffusion.task_weights import task_weights
from emodm.samplers.guided.history import History
from emodm.samplers.guided.sampler import GuidedSampler
from emodm.space.codec import Codec, Objective, Variable
from emodm.space.initial_design import probes
from emodm.space.layout import carry, common_layout

QUICK = emodm.TrainSettings(samplers=("guided",), prior={"steps": 100})


class Wave(Problem):
    """Distances to two curves, 0.2 apart. The Pareto set is the curves between them."""

    def __init__(self, phase, d=24):
        super().__init__(n_var=d, n_obj=2, xl=0, xu=1)
        self.curve = 0.4 + 0.25 * np.sin(4 * (np.arange(d) + 0.5) / d + phase)
        self.conditions = {"phase": phase}

    def _evaluate(self, X, out, *args, **kwargs):
        out["F"] = np.column_stack([((X - self.curve - s) ** 2).mean(axis=1) for s in (0, 0.2)])

    def astray(self, X):
        return np.median((X - self.curve).std(axis=1))


@pytest.fixture(scope="module")
def runs():
    return [emodm.evolve(Wave(phase), evaluations=2500) for phase in np.linspace(0, 3, 10)]


@pytest.mark.parametrize("d", [24, 300])
def test_conditions_alone_place_the_first_batch_on_any_mesh(runs, d):
    problem = Wave(0.5, d)
    prior = emodm.train(runs, settings=QUICK).prior
    astray = []
    for conditions in (problem.conditions, {}):
        sampler = GuidedSampler(
            Codec.of(problem), budget=800, seed=0, prior=prior, conditions=conditions
        )
        astray.append(problem.astray(sampler.ask(24)[sampler.from_history]))
    assert astray[0] < 0.03 < 0.06 < astray[1]


def test_answers_to_the_probes_alone_give_the_pareto_set(runs):
    prior = emodm.train([replace(run, conditions={}) for run in runs], settings=QUICK).prior
    problem = Wave(2.2)
    tasks = prior.task_weights(problem.evaluate(probes(Codec.of(problem))), {})
    assert problem.astray(np.tensordot(tasks.weights, prior.sets, axes=1)) < 0.01


def test_draws_that_know_nothing_cover_all_past_sets(runs):
    bare = [replace(run, conditions={}) for run in runs[::3]]
    prior = emodm.train(bare, settings=QUICK).prior
    history = History(prior, prior.layout, {}, True, "cpu")
    drawn = history.draw(200, np.random.default_rng(0))
    distance = np.array([(drawn - Wave(phase).curve).std(axis=1) for phase in (0, 1, 2, 3)])
    assert np.median(distance.min(axis=0)) < 0.08
    assert np.bincount(distance.argmin(axis=0), minlength=4).min() > 3


def test_one_short_run_and_runs_of_other_dimensions_teach_too():
    short = emodm.minimize(Wave(1.0, 40), evaluations=150, batch=50)
    problem, blind = Wave(1.0, 100), {"evaluations": 30, "batch": 30}
    for history in ([short], [short, emodm.evolve(Wave(1.0, 12), evaluations=500, population=100)]):
        run = emodm.minimize(problem, model=emodm.train(history, settings=QUICK), **blind)
        assert problem.astray(run.X) < 0.06 < problem.astray(emodm.minimize(problem, **blind).X)


def test_lsmops_position_variables_become_anchors():
    problems = [emodm.get_problem(f"lsmop{i}", n_var=100, n_obj=3) for i in (1, 2, 9)]
    runs = [emodm.evolve(problem, evaluations=300, population=100) for problem in problems]
    assert emodm.train(runs, settings=QUICK).prior.vocabulary.anchors == (0, 1)


def test_anchors_keep_their_values_while_the_rest_is_resampled():
    coarse, fine = (Codec((Variable("x", 0, 1, d),), (Objective("f"),)) for d in (6, 11))
    moved = carry(np.array([[0.9, 0.2, 0.2, 0.2, 0.2, 0.7]]), coarse, fine, (0, -1))
    np.testing.assert_allclose(moved, [[0.9, *[0.2] * 9, 0.7]])


def test_named_variables_keep_their_physical_values():
    old = Codec(
        (Variable("a", 0, 10), Variable("b", 1, 100, log=True)), (Objective("f"),), named=True
    )
    new = replace(old, variables=(Variable("b", 0, 20), Variable("c", 0, 1), Variable("a", 0, 4)))
    np.testing.assert_allclose(carry(np.array([[0.2, 0.5]]), old, new), [[0.5, np.nan, 0.5]])


def test_the_blend_recovers_a_linear_law_and_distrusts_a_stranger():
    rng = np.random.default_rng(0)
    hidden, to_answers, to_sets = (rng.normal(size=s) for s in ((41, 3), (3, 20), (3, 5)))
    answers, sets = hidden @ to_answers, hidden @ to_sets
    tasks = task_weights(answers[:-1], answers[-1], sets[:-1], 20)
    np.testing.assert_allclose(tasks.weights @ sets[:-1], sets[-1], atol=1e-3)
    assert task_weights(answers[:-1], 100 * rng.normal(size=20), sets[:-1], 20).unexplained > 0.8


def test_probes_are_the_same_curves_on_every_mesh():
    coarse, fine = (probes(Codec((Variable("x", 0, 1, d),), (Objective("f"),))) for d in (30, 90))
    np.testing.assert_allclose(coarse, fine[:, 1::3], atol=1e-12)


def test_a_run_with_a_history_resumes_exactly(runs):
    prior, problem = emodm.train(runs[:2], settings=QUICK).prior, Wave(1.5)

    def sampler(state=None):
        return GuidedSampler(Codec.of(problem), budget=600, seed=0, prior=prior, state=state)

    old, told = sampler(), []
    for n in (60, 30):
        told.append(U := old.ask(n))
        old.tell(U, problem.evaluate(U), U[:, :0])
    new = sampler(old.state)
    new.tell(U := np.vstack(told), problem.evaluate(U), U[:, :0])
    np.testing.assert_array_equal(new.ask(50), old.ask(50))


def test_past_runs_in_different_units_are_refused():
    codecs = [
        Codec((Variable("span", 0, 1, unit=unit),), (Objective("f"),), named=True)
        for unit in ("m", "", "mm")
    ]
    assert common_layout(codecs[:2]).variables[0].unit == "m"
    with pytest.raises(emodm.EmodmError, match=r"span is in m in an earlier run, but in mm"):
        common_layout(codecs)
