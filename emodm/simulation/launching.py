"""Where a design is evaluated: by a worker on this machine, or by a function in this process."""

import copy
import json
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from threading import Event
from typing import Any, NamedTuple, Protocol

from emodm.simulation.function import as_json
from emodm.simulation.job import Job
from emodm.simulation.layout import LOG
from emodm.simulation.logs import Log
from emodm.simulation.result import failed

Function = Callable[[dict[str, Any]], Mapping[str, Any]]


class Ending(NamedTuple):
    """What is known of why a worker ended, and whether another would end in the same way."""

    reason: str = ""
    final: bool = False


class Launcher(Protocol):
    def __call__(self, job: Job, cancelled: Event, /) -> Ending:
        """Run a worker on the job. Return when it has ended, and end it if `cancelled`."""


def worker_command(job: Job) -> list[str]:
    return [sys.executable, "-P", "-m", "emodm.simulation.worker", str(job.folder)]


def launch_locally(job: Job, cancelled: Event) -> Ending:
    with (job.folder / LOG).open("ab") as log:
        worker = subprocess.Popen(
            worker_command(job),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    while worker.poll() is None:
        if cancelled.wait(0.01):
            worker.terminate()
            worker.wait()
    return Ending(f"killed by signal {-worker.returncode}" if worker.returncode < 0 else "")


@dataclass(frozen=True)
class FunctionLauncher:
    """Calls a function in place of a worker, so it may be a lambda, or live in a notebook."""

    function: Function

    def __call__(self, job: Job, cancelled: Event) -> Ending:
        start = time.monotonic()
        try:
            found = self.function(copy.deepcopy(dict(job.input)))
            result = job.judge(json.loads(as_json(found)))
            detail = f"the output was {found!r:.300}" if result.failure else ""
        except (Exception, SystemExit) as error:
            result = failed(job.recipe.outputs, f"raised {type(error).__name__}")
            detail = traceback.format_exc()
        if detail:
            with closing(Log(job.folder / LOG)) as log:
                log.note(detail)
        job.store(replace(result, seconds=time.monotonic() - start))
        return Ending()
