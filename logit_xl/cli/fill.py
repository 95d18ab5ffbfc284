"""logit-xl fill"""

from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from logit_xl.choices import Flags
from logit_xl.cli.options import FILE, DataFlags, output_options, source_options, workbook_path
from logit_xl.cli.refusals import shell_argument, worded
from logit_xl.cli.terminal import printable, progress, say
from logit_xl.errors import LogitError, Part, counted


def _pairs(
    _context: click.Context, _option: click.Parameter, texts: tuple[str, ...]
) -> list[tuple[str, str]]:
    if not all("=" in text for text in texts):
        raise click.BadParameter('write the cell, =, and its value, as in "Outcome=Left company?".')
    return [(place.strip(), value.strip()) for place, _, value in (text.partition("=") for text in texts)]


def _worded(message: str | LogitError) -> str:
    """A refusal or a caution, with the flags that it offers quoted for the shell."""

    def spelled(part: Part) -> Part:
        if isinstance(part, Flags):
            return " ".join(f"{flag} {shell_argument(text)}" for flag, text in part.pairs)
        return part

    return message if isinstance(message, str) else worded(LogitError(*map(spelled, message.parts)))


@click.command(short_help="Put new data or a new model into a workbook and recalculate it.")
@click.argument("template", type=FILE)
@click.option("--data", type=FILE, help="The file that holds the new rows.")
@click.option("--rename", "renames", metavar="OLD=NEW", multiple=True, help="A renamed column. Repeatable.")
@click.option("--model", "models", metavar="MODEL", multiple=True, help='A new model, such as "chd ~ age".')
@click.option("--options", metavar="OPTIONS", help="New options, in place of all the old ones.")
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
    template: Path, data: Path | None, output: Path | None, force: bool, source: DataFlags, **changes: Any
) -> None:
    """Write a copy of TEMPLATE with new rows in its table of data and every result recalculated.

    Columns are matched by their headers. With no --data, the rows that are there are fitted again, as after
    a change to the model or its options. No spreadsheet program is needed.
    """
    path = source.path(data) if data or source.example else None
    if not path and (changes["renames"] or any(vars(source).values())):
        raise click.UsageError("--rename and the flags that say how to read a file need --data.")
    suffix = template.suffix.lower()
    output = output or Path(f"{template.stem}-filled{suffix}")
    output = workbook_path(output, suffix, template, path or template)
    with progress(4) as step:
        step("Reading the data")
        from logit_xl.cells.table import read_table
        from logit_xl.files.output import replacing
        from logit_xl.fill.refill import Request
        from logit_xl.fill.refill import fill as fill_workbook
        from logit_xl.functions.models import forget_all, remembered_fits
        from logit_xl.tables.file_notes import remarks

        forget_all()
        try:
            with replacing(output, force) as draft, source.reading(path) if path else nullcontext() as rows:
                new = read_table(rows, " + ".join(changes["models"])) if path else None
                filled = fill_workbook(template, Request(new, **changes), draft, step)
        except LogitError as error:
            raise LogitError(_worded(error)) from error
    for caution in [*filled.cautions, *remarks(filled.data.saved, remembered_fits())]:
        say(printable(_worded(caution)), err=True)
    say(f"Wrote {output} with {counted(len(filled.data), 'row')}")
