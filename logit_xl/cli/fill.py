"""logit-xl fill"""

from pathlib import Path

import click

from logit_xl.cli.options import FILE, DataFlags, output_options, source_options, workbook_path
from logit_xl.cli.terminal import printable, progress, say
from logit_xl.errors import counted


def _pairs(
    _context: click.Context, _option: click.Parameter, texts: tuple[str, ...]
) -> list[tuple[str, str]]:
    if not all("=" in text for text in texts):
        raise click.BadParameter('write the cell, =, and its value, as in "Outcome=Left company?".')
    return [(place.strip(), value.strip()) for place, _, value in (text.partition("=") for text in texts)]


@click.command(short_help="Put new data into a workbook and recalculate it.")
@click.argument("template", type=FILE)
@click.option("--data", type=FILE, help="The file that holds the new rows.")
@click.option("--table", metavar="NAME", help="The table to fill, if the workbook has several.")
@click.option(
    "--set",
    "settings",
    metavar="CELL=VALUE",
    multiple=True,
    callback=_pairs,
    help='Change a cell, as in "Outcome=Left company?".',
)
@output_options("TEMPLATE-filled.xlsx")
@source_options
def fill(
    template: Path,
    data: Path | None,
    table: str | None,
    settings: list[tuple[str, str]],
    output: Path | None,
    force: bool,
    source: DataFlags,
) -> None:
    """Write a copy of TEMPLATE with new rows in its table of data and every result recalculated.

    Columns are matched by their headers. No spreadsheet program is needed.
    """
    path, suffix = source.path(data), template.suffix.lower()
    output = workbook_path(output or Path(f"{template.stem}-filled{suffix}"), suffix, template, path)
    with progress(4) as step:
        step("Reading the data")
        from logit_xl.cells.table import read_table
        from logit_xl.files.output import replacing
        from logit_xl.fill.refill import fill as fill_workbook
        from logit_xl.functions.models import forget_all, remembered_fits
        from logit_xl.tables.file_notes import remarks

        forget_all()
        with replacing(output, force) as draft, source.reading(path) as rows:
            new = read_table(rows)
            filled = fill_workbook(template, new, draft, table, settings, step)
    for caution in [*filled.cautions, *new.notes, *remarks(new.saved, remembered_fits())]:
        say(printable(caution), err=True)
    say(f"Wrote {output} with {counted(filled.rows, 'row')}")
