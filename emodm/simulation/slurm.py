"""Running each design's worker as a SLURM job, through submitit."""

import math
import shutil
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path
from threading import Event, Lock

from submitit import SlurmExecutor
from submitit.core.utils import FailedJobError

from emodm.errors import EmodmError
from emodm.simulation.spec import SimulatorSpec
from emodm.simulation.worker import read_result, supervise

QUEUE_SECONDS = 20
"""The queue is listed this rarely, for all jobs at once. It only reveals jobs that were lost."""

SPARE_MINUTES = 5
"""Added to a job's time limit, so that the simulator's own timeout comes first."""


class SlurmLauncher:
    """`options` are sbatch's long options, such as {"partition": "short", "mem": "8G"}."""

    def __init__(self, simulator: SimulatorSpec, options: Mapping[str, object]) -> None:
        if shutil.which("sbatch") is None:
            raise EmodmError("`sbatch` is not on the PATH; run this on a cluster's login node")
        if simulator.timeout is None and "time" not in options:
            raise EmodmError(
                "a SLURM job needs a time limit: set simulator.timeout in the problem file, "
                "or pass `--sbatch time=2:00:00`"
            )
        seconds = (simulator.timeout or 0) * (simulator.retries + 1)
        self._minutes = math.ceil(seconds / 60) + SPARE_MINUTES
        self._options = dict(options)
        self._lock = Lock()
        self._listed_at = -math.inf
        self._queued: set[str] | None = None

    def __call__(self, folder: Path, cancelled: Event) -> None:
        executor = SlurmExecutor(folder / "slurm")
        executor.update_parameters(
            job_name="emodm",
            time=self._minutes,
            wckey=None,
            use_srun=False,
            stderr_to_stdout=True,
            additional_parameters=self._options,
        )
        try:
            job = executor.submit(supervise, folder)
        except FailedJobError as error:
            raise EmodmError(f"SLURM refused the job: {str(error).strip()}") from None
        submitted = time.monotonic()
        while not read_result(folder) and not self._has_left(job.job_id, submitted):
            if cancelled.wait(0.5):
                job.cancel(check=False)
                return

    def _has_left(self, job: str, submitted: float) -> bool:
        """submitit asks `sacct`, which knows nothing on a cluster that keeps no accounts."""
        with self._lock:
            if time.monotonic() > self._listed_at + QUEUE_SECONDS:
                self._listed_at = time.monotonic()
                command = ["squeue", "--me", "--all", "--noheader", "--format=%i"]
                listing = subprocess.run(command, capture_output=True, text=True, check=False)
                self._queued = None if listing.returncode else set(listing.stdout.split())
            if self._queued is None or self._listed_at < submitted:
                return False
            return job not in self._queued
