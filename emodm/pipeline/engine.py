"""All that the workflow needs of Snakemake beyond its documented directives.

Each look or change is made so that, if Snakemake's internals differ, the run is slower and whole.
"""

from contextlib import suppress
from operator import attrgetter
from typing import Any

DEFAULT_RATE = 100, 1
"""Snakemake's own limit of jobs in so many seconds, where no flag or profile gives one."""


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

    def _read(self, path: str, otherwise: object) -> Any:
        try:
            return attrgetter(path)(self._workflow)
        except AttributeError:
            return otherwise


class _StaysEmpty(set[str]):
    def update(self, *_: object) -> None:
        pass
