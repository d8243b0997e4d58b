"""Running designs several at a time, and stopping if the simulator itself stops working."""

import logging
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from threading import Event
from typing import NamedTuple

import numpy as np

from emodm.runs.failures import failed_values
from emodm.simulation.launching import FunctionLauncher
from emodm.simulation.outage import SUSPICIOUS_FAILURES, Outage, Span, Watch
from emodm.simulation.result import Result
from emodm.simulation.simulator import Design, Simulator

logger = logging.getLogger(__name__)

KNOWN_GOOD = 20
"""A check runs the quickest of so many recent successes."""


class Task(NamedTuple):
    number: int
    design: Design
    check: bool = False


Supply = Callable[[int], Iterable[Task]]
"""Given how many tasks are unfinished, it gives more. Those beyond the free slots queue up."""


def in_turn(tasks: Iterable[Task], jobs: int) -> Supply:
    waiting = iter(tasks)
    return lambda unfinished: islice(waiting, max(0, jobs - unfinished))


class Slots:
    """`good` holds earlier successes. Without one, `patience` failures in a row end the run."""

    def __init__(
        self,
        simulator: Simulator,
        jobs: int,
        good: Iterable[tuple[Design, Result]] = (),
        patience: int = SUSPICIOUS_FAILURES,
    ) -> None:
        self.simulator, self.jobs = simulator, jobs
        self.good = deque(good, maxlen=KNOWN_GOOD)
        self._watch: Watch[int] = Watch(SUSPICIOUS_FAILURES if self.good else patience)
        self._held: dict[int, tuple[Task, Result]] = {}
        self._repeated: set[int] = set()
        self._running: dict[Future[tuple[Result, Span]], Task] = {}
        self._postponed: list[Task] = []
        self._last_failure, self._checks = (0, ""), 0

    def run(self, supply: Supply) -> Generator[tuple[int, Result], None, None]:
        """Yield each result once it counts. An error lets the running designs finish first.

        Closing the iterator ends the evaluations that are under way.
        """
        cancelled, pool, error = Event(), ThreadPoolExecutor(self.jobs), None
        try:
            while True:
                try:
                    if error or self._watch.suspicious:
                        self._postpone_queued()
                    for task in () if error else self._next_tasks(supply):
                        self._running[self._start(task, pool, cancelled)] = task
                    if not self._running:
                        break
                    done = wait(self._running, return_when=FIRST_COMPLETED).done
                    for future in [future for future in self._running if future in done]:
                        yield from self._settle(self._running.pop(future), *future.result())
                except Exception as raised:
                    if self._running and not error:
                        logger.warning("Stopping once the running designs end: %s", raised)
                    error = error or raised
            if error:
                raise error
            if self._watch.suspicious:
                raise self._outage()
            # Nothing has worked yet, but these are too few to condemn the simulator.
            yield from self._released(list(self._held))
        finally:
            cancelled.set()
            pool.shutdown(cancel_futures=True)
            self._forget_failures()

    def _next_tasks(self, supply: Supply) -> Iterator[Task]:
        if not self._watch.suspicious:
            postponed, self._postponed = self._postponed, []
            yield from postponed
            yield from supply(len(self._running))
        due = self._watch.suspicious or (self._held and not self._running)
        checking = any(task.check for task in self._running.values())
        if due and self.good and not (checking or self._watch.down):
            yield Task(self.simulator.unused_number(), self._known_good(), check=True)

    def _start(
        self, task: Task, pool: ThreadPoolExecutor, cancelled: Event
    ) -> Future[tuple[Result, Span]]:
        def timed() -> tuple[Result, Span]:
            start = time.monotonic()
            result = self.simulator.evaluate(task.number, task.design, cancelled)
            return result, Span(start, time.monotonic())

        if self.jobs > 1 or not isinstance(self.simulator.launch, FunctionLauncher):
            return pool.submit(timed)
        # In the caller's thread, Ctrl-C reaches the function, and it need not be thread-safe.
        future: Future[tuple[Result, Span]] = Future()
        future.set_result(timed())
        return future

    def _postpone_queued(self) -> None:
        for future, task in list(self._running.items()):
            if not task.check and future.cancel():
                self._postponed.append(self._running.pop(future))

    def _settle(self, task: Task, result: Result, span: Span) -> Iterator[tuple[int, Result]]:
        worked = not result.failure and self._sound([*(r for _, r in self.good), result])[-1]
        if not worked:
            self._last_failure = task.number, result.failure or "an output is a failure code"
        if task.check:
            self._checks += not worked
            yield from self._released(self._watch.checked(worked, span))
        elif worked:
            self.good.append((task.design, result))
            yield task.number, result
            yield from self._released(self._watch.succeeded(span))
        else:
            self._held[task.number] = task, result
            self._watch.failed(task.number, span)

    def _released(self, numbers: list[int]) -> Iterator[tuple[int, Result]]:
        """If a check failed first, an outage has passed, and its designs get one more run."""
        for number in numbers:
            task, result = self._held.pop(number)
            if self._checks and number not in self._repeated:
                self._repeated.add(number)
                self.simulator.forget(number)
                self._postponed.append(task)
            else:
                yield number, result
        if not self._watch.suspicious:
            self._checks = 0

    @staticmethod
    def _sound(results: list[Result]) -> list[bool]:
        """Which hold no code such as 1e30, with which a simulator may report an outage too."""
        return [not row.any() for row in failed_values(np.array([r.values for r in results]))]

    def _known_good(self) -> Design:
        """The quickest one, or the next quickest for each check that has failed."""
        sound = self._sound([result for _, result in self.good])
        ranked = sorted(
            [pair for pair, usable in zip(self.good, sound, strict=True) if usable] or self.good,
            key=lambda pair: np.inf if pair[1].seconds is None else pair[1].seconds,
        )
        return ranked[self._checks % len(ranked)][0]

    def _outage(self) -> Outage:
        number, failure = self._last_failure
        cause = self.simulator.explain(number, failure)
        if self.good:
            return Outage(f"the simulator is down, as even known good designs fail: {cause}")
        return Outage(f"no design has succeeded yet; design {number}: {cause}")

    def _forget_failures(self) -> None:
        """Those that nothing vouched for may be due to whatever ended the run."""
        for future, task in self._running.items():
            if not (future.cancelled() or future.exception()) and future.result()[0].failure:
                self.simulator.forget(task.number)
        for number in self._held:
            self.simulator.forget(number)
        self._running, self._postponed, self._held, self._watch.held = {}, [], {}, {}
