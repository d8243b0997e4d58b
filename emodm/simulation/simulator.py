"""Running a problem file's simulator on many designs, each in a folder of its own."""

from __future__ import annotations

import errno
import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Protocol

from emodm.arrays import Array
from emodm.errors import EmodmError
from emodm.files import atomic
from emodm.simulation.layout import JOB, LOG, RESULT, design_folder
from emodm.simulation.result import Result, failed
from emodm.simulation.spec import SimulatorSpec
from emodm.simulation.worker import read_result

if TYPE_CHECKING:
    from emodm.study.problem_file import ProblemSpec

HOPELESS_FAILURES = 8
"""A simulator that fails on half of all designs starts with this many failures once in 256 runs."""

LAUNCHES = 2
"""A worker that ends with no result, as on a node that fails, gets one more chance."""

FULL_DISK_BYTES = 1 << 20
"""With less room than this, a failure is taken to be the disk's and not the design's."""

LOG_LINES, LOG_BYTES = 15, 3000
"""How much of the end of a log an error shows."""


class Launcher(Protocol):
    def __call__(self, folder: Path, cancelled: Event, /) -> None:
        """Run a worker on the folder. Return when it has ended, and end it if `cancelled`."""


def launch_locally(folder: Path, cancelled: Event) -> None:
    command = [sys.executable, "-P", "-m", "emodm.simulation.worker", str(folder)]
    with (folder / LOG).open("ab") as log:
        worker = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )
    while worker.poll() is None:
        if cancelled.wait(0.01):
            worker.terminate()
            worker.wait()


class Simulator:
    """The simulator of the problem file `source`, keeping its designs' folders under `root`."""

    def __init__(
        self, spec: ProblemSpec, source: Path, root: Path, launch: Launcher = launch_locally
    ) -> None:
        command = simulator_command(spec, source)
        assert spec.simulator is not None
        self._spec, self._root, self._launch = spec, root, launch
        self._job = {
            "command": command,
            "home": str(source.absolute().parent),
            "timeout": spec.simulator.timeout,
            "retries": spec.simulator.retries,
            "outputs": spec.outputs,
        }

    def folder(self, number: int) -> Path:
        return design_folder(self._root, number)

    def run(
        self,
        designs: Iterable[tuple[int, Array]],
        jobs: int = 1,
        halted: Callable[[], bool] = lambda: False,
    ) -> Generator[tuple[int, Result], None, None]:
        """Yield results as they arrive. While `halted()`, no further design is started.

        Closing the iterator ends the evaluations that are under way.
        """
        waiting, cancelled = iter(designs), Event()
        running: dict[Future[Result], int] = {}
        with ThreadPoolExecutor(jobs) as pool:
            try:
                while True:
                    for number, x in islice(waiting, 0 if halted() else jobs - len(running)):
                        running[pool.submit(self._evaluate, number, x, cancelled)] = number
                    if not running:
                        return
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        yield running.pop(future), future.result()
            finally:
                cancelled.set()

    def explain(self, number: int, failure: str) -> str:
        """A failure with the end of its log."""
        path = self.folder(number) / LOG
        if not path.exists():
            return failure
        with path.open("rb") as log:
            log.seek(max(0, path.stat().st_size - LOG_BYTES))
            lines = log.read().decode(errors="replace").splitlines()[-LOG_LINES:]
        return "\n  ".join([f"{failure}. The end of {path}:", *lines])

    def _evaluate(self, number: int, x: Array, cancelled: Event) -> Result:
        folder = self.folder(number).absolute()
        with atomic(folder / JOB) as draft:
            job = self._job | {"id": number, "input": self._spec.simulator_input(x)}
            draft.write_text(json.dumps(job))
        for _ in range(LAUNCHES):
            if not (read_result(folder) or cancelled.is_set()):
                self._launch(folder, cancelled)
        result = read_result(folder) or failed(self._spec.outputs, "its job ended without a result")
        if result.failure and shutil.disk_usage(folder).free < FULL_DISK_BYTES:
            (folder / RESULT).unlink(missing_ok=True)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder))
        return result


def require_simulator(simulator: SimulatorSpec | None, source: Path) -> SimulatorSpec:
    if simulator is None:
        raise EmodmError(f"{source}: has no `simulator`; add one, or use `emodm ask` and `tell`")
    return simulator


def simulator_command(spec: ProblemSpec, source: Path) -> list[str]:
    """The words of the command. Files that lie beside the problem file get their full paths."""
    if spec.simulator is None:
        raise EmodmError(f"{source}: has no `simulator`; add one, or use `emodm ask` and `tell`")
    if spec.simulator.python:
        caller = [sys.executable, "-P", "-m", "emodm.simulation.function"]
        return [*caller, "{home}", spec.simulator.python, "{input}", "{output}"]
    home = source.absolute().parent
    words = [_anchored(word, home) for word in shlex.split(spec.simulator.command or "")]
    if shutil.which(program := words[0].replace("{home}", str(home))) is None:
        fault = "is not executable; run `chmod +x` on it"
        if not Path(program).is_file():
            fault = "is neither beside the problem file nor on the PATH"
        raise EmodmError(f"{source}: simulator.command: {program} {fault}")
    return words


def _anchored(word: str, home: Path) -> str:
    option, equals, name = word.rpartition("=")
    exists = os.path.exists if "/" in name else os.path.isfile
    own = Path(name).name in ("input.json", "output.json")
    return f"{option}{equals}{home / name}" if exists(home / name) and not own else word
