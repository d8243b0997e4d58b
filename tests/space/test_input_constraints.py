import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

from emodm import EmodmError
from emodm.space.codec import Codec, Objective, Variable
from emodm.space.initial_design import opening

A, B, C = (Variable(name, 0.0, 1.0) for name in "abc")
W = Variable("w", 0.0, 1.0, 3)
KINDS = [
    {"lower": -2.0, "upper": 5.0},
    {"lower": 1e4, "upper": 3e4},
    {"lower": 1e-4, "upper": 10.0, "log": True},
    {"lower": 0, "upper": 1, "integer": True},
    {"lower": 1, "upper": 40, "integer": True, "log": True},
    {"lower": -1.0, "upper": 1.03, "step": 0.05},
    {"lower": 1.0, "upper": 10.0, "levels": (1.0, 2.2, 4.7, 10.0)},
    {"lower": 2.0, "upper": 2.0},
]


def codec(variables, *texts):
    return Codec(tuple(variables), (Objective("f"),), input_constraints=texts)


def uniform(n, d):
    return np.random.default_rng(0).random((n, d))


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(KINDS), min_size=2, max_size=6),
    st.lists(st.sampled_from(["<=", "<=", ">=", "=="]), min_size=1, max_size=4),
    st.integers(0, 2**31),
)
def test_no_design_breaks_a_constraint_and_snapping_twice_changes_nothing(kinds, signs, seed):
    rng = np.random.default_rng(seed)
    variables = [Variable(f"v{i}", size=rng.choice([None, 2]), **k) for i, k in enumerate(kinds)]
    free = codec(variables)
    weights = rng.choice([0, 0, 1, 1, -1, 2, -0.3, 7], (len(signs), free.n_var))
    weights[:, 0] += ~weights.any(axis=1)
    side = np.array([{"<=": 1, ">=": -1, "==": 0}[sign] for sign in signs])
    witness = free.decode(rng.random(free.n_var))
    limits = weights @ witness + side * rng.choice([0, 0.5], len(signs))
    texts = [
        " + ".join(f"{w} * {name}" for w, name in zip(row, free.columns, strict=True))
        + f" {sign} {limit}"
        for row, sign, limit in zip(weights, signs, limits, strict=True)
    ]
    own = codec(variables, *texts)
    own.require_designs()

    raw = rng.uniform(-0.2, 1.2, (20, own.n_var))
    U = own.snap(np.vstack([raw, own.spread(raw.clip(0, 1), rng)]))
    assert (own.snap(U) == U).all()
    X = np.vstack([own.decode(U), own.decode(raw), [own.decode(raw[0])]])
    excess = X @ weights.T - limits
    allowance = 1e-11 * (np.abs(weights) @ np.abs(free.upper) + np.abs(limits))
    assert (np.where(side == 0, np.abs(excess), side * excess) <= allowance).all()
    np.testing.assert_allclose(free.decode(free.encode(X)), X, rtol=1e-12, atol=1e-12)
    assert not own.broken(X).any()
    np.testing.assert_allclose(own.decode(own.encode(witness)), witness, rtol=1e-12, atol=1e-12)


def test_a_point_moves_to_the_nearest_allowed_one():
    own = codec([A, B, C], "a + b + c == 1", "a <= 2 * b", "c >= 0.1 + a")
    rules = [
        optimize.LinearConstraint([1, 1, 1], 1, 1),
        optimize.LinearConstraint([[1, -2, 0], [1, 0, -1]], ub=[0, -0.1]),
    ]
    for u in uniform(20, 3):
        nearest = optimize.minimize(
            lambda x, u=u: ((x - u) ** 2).sum(),
            u,
            bounds=[(0, 1)] * 3,
            constraints=rules,
            tol=1e-12,
        )
        np.testing.assert_allclose(own.snap(u), nearest.x, atol=2e-3)


def test_an_inequality_holds_with_no_tolerance_and_leaves_the_rest_alone():
    own, U = codec([A, B, C], "0.1 * a + 0.7 * b <= 0.3"), uniform(2000, 3)
    X, allowed = own.decode(own.snap(U)), 0.1 * U[:, 0] + 0.7 * U[:, 1] <= 0.3
    assert (0.1 * X[:, 0] + 0.7 * X[:, 1] <= 0.3).all()
    assert (X[allowed] == U[allowed]).all()
    assert (X[:, 2] == U[:, 2]).all()


def test_two_inequalities_may_make_an_equality():
    X = codec([A, B], "a + b <= 1", "a + b >= 1").decode(uniform(100, 2))
    np.testing.assert_allclose(X.sum(axis=1), 1, atol=1e-11)
    assert len(np.unique(X[:, 0])) == 100


def test_every_solution_in_whole_numbers_is_reached():
    own = codec([Variable(n, 0, 20, integer=True) for n in "abc"], "3*a + 5*b + 7*c == 60")
    solutions = {x for x in itertools.product(range(21), repeat=3) if np.dot(x, (3, 5, 7)) == 60}
    assert (
        set(map(tuple, own.decode(own.spread(uniform(2000, 3), np.random.default_rng(0)))))
        == solutions
    )


def test_a_single_design_in_a_large_lattice_is_found():
    own = codec([Variable(n, 0, 1000, integer=True) for n in "ab"], "1009*a + 997*b == 701900")
    solutions = [[a, b] for a in range(1001) if (b := (701900 - 1009 * a) / 997) in range(1001)]
    assert np.unique(own.decode(uniform(10, 2)), axis=0).tolist() == solutions


@pytest.mark.parametrize(("text", "others"), [("sum(w) == 1", 4), ("sum(w) <= 1", 5)])
def test_an_opening_is_uniform_on_a_simplex(text, others):
    own = codec([Variable("w", 0.0, 1.0, 5)], text)
    X = own.decode(opening(own, 0, 600, np.random.default_rng(0)))
    assert X.min() > 0
    assert max(stats.kstest(x, stats.beta(1, others).cdf).statistic for x in X.T) < 0.08


def test_an_opening_keeps_a_trace_ingredient_on_its_log_scale():
    own = codec([A, B, Variable("t", 1e-6, 1e-2, log=True)], "a + b + t == 1")
    trace = own.decode(opening(own, 0, 300, np.random.default_rng(0)))[:, 2]
    assert stats.kstest(np.log10(trace), stats.uniform(-6, 4).cdf).statistic < 0.1


def test_an_opening_of_long_vectors_stays_smooth_varied_and_off_the_face():
    own = codec([Variable("rho", 0.0, 1.0, 100)], "mean(rho) <= 0.3")
    X = own.decode(opening(own, 0, 90, np.random.default_rng(0)))
    assert len(np.unique(X, axis=0)) == 90
    assert (X.mean(axis=1) < 0.2999).mean() > 0.9
    assert np.median(np.abs(np.diff(X)).mean(axis=1)) < 0.05


@pytest.mark.parametrize(
    "text",
    [
        "a + 2 * b <= 1",
        "1 >= a + b * 2",
        "-(a + b) - b >= -1e0",
        "0 <= (a + 2*b) / 4 \N{LESS-THAN OR EQUAL TO} .25",
        "a + 2 * b + sum(w) <= 1 + w_0 + w[1] + 3 * mean(w) - w_0 - w_1",
    ],
)
def test_spellings_of_one_constraint_agree(text):
    U = uniform(200, 5)
    assert (codec([A, B, W], text).broken(U)[:, 0] == (U[:, 0] + 2 * U[:, 1] > 1)).all()


def test_any_name_may_be_used():
    names = ["wall thickness", "wall", "t/c", "lambda", "2nd", "\N{MICRO SIGN}", "sum"]
    own, U = codec([Variable(n, 0, 1) for n in names], " + ".join(names) + " = 1"), uniform(5, 7)
    np.testing.assert_allclose(own.decode(U).sum(axis=1), 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a * b <= 1", "not linear"),
        ("1 / a <= 1", "not linear"),
        ("a ** 2 <= 1", "not linear"),
        ("__import__('os') <= 1", "only functions are sum and mean"),
        ("a < b", "write <="),
        ("a != b", "found '!='"),
        ("a + b", "found the end"),
        ("2 a <= 1", "found 'a'"),
        ("a <= 0,5", "found ','"),
        ("", "found the end"),
        ("metl <= 1", "did you mean 'metal'"),
        ("metal <= 1", "not all numbers"),
        ("w <= 1", r"write sum\(w\)"),
        ("w[3] <= 1", "index from 0 to 2"),
        ("a - a <= 1", "no variable"),
        ("a / 0 <= 1", "divides by zero"),
        ("(" * 5000, "nested"),
        ("a <= b <= " * 5000 + "1", "more than 200"),
        ("a + b >= 2.001", r"no design .* 'a \+ b >= 2.001'"),
        ("0.6 <= a <= 0.4", "no design"),
        ("2 * n == 5", "no design .* steps"),
    ],
    ids=lambda value: value[:24],
)
def test_what_cannot_be_read_or_met_is_refused(text, message):
    metal, n = Variable("metal", 0, 1, choices=("x", "y")), Variable("n", 0, 9, integer=True)
    with pytest.raises(EmodmError, match=message):
        codec([A, B, W, metal, n], text).require_designs()
