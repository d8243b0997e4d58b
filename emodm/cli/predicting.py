"""The commands that ask a model of a study's results: predict, accuracy and sensitivity."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from emodm.cli.options import Folder
from emodm.errors import EmodmError
from emodm.study.wording import counted

Output = Annotated[Path | None, Option("--output", "-o", help="A .csv or .xlsx file.")]


def predict(
    study: Folder,
    designs: Annotated[Path, Argument(help="A table of designs, or one as JSON.")],
    output: Output = None,
) -> None:
    """Predict the outputs of designs, with 90% intervals. Nothing is evaluated or stored."""
    from emodm.study import prediction
    from emodm.study.study import Study
    from emodm.tables import write_table

    if output and output.exists() and output.samefile(designs):
        raise EmodmError(f"{output}: holds the designs; write the predictions to another file")
    table = prediction.predict(Study(study).findings(), designs, labelled=True)
    write_table(table, output)
    if output:
        print(f"Wrote predictions for {counted(len(table), 'design')} to {output}.")


def accuracy(study: Folder, output: Output = None) -> None:
    """Print how well each output is predicted for results that the model has not seen."""
    from emodm.study.study import Study
    from emodm.tables import write_table

    table = Study(study).accuracy()
    write_table(table.map(lambda v: float(f"{v:.4g}") if isinstance(v, float) else v), output)


def sensitivity(
    study: Folder,
    parts: Annotated[int, Option(help="Split each vector into this many stretches.")] = 1,
    first_order: Annotated[
        bool, Option("--first-order", help="Leave out what variables do together.")
    ] = False,
    output: Output = None,
) -> None:
    """Print the predicted share of each output's variation that each variable takes part in."""
    from emodm.study.study import Study
    from emodm.tables import write_table

    write_table(Study(study).sensitivity(parts=parts, first_order=first_order).round(3), output)
