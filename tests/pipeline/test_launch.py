"""Running single jobs, in a fork of the preloader or directly."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from distributed import LocalCluster

from emodm.attention.store import load_attention
from emodm.pipeline import jobs
from emodm.pipeline.launch import ADDRESS, launch
from emodm.pipeline.preloader import ONE_THREAD, start_preloader
from emodm.pipeline.publish import remove_abandoned_drafts
from emodm.runs.store import load_run

ODD_PROBLEMS = """
import os, pathlib, signal, sys, time
import numpy as np
from pymoo.problems.multi import ZDT1

class Dies(ZDT1):
    def _evaluate(self, X, out):
        os.kill(os.getpid(), signal.SIGKILL)

class Exits(ZDT1):
    def _evaluate(self, X, out):
        sys.exit(0)

class Noisy(ZDT1):
    def _evaluate(self, X, out):
        out["F"] = np.random.random((len(X), 2))

class Hangs(ZDT1):
    def _evaluate(self, X, out):
        pathlib.Path(f"{os.getpid()}.pid").touch()
        time.sleep(600)
"""


@pytest.fixture
def preloader(plan_of, monkeypatch):
    monkeypatch.setenv(ADDRESS, "")
    with start_preloader() as process:
        yield process


@pytest.fixture
def baseline(folder, plan_of):
    (folder.path / "mine.py").write_text(ODD_PROBLEMS)

    def job(problem):
        plan = plan_of({"experiments": {"name": "e", "test": problem, "methods": "nsga2"}})
        return next(iter(plan.jobs.values()))

    return job


def until(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def test_a_forked_job_writes_what_a_direct_one_does(baseline, preloader, monkeypatch):
    job = baseline("zdt1")
    launch("baselines", job.model_dump_json(), "log", seed=3)
    forked = load_run(job.store(3)).X
    monkeypatch.delenv(ADDRESS)
    launch("baselines", job.model_dump_json(), "log", seed=3)
    np.testing.assert_array_equal(load_run(job.store(3)).X, forked)


def test_users_code_that_draws_from_numpys_global_state_follows_the_seed(baseline, preloader):
    job, fronts = baseline("mine:Noisy"), []
    for seed in (0, 1, 0):
        launch("baselines", job.model_dump_json(), "log", seed=seed)
        fronts.append(sorted(load_run(job.store(seed)).F.tolist()))
    assert fronts[0] == fronts[2] != fronts[1]


@pytest.mark.parametrize(("problem", "message"), [("Dies", "was killed"), ("Exits", "SystemExit")])
def test_a_job_that_ends_early_fails_alone(baseline, preloader, problem, message):
    with pytest.raises(SystemExit, match=message):
        launch("baselines", baseline(f"mine:{problem}").model_dump_json(), "log", seed=0)
    job = baseline("zdt1")
    launch("baselines", job.model_dump_json(), "log", seed=0)
    assert load_run(job.store(0)).evaluations == 800


@pytest.mark.parametrize("lost", ["script", "workflow"])
def test_a_forked_job_does_not_outlive_its_script_or_the_workflow(baseline, preloader, lost):
    code = (
        "import sys, emodm.pipeline.launch as m; m.launch('baselines', sys.argv[1], 'log', seed=0)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code, baseline("mine:Hangs").model_dump_json()]
    ) as p:
        (marker,) = until(lambda: list(Path().glob("*.pid")))
        if lost == "script":
            p.send_signal(signal.SIGKILL)
        else:
            preloader.stdin.close()
    state = ["ps", "-o", "stat=", "-p", marker.stem]
    assert until(lambda: subprocess.run(state, capture_output=True).stdout[:1] in (b"", b"Z"))


def test_a_tmpdir_too_long_for_a_socket_still_has_a_preloader(baseline, tmp_path, monkeypatch):
    (long := tmp_path / ("x" * 110)).mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(long))
    monkeypatch.setenv(ADDRESS, "")
    job = baseline("zdt1")
    with start_preloader():
        launch("baselines", job.model_dump_json(), "log", seed=0)
    assert (load_run(job.store(0)).evaluations, list(long.iterdir())) == (800, [])
    monkeypatch.setattr("emodm.pipeline.preloader.SHORT_FOLDER", str(long))
    assert start_preloader() is None


def test_the_config_sends_attention_to_a_dask_scheduler(folder, plan_of):
    folder.experiment.update(train=["zdt1", "zdt3"], methods="paper")
    attention = [j for j in plan_of(folder.config).jobs.values() if type(j) is jobs.AttentionJob]
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        folder.config["dask_scheduler"] = cluster.scheduler_address
        folder.run(*(job.path for job in attention))
        assert cluster.scheduler.n_tasks >= 2
    assert [load_attention(job.path).information.shape for job in attention] == [(4, 2, 12)] * 2


def test_a_gpu_that_is_absent_is_a_clear_error(folder, plan_of, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    folder.experiment["methods"] = {"name": "guided", "model": False}
    job = next(iter(plan_of(folder.config).jobs.values()))
    with pytest.raises(SystemExit, match="device 'cuda' was asked for, but torch"):
        launch("generate", job.model_dump_json(), "log", seed=0, device="cuda")


def test_only_drafts_that_nothing_has_touched_for_a_day_are_removed(tmp_path):
    files = [tmp_path / f"prompts/.{name}.zarr.x.partial/chunk" for name in ("dead", "alive")]
    for file in files:
        file.parent.mkdir(parents=True)
        file.touch()
        os.utime(file.parent, (0, 0))
    os.utime(files[0], (0, 0))
    remove_abandoned_drafts(tmp_path)
    assert [file.exists() for file in files] == [False, True]


THREADS = """
import os, sys
from pymoo.problems.multi import ZDT1
from threadpoolctl import threadpool_info

class Counts(ZDT1):
    def _evaluate(self, X, out):
        pools = [pool["num_threads"] for pool in threadpool_info()]
        with open("threads", "a") as file:
            print(sys.modules["torch"].get_num_threads(), *pools, file=file)
        super()._evaluate(X, out)
"""


@pytest.mark.parametrize("preload", [True, False])
def test_a_job_computes_on_one_thread_so_a_busy_machine_costs_its_share(
    folder, plan_of, monkeypatch, preload
):
    for name in ONE_THREAD:
        monkeypatch.delenv(name, raising=False)
    (folder.path / "mine.py").write_text(THREADS)
    experiment = {"name": "e", "test": "mine:Counts", "methods": "guided", "evaluations": 2}
    folder.config |= {"preload": preload, "experiments": experiment}
    folder.run(next(iter(plan_of(folder.config).jobs.values())).store(0))
    assert set((folder.path / "threads").read_text().split()) == {"1"}
