"""`emodm rank`: statistics and rankings for any table of scores."""

from pathlib import Path
from typing import Annotated, Any

import typer

from emodm.errors import EmodmError, unknown


def _names(text: str) -> Any:
    return typer.Option(metavar="A,B", help=text, show_default=False)


def rank(
    scores: Annotated[Path, typer.Argument(help="A CSV or XLSX file with a row per run.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="A .csv or .xlsx file for the ranking, or a folder for all tables and the report.",
        ),
    ] = None,
    criteria: Annotated[list[str] | None, _names("The columns to rank on.")] = None,
    minimize: Annotated[list[str] | None, _names("Criteria where lower is better.")] = None,
    maximize: Annotated[list[str] | None, _names("Criteria where higher is better.")] = None,
    weights: Annotated[
        list[str] | None,
        typer.Option(metavar="A=2,B=1", help="Relative weights. A criterion left out has 1."),
    ] = None,
    method: Annotated[str | None, typer.Option(help="The column that names the methods.")] = None,
    problem: Annotated[list[str] | None, _names("The columns that name a problem.")] = None,
    wide: Annotated[
        str | None,
        typer.Option(metavar="INDICATOR", help="Each method has a column, of this indicator."),
    ] = None,
    reference: Annotated[
        str | None, typer.Option(help="The method that +/-/= refer to. By default, the winner.")
    ] = None,
    v: Annotated[float, typer.Option(help="VIKOR's weight on group loss against regret.")] = 0.5,
    alpha: Annotated[float, typer.Option(help="The level of the tests.")] = 0.05,
    resamples: Annotated[int, typer.Option(help="Draws of the bootstrap and of weights.")] = 1000,
    seed: Annotated[int, typer.Option(help="The seed of those draws.")] = 0,
) -> None:
    """Rank methods from a table of scores, by TOPSIS and VIKOR, with significance tests."""
    from emodm.ranking.comparison import compare
    from emodm.ranking.results import write_ranking, write_results
    from emodm.ranking.score_columns import Choices
    from emodm.ranking.score_table import read_scores
    from emodm.ranking.settings import ComparisonSettings
    from emodm.report.terminal import describe
    from emodm.yaml_file import validate

    options = {"v": v, "alpha": alpha, "resamples": resamples, "seed": seed, "reference": reference}
    settings = validate(ComparisonSettings, options, "options")
    chosen, lower, higher, shares, keys = map(
        _split, (criteria, minimize, maximize, weights, problem)
    )
    table = read_scores(scores, Choices(chosen, lower, higher, shares, method, keys, wide))
    if reference is not None and reference not in (methods := set(table.frame["method"])):
        raise EmodmError(f"--reference: {unknown('method', reference, methods)}")
    if output:
        _require_input_kept(scores, output)
    comparisons = compare(table, settings)
    if output and _is_table(output):
        write_ranking(comparisons, output)
    elif output:
        from emodm.report.comparison import write_report

        write_results(comparisons, output)
        write_report(output, comparisons)
    typer.echo("\n".join(map(describe, comparisons)), nl=False)
    if output:
        typer.echo(f"Wrote {output if _is_table(output) else output / 'report.html'}", err=True)


def _split(items: list[str] | None) -> list[str]:
    return [name.strip() for item in items or () for name in item.split(",") if name.strip()]


def _is_table(output: Path) -> bool:
    return output.suffix.lower() in (".csv", ".tsv", ".xlsx")


def _require_input_kept(scores: Path, output: Path) -> None:
    from emodm.ranking.results import FILES

    source, target = scores.resolve(), output.resolve()
    if (
        source in [target, *(target / name for name in FILES)]
        or target / "tables" in source.parents
    ):
        raise EmodmError(f"{output}: writing there could replace {scores}; choose another place")
    if not _is_table(output) and (output.is_file() or output.suffix.lower() in (".html", ".xls")):
        raise EmodmError(f"{output}: give a folder, or a file that ends in .csv or .xlsx")
