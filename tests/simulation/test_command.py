from pathlib import Path

import pytest

from emodm import EmodmError
from emodm.simulation.sources import fingerprint
from emodm.simulation.spec import SimulatorSpec

MEETING = """\
file=${2#*=}; [ -d "$file" ] && file=$file/mesh.dat
cat "$file" > before.txt
cp input.json "$file"
touch "$1/started-$3"
until [ -e "$1/started-1" ] && [ -e "$1/started-2" ]; do sleep 0.02; done
sed s/x/f/ "$file" > output.json
"""
"""Both jobs write their scratch file before either reads it back."""


@pytest.mark.parametrize("word", ["mesh.dat", "--scratch=./mesh.dat", "work/", "../mesh.dat"])
def test_each_job_writes_to_its_own_copy_of_what_the_command_names(bench, word):
    Path("work").mkdir()
    originals = [Path("mesh.dat"), Path("work/mesh.dat"), Path("../mesh.dat")]
    for original in originals:
        original.write_text("trial")
    simulator = bench.simulator(f'command: "sh sim.sh {{home}} {word} {{id}}"', sim_sh=MEETING)
    assert [result.values for result in bench.run(simulator, [3, 4], jobs=2)] == [[3], [4]]
    assert Path("runs/000002/attempt-1/before.txt").read_text() == "trial"
    assert {original.read_text() for original in originals} == {"trial"}


def test_a_script_runs_beside_its_own_files_and_a_copy_that_was_only_read_is_removed(bench):
    simulator = bench.simulator(
        'command: sh sim.sh data.txt, outputs: {f: {after: "sum"}}',
        sim_sh='. "$(dirname "$0")/part.sh"; echo sum $((part + $(cat "$1")))',
        part_sh="part=40",
        data_txt="2",
    )
    assert bench.run(simulator)[0].values == [42]
    assert [path.name for path in Path("runs/000001/attempt-1").iterdir()] == ["input.json"]


def test_a_log_from_a_trial_run_is_never_read_as_a_result(bench):
    section = 'command: "true out.log", outputs: {f: {file: out.log, after: "f ="}}'
    [result] = bench.run(bench.simulator(section, out_log="f = 1"))
    assert result.failure == "no value for f"
    assert "f: out.log: the command wrote no such file" in bench.lines("runs/000001/log.txt")[1]


def test_the_fingerprint_holds_scripts_their_imports_templates_and_data(bench, tmp_path):
    files = dict.fromkeys(["b.py", "d.py", "unused.py", "deck", "mesh", "out.log"], "")
    files |= {"a.py": "import b", "c.sh": 'python "$here/d.py" > out.log'}
    for name, text in files.items():
        Path(name).write_text(text)
    (elsewhere := tmp_path / "tool").write_text("#!/bin/sh")
    simulator = SimulatorSpec(
        command=f"/bin/sh {elsewhere} a.py --mesh=mesh deck -c 'sh {{home}}/c.sh -v' -o out.log",
        templates=["deck"],
        outputs={"f": {"file": "out.log", "after": "f"}},
    )
    expected = {"a.py", "b.py", "c.sh", "d.py", "deck", "mesh", str(elsewhere)}
    assert fingerprint(simulator, Path.cwd()).keys() == expected


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ("command: nowhere", "neither beside the problem file nor on the PATH"),
        ("command: ./deck, templates: deck", "deck is not executable"),
        ("command: cat, templates: [absent]", "absent: no such file"),
        ("command: cat, templates: [deck, ../deck]", "would hold deck twice"),
        ("command: cat, templates: [typo]", "typo: line 2: {{ X }}: unknown name 'X'; did you"),
        ("command: cat, outputs: {f: {file: a}}", "simulator.outputs.f: give either `after`"),
        ("command: cat, outputs: {f: {file: ../a, after: f}}", "all jobs would share it"),
        ("command: cat, outputs: {f: {pattern: '(a'}}", "is no regular expression"),
        ("command: cat, outputs: {f: {pattern: '(a)(b)'}}", "needs one group"),
    ],
)
def test_a_simulator_that_cannot_work_is_refused_before_it_runs(bench, section, message):
    with pytest.raises(EmodmError) as refusal:
        bench.simulator(section, deck="{{ x }}", typo="\n{{ X }}")
    assert message in str(refusal.value)
