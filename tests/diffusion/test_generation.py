import numpy as np
import pytest
import torch
from pymoo.core.problem import Problem

import emodm
from emodm.diffusion.reverse import LEVELS, reverse_diffusion
from emodm.samplers.guided.history import History
from emodm.space.codec import Codec


def first_batch(problem, model, **options):
    return emodm.minimize(problem, model=model, evaluations=30, batch=30, **options)


def normal_denoiser(noisy, level):
    """The exact one for values of mean 0.3 and deviation 0.5."""
    return 0.3 + 0.25 / (0.25 + level**2) * (noisy - 0.3)


def test_reverse_diffusion_of_a_normal_distribution_gives_its_mean_and_most_of_its_spread():
    noise = np.random.default_rng(0).normal(size=(200, 100))
    drawn = reverse_diffusion(normal_denoiser, 0 * noise, LEVELS[0], noise)
    assert drawn.mean() == pytest.approx(0.3, abs=0.02)
    assert 0.35 < drawn.std() < 0.5


def test_a_draw_from_a_low_level_stays_near_its_start():
    start, first = np.full((2, 1), -0.5), np.array([[LEVELS[0]], [LEVELS[-1]]])
    fresh, varied = reverse_diffusion(normal_denoiser, start, first, 0 * start)[:, 0]
    assert fresh == pytest.approx(0.3, abs=0.03)
    assert varied == pytest.approx(-0.5, abs=0.1)


def test_guidance_acts_at_every_level_and_keeps_what_it_gains():
    seen = []

    def toward_one(designs, level):
        seen.append(level)
        return designs + 0.3 * (1 - designs)

    drawn = reverse_diffusion(
        normal_denoiser, zero := np.zeros((1, 1)), LEVELS[0], zero, toward_one
    )
    assert seen == list(LEVELS)
    assert drawn.item() == pytest.approx(1 - 0.7 * 0.7 ** len(LEVELS), abs=0.01)


@pytest.mark.parametrize("d", [7, 20, 1500])
def test_the_first_batch_is_near_the_front_in_any_dimension(targets, targets_model, d):
    problem = targets(d, 100)
    assert problem.gap(first_batch(problem, targets_model).F) < 0.03


def test_it_is_the_network_and_the_conditions_that_do_so(targets, targets_model):
    problem = targets(200, 100)
    assert problem.gap(first_batch(problem, targets_model, settings={"network": False}).F) > 0.06
    problem.conditions = {}
    assert problem.gap(first_batch(problem, targets_model).F) > 0.05


def test_reordering_unordered_variables_reorders_the_draws(targets, targets_model):
    problem, order = targets(50, 100), np.random.default_rng(0).permutation(50)
    drawn = []
    for price in (problem.conditions["price"], problem.conditions["price"][order]):
        history = History(targets_model.prior, Codec.of(problem), {"price": price}, True, "cpu")
        drawn.append(history.generate(np.zeros((5, 1)), history.weights, np.random.default_rng(0)))
    np.testing.assert_allclose(drawn[0][:, order], drawn[1], atol=1e-4)


@pytest.mark.parametrize("d", [20, 300])
def test_past_surrogates_rank_the_objectives_and_constraints_of_a_new_problem(
    targets, targets_model, d
):
    problem, rng = targets(d, 100), np.random.default_rng(0)
    history = History(targets_model.prior, Codec.of(problem), problem.conditions, True, "cpu")
    U = rng.choice(problem.pareto_set(), 200) + rng.normal(size=(200, d)) * rng.random((200, 1)) / 4
    U = (U + 0.05 * rng.normal(size=(200, 1))).clip(0, 1)
    predicted = history.surrogates(np.arange(d))(torch.tensor(U)).mean(2).numpy()
    for ours, true in zip(predicted, np.hstack(problem.evaluate(U)).T, strict=True):
        assert np.corrcoef(ours, true)[0, 1] > 0.7


def test_a_stored_model_proposes_the_same_designs(targets, targets_model, tmp_path):
    targets_model.save(tmp_path / "a.model")
    runs = [
        emodm.minimize(targets(40, 100), model=model, evaluations=30, batch=15)
        for model in (targets_model, tmp_path / "a.model")
    ]
    np.testing.assert_array_equal(*(run.designs for run in runs))


def test_training_and_loading_leave_torchs_global_generator_alone(targets, tmp_path):
    before, problem = torch.get_rng_state(), targets(10, 0)
    run = emodm.import_run((X := problem.pareto_set(), *problem.evaluate(X)), problem)
    models = [emodm.train(run, seed=1, settings={"prior": {"steps": 3}}) for _ in range(2)]
    models[0].save(tmp_path / "a.model")
    emodm.load_model(tmp_path / "a.model")
    assert torch.equal(before, torch.get_rng_state())
    assert torch.equal(*(model.prior.denoiser.enter.weight for model in models))


class Disc(Problem):
    """The Pareto set is discs of growing radius, around a centre that the conditions give."""

    def __init__(self, grid, centre):
        super().__init__(n_var=grid[0] * grid[1], n_obj=2, xl=0, xu=1)
        self.grid, self.conditions = grid, {"east": centre[0], "north": centre[1]}
        cells = (np.indices(grid).reshape(2, -1).T + 0.5) / grid
        self.distance = np.linalg.norm(cells - centre, axis=1)

    def _evaluate(self, X, out):
        out["F"] = np.c_[X.mean(axis=1), ((1 - X) * np.exp(-5 * self.distance)).mean(axis=1)]

    def _calc_pareto_set(self):
        return (self.distance < np.linspace(0.1, 0.45, 8)[:, None]) * 1.0


def test_a_grid_learned_on_a_coarse_mesh_is_generated_on_a_fine_one():
    past = [Disc((12, 8), centre) for centre in np.random.default_rng(0).uniform(0.3, 0.7, (24, 2))]
    runs = [emodm.import_run((p.pareto_set(), p.evaluate(p.pareto_set())), p) for p in past]
    model, problem = (
        emodm.train(runs, settings={"prior": {"steps": 250}}),
        Disc((30, 20), (0.35, 0.62)),
    )
    X = first_batch(problem, model).X
    wrong = np.abs(X.round()[:, None] - problem.pareto_set()).mean(axis=2).min(axis=1)
    assert np.median(wrong) < 0.08
