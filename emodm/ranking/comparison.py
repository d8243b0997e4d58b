"""The whole comparison of an experiment: statistics, and a ranking per problem and overall."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from zlib import crc32

import numpy as np
import pandas as pd

from emodm.arrays import Array
from emodm.ranking.criteria import Criterion
from emodm.ranking.disagreement import OVERALL, disagreement
from emodm.ranking.mcdm import Topsis, Vikor, topsis, topsis_kernel, vikor, vikor_kernel
from emodm.ranking.robustness import Robustness, Rule, resample_means, robustness
from emodm.ranking.samples import Sample, Scores, gather, natural
from emodm.ranking.settings import ComparisonSettings
from emodm.ranking.significance import Friedman, friedman
from emodm.ranking.statistics import statistics, too_few_runs
from emodm.ranking.ties import mid_ranks
from emodm.text import listed


@dataclass(frozen=True)
class Verdict:
    """The ranking of one decision matrix, [methods, weighted criteria]."""

    methods: tuple[str, ...]
    matrix: Array
    topsis: Topsis
    vikor: Vikor
    robustness: Mapping[str, Robustness]
    """Under the keys `topsis` and `vikor`."""

    def first(self, rule: str) -> list[str]:
        """The method in first place, or all that tie for it."""
        places = getattr(self, rule).ranks
        return [method for method, place in zip(self.methods, places, strict=True) if place == 1]


@dataclass(frozen=True)
class Comparison:
    experiment: str
    rows: pd.DataFrame
    keys: Sequence[str]
    criteria: Sequence[Criterion]
    settings: ComparisonSettings
    reference: str
    problems: Mapping[str, Verdict]
    overall: Verdict | None
    """From the problems that every method ran; None if there is no such problem."""
    friedman: Mapping[str, Friedman]
    """By criterion, over the same problems; empty if there are fewer than two."""
    statistics: pd.DataFrame
    notes: Sequence[str]
    disagreement: str | None
    """One of the notes, if other criteria would give another winner."""
    order: Sequence[str] = ()
    """The order in which tables show the methods, if the user gave one."""

    @property
    def weighted(self) -> list[Criterion]:
        return [criterion for criterion in self.criteria if criterion.weight > 0]

    @cached_property
    def methods(self) -> list[str]:
        return sorted(self.rows["method"].unique(), key=natural)


def compare(
    scores: Scores, settings: ComparisonSettings, references: Mapping[str, str] | None = None
) -> list[Comparison]:
    """Compare the methods of each experiment.

    The marks refer to the method that the settings name, else to the experiment's entry in
    `references`, else to the overall winner by TOPSIS.
    """
    return [
        _compare(name, rows, scores, settings, (references or {}).get(name))
        for name, rows in scores.experiments()
    ]


def _compare(
    name: str, rows: pd.DataFrame, scores: Scores, settings: ComparisonSettings, usual: str | None
) -> Comparison:
    criteria = scores.criteria
    samples = gather(rows, criteria)
    methods = tuple(sorted(rows["method"].unique(), key=natural))
    complete = [sample for sample in samples if sample.methods == methods]
    tests = {}
    if len(complete) > 1:
        means = np.array([sample.mean_costs for sample in complete])
        tests = {c.name: friedman(means[..., i]) for i, c in enumerate(criteria)}
    problems, overall = _verdicts(samples, methods, criteria, tests, settings)
    winner = (overall or next(iter(problems.values()))).first("topsis")[0]
    reference = next(m for m in (settings.reference, usual, winner) if m in methods and m)
    table = statistics(samples, criteria, reference, settings.alpha)
    costs = {sample.problem: (sample.methods, sample.mean_costs) for sample in samples}
    winners = {case: verdict.first("topsis") for case, verdict in problems.items()}
    if tests and overall:
        ranks = np.column_stack([test.mean_ranks for test in tests.values()])
        costs, winners[OVERALL] = {OVERALL: (methods, ranks)} | costs, overall.first("topsis")
    flag = disagreement(criteria, costs, winners)
    return Comparison(
        experiment=name,
        rows=rows,
        keys=scores.keys,
        criteria=criteria,
        settings=settings,
        reference=reference,
        problems=problems,
        overall=overall,
        friedman=tests,
        statistics=table,
        notes=[*filter(None, [flag]), *_notes(samples, methods, table, reference, settings.alpha)],
        disagreement=flag,
    )


def _verdicts(
    samples: Sequence[Sample],
    methods: tuple[str, ...],
    criteria: Sequence[Criterion],
    tests: Mapping[str, Friedman],
    settings: ComparisonSettings,
) -> tuple[dict[str, Verdict], Verdict | None]:
    """Rank each problem on mean scores, and all of them together on mean Friedman ranks.

    Ranks have no units, so no problem outweighs another through the size of its scores.
    """
    used = [i for i, criterion in enumerate(criteria) if criterion.weight > 0]
    judge = _judge([criteria[i] for i in used], settings)
    repeated = any(len(runs) > 1 for sample in samples for runs in sample.runs)
    problems, overall = {}, None
    rank_total, complete = np.zeros((settings.resamples, len(used), len(methods))), 0
    for sample in samples:
        # A stream per problem: adding another problem to the table leaves this one's figures alone.
        rng = np.random.default_rng([settings.seed, crc32(sample.problem.encode())])
        costs = [runs[:, used] for runs in sample.costs]
        drawn = resample_means(costs, settings.resamples, rng) if repeated else None
        shown = drawn if max(map(len, costs)) > 1 else None
        means, signs = sample.mean_costs[:, used], sample.signs[used]
        problems[sample.problem] = judge(sample.methods, means, signs, shown)
        if sample.methods == methods:
            overall, complete = problems[sample.problem], complete + 1
            if drawn is not None:
                rank_total += mid_ranks(drawn.swapaxes(1, 2))
    if tests:
        means = np.column_stack([tests[criteria[i].name].mean_ranks for i in used])
        drawn = rank_total.swapaxes(1, 2) / complete if repeated else None
        overall = judge(methods, means, np.ones(len(used)), drawn)
    return problems, overall


def _judge(
    criteria: Sequence[Criterion], settings: ComparisonSettings
) -> Callable[[tuple[str, ...], Array, Array, Array | None], Verdict]:
    """A function that ranks any matrix of costs on these criteria, by the same random weights."""
    weights = np.array([criterion.weight for criterion in criteria], dtype=float)
    weights /= weights.sum()
    uniform = np.random.default_rng(settings.seed).dirichlet([1] * len(weights), settings.resamples)
    uniform = uniform[:, np.argsort([c.name for c in criteria]).argsort()]  # whatever their order
    rules: dict[str, Rule] = {
        "topsis": lambda costs, w: -topsis_kernel(costs, w)[0],
        "vikor": lambda costs, w: vikor_kernel(costs, w, settings.v)[0],
    }

    def judge(methods: tuple[str, ...], costs: Array, signs: Array, drawn: Array | None) -> Verdict:
        return Verdict(
            methods,
            costs * signs + 0.0,  # + 0.0 turns -0.0 into 0.0
            topsis(costs, weights),
            vikor(costs, weights, v=settings.v),
            {key: robustness(rule, costs, weights, drawn, uniform) for key, rule in rules.items()},
        )

    return judge


def _notes(
    samples: Sequence[Sample],
    methods: tuple[str, ...],
    table: pd.DataFrame,
    reference: str,
    alpha: float,
) -> list[str]:
    """What a reader needs to know before trusting the tables."""
    notes = []
    if partial := [sample.problem for sample in samples if sample.methods != methods]:
        notes.append(f"Not every method ran on {listed(partial)}: the overall ranking omits them.")
    if affected := table.loc[table["undefined"] > 0, "method"].unique().tolist():
        notes.append(
            f"Some scores are undefined or missing, for {listed(affected)}. In tests and rankings "
            "each counts as worse than every defined score on its problem."
        )
    if weak := [sample.problem for sample in samples if too_few_runs(sample, reference, alpha)]:
        where = "" if len(weak) == len(samples) else f" on {listed(weak)}"
        notes.append(
            f"There are too few runs{where} for a rank-sum test to reach {alpha:g} after Holm's "
            "correction, so no difference can be significant, however large."
        )
    return notes
