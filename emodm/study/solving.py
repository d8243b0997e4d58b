"""Spending a study's budget on its simulator."""

import logging
import math
import time
from collections.abc import Iterator, Mapping
from contextlib import closing
from statistics import fmean

import numpy as np
from tqdm.auto import tqdm

from emodm.errors import EmodmError
from emodm.samplers.budget import default_batch
from emodm.simulation.launching import Function, Launcher, launch_locally
from emodm.simulation.outage import SUSPICIOUS_FAILURES, Outage
from emodm.simulation.result import Result
from emodm.simulation.simulator import Design, Simulator, require_simulator
from emodm.simulation.slots import KNOWN_GOOD, Slots, Supply, Task, in_turn
from emodm.simulation.slurm import SlurmLauncher
from emodm.study.findings import Findings
from emodm.study.folder import EVALUATIONS
from emodm.study.journal import Journal

logger = logging.getLogger(__name__)


def simulator_of(
    journal: Journal, function: Function | None, slurm: Mapping[str, object] | None
) -> Simulator:
    spec, root = journal.spec, journal.path / EVALUATIONS
    if function is not None:
        if not callable(function):
            raise EmodmError(f"solve takes a function of one design, not {function!r}; see `jobs=`")
        if slurm is not None:
            raise EmodmError("a function cannot be sent to SLURM; name it as `simulator.python`")
        return Simulator.of_function(spec, function, root)
    launch: Launcher = launch_locally
    if slurm is not None:
        launch = SlurmLauncher(require_simulator(spec.simulator, journal.source), slurm)
    # Once there are results, an edit gets this far only with `same_simulator`.
    vouched = bool(_successes(journal))
    return Simulator.of_file(spec, journal.source, root, launch, vouched=vouched)


def solve(
    journal: Journal, simulator: Simulator, jobs: int, device: str, *, lockstep: bool, retry: bool
) -> None:
    """Finish the designs that are pending, then propose and evaluate others to the budget."""
    if retry:
        _reopen_failures(journal, simulator, restart=False)
    # Each restart goes further, in case the simulator is sound and those designs are not.
    patience = SUSPICIOUS_FAILURES * (journal.restarts + 1)
    slots, outage = Slots(simulator, jobs, _known_good(journal), patience), None
    if lockstep or jobs == 1:
        supplies = _batches(journal, jobs, device)
    else:
        supplies = iter([Refill(journal, slots, device)])
    try:
        _record_results(journal, slots, supplies)
    except Outage as error:
        outage = error
    if not slots.good and (outage or _own_failures(journal)):
        number, failure = next(iter(_own_failures(journal).items()), (0, ""))
        cause = f"no design has succeeded yet; design {number}: "
        outage = outage or Outage(cause + simulator.explain(number, failure))
        _reopen_failures(journal, simulator, restart=True)
    if outage:
        raise Outage(
            f"{outage}\nMend the simulator and run the same command again. The designs that failed "
            "are then tried afresh, so they have cost none of the budget."
        ) from None


class Refill:
    """A design for each slot as it frees, and spares where proposing would leave slots idle."""

    def __init__(self, journal: Journal, slots: Slots, device: str) -> None:
        self._journal, self._slots, self._device = journal, slots, device
        self._pending = journal.pending
        self._proposing_seconds, self._exhausted = 0.0, False

    def __call__(self, unfinished: int) -> list[Task]:
        journal, jobs = self._journal, self._slots.jobs
        if self._pending:
            ids, self._pending = self._pending, []
            return list(_tasks(journal, ids))
        times = [result.seconds for _, result in self._slots.good if result.seconds]
        freed = jobs * self._proposing_seconds / fmean(times) if times else 0.0
        batch = min(journal.batch_size, default_batch(journal.budget))
        if self._exhausted or not (n := designs_wanted(jobs, unfinished, freed, batch)):
            return []
        start = time.monotonic()
        ids = _propose(journal, n, self._device)
        self._proposing_seconds, self._exhausted = time.monotonic() - start, not ids
        return list(_tasks(journal, ids))


def designs_wanted(jobs: int, unfinished: int, freed: float, batch: int) -> int:
    """How many to propose now, if `freed` slots fall free in the time that a proposal takes.

    A slow simulator gets no spares, so each design is chosen with all that is known. For a quick
    one, spares cover this proposal and the next, up to a batch or half as many again as slots.
    """
    spares = min(round(2 * freed), max(batch - jobs, math.ceil(jobs / 2)))
    wanted = jobs + spares - unfinished
    return wanted if wanted >= max(1, spares // 2) else 0


def _batches(journal: Journal, jobs: int, device: str) -> Iterator[Supply]:
    while ids := journal.pending or _propose(journal, journal.batch_size, device):
        yield in_turn(_tasks(journal, ids), jobs)


def _propose(journal: Journal, n: int, device: str) -> list[int]:
    if not journal.left:
        return []
    from emodm.study.proposing import propose

    if not (ids := propose(journal, n, device)):
        logger.info("Every possible design has been proposed.")
    return ids


def _tasks(journal: Journal, ids: list[int]) -> Iterator[Task]:
    return map(Task, ids, map(journal.simulator_input, journal.designs(ids)))


def _record_results(journal: Journal, slots: Slots, supplies: Iterator[Supply]) -> None:
    done, failures, batch = journal.evaluated, len(_own_failures(journal)), journal.batch_size
    with tqdm(total=journal.budget, initial=done, unit="eval", disable=None) as bar:
        for supply in supplies:
            with closing(slots.run(supply)) as results:
                for number, result in results:
                    journal.record({number: result})
                    done, failures = done + 1, failures + bool(result.failure)
                    bar.set_postfix(failed=failures, refresh=False)
                    bar.update()
                    if bar.disable and (done % batch == 0 or done == journal.budget):
                        logger.info(
                            "%d of %d evaluated, %d failed.", done, journal.budget, failures
                        )


def _successes(journal: Journal) -> set[int]:
    """Those that were added came from another simulator, for all we know."""
    sound = np.flatnonzero(np.isfinite(journal.outputs()).any(axis=1)) + 1
    return {*sound.tolist(), *journal.incomplete} - journal.added


def _known_good(journal: Journal) -> list[tuple[Design, Result]]:
    own = _successes(journal)
    ids = sorted(own - journal.outside.keys() or own)[-KNOWN_GOOD:]
    return [(task.design, journal.results[task.number]) for task in _tasks(journal, ids)]


def _own_failures(journal: Journal) -> dict[int, str]:
    failures = Findings(journal).failures
    return {number: why for number, why in failures.items() if number not in journal.added}


def _reopen_failures(journal: Journal, simulator: Simulator, *, restart: bool) -> None:
    for number in (failures := _own_failures(journal)):
        simulator.forget(number)
    if failures or restart:
        journal.reopen(list(failures), restart=restart)
