"""One indicator over all problems and methods, in the layouts of the EmoDM paper's tables."""

from collections import Counter
from itertools import product
from typing import Any

from emodm.ranking.comparison import Comparison
from emodm.ranking.criteria import Criterion
from emodm.ranking.samples import natural
from emodm.report.blocks import Table
from emodm.report.notation import (
    MISSING,
    case_labels,
    column_order,
    defined,
    directions,
    scientific,
)

STATISTICS = {"mean": "Mean (standard deviation)", "median": "Median", "best": "Best"}


def indicator_table(comparison: Comparison, criterion: Criterion, statistic: str) -> Table:
    """A row per problem and a column per method: Table 1 with the mean, 2 and 4 with the best."""
    header, labels = case_labels(comparison)
    methods, cells = column_order(comparison), _cells(comparison, criterion)
    pick = max if criterion.maximize else min
    rows, bold = [], set()
    for i, (case, names) in enumerate(labels.items()):
        row = [cells.get((case, method)) for method in methods]
        rows.append(names + [_text(cell, statistic) if cell else "" for cell in row])
        whole = {j: cell[statistic] for j, cell in enumerate(row) if cell and not cell["undefined"]}
        best = pick(whole.values(), default=None)
        bold |= {(i, len(header) + j) for j, value in whole.items() if value == best}

    footer, pad = [], [""] * (len(header) - 1)
    caption = f"{defined([criterion])} {directions([criterion])}".strip()
    marks = Counter((method, cell["mark"]) for (_, method), cell in cells.items() if cell["mark"])
    if marks:
        counts = ["/".join(str(marks[method, mark]) for mark in "+-=") for method in methods]
        counts[methods.index(comparison.reference)] = ""
        footer.append(["+/-/=", *pad, *counts])
        caption += (
            f" +, - and = mean better than, worse than and not shown to differ from "
            f"{comparison.reference} (rank-sum test at {comparison.settings.alpha:g}, with Holm's "
            "correction within a row)."
        )
    if test := comparison.friedman.get(criterion.name):
        ranks = dict(zip(comparison.methods, test.mean_ranks, strict=True))
        footer.append(["Friedman rank", *pad, *(f"{ranks[method]:.2f}" for method in methods)])
        caption += f" Friedman's test on the means: p = {test.p:.3g}."
    if any(cell["undefined"] for cell in cells.values()):
        caption += " [k/n]: defined in only k of n runs, which are the ones shown."
    title = f"{STATISTICS[statistic]} of {criterion.title}"
    return Table(header + methods, rows, caption, title, len(header), frozenset(bold), footer)


def transfer_table(comparison: Comparison, criterion: Criterion) -> Table | None:
    """Table 3: a column per pair of training and test dimensions, if the two ever differ."""
    header, labels = case_labels(comparison)
    if "train_n_var" not in comparison.keys or "d" not in header:
        return None
    d = header.index("d")
    if not any("->" in names[d] for names in labels.values()):
        return None
    runs = comparison.rows
    trained = runs[runs["training_evaluations"] > 0] if "training_evaluations" in runs else runs
    learners, cells = set(trained["method"]), _cells(comparison, criterion)
    grid: dict[tuple[str, ...], dict[str, str]] = {}
    for method, (case, names) in product(column_order(comparison), labels.items()):
        if method in learners and (cell := cells.get((case, method))):
            pair = names[d] if "->" in names[d] else f"{names[d]}->{names[d]}"
            row = grid.setdefault((method, *names[:d], *names[d + 1 :]), {})
            row[pair] = _text(cell | {"mark": ""}, "mean")
    pairs = sorted(
        {pair for row in grid.values() for pair in row},
        key=lambda pair: [natural(size) for size in reversed(pair.split("->"))],
    )
    return Table(
        ["Method", *header[:d], *header[d + 1 :], *pairs],
        [[*key, *(row.get(pair, "") for pair in pairs)] for key, row in grid.items()],
        f"Variables in training -> variables in the test. {defined([criterion])}",
        f"Transfer between dimensions: mean (standard deviation) of {criterion.title}",
        len(header),
    )


def _cells(comparison: Comparison, criterion: Criterion) -> dict[tuple[str, str], dict[Any, Any]]:
    table = comparison.statistics
    records = table[table["criterion"] == criterion.name].to_dict("records")
    return {(record["case"], record["method"]): record for record in records}


def _text(cell: dict[str, Any], statistic: str) -> str:
    parts = [scientific(cell[statistic])]
    if statistic == "mean" and (deviation := scientific(cell["std"])) != MISSING:
        parts.append(f"({deviation})")
    if cell["undefined"]:
        parts.append(f"[{cell['runs'] - cell['undefined']}/{cell['runs']}]")
    return " ".join([*parts, cell["mark"]]).strip()
