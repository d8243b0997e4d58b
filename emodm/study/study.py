"""A study: one problem's evaluations in a folder, asked for and told in any order."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from emodm.errors import require_count
from emodm.runs.formats import is_study
from emodm.study.history import History, sources_of
from emodm.study.journal import Journal
from emodm.study.opening import create, reconcile
from emodm.study.problem_file import ProblemSource, problem_and_file
from emodm.study.revising import require_same_simulator, revised

if TYPE_CHECKING:
    import pandas as pd

    from emodm.samplers.model import Model
    from emodm.simulation.launching import Function
    from emodm.study.adding import Addition
    from emodm.study.amending import Amendment
    from emodm.study.findings import Findings
    from emodm.study.picking import Pick, Weights
    from emodm.study.receipt import Receipt
    from emodm.study.result_tables import Source
    from emodm.study.status import Status
    from emodm.study.tolerances import Tolerances

logger = logging.getLogger(__name__)


class Study:
    """Create the study at `path` from a problem file or a dict, or resume the one that is there.

    A model is trained on `history`, or taken from `model`, when the study is created, and never
    changes. `evaluations` sets the budget, in place of the problem file's. `same_simulator` vouches
    that a changed simulator gives the results that the old one gave.

    The object holds no state of its own: every call reads the folder.
    """

    def __init__(
        self,
        path: str | Path,
        problem: ProblemSource | None = None,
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
        spec, source = (None, None) if problem is None else problem_and_file(problem)
        past = [] if history is None else sources_of(history)
        if spec and source and not is_study(self.path):
            budget = evaluations or spec.budget.evaluations
            create(self.path, spec, source, budget, past, model, device)
        elif (past or model) and is_study(self.path):
            learnt = ", ".join(self.journal().history) or "none"
            logger.info("Resuming. A study keeps the history that it began with: %s.", learnt)
        if spec or evaluations or same_simulator or not is_study(self.path):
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
            return _table(journal, propose(journal, n or journal.batch_size, self.device))

    def pending(self) -> pd.DataFrame:
        """The designs that were asked for and have no result yet."""
        journal = self.journal()
        return _table(journal, journal.pending)

    def tell(self, results: pd.DataFrame | str | Path, *, all_edited: bool = False) -> Receipt:
        """Store results by their ids: all of them or, on an error, none.

        An absent column or an empty cell changes nothing, so outputs may arrive apart. NaN in a
        DataFrame fails a design that has no value there yet.
        `all_edited` accepts rows that look as if they belonged to other ids or another study.
        """
        from emodm.study.telling import review

        with Journal.writing(self.path) as journal:
            receipt = review(journal, results, all_edited)
            if receipt.results or receipt.partial:
                journal.record(
                    receipt.results,
                    receipt.designs,
                    partial=receipt.partial,
                    outside=receipt.outside,
                )
        if (receipt.edited or receipt.kept) and not isinstance(results, str | Path):
            logger.warning("%s", receipt)
        return receipt

    def solve(
        self,
        function: Function | None = None,
        jobs: int = 1,
        *,
        lockstep: bool = False,
        slurm: Mapping[str, object] | None = None,
        retry_failed: bool = False,
    ) -> None:
        """Spend the rest of the budget on the simulator or a `function`, `jobs` designs at a time.

        A free slot gets a new design at once, unless `lockstep` makes it wait for its batch. With
        `slurm`, a mapping of sbatch's options that may be empty, each design is a job.
        """
        from emodm.study.solving import simulator_of, solve

        require_count("jobs", jobs)
        with Journal.writing(self.path) as journal:
            if function is None:
                require_same_simulator(journal)
            simulator = simulator_of(journal, function, slurm)
            solve(journal, simulator, jobs, self.device, lockstep=lockstep, retry=retry_failed)

    def add(self, designs: Source, *, reference: bool = False) -> Addition:
        """Take in designs of this problem: a table, a JSON file, or dicts as the simulator reads.

        Those with results count as the study's own and cost no budget. The others are evaluated
        first. `reference` marks a single design as the one to beat.
        """
        from emodm.study.adding import add, read_rows

        with Journal.writing(self.path) as journal:
            return add(journal, read_rows(journal.spec, journal.known, designs, reference))

    def amend(
        self,
        problem: ProblemSource,
        *,
        was: Mapping[str, Any] | None = None,
        dry_run: bool = False,
        same_simulator: bool = False,
    ) -> Amendment:
        """Change the problem and judge every result anew, or with `dry_run` only say how.

        `was` gives each new variable the value that it had so far, unless it was a condition.
        """
        from emodm.study.amending import amend

        spec, source = problem_and_file(problem)
        with nullcontext(self.journal()) if dry_run else Journal.writing(self.path) as journal:
            setup = revised(journal, spec, source, same_simulator=same_simulator)
            return amend(journal, setup, was or {}, apply=not dry_run)

    def findings(self) -> Findings:
        from emodm.study.findings import Findings

        return Findings(self.journal())

    def front(self) -> pd.DataFrame:
        """The feasible non-dominated designs with their outputs, best first in the first one."""
        found = self.findings()
        found.warn()
        return found.front_table()

    def evaluations(self) -> pd.DataFrame:
        """Every design that has a result, with all its outputs and, under `failure`, any cause."""
        return self.findings().full_table()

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
        id: int | None = None,
        tolerances: Tolerances | None = None,
    ) -> Pick:
        """The knee, or the best by one goal or by weights, of the designs that meet `where`.

        With `tolerances`, such as {"width": 0.1, "cap": "5%"}, it has a predicted `robustness`.
        """
        from emodm.study.picking import Rule, pick

        found = self.findings()
        chosen = pick(found, Rule(minimize, maximize, where, topsis, vikor, id), tolerances)
        found.warn()
        return chosen

    def predict(self, designs: Source) -> pd.DataFrame:
        """For each output, a prediction NAME and a 90% interval from NAME_low to NAME_high."""
        from emodm.study.prediction import predict

        return predict(self.findings(), designs)

    def accuracy(self) -> pd.DataFrame:
        """How well each output is predicted for results that the model has not seen."""
        from emodm.study.prediction import Predictor

        return Predictor(self.findings()).accuracy()

    def sensitivity(self, *, parts: int = 1, first_order: bool = False) -> pd.DataFrame:
        """Variables by outputs: total Sobol indices, or NaN where the model predicts poorly.

        A vector is one row, or is split into `parts`.
        """
        from emodm.study.sensitivity import shares

        return shares(self.findings(), parts, first_order)

    def report(
        self,
        path: str | Path | None = None,
        *,
        id: int | None = None,
        tolerances: Tolerances | None = None,
    ) -> Path:
        """Write one offline page, by default report.html in the study. Its star marks `id`."""
        from emodm.report.study import write_study_report

        target = Path(path or self.path / "report.html").expanduser()
        write_study_report(self.findings(), target, id, tolerances)
        return target

    def __fspath__(self) -> str:
        """A study serves as the path of its folder, and so as another's history."""
        return str(self.path)

    def __repr__(self) -> str:
        return f"Study({str(self.path)!r})"


def _table(journal: Journal, ids: Sequence[int]) -> pd.DataFrame:
    from emodm.study.design_tables import typed_table

    return typed_table(journal.known, ids, journal.designs(ids))
