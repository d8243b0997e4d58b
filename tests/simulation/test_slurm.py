"""A cluster's habits, against stand-ins for its commands, and then a real SLURM."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest

from emodm import EmodmError
from emodm.simulation import slurm, slurm_queue
from emodm.simulation.spec import SimulatorSpec

COUNTING = 'echo $2 >> "$1/calls"'
HELD = f'{COUNTING}; until [ -e "$1/go" ]; do sleep 0.02; done'
START = 'sh "$1" > /dev/null 2>&1 &'
ACCEPT = 'echo "Submitted batch job $n"'
RUNNING = "for job in 1 2 3 4 5; do echo $job RUNNING None; done"


def launcher(**options):
    return slurm.SlurmLauncher(SimulatorSpec(command="true", timeout=60), options)


@pytest.fixture
def cluster(bench, monkeypatch):
    """Each stand-in notes its call in NAME.calls, and knows their count as $n."""
    (folder := Path("bin").absolute()).mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("TOP", str(Path.cwd()))
    monkeypatch.setattr(slurm_queue, "QUEUE_SECONDS", 0.05)
    monkeypatch.setattr(slurm, "POLL_SECONDS", 0.02)
    monkeypatch.setattr(slurm, "RESUBMIT_SECONDS", 0.01)

    def install(**given):
        usual = {"sbatch": f"{START}\n{ACCEPT}", "squeue": RUNNING, "scancel": ""}
        for name, code in ({"scontrol": "exit 1", "sacct": "exit 1"} | usual | given).items():
            calls = f'"$TOP/{name}.calls"'
            script = f'#!/bin/sh\necho "$*" >> {calls}\nn=$(wc -l < {calls})\n{code}\n'
            (folder / name).write_text(script)
            (folder / name).chmod(0o755)

    return install


@pytest.mark.parametrize("refused", ["1|2", "2|3"])
def test_a_limit_on_submissions_is_waited_out(bench, cluster, refused):
    refusal = "echo 'sbatch: error: QOSMaxSubmitJobPerUserLimit' >&2; exit 1"
    cluster(sbatch=f"case $n in {refused}) {refusal};; esac\n{START}\n{ACCEPT}")
    results = bench.run(bench.script(COUNTING, launcher()), [5, 6], jobs=2)
    assert [result.values for result in results] == [[5], [6]]
    assert (len(bench.lines("sbatch.calls")), bench.lines("scancel.calls")) == (4, [])


def test_a_lasting_refusal_stops_the_run_but_cancels_nothing(bench, cluster):
    refusal = "echo 'Invalid account' >&2; touch \"$TOP/go\"; exit 1"
    cluster(sbatch=f"if [ $n = 2 ]; then {refusal}; fi\n{START}\n{ACCEPT}")
    with pytest.raises(EmodmError, match="SLURM refused the job: Invalid account"):
        bench.run(bench.script(HELD, launcher()), [5, 6], jobs=2)
    assert (len(list(Path("runs").glob("*/result.json"))), bench.lines("scancel.calls")) == (1, [])


@pytest.mark.parametrize(
    "squeue",
    [f"[ $((n % 3)) = 0 ] && {RUNNING}; true", f"[ $n = 1 ] && {RUNNING}", "echo 1 COMPLETED None"],
    ids=["absent at times", "fails for a while", "result seen late"],
)
def test_a_job_is_not_given_up_too_soon(bench, cluster, squeue):
    cluster(squeue=f'[ $n = 8 ] && touch "$TOP/go"\n{squeue}')
    assert bench.run(bench.script(HELD, launcher()), [5])[0].values == [5]
    assert len(bench.lines("sbatch.calls")) == 1


def test_a_queue_that_never_answers_stops_the_run_and_the_next_follows_the_same_job(bench, cluster):
    cluster(squeue="echo 'squeue: unrecognized option' >&2; exit 1")
    with pytest.raises(EmodmError, match="`squeue` keeps failing: squeue: unrecognized"):
        bench.run(bench.script(HELD, launcher()), [5])
    cluster(squeue=f'touch "$TOP/go"; {RUNNING}')
    assert bench.run(bench.script(HELD, launcher()), [5])[0].values == [5]
    assert [len(bench.lines(f"{name}.calls")) for name in ("sbatch", "scancel")] == [1, 0]


@pytest.mark.parametrize(
    ("answers", "cause", "submissions"),
    [
        ({"squeue": "echo 1 TIMEOUT TimeLimit"}, ": SLURM reports TIMEOUT (the time limit", 1),
        ({"scontrol": "echo JobId=1 JobState=NODE_FAIL"}, ": SLURM reports NODE_FAIL", 2),
        ({"sacct": "echo OUT_OF_MEMORY"}, ": SLURM reports OUT_OF_MEMORY (out of memory", 1),
        ({}, "", 2),
    ],
)
def test_a_lost_job_has_slurms_reason(bench, cluster, monkeypatch, answers, cause, submissions):
    monkeypatch.setattr(slurm, "LATE_SECONDS", 0)
    cluster(**{"sbatch": ACCEPT, "squeue": ""} | answers)
    [result] = bench.run(bench.script("", launcher()))
    assert result.failure.startswith(f"its job ended without a result{cause}")
    assert len(bench.lines("sbatch.calls")) == submissions


def test_a_simulator_that_was_killed_for_its_memory_is_said_to_be(bench, cluster):
    cluster(squeue="echo 1 OUT_OF_MEMORY None")
    [result] = bench.run(bench.script("kill -9 $$", launcher()))
    assert "signal 9 (Killed): SLURM reports OUT_OF_MEMORY" in result.failure


def test_the_drivers_variables_stay_behind_and_options_are_text(bench, cluster, monkeypatch):
    for name in [
        "SLURM_MEM_PER_CPU",
        "SQUEUE_PARTITION",
        "SBATCH_PARTITION",
        "SBATCH_QOS",
        "SLURM_CONF",
    ]:
        monkeypatch.setenv(name, "x")
    cluster(sbatch=f'env > "$TOP/env"\n{START}\n{ACCEPT}')
    bench.run(
        bench.script("", launcher(exclusive="", partition="a", cpus_per_task=2, comment="a b"))
    )
    passed = {line for line in bench.lines("env") if line.startswith(("SLURM", "SQUEUE", "SBATCH"))}
    assert passed == {"SLURM_CONF=x", "SBATCH_QOS=x"}
    options = {"--exclusive", "--cpus-per-task=2", "--comment='a b'", "--time=6"}
    assert {f"#SBATCH {option}" for option in options} <= set(bench.lines("runs/000001/slurm.sh"))
    with pytest.raises(EmodmError, match="write name or name=value"):
        launcher(comment="a\nb")


@pytest.mark.slurm
def test_real_jobs_take_flags_report_why_they_ended_and_can_be_cancelled(bench, monkeypatch):
    monkeypatch.setattr(slurm_queue, "QUEUE_SECONDS", 0.5)
    monkeypatch.setenv("SQUEUE_PARTITION", "gpu")
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "1")
    script = 'echo $SLURM_JOB_ID $$ >> "$1/jobs"; [ $2 = 1 ] || sleep 300'
    simulator = bench.script(script, launcher(exclusive=True, mem="500M", comment="it's a b"))
    assert bench.run(simulator, [5])[0].values == [5]
    with ThreadPoolExecutor() as pool:
        result = pool.submit(simulator.evaluate, 2, {"x": 6}, Event())
        for count in (2, 3):
            bench.wait_for(lambda count=count: len(bench.lines("jobs")) == count)
            subprocess.run(["scancel", bench.lines("jobs")[-1].split()[0]], check=True)
        assert result.result().failure.endswith("without a result: SLURM reports CANCELLED")
        pool.submit(simulator.evaluate, 3, {"x": 7}, cancelled := Event())
        bench.wait_for(lambda: len(bench.lines("jobs")) == 4)
        cancelled.set()
    bench.wait_for(lambda: all(bench.gone(line.split()[1]) for line in bench.lines("jobs")))
