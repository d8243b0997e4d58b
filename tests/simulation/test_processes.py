import os
import signal
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from threading import Event

import psutil

from emodm.simulation import logs
from emodm.simulation.processes import execute

FAMILY = """\
note='echo $$ >> "$0/pids"'
timeout 300 sh -c "$note; exec sleep 300" "$1" &
(setsid sh -c "$note; exec sleep 300" "$1" &)
env -i sh -c "trap '' TERM; $note; while :; do sleep 1; done" "$1" &
trap 'sleep 0.1; touch "$1/cleaned"; exit' TERM
echo $$ >> "$1/pids"
wait
"""
"""A solver in a process group of its own, a daemon, one that ignores SIGTERM, and a cleanup."""


def test_a_timeout_ends_every_descendant_and_lets_them_clean_up(bench, monkeypatch):
    clock, heard = [0.0], []

    def monotonic():
        """The timeout comes once all have started, and the grace ends once one has cleaned up."""
        clock[0] += 0.001 * Path("cleaned").exists()
        # Output is read only once the deadline is set, so the clock cannot jump before that.
        started = bool(heard) and len(bench.lines("pids")) == 4
        return clock[0] + 60 * started + 10 * Path("cleaned").exists()

    monkeypatch.setattr("emodm.simulation.processes.time.monotonic", monotonic)
    with Path("lock").open("w") as lock:
        command = ["sh", "-c", f"echo started\n{FAMILY}", "sh", str(Path.cwd())]
        failure = execute(
            command, Path.cwd(), heard.append, timeout=30, grace=10, lock=lock.fileno()
        )
    assert failure == "timed out after 30 s"
    assert Path("cleaned").exists()
    assert [bench.gone(pid) for pid in bench.lines("pids")] == [True] * 4


def test_a_killed_worker_leaves_no_simulator_and_the_next_one_waits_for_that(bench):
    again = 'for pid in $(cat "$1/pids"); do ps -o stat= -p $pid | grep -v Z && exit 1; done'
    simulator = bench.script(f'if [ -e "$1/pids" ]; then {again}; else\n{FAMILY}\nfi')
    simulator = replace(simulator, recipe=replace(simulator.recipe, grace=1))
    with ThreadPoolExecutor() as pool:
        result = pool.submit(simulator.evaluate, 1, {"x": 7}, Event())
        bench.wait_for(lambda: len(bench.lines("pids")) == 4)
        [worker] = [p for p in psutil.Process().children() if str(Path.cwd()) in p.cmdline()[-1]]
        os.kill(worker.pid, signal.SIGKILL)
        assert (result.result().values, result.result().failure) == ([7], "")


def test_what_a_finished_run_leaves_in_the_background_is_ended(bench):
    [result] = bench.run(bench.script('sleep 300 & echo $! > "$1/pids"'))
    assert result.values == [1]
    assert bench.gone(*bench.lines("pids"))


def test_a_log_keeps_both_ends_and_the_outputs_come_from_all_of_it(bench):
    noise = "yes iterating | head -c 5000000"
    script = f"echo first; {noise}; echo; echo f = 3; {noise}; echo last; exit"
    [result] = bench.run(bench.script(script))
    log = Path("runs/000001/log.txt").read_text()
    assert len(log) <= logs.LARGEST_BYTES
    assert (log.splitlines()[1], log[-5:], result.values) == ("first", "last\n", [3])
    assert "left out" in log
