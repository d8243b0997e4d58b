"""One line of progress, in place of Snakemake's lines about each job.

On a terminal it is a bar. Elsewhere, such as in a batch job's log, it is printed now and then.
"""

import logging
import os
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from emodm.pipeline.forecast import Forecast
from emodm.pipeline.logs import LISTED_CAUSES, note_failure, noted_failure

LINES, SILENT_SECONDS = 10, 600
"""Without a terminal, a line comes with each tenth of the jobs, and at least this often."""

NO_CAUSE = "it logged no cause; was it killed, or out of memory?"


@dataclass(frozen=True)
class Task:
    """A job of Snakemake's. `seconds` is a rough estimate."""

    title: str
    rule: str
    seconds: float
    outputs: tuple[str, ...]
    log: Path | None


class Progress(logging.Handler):
    """Takes the records meant for `console`, and passes on those that are about no single job."""

    def __init__(
        self, tasks: Mapping[int, Task], console: logging.Handler, *, on_cluster: bool
    ) -> None:
        super().__init__()
        self.stopping = False
        """Once the user stops the run, Snakemake's remarks pass and a killed job is no failure."""
        self._tasks, self._console, self._began = tasks, console, time.monotonic()
        estimates = {job: (task.rule, task.seconds) for job, task in tasks.items()}
        self._forecast = Forecast(estimates, self._began)
        self._done, self._failed, self._causes = set[int](), set[int](), set[str]()
        self._group_reasons: dict[int, str] = {}
        self._verb = "submitted" if on_cluster else "running"
        self._printed = 0, self._began
        form = "{percentage:3.0f}%|{bar:10}| {desc}"
        self._bar = tqdm(total=len(tasks), bar_format=form, dynamic_ncols=True, disable=None)
        self._over = threading.Event()
        threading.Thread(target=self._tick, daemon=True).start()

    def emit(self, record: logging.LogRecord) -> None:
        fields, now = vars(record), time.monotonic()
        event, job = str(fields.get("event")), fields.get("jobid", fields.get("job_id", -1))
        if self._over.is_set():
            self._console.handle(record)
        elif event == "group_error":
            for member in fields.get("job_error_info", ()):
                self._group_reasons[member["jobid"]] = fields.get("reason", "")
        elif job in self._tasks:
            if event == "job_info" and job not in self._done:
                self._failed.discard(job)
                self._forecast.start(job, now)
            elif event == "job_finished":
                self._finish(job, now)
            elif event == "job_error" and job in self._forecast.running:
                self._end_in_error(job, fields.get("rule_msg") or self._group_reasons.get(job), now)
        # A script's exit status says less than its log, which is shown.
        elif "CalledProcessError" not in record.getMessage() and (
            record.levelno > logging.INFO or self.stopping
        ):
            with tqdm.external_write_mode(sys.stderr):
                self._console.handle(record)

    def close(self) -> None:
        """Leave the final count on the screen."""
        if not self._over.is_set():
            self.acquire()
            self._over.set()
            self.release()
            with suppress(OSError):
                self._print(f"{self._count()} in {duration(time.monotonic() - self._began)}")
                self._bar.close()
        super().close()

    def _finish(self, job: int, now: float) -> None:
        self._done.add(job)
        self._forecast.finish(job, now)

    def _end_in_error(self, job: int, reason: str | None, now: float) -> None:
        """Every job of a group is blamed for one. Only a killed job has logged no cause itself."""
        task = self._tasks[job]
        if task.outputs and all(map(os.path.exists, task.outputs)):
            self._finish(job, now)
            return
        del self._forecast.running[job]
        if self.stopping:
            return
        self._failed.add(job)
        if not (why := task.log and noted_failure(task.log)):
            why = " ".join((reason or NO_CAUSE).split())
            if task.log:
                note_failure(task.log, why)
        if why not in self._causes and len(self._causes) < LISTED_CAUSES:
            self._causes.add(why)
            tqdm.write(f"failed: {task.title}: {why}", sys.stderr)

    def _tick(self) -> None:
        while not self._over.wait(0.5):
            self.acquire()
            try:
                self._show(time.monotonic())
            finally:
                self.release()

    def _show(self, now: float) -> None:
        tenths = LINES * len(self._done) // len(self._tasks)
        due = self._printed[0] < tenths < LINES or now - self._printed[1] > SILENT_SECONDS
        if self._over.is_set() or (self._bar.disable and not due):
            return
        self._printed, line = (tenths, now), self._count()
        if (left := self._forecast.seconds_left(now) or 0) >= 1:  # Else it is unknown or overdue.
            line += f", {duration(left)} left"
        if running := [self._tasks[job].title for job in self._forecast.running]:
            line += f"; {len(running)} {self._verb}: {'; '.join(running[:2])}"
        self._print(line)

    def _print(self, line: str) -> None:
        if self._bar.disable:
            print(line, file=sys.stderr)
        else:
            self._bar.n = len(self._done)
            self._bar.set_description_str(line)

    def _count(self) -> str:
        failed = f", {len(self._failed)} failed" if self._failed else ""
        return f"{len(self._done)}/{len(self._tasks)} jobs{failed}"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
