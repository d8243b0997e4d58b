"""The time that a run of the pipeline still needs."""

from collections import defaultdict
from collections.abc import Mapping

OVERHEAD = 10.0
"""What starting a job costs, on the scale of the estimates, which are some 30 times too long."""


class Forecast:
    """Scales each rule's estimated seconds by how long its finished jobs really took.

    `estimates` gives each job's rule and seconds, by its number. Only their ratios matter.
    """

    def __init__(self, estimates: Mapping[int, tuple[str, float]], now: float) -> None:
        self._jobs = {job: (rule, size + OVERHEAD) for job, (rule, size) in estimates.items()}
        self._began = now
        self.running: dict[int, float] = {}
        """When each running job started."""
        self._waiting: dict[str, float] = defaultdict(float)
        self._done: dict[str, float] = defaultdict(float)
        self._taken: dict[str, float] = defaultdict(float)
        self._seen: set[int] = set()
        for rule, size in self._jobs.values():
            self._waiting[rule] += size

    def start(self, job: int, now: float) -> None:
        if job not in self._seen:  # A job may be tried again.
            rule, size = self._jobs[job]
            self._waiting[rule] -= size
        self._seen.add(job)
        self.running[job] = now

    def finish(self, job: int, now: float) -> None:
        rule, size = self._jobs[job]
        if job in self.running:
            self._done[rule] += size
            self._taken[rule] += now - self.running.pop(job)

    def seconds_left(self, now: float) -> float | None:
        """With as many jobs at a time as so far. None until one has finished."""
        if not (taken := sum(self._taken.values())):
            return None
        usual = taken / sum(self._done.values())
        rates = {rule: self._taken[rule] / done for rule, done in self._done.items()}
        work = sum(size * rates.get(rule, usual) for rule, size in self._waiting.items())
        for job, started in self.running.items():
            rule, size = self._jobs[job]
            work += max(size * rates.get(rule, usual) - (now - started), 0)
            taken += now - started
        return max(work, 0) * (now - self._began) / taken
