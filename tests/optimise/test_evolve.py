import numpy as np
import pytest
from pymoo.algorithms.moo.moead import MOEAD
from pymoo.algorithms.moo.mopso_cd import MOPSO_CD
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.moo.nsga3 import NSGA3
from pymoo.algorithms.moo.rvea import RVEA
from pymoo.core.problem import Problem
from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting

from emodm.errors import EmodmError
from emodm.evolution.names import ALGORITHMS, BAYESIAN, NEEDS_OPTUNA
from emodm.optimise import evolve as module
from emodm.optimise.evolve import evolve
from emodm.problems.registry import get_problem
from emodm.problems.shapes import simplex_lattice
from emodm.runs.store import load_run
from emodm.study.study import Study

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
QUICK = [name for name in ALGORITHMS if name not in (*NEEDS_OPTUNA, *BAYESIAN, "reduced_basis_pca")]


class Counted(Problem):
    """Distances to m corners of [1, 9]^d, passed through `spoil`. It counts what it is given."""

    def __init__(self, n_var=4, n_obj=2, spoil=lambda X, F: F, limit=None, **options):
        super().__init__(n_var, n_obj, int(limit is not None), xl=1, xu=9, **options)
        self.spoil, self.limit, self.seen = spoil, limit, []

    def _evaluate(self, X, out):
        self.seen += list(X)
        corners = np.linspace(1, 9, self.n_obj)[:, None]
        out["F"] = self.spoil(X, np.linalg.norm(X[:, None] - corners, axis=2))
        if self.limit is not None:
            out["G"] = X[:, :1] - self.limit


def run(problem, algorithm, evaluations, **options):
    history = None
    if isinstance(algorithm, str) and algorithm.startswith(("warm", "reduced")):
        history = [evolve(Counted(6), "nsga2", evaluations=200)]
    return evolve(problem, algorithm, evaluations=evaluations, history=history, **options)


@pytest.mark.parametrize("evaluations", [1, 99, 101, 800])
@pytest.mark.parametrize("algorithm", QUICK)
def test_the_budget_is_exact_and_the_result_was_evaluated(algorithm, evaluations):
    problem = Counted()
    result = run(problem, algorithm, evaluations)
    assert len(problem.seen) == result.evaluations == evaluations
    assert result.checkpoints[-1].evaluations == evaluations
    assert {x.tobytes() for x in result.X} <= {x.tobytes() for x in problem.seen}
    np.testing.assert_array_equal(problem.evaluate(result.X), result.F)


@pytest.mark.parametrize(
    "algorithm", [name for name in ALGORITHMS if name not in ("optuna_gp", "qlognehvi")]
)
def test_a_seed_repeats_with_constraints_and_failures(algorithm):
    def designs(seed):
        problem = Counted(limit=6, spoil=lambda X, F: np.where(X[:, 1:2] > 7, np.nan, F))
        result = run(problem, algorithm, 50, population=20, seed=seed)
        assert (result.X[:, :2] <= [6, 7]).all()
        assert len(result.X)
        return np.array(problem.seen)

    first, other, again = designs(1), designs(2), designs(1)
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def fragile(X, F):
    if (X[:, 0] > 8).any():
        raise RuntimeError("the mesh is broken")
    return F


UNTIDY = {
    "one variable": {"n_var": 1},
    "one objective": {"n_obj": 1},
    "ten objectives": {"n_obj": 10},
    "integers": {"vtype": int},
    "never feasible": {"limit": 0},
    "a constant objective": {"spoil": lambda X, F: F * [1, 0]},
    "all constant": {"spoil": lambda X, F: F * 0},
    "wild scales": {"spoil": lambda X, F: F * [1e-30, 1e30]},
    "infinities": {"spoil": lambda X, F: np.where(X[:, :1] > 3, np.inf, F)},
    "always failing": {"spoil": lambda X, F: F * np.nan},
    "exceptions": {"spoil": fragile},
}


@pytest.mark.parametrize("case", UNTIDY)
@pytest.mark.parametrize("algorithm", QUICK)
def test_untidy_problems_use_their_budget_within_bounds(algorithm, case):
    problem, budget = Counted(**UNTIDY[case]), 35 if algorithm.startswith("reduced") else 205
    result = run(problem, algorithm, budget, population=12)
    seen = np.array(problem.seen)
    assert result.evaluations == budget
    if case == "exceptions":  # A call that raised is repeated design by design.
        assert budget <= len(seen) <= 2 * budget
    else:
        assert len(seen) == budget + result.provenance["checks"]
    assert ((seen >= 1) & (seen <= 9)).all()
    assert (len(result.F) == 0) == (case in ("never feasible", "always failing"))
    assert case != "integers" or (seen == np.rint(seen)).all()


@pytest.mark.parametrize("algorithm", QUICK)
def test_a_population_of_two_will_do(algorithm):
    assert run(Counted(n_obj=3), algorithm, 9 if "basis" in algorithm else 90, population=2).F.size


@pytest.mark.parametrize(
    "algorithm",
    [
        NSGA2(20),
        NSGA3(simplex_lattice(20, 2)),
        MOEAD(simplex_lattice(20, 2)),
        RVEA(simplex_lattice(20, 2)),
        "pymoo.algorithms.moo.sms:SMSEMOA",
    ],
)
def test_users_algorithms_keep_the_budget_and_can_be_used_twice(algorithm):
    problem = Counted(spoil=lambda X, F: np.where(X[:, :1] > 8, np.nan, F))
    first, again = (evolve(problem, algorithm, evaluations=131, population=20) for _ in range(2))
    assert len(problem.seen) == 2 * 131
    np.testing.assert_array_equal(first.F, again.F)
    np.testing.assert_allclose(problem.evaluate(first.X), first.F)


def test_a_users_first_designs_are_in_the_problems_units():
    problem, start = Counted(), np.linspace([2.0] * 4, [3.0] * 4, 10)
    evolve(problem, NSGA2(10, sampling=start), evaluations=10)
    np.testing.assert_allclose(problem.seen, start)


@pytest.mark.parametrize("algorithm", ["nsga2", "moead", "decomposed"])
def test_a_stride_keeps_the_first_and_the_last_population(algorithm):
    options = {"evaluations": 250, "population": 20}
    thinned, whole = (
        evolve(Counted(), algorithm, stride=5, **options),
        evolve(Counted(), algorithm, **options),
    )
    assert np.unique(thinned.step).tolist() == [0, 5, 10, 12]
    np.testing.assert_array_equal(thinned.X, whole.X)
    np.testing.assert_array_equal(evolve(Counted(), algorithm, keep="final", **options).X, whole.X)


@pytest.mark.parametrize("algorithm", ["nsga2", "paes"])
def test_a_summary_is_a_spread_of_all_evaluations_whatever_the_population(algorithm, tmp_path):
    problem = Counted(2, limit=8)
    options = {"evaluations": 2500, "population": 20, "store": tmp_path / "run"}
    evolve(problem, algorithm, keep="summary", **options)
    result, X = load_run(tmp_path / "run"), np.array(problem.seen)
    F = problem.evaluate(X)[0]
    for checkpoint in result.checkpoints[9::20]:
        so_far = np.unique(F[: checkpoint.evaluations][X[: checkpoint.evaluations, 0] <= 8], axis=0)
        best = so_far[NonDominatedSorting().do(so_far, only_non_dominated_front=True)]
        assert len(checkpoint.objectives) == min(100, len(best)) > 20
        assert set(map(tuple, checkpoint.objectives)) <= set(map(tuple, best))
    np.testing.assert_array_equal(result.F, result.checkpoints[-1].objectives)
    np.testing.assert_array_equal(problem.evaluate(result.X)[0], result.F)


def test_a_front_too_large_to_hold_still_gives_its_own_designs(monkeypatch):
    monkeypatch.setattr("emodm.optimise.ledger.FRONT_VALUES", 100)
    monkeypatch.setattr("emodm.optimise.ledger.SIFTED_ROWS", 120)
    result = evolve(problem := Counted(1), "random", evaluations=1000, keep="summary")
    assert len(result.F) == 100
    np.testing.assert_array_equal(problem.evaluate(result.X), result.F)


def test_a_summary_that_is_interrupted_carries_the_best_so_far():
    def stop(X, F):
        if len(problem.seen) > 300:
            raise KeyboardInterrupt
        return F

    with pytest.raises(KeyboardInterrupt) as raised:
        evolve(problem := Counted(1, spoil=stop), "nsga2", evaluations=400, keep="summary")
    assert (raised.value.run.evaluations, len(raised.value.run.F)) == (300, 100)


def test_memory_is_bounded_by_a_wider_stride(monkeypatch):
    monkeypatch.setattr(module, "MEMORY_BYTES", 100_000)
    result = evolve(get_problem("zdt1", 10), "nsga2", evaluations=10_000)
    assert result.designs.nbytes <= 100_000 + 2 * 8000
    assert result.step[-1] == 99


def test_a_stored_run_equals_one_in_memory_and_serves_as_history(tmp_path):
    problem = Counted(limit=6)
    problem.conditions = {"load": 3.0}
    stored = evolve(problem, evaluations=450, population=100, store=tmp_path / "run.zarr")
    held = evolve(problem, evaluations=450, population=100)
    np.testing.assert_allclose(stored.designs[:], held.designs, rtol=1e-6)
    np.testing.assert_array_equal(stored.objectives, held.objectives)
    assert stored.conditions == {"load": 3.0}
    history = [tmp_path / "run.zarr"]
    warm = evolve(problem, "warm_nsga2", evaluations=100, population=100, history=history)
    np.testing.assert_allclose(np.sort(warm.designs, 0), np.sort(held.designs[-100:], 0), rtol=1e-6)


def test_a_study_folder_serves_as_history(tmp_path):
    (tmp_path / "p.yaml").write_text(
        "variables: {x: {size: 4, range: [1, 9]}}\n"
        "objectives: {a: {goal: minimize}, b: {goal: minimize}}\n"
    )
    study = Study(tmp_path / "study", tmp_path / "p.yaml")
    batch = study.ask(10)
    study.tell(batch.assign(a=batch["x_0"], b=batch["x_1"]))
    problem = Counted()
    evolve(problem, "warm_nsga2", evaluations=10, population=10, history=study.path)
    np.testing.assert_allclose(np.sort(problem.seen, 0), np.sort(batch, 0))


def test_optunas_gp_runs_past_its_random_start():
    assert evolve(Counted(2), "optuna_gp", evaluations=11, population=10).evaluations == 11


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"algorithm": "nsga-ii"}, "did you mean 'nsga2'"),
        ({"algorithm": "warm_nsga2"}, "history"),
        ({"algorithm": "warm_nsga2", "history": [3]}, "not int"),
        ({"algorithm": NSGA2}, "no pymoo Algorithm"),
        ({"algorithm": "pymoo.algorithms.moo.nsga3:NSGA3"}, "ref_dirs"),
        ({"algorithm": MOEAD(simplex_lattice(20, 2))}, "constraints"),
        ({"algorithm": MOPSO_CD()}, "budget cannot be kept"),
        ({"evaluations": 0}, "evaluations"),
        ({"population": 1}, "population"),
        ({"seed": -1}, "seed"),
        ({"keep": "population"}, "did you mean 'populations'"),
    ],
)
def test_mistakes_are_explained_before_anything_is_evaluated(options, message):
    problem = Counted(limit=5)
    with pytest.raises(EmodmError, match=message):
        evolve(problem, **{"evaluations": 10, **options})
    assert not problem.seen


def test_the_default_population_follows_the_budget_and_a_blind_one_is_said_so(caplog):
    sizes = [evolve(Counted(), evaluations=n).provenance["population"] for n in (10, 100, 900)]
    assert (sizes, caplog.text) == ([4, 12, 100], "")
    evolve(Counted(), evaluations=100, population=100)
    assert "with a population of 100 and a budget of 100" in caplog.text
