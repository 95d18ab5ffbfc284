"""logit-xl eval"""

import io
import sys
from pathlib import Path

import click

from logit_xl.cli.options import DataFlags, source_options
from logit_xl.cli.terminal import printable, progress, say


@click.command("eval", short_help="Print a formula's result as CSV.")
@click.argument("arguments", nargs=-1, metavar="[DATA] FORMULA", required=True)
@source_options
def evaluate(arguments: tuple[str, ...], source: DataFlags) -> None:
    """Calculate FORMULA as a spreadsheet would, and print its result as CSV.

    In the formula, Data stands for the file DATA.

    \b
    logit-xl eval chd.csv 'AVG_PROB(Data, "age", 50)'
    logit-xl eval --example chd 'LOGIT_FIT(Data)'
    """
    if len(arguments) > 2:
        raise click.UsageError("The formula must be one argument. Put quotes round it.")
    *file, formula = arguments
    if not file and Path(formula[:200]).is_file():
        raise click.UsageError("Add a formula after the data file, such as 'LOGIT_FIT(Data)'.")
    with progress(2) as step:
        step("Reading the data")
        from logit_xl.cells.saved import NOTHING_SAVED, saved_with
        from logit_xl.files.output import write_csv
        from logit_xl.formulas.alone import evaluate_alone
        from logit_xl.functions.models import forget_all, remembered_fits
        from logit_xl.tables.file_notes import remarks

        saved = NOTHING_SAVED
        forget_all()
        if file or source.example:
            with source.reading(source.path(Path(file[0]) if file else None)) as data:
                step("Calculating")
                rows, saved = evaluate_alone(formula, data), saved_with(data)
        else:
            rows = evaluate_alone(formula, None)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    write_csv(rows, sys.stdout)
    sys.stdout.flush()
    for remark in remarks(saved, remembered_fits(), shown={cell for row in rows for cell in row}):
        say(printable(remark), err=True)
