"""What the Snakefile asks of the package: jobs by name, resources, and the start of a run."""

import os
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from emodm.errors import EmodmError
from emodm.pipeline import publish
from emodm.pipeline.cluster import lacks_gpus
from emodm.pipeline.config import load_config
from emodm.pipeline.costs import cost, disk_notice
from emodm.pipeline.engine import DueJob, Engine
from emodm.pipeline.external import read_front
from emodm.pipeline.jobs import AttentionJob, EvaluateJob, GenerateJob, Job, with_seeds
from emodm.pipeline.launch import SILENT
from emodm.pipeline.logs import failures
from emodm.pipeline.plan import Plan
from emodm.pipeline.preloader import start_preloader
from emodm.pipeline.progress import Progress, Task
from emodm.pipeline.salvage import report_the_rest
from emodm.samplers.budget import warn_of_blind_batch
from emodm.space.codec import Codec

CUDA_VERSION = "12.9"
"""That of envs/gpu.yaml. A login node has no driver, and conda must be told to assume one."""

LARGE_PROMPT = 5e7
"""Values from which a prompt has enough files, each a dask task, to keep two threads busy."""


class Session:
    """One invocation of Snakemake. A bad config ends it here, before any job, with one message."""

    def __init__(self, workflow: Any) -> None:
        self._engine = Engine(workflow)
        self._progress: Progress | None = None
        try:
            self.config, source = load_config(workflow.configfiles, workflow.config_settings.config)
            self.plan = Plan(self.config, source)
            if self._engine.is_main:
                self._read_external_fronts()
        except EmodmError as error:
            sys.exit(f"error: {error}")
        os.environ.setdefault("CONDA_OVERRIDE_CUDA", CUDA_VERSION)
        if self._engine.is_main:
            print(disk_notice(self.plan), file=sys.stderr)
            guided = (j for j in self.plan.jobs.values() if isinstance(j, GenerateJob) and j.guided)
            for budget, batch in sorted({(job.evaluations, job.batch) for job in guided}):
                warn_of_blind_batch(budget, batch)
            self.announce_report()

    def inputs(self, wildcards: Any) -> tuple[str, ...]:
        self._engine.protect_group()
        return self._job(wildcards).inputs

    def job_json(self, wildcards: Any) -> str:
        return self._job(wildcards).model_dump_json()

    def attention_threads(self, wildcards: Any) -> int:
        job = self._job(wildcards)
        return 2 if isinstance(job, AttentionJob) and job.prompt.values > LARGE_PROMPT else 1

    def unpublished(self, wildcards: Any) -> tuple[str, ...]:
        """The hashed results to publish. Their dates cannot tell if that is due; a notice does."""
        self._engine.plan_quickly()
        report = self.plan.report
        return report.ranking, report.path, *publish.notice_if_outdated(report)

    def group(self, name: str, device: str) -> str | None:
        """A job with a GPU is submitted alone: a group would ask for several, and use the first."""
        return name if device == "cpu" else None

    def resources(self, device: str = "cpu") -> dict[str, object]:
        """Memory and minutes from the job's size, doubled at each retry, and where to send it."""
        slurm = self.config.slurm
        partition = slurm.partition if device == "cpu" else slurm.gpu_partition or slurm.partition
        optional = {"slurm_partition": partition, "slurm_account": slurm.account}

        def gpu(wildcards: Any) -> int:
            """SLURM refuses a job that asks for what its partition does not have."""
            return int(not (device == "auto" and self._engine.on_cluster and lacks_gpus(partition)))

        def mem_mb(wildcards: Any, attempt: int) -> int:
            return cost(self._job(wildcards)).megabytes << (attempt - 1)

        def runtime(wildcards: Any, attempt: int) -> int:
            return cost(self._job(wildcards)).minutes << (attempt - 1)

        sized = {"mem_mb": mem_mb, "runtime": runtime} | ({} if device == "cpu" else {"gpu": gpu})
        return sized | {key: value for key, value in optional.items() if value}

    def environment(self, device: str = "cpu") -> str | Callable[[Any], str]:
        """The conda environment. With `auto`, the GPU's on a cluster or beside a GPU driver."""

        def by_machine(wildcards: Any) -> str:
            gpu = self._engine.on_cluster or shutil.which("nvidia-smi")
            return str(self.environment("cuda" if gpu else "cpu"))

        if device == "auto":
            return by_machine
        return f"../envs/{'gpu' if device == 'cuda' else 'cpu'}.yaml"

    def start(self) -> None:
        """Take the results folder, and clear it of what is outdated or was left half written."""
        self._lock = FileLock(publish.RESULTS / ".lock", blocking=False)
        try:
            self._lock.acquire()
        except Timeout:
            sys.exit(f"error: another pipeline is running in {Path.cwd()}; wait for it, or stop it")
        publish.withdraw(self.plan.report)
        publish.remove_abandoned_drafts(publish.RESULTS)
        self._started, self._interrupted = time.time(), False
        for number in (signal.SIGINT, signal.SIGTERM):
            if callable(handler := signal.getsignal(number)):
                with suppress(ValueError):  # outside the main thread
                    signal.signal(number, partial(self._interrupt, handler))
        self._engine.lift_default_rate()
        if self.config.preload and self._engine.runs_jobs_in_own_python:
            self._preloader = start_preloader()
        if self._engine.is_brief and (due := self._engine.due_jobs()):
            tasks = {number: self._task(job) for number, job in due.items()}
            shown = partial(Progress, tasks, on_cluster=self._engine.on_cluster)
            self._progress = self._engine.divert_console(shown)
            if self._progress and not self._engine.on_cluster:
                os.environ[SILENT] = "1"

    def announce_success(self) -> None:
        if self._progress:
            self._progress.close()
        self.announce_report()

    def announce_report(self) -> None:
        """Print the report's path, if it is that of the current config."""
        if not publish.outdated(self.plan.report):
            print(f"The report is {(publish.RESULTS / 'report.html').resolve()}", file=sys.stderr)

    def announce_failures(self) -> None:
        """Repeat the causes, which other jobs have scrolled out of sight, and report the rest."""
        if self._progress:
            self._progress.close()
        print(failures(publish.RESULTS / "logs", self._started, self.plan.title), file=sys.stderr)
        if not self._interrupted and (outcome := report_the_rest(self.plan)):
            print(outcome, file=sys.stderr)

    def _interrupt(self, handler: Callable[..., object], number: int, frame: object) -> None:
        """Someone who stops the pipeline does not want to wait for a report."""
        self._interrupted = True
        if self._progress:
            self._progress.stopping = True
        if number == signal.SIGINT:
            handler(number, frame)
        else:  # Snakemake's handler takes a lock, which the interrupted thread may be holding.
            threading.Thread(target=handler, args=(number, frame), daemon=True).start()

    def _read_external_fronts(self) -> None:
        """A file that cannot be read is refused now, and not after all the other runs."""
        for job in self.plan.jobs.values():
            if isinstance(job, EvaluateJob) and any(entry.external for entry in job.entries):
                codec = Codec.of(job.problem.build())
                for entry in job.entries:
                    for path in filter(None, entry.runs if entry.external else ()):
                        read_front(path, codec, None)

    def _task(self, due: DueJob) -> Task:
        name, seed = due.wildcards.get("name", due.rule), due.wildcards.get("seed")
        title = with_seeds(self.plan.title(name), [seed] if seed else [])
        seconds = cost(self.plan.jobs[name]).seconds if name in self.plan.jobs else 0
        return Task(title, due.rule, seconds, due.outputs, Path(due.logs[0]) if due.logs else None)

    def _job(self, wildcards: Any) -> Job:
        if wildcards.name not in self.plan.jobs:
            raise EmodmError(
                f"the config has no job {wildcards.name}; was it, or emodm, edited during a run?"
            )
        return self.plan.jobs[wildcards.name]
