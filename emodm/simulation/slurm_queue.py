"""Asking SLURM whether jobs have ended, and why, without trusting any one answer too far."""

import logging
import math
import os
import re
import subprocess
import time
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from emodm.errors import EmodmError

logger = logging.getLogger(__name__)

QUEUE_SECONDS = 20
"""The queue is listed this rarely, for all jobs at once. It only reveals jobs that were lost."""

ABSENCES = 3
"""A job that SLURM says nothing of has ended once so many listings in a row lack it."""

FIRST_ERRORS, LATER_ERRORS = 4, 90
"""Listings in a row that may fail: few if none ever worked, and else half an hour's worth."""

COMMAND_SECONDS = 120
"""SLURM's commands retry for about a minute by themselves."""

ENDINGS = {
    "OUT_OF_MEMORY": " (out of memory; raise `--sbatch mem=`)",
    "TIMEOUT": " (the time limit; raise `--sbatch time=`)",
    "NODE_FAIL": " (a node failed)",
    **dict.fromkeys(("BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "PREEMPTED"), ""),
}
"""The states in which a job has ended, and what each means to the user."""

_OF_THE_SITE = ("SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS", "SLURM_JWT")
_OF_THE_DRIVER = ("SLURM_", "SLURMD_", "SRUN_", "SQUEUE_", "SACCT_", "SCANCEL_")
_VARIABLES = {"time": "TIMELIMIT", "mem": "MEM_PER_NODE", "p": "PARTITION", "A": "ACCOUNT"}
"""The options whose SBATCH_ variable is not named after them."""


class Reply(NamedTuple):
    text: str
    error: str
    ok: bool


def environment(options: Mapping[str, object]) -> dict[str, str]:
    """Ours, less what describes the driver's own job, filters the queue, or overrides `options`."""
    overriding = {f"SBATCH_{_VARIABLES.get(o, o).upper().replace('-', '_')}" for o in options}
    kept = {
        name: value
        for name, value in os.environ.items()
        if name in _OF_THE_SITE or not (name.startswith(_OF_THE_DRIVER) or name in overriding)
    }
    return kept | ({"SLURM_CLUSTERS": str(options["clusters"])} if "clusters" in options else {})


def slurm_command(words: list[str], env: Mapping[str, str], folder: Path | None = None) -> Reply:
    """It runs in a session of its own, so that Ctrl-C cannot lose the number of a new job."""
    try:
        done = subprocess.run(
            words,
            env=env,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=COMMAND_SECONDS,
            start_new_session=True,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return Reply("", str(error), False)
    return Reply("" if done.returncode else done.stdout, done.stderr.strip(), not done.returncode)


class Queue:
    def __init__(self, env: Mapping[str, str]) -> None:
        self._env, self._lock = env, Lock()
        self._listed_at, self._answered, self._error = -math.inf, False, ""
        self._listing: dict[str, list[str]] | None = None
        self._verdicts: dict[str, str | None] = {}
        self._absences, self._silences = Counter[str](), Counter[str]()
        self._reasons = {"None", "Priority", "Resources"}

    def end_of(self, job: str, since: float) -> str | None:
        """The state that a job ended in; nothing if that is unknown; None if it has not ended.

        Listings from before `since` may be older than the job.
        """
        with self._lock:
            if time.monotonic() > self._listed_at + QUEUE_SECONDS:
                self._list()
            if self._listed_at < since:
                return None
            if job not in self._verdicts:
                self._verdicts[job] = self._judge(job)
            return self._verdicts[job]

    def _list(self) -> None:
        self._listed_at, self._verdicts = time.monotonic(), {}
        command = ["squeue", "--me", "--all", "--noheader", "--states=all", "--format=%i %T %r"]
        reply = slurm_command(command, self._env)
        rows = filter(None, map(str.split, reply.text.splitlines()))
        self._listing = {row[0]: row[1:] for row in rows} if reply.ok else None
        self._answered, self._error = self._answered or reply.ok, reply.error

    def _judge(self, job: str) -> str | None:
        listed = (self._listing or {}).get(job)
        state = self._recorded_state(job) if listed is None else [*listed, "QUEUED"][0]
        if state:
            del self._absences[job], self._silences[job]
            if listed and state == "PENDING" and (why := " ".join(listed[1:])) not in self._reasons:
                self._reasons.add(why)
                logger.info("SLURM job %s is waiting: %s.", job, why)
            return state if state in ENDINGS else None
        if self._listing is not None:
            self._absences[job] += 1
            return "" if self._absences[job] >= ABSENCES else None
        self._silences[job] += 1
        if self._silences[job] >= (LATER_ERRORS if self._answered else FIRST_ERRORS):
            raise EmodmError(
                f"`squeue` keeps failing: {self._error}\nThe jobs were left in the queue, and the "
                "same command collects their results."
            )
        return None

    def _recorded_state(self, job: str) -> str:
        """The controller forgets a job after minutes, and not every cluster keeps accounts."""
        shown = slurm_command(["scontrol", "show", "job", job], self._env).text
        if state := re.search(r"\bJobState=(\w+)", shown):
            return state[1]
        command = ["sacct", "-j", job, "-X", "--noheader", "--parsable2", "--format=State"]
        state = re.search(r"[A-Z_]{6,}", slurm_command(command, self._env).text)
        return state[0] if state else ""
