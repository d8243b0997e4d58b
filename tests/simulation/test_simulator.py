import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from emodm import EmodmError

COUNTING = 'echo $2 >> "$1/calls"'
RESULT = Path("runs/000001/result.json")


def test_a_stored_result_serves_only_the_input_and_the_simulator_that_made_it(bench, monkeypatch):
    simulator = bench.script(COUNTING)
    assert [bench.run(simulator, [x])[0].values for x in (3, 3, 4)] == [[3], [3], [4]]
    assert len(bench.lines("calls")) == 2
    monkeypatch.chdir(Path.cwd().rename(Path.cwd().with_name("moved")))
    assert bench.run(bench.script(COUNTING), [4])[0].values == [4]
    assert len(bench.lines("calls")) == 2
    assert bench.run(bench.script("echo f = 4000; exit"), [4])[0].values == [4000]


@pytest.mark.parametrize("content", ["", "[1]", '{"values": [9], "fail'])
def test_a_damaged_result_is_named_and_its_design_is_run(bench, content, caplog):
    RESULT.parent.mkdir(parents=True)
    RESULT.write_text(content)
    with caplog.at_level("INFO", "emodm"):
        assert bench.run(bench.script(""), [5])[0].values == [5]
    assert f"{RESULT} is damaged" in caplog.text


@pytest.mark.parametrize(("x", "f"), [(5, 9), (6, 6)])
def test_a_result_of_format_1_is_collected_if_its_job_had_the_same_input(bench, x, f):
    RESULT.parent.mkdir(parents=True)
    RESULT.write_text('{"values": [9], "failure": ""}')
    RESULT.with_name("job.json").write_text(json.dumps({"input": {"x": 5}, "outputs": {"f": []}}))
    assert bench.run(bench.script(""), [x])[0].values == [f]


def test_an_edit_in_mid_run_stops_it_before_the_next_design(bench):
    simulator = bench.script(f'{COUNTING}; echo "# in kg" >> "$1/run.sh"')
    with pytest.raises(EmodmError, match=r"run\.sh was edited.*--same-simulator"):
        bench.run(simulator, [1, 2, 3])
    assert bench.lines("calls") == ["1"]


@pytest.mark.parametrize(
    ("undone", "vouched", "calls"), [(False, True, 1), (False, False, 2), (True, True, 2)]
)
def test_a_run_that_an_edit_overtook_counts_only_if_vouched_for(bench, undone, vouched, calls):
    section = 'command: "sh sim.sh {home}", outputs: {f: {after: f}}'
    script = 'echo f 1 | tee -a "$1/calls"; [ -e "$1/done" ] || echo | tee "$1/done" >> "$0"\n'
    with pytest.raises(EmodmError, match="was edited"):
        bench.run(bench.simulator(section, sim_sh=script))
    simulator = bench.simulator(section, sim_sh=script + "\n" * (not undone))
    bench.run(replace(simulator, recipe=replace(simulator.recipe, vouched=vouched)))
    assert len(bench.lines("calls")) == calls


def test_a_shared_file_that_the_simulator_appends_to_is_no_edit(bench):
    section = 'command: "sh sim.sh {home}/calls.txt", outputs: {f: {after: f}}'
    bench.run(bench.simulator(section, sim_sh='echo f 1 | tee -a "$1"', calls_txt=""), [1, 2])
    assert bench.lines("calls.txt") == ["f 1", "f 1"]


def test_a_result_has_its_time_and_the_other_outputs_of_both_routes(bench):
    written = {"x": 1, "mode": "bending", "ok": True, "hz": [5, 6], "mesh": {"cells": 9}}
    written["curve"] = list(range(500))
    simulator = bench.simulator(
        'command: sh sim.sh, outputs: {f: {after: "f"}, g: {after: "g"}, h: {after: "h"}}',
        sim_sh=f"sleep 0.1; echo f 1 g 2; echo '{json.dumps(written)}' > output.json",
    )
    [result] = bench.run(simulator)
    extras = {"mode": "bending", "ok": 1, "hz_0": 5, "hz_1": 6, "mesh_cells": 9, "g": 2}
    assert (result.values, result.failure, result.extras) == ([1], "", extras)
    assert result.seconds >= 0.1


def test_python_use_and_spreadsheet_studies_import_nothing_that_is_posix_only():
    code = """\
import builtins, emodm
plain = builtins.__import__
def strict(name, scope=None, *rest, **more):
    ours = (scope or {}).get("__name__", "").startswith("emodm")
    assert not (ours and name in ("fcntl", "resource", "pwd", "grp", "termios")), scope["__name__"]
    return plain(name, scope, *rest, **more)
builtins.__import__ = strict
import emodm.cli, emodm.study.solving, emodm.study.telling, emodm.study.proposing
for name in emodm.__all__:
    if name != "OptunaSampler":
        getattr(emodm, name)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
