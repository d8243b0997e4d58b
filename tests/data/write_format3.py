"""Write tests/data/format3, a sample of what format 3 added, with emodm 0.2.0.

    python tests/data/write_format3.py /tmp/project && mv /tmp/project tests/data/format3

`expected.json` holds what that emodm read back from the files. Never write them with a later one.
"""

import json
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import emodm
from emodm.samplers.guided.history import History


def problem(prices, **more):
    return {
        "variables": {"x": {"size": 6, "range": [0, 1], "step": 0.01, "given": ["price"]}},
        "input_constraints": ["sum(x) >= 1"],
        "objectives": {"cost": {"goal": "minimize"}, "output": {"goal": "maximize"}},
        "conditions": {"price": prices},
        "budget": {"evaluations": 24, "batch": 8},
    } | more


def measured(designs, prices):
    x = designs.filter(like="x_")
    return designs.assign(cost=x @ prices, output=(x**0.5).sum(axis=1), peak=x.max(axis=1))


Path(sys.argv[1]).mkdir()
os.chdir(sys.argv[1])
then, now = [1, 2, 3, 4, 5, 6], [6, 1, 5, 2, 4, 3]
band = {"peak": {"min": 0.2, "max": 0.95}}

designs = pd.DataFrame(np.random.default_rng(0).uniform(0.2, 1, (24, 6)).round(2)).add_prefix("x_")
emodm.import_run(measured(designs, then), problem(then, constraints=band), "run.zarr")
model = emodm.train("run.zarr", settings={"prior": {"steps": 50}})
study = emodm.Study("study", problem(now), model=model)
study.tell(measured(study.ask(8), now))
study.add({"x": [0.5] * 6, "cost": 10.5, "output": 4.24, "peak": 0.5}, reference=True)
study.amend(problem(now, constraints=band))
study.ask(3)

run = emodm.load_run("run.zarr")
history = History(model.prior, run.codec, run.conditions, True, "cpu")
places, cold = np.array([[-0.5, 0.5], [0.5, -0.5]]), np.zeros((2, 1))
typical = history.generator.draw(places, np.ones(1), cold, np.random.default_rng(0), None, None)
expected = {
    "designs": run.designs[:].tolist(),
    "outputs": np.c_[run.objectives, run.constraints].tolist(),
    "typical": typical.tolist(),
    "evaluations": study.evaluations().select_dtypes("number").to_dict("split"),
    "pending": study.pending().to_dict("split"),
    "front": study.front().index.tolist(),
}
Path("expected.json").write_text(json.dumps(expected) + "\n")
