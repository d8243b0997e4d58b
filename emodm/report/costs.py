"""What each method spent: evaluations and time, in its runs and in training."""

from collections.abc import Callable, Mapping

import pandas as pd

from emodm.ranking.comparison import Comparison
from emodm.report.axes import LISTED, log_axis
from emodm.report.blocks import Figure, Table
from emodm.report.notation import MISSING, between, column_order, count


def cost_table(comparison: Comparison) -> Table:
    columns = {
        "Evaluations per run": ("evaluations", count),
        "Wall time per run": ("seconds", _duration),
        "Training evaluations": ("training_evaluations", count),
        "Training time": ("training_seconds", _duration),
    }
    medians = comparison.rows.groupby(["method", "case"])[[c for c, _ in columns.values()]].median()
    rows = [
        [method, *(_range(medians.xs(method)[c], write) for c, write in columns.values())]
        for method in column_order(comparison)
    ]
    return Table(
        ["Method", *columns],
        rows,
        "Medians over seeds, as a range over the problems. Training is paid once and serves every "
        "later run: its evaluations are those of the past runs that the method learns from.",
        "Cost of each method",
    )


def cost_figures(comparison: Comparison, colours: Mapping[str, str]) -> list[Figure]:
    figures = []
    medians = comparison.rows.groupby(["method", "case"])[["evaluations", "seconds"]].median()
    by_method = {method: medians.xs(method) for method in column_order(comparison)}
    for column, title in (("evaluations", "Evaluations per run"), ("seconds", "Seconds per run")):
        data = [
            {
                "x": cases[column].to_numpy(float),
                "y": [method] * len(cases),
                "text": list(cases.index),
                "mode": "markers",
                "marker": {"color": colours[method], "size": 10, "opacity": 0.7},
                "hovertemplate": "%{text}: %{x:,.3~r}<extra></extra>",
            }
            for method, cases in by_method.items()
        ]
        x = log_axis("", medians[column]) | {"rangemode": "tozero"}
        layout = {"xaxis": x, "yaxis": LISTED, "showlegend": False}
        figure, height = {"data": data, "layout": layout}, 80 + 28 * max(len(data), 3)
        figures.append(Figure(figure, "A dot per problem.", title, height, wide=False))
    return figures


def _range(values: pd.Series, write: Callable[[float], str]) -> str:
    if values.isna().all():
        return MISSING
    return between(write(values.min()), write(values.max()))


def _duration(seconds: float) -> str:
    unit, size = ("h", 3600) if seconds >= 7200 else ("min", 60) if seconds >= 120 else ("s", 1)
    amount = seconds / size
    return f"{amount:.2g} {unit}" if amount < 10 else f"{amount:.0f} {unit}"
