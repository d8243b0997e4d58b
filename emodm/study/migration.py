"""Reading a journal of format 1 as one of format 2. The first change to the study stores that."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from emodm.arrays import Array
from emodm.simulation.layout import OUTPUT, design_folder
from emodm.simulation.result import Result, judge
from emodm.study.design_files import DesignFiles
from emodm.study.folder import EVALUATIONS
from emodm.study.journal_file import Entry
from emodm.study.ledger import Ledger
from emodm.study.problem_file import ProblemSpec
from emodm.study.whereabouts import guess_path_from


def from_format_1(entries: list[Entry], study: Path) -> list[Entry]:
    files, guided, migrated = DesignFiles(study), False, []
    for entry in entries:
        new: Entry = {"format": 2} if "format" in entry else {}
        match entry["event"]:
            case "problem":
                new |= {"relative": guess_path_from(study, entry["source"]), "fingerprint": {}}
            case "batch":
                # The sampler's state has this key from the first batch that a model guided.
                guided = guided or "roughness" in files.state(entry["file"])
                new["guided"] = guided
            case "results":
                new["results"] = [[*row, {}, None] for row in entry["results"]]
        if "file" in entry:
            new["indexed"] = True
        migrated.append(entry | new)
    return migrated


def with_numbers(X: Array, spec: ProblemSpec) -> Array:
    """The designs of an `indexed` file, which holds a numeric choice as its place in the list."""
    for name, variable in spec.variables.items():
        if variable.ordered and variable.choices:
            columns = spec.codec.slices[name]
            X[:, columns] = np.array(variable.choices, dtype=float)[X[:, columns].astype(int)]
    return X


def with_extras(study: Ledger) -> dict[int, Result]:
    """The results, with the extra outputs that format 1 left in the designs' folders."""
    results = dict(study.results)
    for number, result in study.results.items():
        folder = design_folder(study.path / EVALUATIONS, number)
        for file in folder.glob(f"attempt-*/{OUTPUT}") if result.seconds is None else ():
            with suppress(ValueError, TypeError):  # an attempt that failed
                again = judge(dict(json.loads(file.read_bytes())), study.spec.outputs)
                if list(again.values) == list(result.values):
                    results[number] = replace(result, extras={**again.extras, **result.extras})
    return results
