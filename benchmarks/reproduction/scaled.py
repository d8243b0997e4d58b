"""The paper and families presets, scaled down to what a workstation runs in an hour or two."""

import json
from typing import Any

from emodm.cli.pipeline import preset_file
from emodm.yaml_file import load_yaml

SEEDS = 3
BASELINE_EVALUATIONS = 20_000
"""Table 1's budget, in place of Table 2's 200,000."""

SHORT_PROMPTS = {"evaluations": 50_000, "stride": 5}
"""T = 500 in place of 2000, from 500 variables up. Table 1 keeps its full prompts."""

UNSHORTENED = {"name": "table2-full", "dimensions": [500, 1000]}
"""Where `paper` also runs on its full prompts, to show what the short ones cost it."""

ON_ONE_PROBLEM = ("upward", "mirrored", "scrambled")
"""Experiments that the paper does not have. They run on LSMOP5 alone."""

DRAWN = {"table1-wfg": (0, 1), "table1-lsmop": (0, 1), "table2": (0,)}
"""The places of the methods that the figure sets beside `guided`: `paper`, and then NSGA-II."""


def scaled_down(preset: str, *, guided_only: bool = False) -> dict[str, Any]:
    # JSON has no anchors, so the copy shares nothing between experiments.
    config: dict[str, Any] = json.loads(json.dumps(load_yaml(preset_file(preset))))
    config["experiments"] = [e for e in config["experiments"] if not e["name"].endswith("-upward")]
    for experiment in list(config["experiments"]):
        if experiment["name"] == "table2":
            paper = experiment["methods"][0] | {"label": "paper/full"}
            config["experiments"].append(experiment | UNSHORTENED | {"methods": [paper]})
        if preset == "families":
            del experiment["test"]["instance"][1:]
            # benchmarks/quality has the guided sampler on these families.
            experiment["methods"] = [m for m in experiment["methods"] if _name(m) != "guided"]
        elif not experiment["name"].startswith("table1"):
            _shorten(experiment)
    if guided_only:
        for experiment in config["experiments"]:
            drawn = DRAWN.get(experiment["name"], ())
            methods = enumerate(experiment["methods"])
            experiment["methods"] = [m for i, m in methods if i in drawn or _name(m) == "guided"]
        config["experiments"] = [each for each in config["experiments"] if each["methods"]]
    return config | {"seeds": SEEDS, "scored": "population"}


def _name(method: str | dict[str, Any]) -> str:
    return method if isinstance(method, str) else str(method["name"])


def _shorten(experiment: dict[str, Any]) -> None:
    if experiment["name"] in ON_ONE_PROBLEM:
        del experiment["test"]["name"][1:]
    for method in experiment["methods"]:
        if isinstance(method, dict) and "prompts" in method:
            method["prompts"] = SHORT_PROMPTS
        if isinstance(method, dict) and "evaluations" in method:
            method["evaluations"] = BASELINE_EVALUATIONS
