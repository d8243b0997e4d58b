"""A study: one problem's evaluations in a folder, asked for and told in any order."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from emodm.arrays import Array
from emodm.errors import EmodmError, require_count
from emodm.runs.formats import is_study
from emodm.runs.fronts import front_rows
from emodm.study.journal import Journal
from emodm.study.opening import create, reconcile
from emodm.study.problem_file import read_problem

if TYPE_CHECKING:
    import pandas as pd

    from emodm.samplers.model import Model
    from emodm.study.history import History
    from emodm.study.picking import Pick, Weights
    from emodm.study.receipt import Receipt
    from emodm.study.status import Status

logger = logging.getLogger(__name__)


class Study:
    """Create the study at `path` from a problem file, or resume the one that is there.

    A model is trained on `history`, or taken from `model`, when the study is created, and never
    changes. `evaluations` sets the budget, in place of the problem file's. `same_simulator` vouches
    that a changed simulator command gives the results that the old one gave.

    The object holds no state of its own: every call reads the folder.
    """

    def __init__(
        self,
        path: str | Path,
        problem: str | Path | None = None,
        *,
        history: History | None = None,
        model: Model | str | Path | None = None,
        evaluations: int | None = None,
        same_simulator: bool = False,
        device: str = "auto",
    ) -> None:
        self.path, self.device = Path(path).expanduser(), device
        if evaluations is not None:
            require_count("evaluations", evaluations)
        if not isinstance(problem, str | Path | None):
            raise EmodmError("a study's problem is the path of a problem file; see `minimize` too")
        source = None if problem is None else Path(problem).expanduser()
        spec = None if source is None else read_problem(source)
        source = source and source.absolute()
        if spec and source and not is_study(self.path):
            create(self.path, spec, source, history or (), model, device)
        elif (history or model) and is_study(self.path):
            learnt = ", ".join(self.journal().history) or "none"
            logger.info("Resuming. A study keeps the history that it began with: %s.", learnt)
        if spec or evaluations or not is_study(self.path):
            reconcile(self.path, spec, source, evaluations, same_simulator)
        self.path = self.path.absolute()

    def journal(self) -> Journal:
        return Journal(self.path)

    def ask(self, n: int | None = None) -> pd.DataFrame:
        """n new designs (by default, a batch), indexed by id. Fewer once the budget runs out."""
        if n is not None:
            require_count("n", n)
        from emodm.study.proposing import propose

        with Journal.writing(self.path) as journal:
            n = min(n or journal.spec.budget.batch, journal.budget - len(journal))
            return _table(journal, propose(journal, n, self.device) if n else [])

    def pending(self) -> pd.DataFrame:
        """The designs that were asked for and have no result yet."""
        journal = self.journal()
        return _table(journal, journal.pending)

    def tell(self, results: pd.DataFrame | str | Path, *, all_edited: bool = False) -> Receipt:
        """Store results by their ids: all of them or, on an error, none. NaN means failed.

        `all_edited` accepts rows that look as if they belonged to other ids or another study.
        """
        from emodm.study.telling import review

        with Journal.writing(self.path) as journal:
            receipt = review(journal, results, all_edited)
            if receipt.results:
                journal.record(receipt.results, receipt.designs)
        if receipt.edited and not isinstance(results, str | Path):
            logger.warning("%s", receipt)
        return receipt

    def solve(
        self,
        jobs: int = 1,
        *,
        slurm: Mapping[str, object] | None = None,
        retry_failed: bool = False,
    ) -> None:
        """Spend the rest of the budget on the simulator, `jobs` designs at a time.

        With `slurm`, a mapping of sbatch's options that may be empty, each design is a job.
        """
        from emodm.simulation.simulator import Launcher, launch_locally
        from emodm.study.solving import solve

        require_count("jobs", jobs)
        with Journal.writing(self.path) as journal:
            launch: Launcher = launch_locally
            if slurm is not None and journal.spec.simulator:
                from emodm.simulation.slurm import SlurmLauncher

                launch = SlurmLauncher(journal.spec.simulator, slurm)
            solve(journal, launch, jobs, retry_failed, self.device)

    def front(self) -> pd.DataFrame:
        """The feasible non-dominated designs with their outputs, best first in the first one."""
        journal = self.journal()
        Y = journal.outputs()
        F, G = journal.spec.minimised(Y)
        rows = front_rows(F, G)
        rows = rows[F[rows, 0].argsort(kind="stable")]
        return _table(journal, (rows + 1).tolist(), Y[rows])

    def evaluations(self) -> pd.DataFrame:
        """Every design that has a result, with its outputs and, under `failure`, any cause."""
        journal = self.journal()
        ids, width = sorted(journal.results), len(journal.spec.outputs)
        Y = np.reshape([journal.results[number].values for number in ids], (-1, width))
        table = _table(journal, ids, Y).copy()
        causes = [journal.results[number].failure for number in ids]
        table.insert(table.shape[1], "failure", causes, allow_duplicates=True)
        return table

    def status(self) -> Status:
        from emodm.study.status import study_status

        return study_status(self.journal())

    def pick(
        self,
        *,
        minimize: str | None = None,
        maximize: str | None = None,
        where: str | Sequence[str] = (),
        topsis: Weights | None = None,
        vikor: Weights | None = None,
    ) -> Pick:
        """The knee, or the best by one goal or by weights, of the designs that meet `where`."""
        from emodm.study.picking import pick

        return pick(
            self.journal(),
            minimize=minimize,
            maximize=maximize,
            where=where,
            topsis=topsis,
            vikor=vikor,
        )

    def __fspath__(self) -> str:
        """A study serves as the path of its folder, and so as another's history."""
        return str(self.path)

    def __repr__(self) -> str:
        return f"Study({str(self.path)!r})"


def _table(journal: Journal, ids: Sequence[int], Y: Array | None = None) -> pd.DataFrame:
    from emodm.study.design_tables import design_table

    outputs = {} if Y is None else dict(zip(journal.spec.outputs, Y.T, strict=True))
    return design_table(journal.spec.codec, ids, journal.designs(ids), outputs)
