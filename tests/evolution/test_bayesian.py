import numpy as np
import pytest
import torch
from pymoo.optimize import minimize
from pymoo.problems.functional import FunctionalProblem

from emodm.errors import EmodmError
from emodm.evolution import names
from emodm.evolution.qlognehvi import Effort, QLogNEHVI
from emodm.evolution.trust_region import FIRST_LENGTH, TrustRegion
from emodm.indicators import igd_plus
from emodm.optimise.evolve import evolve

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
LIGHT = Effort(samples=16, restarts=2, raw_samples=32, iterations=15, fit_iterations=20)


def peer(name, batch):
    return TrustRegion(batch) if name == "trust_region" else QLogNEHVI(batch, LIGHT)


def corners(spoil=lambda x, f: f, limits=(), n_obj=2, seen=None):
    """Distances to corners of the unit square."""

    def distance(x, corner):
        if seen is not None and corner == 0:
            seen.append(x)
        return spoil(x, np.linalg.norm(x - corner))

    objectives = [lambda x, c=c: distance(x, c) for c in np.linspace(0, 1, n_obj)]
    return FunctionalProblem(2, objectives, constr_ieq=list(limits), xl=0, xu=1)


@pytest.mark.parametrize(("name", "evaluations"), [("trust_region", 45), ("qlognehvi", 21)])
def test_they_end_far_closer_than_blind_search(name, evaluations, counted):
    problem, shares = counted(3), np.linspace(0, 1, 50)
    front = 3 * np.c_[shares**2, (1 - shares) ** 2]
    ours, blind = (
        igd_plus(evolve(problem, algorithm, evaluations=evaluations).F, front)
        for algorithm in (peer(name, 3), "random")
    )
    assert ours < blind / 2


@pytest.mark.parametrize("name", names.BAYESIAN)
def test_they_find_a_small_feasible_region_among_many_constraints_and_failures(name):
    idle = [lambda x, k=k: x[0] - k for k in range(5, 16)]
    problem = corners(
        spoil=lambda x, f: np.nan if x[0] > 0.9 else f,
        limits=[lambda x: np.linalg.norm(x - [0.3, 0.6]) - 0.07, *idle],  # 1.5% of the square
    )
    assert len(evolve(problem, peer(name, 2), evaluations=16).X)


@pytest.mark.parametrize("name", names.BAYESIAN)
@pytest.mark.parametrize(
    "options",
    [
        {"spoil": lambda x, f: 0.0},
        {"spoil": lambda x, f: np.nan},
        {"spoil": lambda x, f: 1e30 * f},
        {"limits": [lambda x: 1.0]},
        {"n_obj": 3},
    ],
    ids=["constant", "always failing", "huge", "never feasible", "three objectives"],
)
def test_untidy_problems_use_exactly_their_budget_within_bounds(name, options):
    seen = []
    evolve(corners(seen=seen, **options), peer(name, 4), evaluations=6)
    assert np.shape(seen) == (6, 2)
    assert 0 <= np.min(seen) <= np.max(seen) <= 1


def test_qlognehvi_repeats_with_its_seed_and_leaves_torchs_alone():
    state, first, again = torch.get_rng_state(), [], []
    for seen in (first, again):
        evolve(corners(seen=seen), "qlognehvi", evaluations=4, population=3, seed=1)
    np.testing.assert_array_equal(first, again)
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize("name", ["trust_region", "random"])
def test_a_small_batch_does_not_thin_the_result(name):
    line = FunctionalProblem(1, [lambda x: x[0], lambda x: -x[0]], xl=0, xu=1)
    assert len(evolve(line, name, evaluations=8, population=2).F) == 8


def test_the_box_shrinks_when_nothing_is_gained():
    flat = corners(spoil=lambda x, f: 1.0)
    assert (
        minimize(flat, TrustRegion(5), ("n_eval", 25), seed=0).algorithm.length < FIRST_LENGTH / 4
    )


def test_qlognehvi_refuses_one_objective():
    with pytest.raises(EmodmError, match="at least two objectives"):
        evolve(corners(n_obj=1), "qlognehvi", evaluations=5)


@pytest.mark.parametrize(("name", "library"), [("qlognehvi", "botorch"), ("optuna_gp", "optuna")])
def test_without_its_library_the_error_says_what_to_install(name, library, monkeypatch):
    monkeypatch.setattr(names, "find_spec", lambda module: None)
    with pytest.raises(EmodmError, match=f"pip install {library}"):
        evolve(corners(), name, evaluations=5)
