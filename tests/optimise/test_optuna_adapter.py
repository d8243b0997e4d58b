import copy

import optuna
import pytest
from optuna.testing import pytest_samplers

import emodm


@pytest.fixture
def opening_only(monkeypatch):
    """Optuna's own tests check types and ranges, for which no surrogate need be fitted."""
    monkeypatch.setattr("emodm.samplers.guided.sampler.FEWEST_RESULTS", 1000)


@pytest.mark.usefixtures("opening_only")
class TestOptunasOwn(
    pytest_samplers.BasicSamplerTestCase,
    pytest_samplers.RelativeSamplerTestCase,
    pytest_samplers.MultiObjectiveSamplerTestCase,
):
    @pytest.fixture
    def sampler(self):
        return lambda: emodm.OptunaSampler(seed=0)


def bowl(trial):
    return (trial.suggest_float("x", -5, 5) - 1) ** 2 + (trial.suggest_float("y", -5, 5) + 2) ** 2


def distinct(study):
    return len({tuple(trial.params.items()) for trial in study.trials})


def test_it_maximises_over_mixed_log_and_conditional_parameters_despite_failures():
    def objective(trial):
        rate = trial.suggest_float("rate", 1e-5, 1, log=True)
        if rate > 0.3:
            raise ValueError("diverged")
        if rate < 3e-5:
            raise optuna.TrialPruned
        score = (
            -abs(rate - 0.01) / (rate + 0.01) - trial.suggest_categorical("width", [8, 2, 4]) / 8
        )
        if trial.suggest_categorical("kind", ["plain", None]) is None:
            return score - 1
        return score - abs(trial.suggest_int("depth", 1, 9, step=2) - 7) / 8

    def best(seed):
        study = optuna.create_study(direction="maximize", sampler=emodm.OptunaSampler(seed=seed))
        study.optimize(objective, n_trials=40, catch=ValueError)
        return study.best_value

    # -0.25 is the most, and one random trial in 500 gets this far. A seed may settle too early.
    assert any(best(seed) > -0.4 for seed in range(2))


@pytest.mark.parametrize("style", ["function", "trial"])
def test_it_keeps_to_a_constraint(style):
    def objective(trial):
        value = bowl(trial)
        if style == "trial":
            trial.set_constraint("x", 3 - trial.params["x"])
        return value

    limits = (lambda trial: [3 - trial.params["x"]]) if style == "function" else None
    sampler = emodm.OptunaSampler(seed=0, n_trials=18, constraints_func=limits)
    study = optuna.create_study(sampler=sampler)
    study.optimize(objective, n_trials=18)
    assert 4 <= study.best_value < 4.5


def test_it_resumes_from_another_samplers_storage(tmp_path):
    options = {"study_name": "s", "storage": f"sqlite:///{tmp_path / 's.db'}"}
    first = optuna.create_study(sampler=optuna.samplers.RandomSampler(0), **options)
    first.optimize(bowl, n_trials=15)
    before = first.best_value
    study = optuna.load_study(sampler=copy.deepcopy(emodm.OptunaSampler(seed=0)), **options)
    study.optimize(bowl, n_trials=4)
    assert study.best_value < before / 5


@pytest.mark.usefixtures("opening_only")
def test_workers_with_one_seed_never_share_a_design():
    options = {"study_name": "s", "storage": optuna.storages.InMemoryStorage()}
    study = optuna.create_study(sampler=emodm.OptunaSampler(seed=0), **options)
    workers = [optuna.load_study(sampler=emodm.OptunaSampler(seed=0), **options) for _ in range(3)]
    for worker in workers * 8:
        bowl(worker.ask())
    study.optimize(bowl, n_trials=16, n_jobs=4)
    assert distinct(study) == 40


def test_a_small_space_is_covered_before_any_design_repeats():
    study = optuna.create_study(directions=["minimize"] * 2, sampler=emodm.OptunaSampler(seed=0))
    study.optimize(lambda t: (t.suggest_int("a", 0, 2), t.suggest_int("b", 0, 1)), n_trials=6)
    assert distinct(study) == 6
    study.optimize(lambda t: (t.suggest_int("a", 0, 2), t.suggest_int("b", 0, 1)), n_trials=1)
    assert study.trials[-1].state == optuna.trial.TrialState.COMPLETE


@pytest.mark.usefixtures("opening_only")
def test_hyperbands_brackets_share_one_search():
    pruner = optuna.pruners.HyperbandPruner(1, 9)
    study = optuna.create_study(study_name="s", sampler=emodm.OptunaSampler(seed=0), pruner=pruner)

    def objective(trial):
        trial.report(value := bowl(trial), step=0)
        trial.should_prune()
        return value

    study.optimize(objective, n_trials=12)
    assert len({pruner._get_bracket_id(study, trial) for trial in study.trials}) > 1
    assert distinct(study) == 12


def test_enqueued_trials_keep_their_values_even_in_part_or_out_of_range():
    study = optuna.create_study(sampler=emodm.OptunaSampler(seed=0, n_trials=6))
    study.enqueue_trial({"x": 1.0})
    study.enqueue_trial({"x": 7.0, "y": 0.0})
    with pytest.warns(UserWarning, match="out of range"):
        study.optimize(bowl, n_trials=7)
    assert [trial.params["x"] for trial in study.trials[:2]] == [1, 7]
    assert distinct(study) == 7
