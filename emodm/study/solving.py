"""Spending a study's budget on its simulator."""

import logging
from contextlib import closing

from tqdm.auto import tqdm

from emodm.errors import EmodmError
from emodm.simulation.layout import RESULT
from emodm.simulation.simulator import HOPELESS_FAILURES, Launcher, Simulator
from emodm.study.journal import EVALUATIONS, Journal

logger = logging.getLogger(__name__)


def solve(journal: Journal, launch: Launcher, jobs: int, retry_failed: bool, device: str) -> None:
    """Finish the designs that are pending, then propose and evaluate batches to the budget."""
    simulator = Simulator(journal.spec, journal.source, journal.path / EVALUATIONS, launch)
    if retry_failed and journal.failures:
        _reopen_failures(journal, simulator, restart=False)
    done = journal.evaluated
    with tqdm(total=journal.budget, initial=done, unit="eval", disable=None) as bar:
        while not _hopeless(journal) and (ids := journal.pending or _next_batch(journal, device)):
            designs = zip(ids, journal.designs(ids), strict=True)
            with closing(simulator.run(designs, jobs, lambda: _hopeless(journal))) as results:
                for number, result in results:
                    journal.record({number: result})
                    bar.set_postfix(failed=len(journal.failures), refresh=False)
                    bar.update()
            if bar.disable:
                counts = journal.evaluated, journal.budget, len(journal.failures)
                logger.info("%d of %d evaluated, %d failed.", *counts)
    if (failures := journal.failures) and len(failures) == len(journal.results):
        cause = simulator.explain(*next(iter(failures.items())))
        _reopen_failures(journal, simulator, restart=True)
        raise EmodmError(
            f"the first {len(failures)} designs all failed; design {min(failures)}: {cause}\n"
            "Mend the simulator and run the same command again. These designs are then tried "
            "afresh, so they have cost none of the budget."
        )


def _hopeless(journal: Journal) -> bool:
    """Each restart goes further, in case the simulator is sound and those designs are not."""
    enough = len(journal.results) >= HOPELESS_FAILURES * (journal.restarts + 1)
    return enough and all(result.failure for result in journal.results.values())


def _next_batch(journal: Journal, device: str) -> list[int]:
    if not journal.left:
        return []
    from emodm.study.proposing import propose

    if not (ids := propose(journal, journal.batch_size, device)):
        logger.info("Every possible design has been evaluated.")
    return ids


def _reopen_failures(journal: Journal, simulator: Simulator, *, restart: bool) -> None:
    for number in journal.failures:
        (simulator.folder(number) / RESULT).unlink(missing_ok=True)
    journal.reopen(list(journal.failures), restart=restart)
