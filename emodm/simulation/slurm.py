"""Running each design's worker as a SLURM job."""

import logging
import math
import os
import re
import shlex
import shutil
import time
from collections.abc import Mapping
from threading import Event, Lock

from emodm.errors import EmodmError
from emodm.simulation.job import Job
from emodm.simulation.launching import Ending, worker_command
from emodm.simulation.layout import LOG
from emodm.simulation.slurm_queue import ENDINGS, Queue, environment, slurm_command
from emodm.simulation.spec import SimulatorSpec

logger = logging.getLogger(__name__)

SCRIPT, SUBMITTED = "slurm.sh", "slurm-job.txt"

SPARE_MINUTES = 5
"""Added to a job's time limit, so that the simulator's own timeout comes first."""

POLL_SECONDS = 0.5
"""How often a job's folder is looked at. It costs SLURM nothing."""

LATE_SECONDS = 90
"""How long a result is awaited after its job. NFS may hide a new file for 60 s by default."""

RESUBMIT_SECONDS, SLOWEST_RESUBMIT_SECONDS = 2, 60
"""The wait after a refusal doubles from the first to the second."""

REFUSED_SECONDS = 6 * 3600
"""With none of our jobs in the queue, refusals end the run after this long."""

_PASSING = re.compile(r"submit|temporar|try again|timed out|unable to contact", re.IGNORECASE)
_LASTING = re.compile(r"Per(Job|Node)|Invalid ")
_KILLED = re.compile(r"signal 9\b|status 137\b")


class SlurmLauncher:
    """`options` are sbatch's, such as {"partition": "short", "mem": "8G", "exclusive": True}."""

    def __init__(self, simulator: SimulatorSpec, options: Mapping[str, object]) -> None:
        if shutil.which("sbatch") is None:
            raise EmodmError("`sbatch` is not on the PATH; run this on a cluster's login node")
        given = {name.lstrip("-").replace("_", "-"): value for name, value in options.items()}
        if simulator.timeout is None and not given.keys() & {"time", "t"}:
            raise EmodmError(
                "a SLURM job needs a time limit: set simulator.timeout in the problem file, "
                "or pass `--sbatch time=2:00:00`"
            )
        minutes = math.ceil((simulator.timeout or 0) * (simulator.retries + 1) / 60)
        ours = {"job-name": "emodm", "output": LOG, "open-mode": "append"}
        chosen = {**ours, "time": minutes + SPARE_MINUTES, **given}
        self._header = [_directive(k, v) for k, v in chosen.items() if v is not False]
        self._environment = environment(chosen)
        self._queue = Queue(self._environment)
        self._submitting, self._accepted = Lock(), False
        self._followed: set[str] = set()

    def __call__(self, job: Job, cancelled: Event) -> Ending:
        """A job that a killed run left in the queue is followed, and not submitted again."""
        record = job.folder / SUBMITTED
        number, _, key = record.read_text().partition(" ") if record.exists() else ("", "", "")
        ending = self._follow(number, job, cancelled) if key == job.key else Ending()
        if not (job.result() or ending.final) and (number := self._submit(job, cancelled)):
            record.write_text(f"{number} {job.key}")
            ending = self._follow(number, job, cancelled)
        record.unlink(missing_ok=True)
        return ending

    def _submit(self, job: Job, cancelled: Event) -> str:
        """The job's number, or nothing if `cancelled`. Limits on submissions are waited out."""
        script = job.folder / SCRIPT
        lines = ["#!/bin/sh", *self._header, f"exec {shlex.join(worker_command(job))}", ""]
        script.write_text("\n".join(lines))
        with self._submitting:
            pause, since = float(RESUBMIT_SECONDS), time.monotonic()
            while not cancelled.is_set():
                reply = slurm_command(["sbatch", str(script)], self._environment, job.folder)
                if number := re.search(r"(?:^|batch job )(\d+)", reply.text, re.MULTILINE):
                    self._accepted = True
                    return number[1]
                since = time.monotonic() if self._followed else since
                passing = self._accepted or _PASSING.search(reply.error)
                lasting = _LASTING.search(reply.error) or time.monotonic() > since + REFUSED_SECONDS
                if lasting or not passing:
                    raise EmodmError(f"SLURM refused the job: {reply.error or reply.text}")
                if pause == RESUBMIT_SECONDS:
                    logger.warning("SLURM refused a job for now; waiting. %s", reply.error)
                cancelled.wait(pause)
                pause = min(2 * pause, SLOWEST_RESUBMIT_SECONDS)
        return ""

    def _follow(self, number: str, job: Job, cancelled: Event) -> Ending:
        since, state, deadline = time.monotonic(), None, math.inf
        self._followed.add(number)
        try:
            while not cancelled.wait(POLL_SECONDS):
                os.listdir(job.folder)  # noqa: PTH208  This makes NFS look again.
                # Only the job's end tells whether a simulator was killed for its memory.
                if (result := job.result()) and not _KILLED.search(result.failure):
                    return Ending()
                if (state := self._queue.end_of(number, since)) is None:
                    deadline = math.inf
                    continue
                # A worker that SLURM ended wrote nothing, unless it outlived its simulator.
                late = state in ("", "COMPLETED", "OUT_OF_MEMORY")
                deadline = min(deadline, time.monotonic() + LATE_SECONDS * late)
                if result or time.monotonic() >= deadline:
                    reason = f"SLURM reports {state}{ENDINGS[state]}" if state else ""
                    final = state in ("OUT_OF_MEMORY", "TIMEOUT")
                    return Ending("" if state == "COMPLETED" else reason, final)
            slurm_command(["scancel", number], self._environment)
            return Ending()
        finally:
            self._followed.discard(number)


def _directive(name: str, value: object) -> str:
    text = "" if value is True or value is None else str(value)
    if not re.fullmatch(r"[A-Za-z][A-Za-z-]*", name) or not text.isprintable():
        raise EmodmError(f"--sbatch: write name or name=value; found {name!r} and {text!r}")
    option, separator = (f"-{name}", " ") if len(name) == 1 else (f"--{name}", "=")
    return f"#SBATCH {option}{separator}{shlex.quote(text)}" if text else f"#SBATCH {option}"
