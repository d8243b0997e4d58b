"""All that the workflow needs of Snakemake beyond its documented directives.

Each look or change is made so that, if Snakemake's internals differ, the run is slower and whole.
"""

import gc
import logging
from collections.abc import Callable
from contextlib import suppress
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

DEFAULT_RATE = 100, 1
"""Snakemake's own limit of jobs in so many seconds, where no flag or profile gives one."""

YOUNG_OBJECTS = 100_000
"""New objects between Python's searches for garbage, of which the graph of jobs makes little."""

BRIEF = {"rules", "host"}
"""What `emodm pipeline` gives to `--quiet`."""

H = TypeVar("H", bound=logging.Handler)


class DueJob(NamedTuple):
    rule: str
    wildcards: dict[str, str]
    outputs: tuple[str, ...]
    logs: tuple[str, ...]


class Engine:
    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow

    @property
    def is_main(self) -> bool:
        """Whether this is the process that the user started, and no cluster job."""
        return bool(self._read("is_main_process", True))

    @property
    def on_cluster(self) -> bool:
        return bool(self._read("non_local_exec", False) or self._read("remote_exec", False))

    @property
    def runs_jobs_in_own_python(self) -> bool:
        deployed = self._read("deployment_settings.deployment_method", True)
        return bool(self._read("local_exec", False)) and not deployed

    def lift_default_rate(self) -> None:
        """With a rate limit, each finished job leaves a timer that reruns the scheduler every
        second for good. After a few hundred jobs that takes a core, and no flag turns it off."""
        rate = [self._read(f"scheduler.job_rate_limiter.{n}", 0) for n in ("max_jobs", "timespan")]
        if self._read("local_exec", False) and tuple(rate) == DEFAULT_RATE:
            with suppress(AttributeError):
                self._workflow.scheduler.job_rate_limiter = None

    def protect_group(self) -> None:
        """Inside a cluster job, keep one failure from costing the rest of its group.

        No option reaches that process. It would stop at the failure, and on a retry it would
        delete and redo the jobs that had finished.
        """
        if not self._read("remote_exec", False):
            return
        with suppress(AttributeError):
            self._workflow.execution_settings.keep_going = True
        if self._read("attempt", 1) != 1 and type(self._read("dag.forcefiles", None)) is set:
            with suppress(AttributeError):
                self._workflow.dag.forcefiles = _StaysEmpty()

    @property
    def is_brief(self) -> bool:
        """Whether the user asked for progress without each job's details, as `emodm` does."""
        quiet = set(map(str, self._read("output_settings.quiet", None) or ()))
        return quiet == BRIEF and not self._read("output_settings.verbose", False)

    def plan_quickly(self) -> None:
        """Spare the work that changes nothing. Call it while the graph of jobs is being built.

        Snakemake reads a rule's script once for every job, to see that it is there. A brief dry
        run only counts jobs, yet would group them, find their environments and schedule each.
        """
        gc.set_threshold(YOUNG_OBJECTS)
        with suppress(AttributeError, TypeError):
            checks = self._workflow.dag.dag_processors
            checks[:] = [check for check in checks if type(check).__name__ != "ScriptProcessor"]
        if self._read("dryrun", False) and self.is_brief:
            with suppress(AttributeError, TypeError):
                settings = self._workflow.output_settings
                kind = type(next(iter(settings.quiet)))
                settings.quiet = {kind.RULES, kind.PROGRESS}  # Its cue to stop after the counts.
                for rule in self._workflow.rules:
                    rule.group = None
                    if not self._workflow.deployment_settings.deployment_method:
                        rule.conda_env = None

    def due_jobs(self) -> dict[int, DueJob]:
        """The jobs that this run will start, by their numbers in Snakemake's log."""
        try:
            return {
                job.jobid: DueJob(
                    job.rule.name,
                    dict(job.wildcards_dict),
                    tuple(map(str, job.output)),
                    tuple(map(str, job.log)),
                )
                for job in self._workflow.dag.needrun_jobs()
            }
        except AttributeError:
            return {}

    def divert_console(self, to: Callable[[logging.Handler], H]) -> H | None:
        """Put a handler in the console's place, and give the log file all that is left out."""
        logger = logging.getLogger("snakemake.logging")
        handlers = {handler.name: handler for handler in logger.handlers}
        if (console := handlers.get("DefaultStreamHandler")) is None:
            return None
        logger.addHandler(diverted := to(console))
        logger.removeHandler(console)
        with suppress(KeyError, AttributeError):
            for each in handlers["DefaultLogFileHandler"].filters:
                each.quiet = set()  # type: ignore[union-attr]
        self._keep_reasons()
        return diverted

    def _keep_reasons(self) -> None:
        """The record of a failed group lacks the cluster's reason, such as OUT_OF_MEMORY."""

        def with_reason(job_info: object, msg: str | None = None, **others: object) -> None:
            show(job_info, msg, **({"reason": msg} if msg else {}), **others)

        if self.on_cluster and (show := self._read("scheduler._executor.print_job_error", None)):
            with suppress(AttributeError):
                self._workflow.scheduler._executor.print_job_error = with_reason

    def _read(self, path: str, otherwise: object) -> Any:
        try:
            return attrgetter(path)(self._workflow)
        except AttributeError:
            return otherwise


class _StaysEmpty(set[str]):
    def update(self, *_: object) -> None:
        pass
