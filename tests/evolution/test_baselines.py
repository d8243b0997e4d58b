import moocore
import numpy as np
import pytest
from pymoo.algorithms.moo.moead import MOEAD
from pymoo.algorithms.moo.spea2 import SPEA2Survival
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.operators.survival.rank_and_crowding.metrics import calc_crowding_distance
from pymoo.optimize import minimize

from emodm.evolution.ansga2 import ANSGA2
from emodm.evolution.members import Members, crowding
from emodm.evolution.moead import FastMOEAD
from emodm.evolution.paes import PAES
from emodm.evolution.survival import HypervolumeSurvival, StrengthSurvival
from emodm.evolution.swarms import LMOCSO, OMOPSO, SMPSO
from emodm.evolution.teacher.algorithm import Decomposed
from emodm.optimise.evolve import evolve
from emodm.problems.registry import get_problem


def igd(problem, algorithm, evaluations, **options):
    run = evolve(problem, algorithm, evaluations=evaluations, keep="final", **options)
    return moocore.igd(run.F, ref=problem.pareto_front())


def near_sphere(n, n_obj, noise):
    rng = np.random.default_rng(0)
    F = rng.random((n, n_obj))
    return F / np.linalg.norm(F, axis=1, keepdims=True) + noise * rng.random((n, 1))


@pytest.mark.parametrize(
    "algorithm", ["nsga2", "moead", "smsemoa", "spea2", "paes", "omopso", "smpso"]
)
def test_zdt1_is_solved_in_the_ranking_papers_budget(algorithm):
    # 100 evenly spaced points on the front score 0.0037.
    assert igd(get_problem("zdt1"), algorithm, 25_000) < 0.008


def test_smpso_solves_zdt4_and_omopso_does_not():
    problem = get_problem("zdt4")
    assert igd(problem, "smpso", 25_000) < 0.005 < 1 < igd(problem, "omopso", 25_000)


def test_ansga2_reaches_its_published_lsmop5_score_and_mirroring_undoes_that():
    plain, mirrored = (
        igd(get_problem("lsmop5", 1000, twin=twin), "ansga2", 15_300, population=153)
        for twin in (None, "mirrored")
    )
    assert plain == pytest.approx(0.551, rel=0.1)  # Liu et al. 2022, Table I.
    assert mirrored > 3 * plain


def test_lmocso_converges_on_the_sphere():
    assert igd(get_problem("dtlz2"), "lmocso", 10_000) < 0.07  # Its 91 vectors allow 0.054.


@pytest.mark.parametrize("n_obj", [2, 3])
def test_a_wave_of_moead_equals_pymoos_visits_one_by_one(n_obj):
    problem = get_problem("dtlz2", 6, n_obj)
    ours = FastMOEAD(60).setup(problem, seed=0)
    ours.next()
    theirs = MOEAD(ours.ref_dirs).setup(problem)
    theirs.pop, theirs.ideal = Population.new(X=ours.members.U, F=ours.members.F), ours.ideal
    for _ in range(60):
        U = ours.propose()
        F = problem.evaluate(U)
        for subproblem, child in zip(ours._wave, Population.new(X=U, F=F), strict=True):
            theirs.ideal = np.minimum(theirs.ideal, child.F)
            theirs._replace(subproblem, child)
        ours.accept(Members.of(U, F, F[:, :0]))
    np.testing.assert_allclose(ours.members.F, theirs.pop.get("F"))


@pytest.mark.parametrize(("n_obj", "noise"), [(2, 0.0), (2, 0.5), (3, 0.02)])
def test_spea2_keeps_what_pymoo_keeps(n_obj, noise):
    F = near_sphere(60, n_obj, noise)
    ours, theirs = (
        survival.do(Problem(n_obj=n_obj), Population.new(F=F), n_survive=30).get("F")
        for survival in (StrengthSurvival(), SPEA2Survival())
    )
    np.testing.assert_array_equal(np.sort(ours, axis=0), np.sort(theirs, axis=0))


def test_sampled_contributions_keep_more_volume_than_chance():
    F, rng = near_sphere(40, 5, 0.0), np.random.default_rng(0)
    kept = HypervolumeSurvival().do(
        Problem(n_obj=5), Population.new(F=F), n_survive=15, random_state=rng
    )
    by_chance = [moocore.hypervolume(rng.permutation(F)[:15], ref=1.0) for _ in range(20)]
    assert moocore.hypervolume(kept.get("F"), ref=1.0) > max(by_chance)


def test_crowding_is_pymoos_times_the_number_of_objectives():
    F = near_sphere(30, 3, 0.0)
    np.testing.assert_allclose(crowding(F), 3 * calc_crowding_distance(F))


@pytest.mark.parametrize("kind", [ANSGA2, Decomposed, FastMOEAD, LMOCSO, OMOPSO, PAES, SMPSO])
def test_pymoos_own_minimize_runs_them(kind):
    problem = get_problem("cre22")
    result = minimize(problem, kind(20), ("n_eval", 400), seed=1)
    F, G = problem.evaluate(result.X)
    np.testing.assert_allclose(result.F, F)
    assert (G <= 0).all()


def test_the_diagonal_control_gives_all_distance_variables_one_share_of_their_range():
    problem = get_problem("wfg4", 8, 3)
    U = evolve(problem, "diagonal", evaluations=100).X / problem.xu
    assert np.ptp(U[:, 2:], axis=1).max() < 1e-12 < np.ptp(U[:, :3], axis=1).min()


def test_the_peers_gain_from_history_also_at_another_size():
    history = [evolve(get_problem("servo", 20, instance=i), evaluations=3000) for i in range(4)]
    problem = get_problem("servo", 30, instance=9)
    cold, warm, pca, cosine = (
        igd(problem, name, 500, history=history)
        for name in ("nsga2", "warm_nsga2", "reduced_basis_pca", "reduced_basis_cosine")
    )
    assert 2 * max(pca, cosine) < warm < cold / 2
