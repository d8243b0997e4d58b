import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import psutil
import pytest

import emodm
from emodm import Study

SOLVE = [sys.executable, "-m", "emodm", "solve", "p.yaml", "s", "--jobs", "2"]


def gone(pid):
    return not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_each_kind_of_failure_fails_one_design_and_never_reaches_the_front(shop):
    shop.misbehave(
        "if number == 2: sys.exit('mesh is tangled')\n"
        "if number == 3: os.kill(os.getpid(), 9)\n"
        "if number == 4: out['mass'] = float('nan')\n"
        "if number == 5: del out['stress']\n"
        "if number == 6: out['mass'] = -1e30\n"
        "if number == 7: sys.exit(0)\n"
        "if number == 8: out = [1]"
    )
    assert "Failures:  7" in shop("solve", "p.yaml", "s")
    causes = Study("s").evaluations().failure
    expected = ["status 1", "signal 9", "finite", "no value", "plausible", "no output", "JSON"]
    assert all(words in causes[number] for number, words in enumerate(expected, 2))
    assert set() < set(Study("s").front().index) <= {1, 9, 10, 11, 12}
    assert "mesh is tangled" in Path("s/evaluations/000002/log.txt").read_text()
    assert "see s/evaluations/000002/log.txt" in shop("status", "s")
    assert shop.calls() == [*range(1, 13), 1_000_001]  # The first batch ended on a failure.


def test_a_timeout_fails_its_design_and_keeps_its_time(shop):
    shop.edit("60s", "3s")
    shop.misbehave("if number == 1: time.sleep(300)")
    assert "timed out after 3 s" in shop("solve", "p.yaml", "s", "--evaluations", "2")
    assert Study("s").journal().results[1].seconds >= 3


def test_a_retry_costs_no_budget(shop):
    shop.edit("timeout: 60s", "retries: 1")
    shop.misbehave("if os.getcwd().endswith('attempt-1'): sys.exit(1)")
    assert "Failures:  0" in shop("solve", "p.yaml", "s", "--evaluations", "2")
    assert shop.calls() == [1, 1, 2, 2]


def test_a_broken_simulator_stops_the_run_shows_why_and_costs_nothing(shop):
    shop.misbehave("sys.exit('no licence')")
    assert "no licence" in shop("check", "p.yaml", fails=True)
    assert "no licence" in shop("solve", "p.yaml", "s", fails=True)
    assert max(shop.calls()) == 8
    shop.misbehave("")
    shop("solve", "p.yaml", "s")
    assert (Study("s").status().evaluated, Study("s").status().failed) == (12, 0)


def test_check_shows_the_command_and_an_output_that_lacks_a_name(shop):
    shop.misbehave("out['Mass'] = out.pop('mass')")
    shown = shop("check", "p.yaml", fails=True)
    assert all(part in shown for part in ("no value for mass", '"Mass": 2.5', "simulator.py"))


def test_a_python_function_is_a_simulator_for_studies_and_for_minimize(shop):
    Path("model.py").write_text(
        "def run(design):\n"
        "    assert design['load'] == 4200 and isinstance(design['ribs'], int)\n"
        "    return {'mass': design['x'][0], 'stiffness': design['skin'], 'stress': 0}\n"
    )
    shop.edit("command:", "python: model:run #")
    Study("s", "p.yaml", evaluations=3).solve()
    table = Study("s").evaluations()
    assert (table.mass.tolist(), table.stiffness.tolist()) == (list(table.x_0), list(table.skin))
    run = emodm.minimize("p.yaml", evaluations=3, batch=3)
    assert run.F.tolist() == run.X[:, [0, 3]].tolist() != []


def test_the_budget_is_exact_and_an_extension_lasts(shop):
    shop("solve", "p.yaml", "s", "--evaluations", "5")
    assert shop.calls() == [1, 2, 3, 4, 5]
    shop("solve", "p.yaml", "s", "--evaluations", "7")
    assert "7 of 7" in shop("solve", "p.yaml", "s")
    assert shop.calls() == [1, 2, 3, 4, 5, 6, 7]
    assert "is spent" in shop("ask", "s", fails=True)


def test_kills_in_lockstep_repeat_nothing_and_change_nothing(shop):
    shop.edit("evaluations: 12", "evaluations: 18")
    shop("solve", "p.yaml", "unbroken")
    Path("calls").unlink()
    shop.misbehave("while number in (3, 15) and not os.path.exists(f'{home}/go'): time.sleep(.05)")
    for number in (3, 15):
        driver = subprocess.Popen([*SOLVE, "--lockstep"], start_new_session=True)
        shop.wait_for(lambda number=number: number + 1 in shop.calls())
        os.killpg(driver.pid, signal.SIGKILL)
        driver.wait()
        assert number in Study("s").status().pending
        Path("go").touch()
        shop.wait_for(Path(f"s/evaluations/{number:06d}/result.json").exists)
        Path("go").unlink()
    shop(*SOLVE[3:], "--lockstep")
    assert shop.calls() == list(range(1, 19))
    tables = [Study(name).evaluations().drop(columns="seconds") for name in ("s", "unbroken")]
    pd.testing.assert_frame_equal(*tables, check_exact=True)


def test_a_resumed_run_waits_for_a_simulator_that_outlived_its_driver(shop):
    Study("s", "p.yaml", evaluations=2).ask()
    shop.misbehave("while number == 1 and not os.path.exists(f'{home}/go'): time.sleep(.05)")
    driver = subprocess.Popen([*SOLVE[:-1], "1"])
    shop.wait_for(shop.calls)
    driver.kill()
    driver.wait()
    resumed = subprocess.Popen(SOLVE)
    shop.wait_for(lambda: 2 in shop.calls())
    Path("go").touch()
    assert (resumed.wait(), shop.calls(), Study("s").status().evaluated) == (0, [1, 2], 2)


def test_a_kill_with_slots_refilling_loses_and_repeats_nothing(shop):
    shop.misbehave("while number in (1, 9) and not os.path.exists(f'{home}/go'): time.sleep(.05)")
    driver = subprocess.Popen(SOLVE, start_new_session=True)
    shop.wait_for(lambda: 9 in shop.calls())
    os.killpg(driver.pid, signal.SIGKILL)
    driver.wait()
    Path("go").touch()
    shop("solve", "p.yaml", "s", "--jobs", "2")
    table = Study("s").evaluations()
    assert shop.calls() == table.index.tolist() == list(range(1, 13))
    assert table.stiffness.tolist() == (table.x_0 + table.skin).tolist()


def test_results_left_by_a_later_journal_do_not_attach_to_new_designs(shop):
    shop("solve", "p.yaml", "s", "--evaluations", "2")
    backup = Path("s/journal.log").read_bytes()
    shop("solve", "p.yaml", "s", "--evaluations", "4")
    Path("s/journal.log").write_bytes(backup)
    shop("solve", "p.yaml", "s", "--evaluations", "12")
    table = Study("s").evaluations()
    assert table.stiffness.tolist() == (table.x_0 + table.skin).tolist()


def test_the_ngspice_example_needs_no_python(shop):
    folder = Path(__file__).parents[2] / "examples/amplifier"
    assert {path.suffix for path in folder.iterdir()} == {".cir", ".yaml"}
    shop("solve", str(folder / "amp.yaml"), "s", "--jobs", "2", "--evaluations", "12")
    table = Study("s").evaluations().query("headroom > 2")
    # The textbook's small-signal gain, with the base's current and the source's resistance.
    divider = 1 / (1 / table.r_top + 1 / table.r_bottom)
    base = 12 * table.r_bottom / (table.r_top + table.r_bottom)
    current = (base - 0.65) / (table.r_gain + table.r_bias + divider / 200)
    emitter = table.r_gain + 0.026 / current
    inlet = 1 / (1 / divider + 1 / (200 * emitter))
    gain = inlet / (inlet + 600) / (1 / table.r_collector + 1 / 10e3) / emitter
    biased = base > 1.2
    assert biased.sum() >= 3
    assert (10 ** (table.gain / 20))[biased].tolist() == pytest.approx(list(gain[biased]), rel=0.15)


def test_an_interrupt_ends_the_simulators_and_fails_no_design(shop):
    Study("s", "p.yaml", evaluations=1).ask()
    shop.misbehave("time.sleep(300)")
    driver = subprocess.Popen(SOLVE, stderr=subprocess.PIPE, text=True)
    shop.wait_for(shop.calls)
    children = psutil.Process(driver.pid).children(recursive=True)
    driver.terminate()
    assert "The same command resumes" in driver.communicate()[1]
    assert driver.returncode != 0
    assert all(gone(child.pid) for child in children)
    assert Study("s").status().pending == [1]


def test_a_failure_on_a_full_disk_is_not_held_against_the_design(shop, monkeypatch):
    shop.misbehave("if number == 2: sys.exit('cannot write')")
    with monkeypatch.context() as patch:
        patch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=0))
        assert "No space left" in shop("solve", "p.yaml", "s", "--evaluations", "2", fails=True)
    assert "Failures:  1" in shop("solve", "p.yaml", "s")
    shop.misbehave("")
    assert "Failures:  0" in shop("solve", "p.yaml", "s", "--retry-failed", "--same-simulator")
    assert shop.calls() == [1, 2, 2, 2, 1_000_001]


@pytest.mark.slurm
def test_designs_run_as_slurm_jobs(shop):
    shop.misbehave("out['job'] = os.environ['SLURM_JOB_ID']\nif number == 2: sys.exit(3)")
    shop("solve", "p.yaml", "s", "--evaluations", "4", "--jobs", "3", "--sbatch", "mem=500M")
    outputs = Path("s").glob("evaluations/*/attempt-1/output.json")
    assert len({json.loads(path.read_text())["job"] for path in outputs}) >= 3
    assert Study("s").status().failures == {"exit status 3": [2]}
    assert "refused" in shop("solve", "p.yaml", "t", "--sbatch", "partition=none", fails=True)


def test_the_search_keeps_within_a_narrow_band_of_an_output(tmp_path):
    def simulate(design):
        width, height, length = design["size"]
        return {"mass": width * height * length, "sag": length**2 / (width * height**2)}

    problem = {
        "variables": {"size": {"size": 3, "range": [1, 4]}},
        "objectives": {"mass": {"goal": "minimize"}, "sag": {"goal": "minimize"}},
        "constraints": {"mass": {"min": 8, "max": 10}},
        "budget": {"evaluations": 40, "batch": 10},
    }
    study = Study(tmp_path / "band", problem)
    study.solve(simulate)
    assert study.evaluations()["mass"][20:].between(7.9, 10.1).mean() > 0.6
