"""Write tests/data/format1, a sample of every stored format, with emodm at commit 2d8f998.

    python tests/data/write_format1.py /tmp/project && mv /tmp/project tests/data/format1

`expected.json` holds what that emodm read back from the files. Never write them with a later one.
The folder is moved afterwards, so its studies are those of a project that has moved.
"""

import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np

import emodm
from emodm.attention.store import compute_attention, load_attention

PROBLEM = """\
variables:
  x: {size: 3, range: [0, 1], unit: m}
  skin: {range: [0.1, 10], scale: log}
  ribs: {range: [2, 12], type: integer}
  material: {choices: [al, ti]}
  gauge: {choices: [2.5, 0.5, 1]}
  coated: {choices: [true, false]}
objectives:
  mass: {goal: minimize, unit: kg, plausible: [0, 500]}
  stiffness: {goal: maximize}
constraints:
  stress: {max: 250}
conditions: {load: LOAD}
simulator:
  command: python3 -S simulator.py {input} {output}
  timeout: 60s
budget: {evaluations: 24, batch: 6}
seed: 1
"""

SIMULATOR = """\
import json
import sys
from pathlib import Path


def simulate(design):
    x, density = design["x"], {"al": 2.7, "ti": 4.5}[design["material"]]
    return {
        "mass": density * (sum(x) + design["gauge"]) + 0.1 * design["ribs"] + design["coated"],
        "stiffness": 10 * x[0] + design["skin"] + density * design["gauge"],
        "stress": design["load"] / (12 + 30 * x[1]),
        "cost": 3 * density + design["ribs"],
    }


if __name__ == "__main__":
    design = json.loads(Path(sys.argv[1]).read_text())
    if design["ribs"] > 6:
        sys.exit("the mesh is too coarse for so many ribs")
    Path(sys.argv[2]).write_text(json.dumps(simulate(design)))
"""


def measured(designs):
    from simulator import simulate

    rows = designs.assign(
        x=designs.filter(like="x_").to_numpy().tolist(),
        gauge=designs.gauge.astype(float),
        coated=designs.coated == "True",
        load=4200,
    )
    return designs.join(rows.apply(simulate, axis=1, result_type="expand").drop(columns="cost"))


def described(study):
    def rows(table):
        return table.astype(object).where(table.notna(), None).to_dict("split")

    return {
        "evaluations": rows(study.evaluations()),
        "pending": rows(study.pending()),
        "front": study.front().index.tolist(),
        "budget": study.status().budget,
    }


Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
os.chdir(sys.argv[1])
sys.path.insert(0, ".")
sys.dont_write_bytecode = True
Path("simulator.py").write_text(SIMULATOR)
Path("solved.yaml").write_text(PROBLEM.replace("LOAD", "4000"))
Path("told.yaml").write_text(PROBLEM.replace("LOAD", "4200"))

emodm.evolve(emodm.get_problem("zdt1", n_var=5), "nsga2", evaluations=800, store="run.zarr")
compute_attention("run.zarr", "attention.zarr")
emodm.train("run.zarr", settings={"prior": {"steps": 20}}).save("zdt1.model")

solved = emodm.Study("solved", "solved.yaml", evaluations=18)
solved.solve()
solved = emodm.Study("solved", evaluations=24)
solved.ask(2)
causes = solved.evaluations().failure
kept = causes.drop_duplicates().index
for folder in Path("solved").glob("evaluations/*"):
    if int(folder.name) not in kept:
        shutil.rmtree(folder)

told = emodm.Study("told", "told.yaml", history="solved")
first = measured(told.ask(6))
told.tell(first.assign(mass=first.mass.mask(first.index == 2)))
second = told.ask(8)
second.loc[7, "x_1"], second.loc[8, "skin"] = 0.25, 50.0
second = measured(second)
second.loc[9, "mass"] = 900
told.tell(second.loc[:13])
told.tell(first.loc[[1]].assign(stiffness=12.5))
told.ask(3)

run, attention = emodm.load_run("run.zarr"), load_attention("attention.zarr")
np.savez_compressed(
    "expected.npz",
    designs=run.designs[:],
    objectives=run.objectives,
    step=run.step,
    F=run.F,
    information=attention.information,
    weights=attention.weights,
)
model = emodm.load_model("zdt1.model")
expected = {
    "solved": described(solved),
    "told": described(told),
    "checkpoints": [[c.evaluations, len(c.objectives)] for c in run.checkpoints],
    "provenance": run.provenance,
    "training_evaluations": model.training_evaluations,
}
Path("expected.json").write_text(json.dumps(expected) + "\n")
