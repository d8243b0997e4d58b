"""The files that the features work on, all in the current folder.

Libraries are imported where they are used, so that each counts only in its own step's memory.
"""

from __future__ import annotations

import inspect
import json
import pkgutil
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import emodm
from emodm.arrays import Array

if TYPE_CHECKING:
    from emodm.pipeline.jobs import ReportJob

BATCH = 100

RULE_ARGUMENTS: dict[str, dict[str, object]] = {
    "attention": {"threads": 1, "scheduler": None},
    "train": {"threads": 1, "device": "cpu"},
    "own_runs": {"device": "cpu"},
    "generate": {"device": "cpu"},
}


def zdt1(design: Any) -> dict[str, float]:
    first, *rest = design["x"]
    distance = 1 + 9 * sum(rest) / len(rest)
    return {"a": first, "b": distance - (first * distance) ** 0.5}


@dataclass(frozen=True)
class Experiment:
    """One experiment of the pipeline, whose rules can be run one at a time without Snakemake."""

    fields: dict[str, Any]
    seeds: int = 1

    @property
    def config(self) -> dict[str, Any]:
        return {"seeds": self.seeds, "experiments": [{"name": "speed", **self.fields}]}

    def save(self, name: str) -> None:
        Path(name).write_text(json.dumps(self.config))

    def jobs(self, rule: str) -> list[Any]:
        from emodm.pipeline.config import Config
        from emodm.pipeline.plan import Plan
        from emodm.pipeline.stages import STAGES

        plan = Plan(Config.model_validate(self.config))
        return [job for job in plan.jobs.values() if type(job) is STAGES[rule].job]

    def paths(self, rule: str) -> list[str]:
        return [job.path for job in self.jobs(rule)]

    def run(self, rule: str) -> None:
        from emodm.pipeline.stages import STAGES

        function = pkgutil.resolve_name(STAGES[rule].function)
        seeded = rule in ("generate", "baselines")
        for job in self.jobs(rule):
            for seed in [{"seed": seed} for seed in range(self.seeds)] if seeded else [{}]:
                function(job, **RULE_ARGUMENTS.get(rule, {}), **seed)

    def provide(self, *rules: str) -> None:
        """Run those of the rules whose output no earlier feature has left."""
        for rule in rules:
            if not all(Path(path).exists() for path in self.paths(rule)):
                self.run(rule)


def write_problem(d: int, evaluations: int) -> None:
    """ZDT1 as a problem file with a simulator."""
    Path("simulator.py").write_text(f"from typing import Any\n{inspect.getsource(zdt1)}")
    Path("zdt1.yaml").write_text(
        f"variables: {{x: {{size: {d}, range: [0, 1]}}}}\n"
        "objectives: {a: {goal: minimize}, b: {goal: minimize}}\n"
        "simulator: {python: 'simulator:zdt1'}\n"
        f"budget: {{evaluations: {evaluations}}}\n"
    )


def write_study(d: int, designs: int, waiting: tuple[str, ...] = ()) -> None:
    """Random designs on ZDT1. The results of one more batch wait in each of the named files."""
    from emodm.simulation.result import Result
    from emodm.study.journal import Journal
    from emodm.tables import write_table

    write_problem(d, 2 * designs)
    shutil.rmtree("study", ignore_errors=True)
    study, rng = emodm.Study("study", "zdt1.yaml"), np.random.default_rng(0)
    evaluate = emodm.get_problem("zdt1", d).evaluate
    with Journal.writing(study.path) as journal:
        while len(journal) < designs:
            X = rng.random((BATCH, d))
            ids = journal.propose(X, np.zeros(BATCH, dtype=bool), {})
            if len(journal) <= designs - BATCH * len(waiting):
                journal.record(dict(zip(ids, map(Result, evaluate(X).tolist()), strict=True)))
    pending = study.pending()
    for i, name in enumerate(waiting):
        batch = pending[i * BATCH : (i + 1) * BATCH]
        a, b = evaluate(batch.to_numpy()).T
        write_table(batch.assign(a=a, b=b), name)


def write_evaluations(d: int, rows: int) -> None:
    """Random designs on ZDT1 with their results, as CSV and as XLSX."""
    import pandas as pd

    from emodm.tables import write_table

    write_problem(d, rows)
    X = np.random.default_rng(0).random((rows, d))
    values = np.hstack([X, emodm.get_problem("zdt1", d).evaluate(X)])
    table = pd.DataFrame(values, columns=[*(f"x_{i}" for i in range(d)), "a", "b"])
    for name in ("evaluations.csv", "evaluations.xlsx"):
        write_table(table, name)


def write_other_formats() -> None:
    """The same evaluations as Optuna and Dakota save them."""
    import pandas as pd

    table = pd.read_csv("evaluations.csv")
    trials = table.add_prefix("params_").rename(columns={"params_a": "values_0"})
    trials = trials.rename(columns={"params_b": "values_1"}).assign(state="COMPLETE")
    trials.to_csv("evaluations.optuna.csv", index_label="number")
    table.to_csv("evaluations.dat", sep=" ", index_label="%eval_id")


def write_stacked_scores() -> None:
    """The pipeline's scores as jMetal saves them."""
    import pandas as pd

    names = {"method": "Algorithm", "problem": "Problem", "seed": "ExecutionId"}
    table = pd.read_csv("ranking/scores.csv").rename(columns=names)
    table = table.rename(columns={"igd_plus": "IGD+", "hypervolume": "HV"})
    stacked = table.melt([*names.values()], ["IGD+", "HV"], "IndicatorName", "IndicatorValue")
    stacked.to_csv("jmetal.csv", index=False)


def write_changes(d: int) -> None:
    """For the study of `write_study`: new designs, results to add, and wider problem files."""
    import pandas as pd

    for k in (1, 2):
        X = np.random.default_rng(k).random((BATCH, d))
        table = pd.DataFrame(X, columns=[f"x_{i}" for i in range(d)])
        table.to_csv("new.csv", index=False)
        a, b = emodm.get_problem("zdt1", d).evaluate(X).T
        table.assign(a=a, b=b).to_csv(f"added{k}.csv", index=False)
        wider = Path("zdt1.yaml").read_text().replace("[0, 1]", f"[0, {1 + k}]")
        Path(f"wider{k}.yaml").write_text(wider)


def write_template_problem(d: int) -> None:
    """A simulator that only prints its input deck, in which the outputs stand."""
    np.savetxt("prices.csv", np.random.default_rng(0).random(d), header="eur", comments="")
    Path("deck.txt").write_text("a = {{ x[0] }}\nb = {{ x[1] }}\n{{ x }}\n{{ price }}\n")
    Path("deck.yaml").write_text(
        f"variables: {{x: {{size: {d}, range: [0, 1], given: [price]}}}}\n"
        "conditions: {price: {file: prices.csv, column: eur}}\n"
        "objectives: {a: {goal: minimize}, b: {goal: minimize}}\n"
        "simulator:\n  templates: [deck.txt]\n  command: cat deck.txt\n"
        "  outputs: {a: {after: 'a ='}, b: {after: 'b ='}}\n"
        "budget: {evaluations: 16, batch: 4}\n"
    )


def write_histories(runs: int) -> None:
    """Random designs on members of `portfolio`, as another solver's results."""
    for instance in range(runs):
        problem = emodm.get_problem("portfolio", 60, instance=instance)
        X = np.random.default_rng(instance).uniform(problem.xl, problem.xu, (800, 60))
        emodm.import_run((X, problem.evaluate(X)), problem, f"past/{instance}")


def write_fronts(count: int) -> None:
    Path("fronts").mkdir()
    for seed in range(count):
        np.savetxt(f"fronts/{seed}.csv", sphere(1000) * (1 + seed / count), delimiter=",")


def sphere(n: int, m: int = 3) -> Array:
    points = np.abs(np.random.default_rng(n).normal(size=(n, m)))
    return np.asarray(points / np.linalg.norm(points, axis=1, keepdims=True))


@dataclass(frozen=True)
class Scores:
    """Synthetic scorecards, as the pipeline's evaluate rule leaves them."""

    problems: int
    methods: int
    seeds: int

    @property
    def job(self) -> ReportJob:
        from emodm.pipeline.jobs import ReportJob
        from emodm.ranking.settings import RankingSettings

        return ReportJob(
            path="report",
            ranking="ranking",
            scores=tuple(f"problem{i}.json" for i in range(self.problems)),
            methods={"speed": tuple(f"method{j}" for j in range(self.methods))},
            settings=RankingSettings(),
            attention={},
        )

    def write(self) -> None:
        """Score one real run, and give every problem, method and seed its own noise on that."""
        from emodm.ranking.scorecard import Scorecard, score_problem

        problem, rng = emodm.get_problem("dtlz2", n_obj=3), np.random.default_rng(0)
        run = emodm.evolve(problem, "nsga2", evaluations=5000, keep="summary")
        front, methods = problem.pareto_front(), self.job.methods["speed"]
        card = score_problem("", front, {("speed", method, None): [run] for method in methods})
        for path in map(Path, self.job.scores):
            stored = card.model_copy(update={"problem": path.stem}).model_dump()
            for place, entrant in enumerate(stored["entrants"]):
                (scores,), skill = entrant["record"]["runs"], rng.normal(0.2 * place, 0.3)
                measured = {name: x for name, x in scores.items() if isinstance(x, float)}
                entrant["record"]["runs"] = [
                    scores
                    | {name: x * rng.lognormal(skill, 0.2) for name, x in measured.items()}
                    | {"seed": seed}
                    for seed in range(self.seeds)
                ]
            path.write_text(Scorecard.model_validate(stored).model_dump_json())

    def rank(self) -> None:
        from emodm.pipeline.ranking import rank

        rank(self.job.model_copy(update={"path": self.job.ranking}))

    def report(self) -> None:
        from emodm.pipeline.reporting import report

        report(self.job)
