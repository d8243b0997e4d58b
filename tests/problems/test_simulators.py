import os
import sys
from copy import deepcopy
from importlib.metadata import distribution

import numpy as np
import pytest
from epanet import toolkit as epanet
from pypower import api
from pypower.idx_brch import PF, PT
from pypower.idx_bus import VM
from pypower.idx_gen import GEN_BUS, PG, VG

import emodm
from emodm.problems.registry import SIMULATORS
from emodm.problems.simulators import airfoil, ngspice, truss, water, windfarm

SHAPES = {
    ("airfoil", "small"): (17, 2, 6),
    ("opamp", "small"): (13, 3, 4),
    ("powerflow", "small"): (11, 2, 72),
    ("powerflow", "large"): (107, 2, 305),
    ("water", "small"): (34, 2, 31),
    ("water", "large"): (454, 2, 443),
    ("windfarm", "small"): (32, 2, 16),
    ("windfarm", "large"): (128, 2, 64),
    ("truss", "small"): (35, 2, 35),
    ("truss", "large"): (208, 2, 208),
    ("plate", "small"): (32, 2, 1),
    ("plate", "large"): (800, 2, 1),
    ("rover", "small"): (60, 2, 0),
    ("rover", "large"): (200, 2, 0),
}


def outputs(problem, X):
    return np.hstack(problem.evaluate(np.array(X, dtype=float), return_values_of=["F", "G"]))


@pytest.mark.parametrize(("name", "size"), [(n, s) for n in SIMULATORS for s in SIMULATORS[n]])
def test_an_instance_repeats_in_any_order_and_in_a_copy_and_another_differs(name, size):
    problem, other = (emodm.get_problem(name, size=size, instance=i) for i in (3, 4))
    assert (problem.n_var, problem.n_obj, problem.n_ieq_constr) == SHAPES[name, size]
    shares = np.random.default_rng(0).uniform(0.4, 0.6, (3, problem.n_var))
    X = problem.xl + shares * (problem.xu - problem.xl)
    Y = outputs(problem, X)
    assert np.isfinite(Y).all()
    np.testing.assert_allclose(outputs(deepcopy(problem), X[::-1])[::-1], Y, rtol=1e-6, atol=1e-9)
    assert not np.allclose(outputs(other, X), Y)


@pytest.mark.parametrize(("name", "size"), SHAPES)
def test_no_random_design_beats_the_best_known_front(name, size):
    problem = emodm.get_problem(name, size=size, instance=1)
    front = deepcopy(problem).best_known_front()
    assert 20 <= len(front) <= 100
    X = np.random.default_rng(0).uniform(problem.xl, problem.xu, (10, problem.n_var))
    F, G = np.hsplit(outputs(problem, X), [problem.n_obj])
    assert not (F[(G <= 0).all(axis=1), None] < front).all(axis=2).any()


def test_an_instance_with_no_stored_front_has_none():
    assert emodm.get_problem("truss", instance=7).best_known_front() is None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SIMULATORS)
def test_the_corners_give_a_whole_result_or_a_whole_failure(name):
    problem = emodm.get_problem(name)
    finite = np.isfinite(outputs(problem, [problem.xl, problem.xu]))
    assert (finite.all(axis=1) | ~finite.any(axis=1)).all()


def test_the_wind_farm_gives_the_energy_of_iea_task_37s_example():
    rings = [650 * k * np.exp(2j * np.pi * np.arange(5 * k) / (5 * k)) for k in (1, 2)]
    assert windfarm.energy_gwh(np.r_[0, *rings], 0) == pytest.approx(366.94157116, rel=1e-7)


def test_a_row_of_turbines_from_the_substation_needs_its_length_in_cable():
    problem = emodm.get_problem("windfarm")
    east, north = (problem.conditions[f"substation_{way}_m"] for way in ("east", "north"))
    Y = outputs(problem, np.c_[east + 130 * np.arange(1, 17), np.full(16, north)].ravel())
    assert Y[1] == pytest.approx(16 * 0.130)
    np.testing.assert_allclose(Y[2:], 0.5)  # One diameter apart, where two are needed.


@pytest.mark.parametrize(("size", "published_millions"), [("small", 6.081), ("large", 1.923)])
def test_the_cheapest_known_water_networks_cost_that_and_just_hold_their_pressure(
    size, published_millions
):
    problem, original = emodm.get_problem("water", size=size), epanet.createproject()
    path = distribution("epyt").locate_file(f"epyt/networks/{water.NETWORKS[size][0]}.inp")
    epanet.open(original, str(path), os.devnull, "")
    for node in range(1, problem.n_ieq_constr + 1):
        epanet.setbasedemand(problem.net, node, 1, epanet.getbasedemand(original, node, 1))
    bores = np.array([epanet.getlinkvalue(original, k, epanet.DIAMETER) for k in problem.pipes])
    epanet.deleteproject(original)
    if size == "small":  # Balerma's file holds its design, and Hanoi's holds none.
        inches = (
            "40 " * 9 + "30 24 24 20 16 12 12 16 24 20 40 20 12 40 30 30 20 12 12 16 12 12 16 16 24"
        )
        bores = 25.4 * np.array(inches.split(), dtype=float)
    Y = outputs(problem, np.abs(bores[:, None] - problem.bores).argmin(axis=1))
    assert Y[0] == pytest.approx(published_millions, abs=0.001)
    assert -0.002 < Y[2:].max() <= 0


def test_pipe_sizes_are_integers():
    run = emodm.minimize(emodm.get_problem("water"), evaluations=20, batch=10, progress=False)
    assert set(np.unique(run.designs)) == set(range(6))


@pytest.mark.parametrize("size", ["small", "large"])
def test_the_power_flow_agrees_with_pypowers_optimum(size):
    problem = emodm.get_problem("powerflow", size=size)
    case = {key: value for key, value in deepcopy(problem.case).items() if key != "order"}
    best = api.opf(case, api.ppoption(VERBOSE=0, OUT_ALL=0))
    sites = best["gen"][:, GEN_BUS].astype(int)
    best["gen"][:, VG] = best["bus"][sites, VM]
    free = best["bus"][sites, 1] != 3
    Y = outputs(problem, np.r_[best["gen"][free, PG], best["gen"][:, VG]])
    np.testing.assert_allclose(Y[:2], [best["f"], best["branch"][:, [PF, PT]].sum()], rtol=1e-4)
    assert Y[2:].max() == pytest.approx(0, abs=1e-3)  # An optimum lies on some limit.


def test_the_truss_bends_as_a_beam_with_shear_and_weighs_what_its_bars_do():
    problem, force, area, span = emodm.get_problem("truss"), 1e4, 50e-4, 14.0
    problem.loads[:] = 0
    problem.loads[[-3, -1], 0] = -force / 2
    bending = force * span**3 / (3 * truss.YOUNG * 2 * area)  # Each chord is 1 m from the axis.
    shear = force * span * np.sqrt(2) / (truss.YOUNG * area)
    Y = outputs(problem, np.full(35, 50))
    assert Y[0] == pytest.approx(7.85 * area * 7 * (3 * 2 + 2 * np.sqrt(8)))
    assert Y[1] == pytest.approx(1e3 * (bending + shear), rel=0.02)
    assert Y[2:].max() + 1 == pytest.approx(force * (span - 1) / 2 / area / 160e6, rel=0.02)


@pytest.mark.parametrize(("size", "power"), [("small", 1), ("large", 3)])
def test_the_plate_stretches_by_hookes_law_and_softens_with_its_density(size, power):
    problem = emodm.get_problem("plate", size=size)
    Y = outputs(problem, np.full(problem.n_var, 0.5))
    np.testing.assert_allclose(Y, [0.5, 2**power, 2**power / 20 - 1], rtol=1e-6)
    problem.load = 0 * problem.load
    problem.load[-42::2] = np.r_[0.5, np.ones(19), 0.5]  # A stress of 1 on the far edge.
    assert problem.displacements(np.ones(800))[-42::2] == pytest.approx(40, rel=0.01)


def test_the_huge_plate_is_the_large_one_on_a_finer_grid():
    large, huge = (emodm.get_problem("plate", size=size, instance=3) for size in ("large", "huge"))
    assert (large.grid, huge.grid, huge.conditions) == ((40, 20), (100, 50), large.conditions)
    x = large.optimum(0.5, 20)
    enlarged = np.kron(x.reshape(40, 20), np.ones((5, 5))).reshape(100, 2, 50, 2).mean(axis=(1, 3))
    coarse, fine = outputs(large, x), outputs(huge, enlarged.ravel())
    assert coarse[0] == pytest.approx(0.5, abs=1e-4)
    assert coarse[1] < 2  # A uniform plate of this mass has 8.
    np.testing.assert_allclose(fine[:2], coarse[:2], rtol=0.1)


def test_the_compliances_of_two_load_cases_add_and_the_optimum_serves_both():
    problem = emodm.get_problem("plate_two_loads", instance=1)
    assert (len(problem.conditions), problem.grid) == (6, (40, 20))
    alone = [deepcopy(problem), deepcopy(problem)]
    for case, load in zip(alone, problem.load.T, strict=True):
        case.load = load
    X = [each.optimum(0.3, 20) for each in (problem, *alone)]
    both = outputs(problem, X)[:, 1]
    np.testing.assert_allclose(sum(outputs(case, X)[:, 1] for case in alone), both)
    assert both.argmin() == 0


@pytest.mark.parametrize(("tree", "blocked"), [((0.2, 0.8), 0), ((0.5, 0.5), 0.05 * np.sqrt(2))])
def test_a_straight_path_costs_its_length_and_its_way_through_a_tree(tree, blocked):
    problem = emodm.get_problem("rover")
    problem.trees = np.array([tree])
    cost, distance = outputs(problem, np.full(60, 0.03)) + np.array([5, 0])
    assert cost == pytest.approx(0.05 * 0.9 * np.sqrt(2) + 20 * blocked, rel=0.02)
    assert distance == pytest.approx(0, abs=1e-9)


def test_naca_0012_has_its_thickness_no_moment_and_a_wind_tunnels_drag_and_lift():
    problem, s = emodm.get_problem("airfoil"), airfoil.STATIONS[:, 0]
    problem.conditions = {"reynolds": 3e6, "lift": 0.4, "thickness": 0.12, "moment": -0.1}
    half = 0.6 * (0.2969 * s**0.5 - 0.126 * s - 0.3516 * s**2 + 0.2843 * s**3 - 0.1015 * s**4)
    weights = np.linalg.lstsq(airfoil.SHAPES, half - 0.001 * s)[0]
    drag, lift, spar, _, _, moment, *_ = outputs(problem, np.r_[weights, -weights, 0])
    assert 55 < drag < 75
    assert 1.5 < -lift < 1.8
    assert spar == pytest.approx(0, abs=0.005)
    assert moment == pytest.approx(-1, abs=0.05)


def test_ngspice_gives_the_response_of_an_rc_filter():
    with ngspice.circuit("rc\nv1 in 0 dc 0 ac 1\nr1 in out 1k\nc1 out 0 1u\n.end"):
        ngspice.run("ac dec 2 1 1meg")
        response, hertz = ngspice.read("out"), ngspice.read("frequency").real
    np.testing.assert_allclose(response, 1 / (1 + 2j * np.pi * hertz * 1e-3))


def test_the_op_amp_draws_its_mirrored_currents_and_slows_with_its_miller_capacitor():
    problem = emodm.get_problem("opamp")
    sizes = [
        10,
        2,
        10,
        2,
        5,
        2,
        80,
        2,
        20,
        2,
    ]  # The tail copies the bias once, the sink four times.
    Y = outputs(problem, np.log10([[*sizes, pf, 1000, 5] for pf in (5, 10)]))
    assert 10 ** Y[0, 0] == pytest.approx(problem.conditions["supply"] * 6 * 5e-3, rel=0.3)
    assert 10 ** (Y[1, 1] - Y[0, 1]) == pytest.approx(2, rel=0.2)


@pytest.mark.parametrize(
    ("name", "library"),
    [("airfoil", "neuralfoil"), ("plate", "skfem"), ("powerflow", "pypower"), ("water", "epanet")],
)
def test_without_the_extra_the_error_says_what_to_install(name, library, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    monkeypatch.delitem(sys.modules, f"emodm.problems.simulators.{name}", raising=False)
    with pytest.raises(emodm.EmodmError, match=rf"{name} needs {library}.*\[simulators\]"):
        emodm.get_problem(name)


def test_without_ngspice_the_error_names_its_package(monkeypatch):
    def absent(name):
        raise OSError(name)

    monkeypatch.setattr("ctypes.CDLL", absent)
    monkeypatch.delattr("emodm.problems.simulators.ngspice")
    for module in ("opamp", "ngspice"):
        monkeypatch.delitem(sys.modules, f"emodm.problems.simulators.{module}", raising=False)
    with pytest.raises(emodm.EmodmError, match=r"opamp: .*apt install libngspice0"):
        emodm.get_problem("opamp")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("airfoil", {"size": "large"}, "size 'large'"),
        ("truss", {"size": "lrage"}, "did you mean 'large'"),
        ("truss", {"n_var": 208}, "n_var is always 35"),
        ("zdt1", {"size": "small"}, "takes no size"),
    ],
)
def test_a_size_that_does_not_exist_is_refused(name, options, message):
    with pytest.raises(emodm.EmodmError, match=message):
        emodm.get_problem(name, **options)
