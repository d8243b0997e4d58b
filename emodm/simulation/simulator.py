"""A problem's simulator, which evaluates each design in a folder of its own."""

from __future__ import annotations

import errno
import hashlib
import json
import logging
import os
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any

import numpy as np

from emodm.errors import EmodmError
from emodm.simulation import templates
from emodm.simulation.command import resolve_command
from emodm.simulation.job import Job, Recipe
from emodm.simulation.launching import Ending, Function, FunctionLauncher, Launcher, launch_locally
from emodm.simulation.layout import LOG, RESULT, design_folder, private_name
from emodm.simulation.logs import last_lines
from emodm.simulation.result import Result, failed
from emodm.simulation.sources import edited, fingerprint, present_digests, watched
from emodm.simulation.spec import SimulatorSpec
from emodm.text import require_file

if TYPE_CHECKING:
    from emodm.study.problem_file import ProblemSpec

logger = logging.getLogger(__name__)

Design = Mapping[str, Any]
"""The variables and conditions by name, as a simulator reads them."""

LAUNCHES = 2
"""A worker that ends with no result, as on a node that fails, gets one more chance."""

FULL_DISK_BYTES = 1 << 20
"""With less room than this, a failure is taken to be the disk's and not the design's."""

FIRST_CHECK = 1_000_001
"""A check has an id that no design has, since a simulator may name or cache its work by id."""


@dataclass(frozen=True)
class Simulator:
    """`identity` and the recipe's sources decide a design's result, wherever the project is."""

    root: Path
    recipe: Recipe
    identity: str
    launch: Launcher

    @classmethod
    def of_file(
        cls,
        spec: ProblemSpec,
        source: Path,
        root: Path,
        launch: Launcher = launch_locally,
        *,
        vouched: bool = False,
    ) -> Simulator:
        """The simulator of the problem file `source`, with its designs' folders under `root`."""
        simulator, home = require_simulator(spec.simulator, source), source.absolute().parent
        recipe = checked_recipe(spec, source, root)
        digests = fingerprint(simulator, home, shared=False)
        stated = simulator.model_dump(exclude={"timeout", "retries"})
        sources = watched(digests, home)
        large = sorted(digests.items() - sources.items())
        identity = json.dumps([stated, recipe.readings, spec.outputs, large])
        return cls(root, replace(recipe, sources=sources, vouched=vouched), identity, launch)

    @classmethod
    def of_function(cls, spec: ProblemSpec, function: Function, root: Path) -> Simulator:
        identity = json.dumps([getattr(function, "__qualname__", ""), spec.outputs])
        return cls(root, Recipe("", spec.outputs), identity, FunctionLauncher(function))

    def folder(self, number: int) -> Path:
        return design_folder(self.root, number)

    def unused_number(self) -> int:
        return next(number for number in count(FIRST_CHECK) if not self.folder(number).exists())

    def evaluate(self, number: int, design: Design, cancelled: Event) -> Result:
        """The result that an earlier run left for this very design, or else a new one."""
        key = hashlib.sha256(json.dumps([self.identity, design], sort_keys=True).encode())
        job = Job(self.folder(number).absolute(), number, design, key.hexdigest(), self.recipe)
        job.write()
        if not (result := job.result()) and (job.folder / RESULT).exists():
            path = self.folder(number) / RESULT
            logger.info("%s is damaged, or not this design's, so the design is run.", path)
        ending = Ending()
        for _ in range(LAUNCHES):
            if not (result or ending.final or cancelled.is_set()):
                self._require_unedited()
                ending = self.launch(job, cancelled)
                result = job.result()
        if not result:
            self._require_unedited()
            result = failed(self.recipe.outputs, "its job ended without a result")
        if result.failure and shutil.disk_usage(job.folder).free < FULL_DISK_BYTES:
            self.forget(number)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(job.folder))
        if result.failure and ending.reason:
            return replace(result, failure=f"{result.failure}: {ending.reason}")
        return result

    def forget(self, number: int) -> None:
        """Have a design run afresh the next time."""
        (self.folder(number) / RESULT).unlink(missing_ok=True)

    def explain(self, number: int, failure: str) -> str:
        """A failure with the end of its log."""
        if not (path := self.folder(number) / LOG).exists():
            return failure
        return "\n  ".join([f"{failure}. The end of {path}:", *last_lines(path)])

    def _require_unedited(self) -> None:
        sources = self.recipe.sources
        if names := edited(sources, present_digests(sources, Path(self.recipe.home))):
            raise EmodmError(
                f"{names[0]} was edited or removed while designs were running, so no more were "
                "started. Undo that or, if the simulator gives the same results as before, go on "
                "with `--same-simulator`."
            )


def require_simulator(simulator: SimulatorSpec | None, source: Path) -> SimulatorSpec:
    if simulator is None:
        raise EmodmError(f"{source}: has no `simulator`; add one, or use `emodm ask` and `tell`")
    return simulator


def middle_design(spec: ProblemSpec) -> Design:
    return spec.simulator_input(spec.codec.decode(np.full((1, spec.codec.n_var), 0.5))[0])


def checked_recipe(spec: ProblemSpec, source: Path, root: Path | None = None) -> Recipe:
    """Refuse a simulator that cannot start, before anything is spent on it."""
    simulator, home = require_simulator(spec.simulator, source), source.absolute().parent
    if sys.platform == "win32":
        raise EmodmError(
            f"{source}: running a `simulator` needs Linux, macOS or WSL; "
            "on Windows, pass a function to `Study.solve`, or use `emodm ask` and `tell`"
        )
    if not home.is_dir():
        raise EmodmError(f"{home}: the simulator's folder is gone; name the problem file again")
    command = resolve_command(simulator, home, root)
    unused = _unused_variables(spec, simulator, source)
    program = command.words[0].replace("{home}", str(home))
    for name in simulator.templates:
        program = str(home / name) if program == f"{{folder}}/{private_name(name)}" else program
    if shutil.which(program) is None:
        fault = "is not executable; run `chmod +x` on it"
        if not Path(program).is_file():
            fault = "is neither beside the problem file nor on the PATH"
        raise EmodmError(f"{source}: simulator.command: {program} {fault}")
    if root and unused and simulator.templates and "{input}" not in "".join(command.words):
        logger.warning("%s: no template uses %s.", source, ", ".join(unused))
    readings = {
        name: reading.model_dump(exclude_defaults=True) | {"unit": spec.units.get(name, "")}
        for name, reading in simulator.outputs.items()
    }
    return Recipe(
        str(home),
        spec.outputs,
        command.words,
        command.copies,
        simulator.templates,
        readings,
        timeout=simulator.timeout,
        retries=simulator.retries,
    )


def _unused_variables(spec: ProblemSpec, simulator: SimulatorSpec, source: Path) -> list[str]:
    """Fill each template once, which also shows its faults."""
    used: set[str] = set()
    for name in simulator.templates:
        path = require_file(source.parent / name, templates.LARGEST_MEGABYTES)
        try:
            templates.filled(path.read_bytes(), middle_design(spec), used)
        except EmodmError as error:
            raise EmodmError(f"{path}: {error}") from None
    return [name for name in spec.variables if name not in used]
