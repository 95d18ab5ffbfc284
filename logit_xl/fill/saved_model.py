"""The rows, model and options that one of our reports or templates holds, for use outside it."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import takewhile

from pyopenvba.formula._calc.nodes import render

from logit_xl import limits
from logit_xl.areas import LAST_COLUMN, LAST_ROW, Address, Area, parse_area
from logit_xl.cells.numbers import looks_like_number
from logit_xl.cells.raw import cell_text, is_blank
from logit_xl.cells.saved import Saved
from logit_xl.cells.table import Table
from logit_xl.cells.values import CellError, Grid, Range
from logit_xl.cells.words import name_key
from logit_xl.choices import Choice, ForCommand
from logit_xl.errors import LogitError, quoted
from logit_xl.files.package import ODS_TABLE, Package, TablePart, open_package, streamed
from logit_xl.files.spreadsheets import read_sheet
from logit_xl.fitting.models import Fit
from logit_xl.formulas.syntax import calls_of
from logit_xl.held import DataFile
from logit_xl.language.model import read_outcome
from logit_xl.language.option_text import (
    IN_QUOTES,
    edited,
    option_name,
    options_text,
    split_options,
    unquoted,
)
from logit_xl.language.options import ABOUT_OUTCOME
from logit_xl.language.scanner import Scanner
from logit_xl.workbooks.description import DATA_SHEET, DATA_TABLE
from logit_xl.workbooks.written import FORMAT_PROPERTY, FORMAT_VERSION

_WHOLE_SHEET = Area("", 1, 1, LAST_ROW, LAST_COLUMN)


@dataclass(frozen=True)
class SavedModel:
    rows: Range
    model: str | None
    options: str
    costs: tuple[str, ...] = ("", "")  # of a missed event, and of a false alarm

    def changed(self, table: Table, model: str | None, options: str | None) -> tuple[str | None, str]:
        """The model and options, with another model in place and other options added. "" clears them all.

        Options that describe the old outcome go when it does.
        """
        kept = [] if options == "" else split_options(self.options)
        if model and self.model and _outcome(model, table) != _outcome(self.model, table):
            kept = [pair for pair in kept if option_name(pair[0]) not in ABOUT_OUTCOME]
        return edited(Choice(model, options or ""), self.model, options_text(kept))


def _outcome(model: str, table: Table) -> str:
    return str(read_outcome(Scanner(model, table.names, "model")))


def _xlsx_names(package: Package) -> dict[str, str]:
    names = package.xml(package.workbook_part).iterfind("{*}definedNames/*")
    return {one.get("name", ""): one.text or "" for one in names}


def _ods_names(package: Package) -> dict[str, str]:
    """The names, with each address as an xlsx file spells it."""
    found = {}
    for one in streamed(package.archive.read("content.xml"), "named-range"):
        sheet, _, cell = one.get(f"{ODS_TABLE}cell-range-address", "").partition(":")[0].rpartition(".")
        found[one.get(f"{ODS_TABLE}name", "")] = f"{sheet.removeprefix('$')}!{cell}"
    return found


def _format(package: Package, is_ods: bool) -> str | None:
    """The format of a workbook that we made. None for any other."""
    parts = ["meta.xml"] if is_ods else package.related("", "custom-properties")
    held = (
        one for part in parts if part in package.archive.NameToInfo for one in package.xml(part).iter("*")
    )
    return next(("".join(one.itertext()) for one in held if FORMAT_PROPERTY in one.attrib.values()), None)


def _model_text(names: Mapping[str, Area], text: Callable[[str], str]) -> str | None:
    """The model as the workbook's own formula puts it together. None if it has no cells for one."""
    if "ModelText" in names:
        return text("ModelText")
    if names.keys() >= {"Outcome", "Exposure", "AdjustFor"}:
        return " + ".join(filter(None, [f"{text('Outcome')} ~ [{text('Exposure')}]", text("AdjustFor")]))
    if names.keys() >= {"Outcome", "Predictors"}:
        return " ~ ".join(filter(None, [text("Outcome"), text("Predictors")]))
    if "Chosen" in names and (chosen := f"Model_{text('Chosen')}") in names:
        return text(chosen)
    return None


def _in_formula(path: DataFile, cell: Address) -> list[str]:
    """The model and any options, where they are typed into the cell's own LOGIT_MODEL. Otherwise nothing."""
    limits.require_installed("Reading a model that is typed into a formula")
    from logit_xl.fill.destination import find_table
    from logit_xl.fill.draft import Draft
    from logit_xl.fill.portable import take_out_blocks
    from logit_xl.fill.template import TemplateFile

    with open_package(path) as package:
        template = TemplateFile(package)
        draft = Draft(template, find_table(template, None), [[]])
        formula = draft.spreadsheet([], take_out_blocks(draft)).formulas.get(cell)
    calls = calls_of(formula.text, ["LOGIT_MODEL"]) if formula else []
    arguments = [render(one) for one in calls[0].args[1:]] if len(calls) == 1 else []
    return list(map(unquoted, arguments)) if all(re.fullmatch(IN_QUOTES, one) for one in arguments) else []


def _rows(path: DataFile, table: TablePart | None) -> Range:
    """The table, with any rows and columns that were pasted onto it, over which Calc does not extend it."""
    if table and table.has_totals:
        return read_sheet(path, table.area.sheet, table.area)
    area = table.area if table else Area(DATA_SHEET, 1, 1, 1, 1)
    cells = read_sheet(path, area.sheet, area._replace(bottom=LAST_ROW, right=LAST_COLUMN))
    header = cells.rows[0] if cells.rows else []
    width = len(area.columns)
    width += len(list(takewhile(lambda cell: not is_blank(cell), header[width:])))
    return replace(cells, rows=[row[:width] for row in cells.rows]) if width < len(header) else cells


def _no_rows(path: DataFile) -> LogitError:
    return LogitError(
        f"{quoted(path.name)} holds no rows to fit its model to, as when a report is made for "
        "sharing. Use the full report in its place, or the data file",
        ForCommand(" with --model"),
        ".",
    )


def saved_model(path: DataFile) -> SavedModel | None:
    """What a workbook holds in its named cells and its table. None for a file that is only data."""
    kind = path.suffix.lower() if path.is_file() else ""
    if kind == ".xls" and FORMAT_PROPERTY.encode() in path.read_bytes():  # else its model would be guessed
        raise LogitError(
            f"A report's model cannot be read from an xls file. Save {quoted(path.name)} as xlsx."
        )
    if kind not in (".xlsx", ".xlsm", ".ods"):
        return None
    is_ods = kind == ".ods"
    with open_package(path) as package:
        if not (version := _format(package, is_ods)) and is_ods:
            return None
        texts = (_ods_names if is_ods else _xlsx_names)(package)
        table = None if is_ods else next((one for one in package.tables() if one.name == DATA_TABLE), None)
        has_rows = table or (_has_data_sheet(package) if is_ods else DATA_SHEET in package.sheet_parts())
    names = {name: area for name, text in texts.items() if (area := parse_area(text))}
    if not ("Model" in texts and (version or {"ModelText", "Options"} <= names.keys())):
        return None
    if version and version.isdigit() and int(version) > FORMAT_VERSION:
        raise LogitError(f"A newer logit_xl made {quoted(path.name)}. Update logit_xl to use its model.")
    if not has_rows:
        raise _no_rows(path)

    @cache
    def sheet(name: str) -> Grid:
        return read_sheet(path, name, _WHOLE_SHEET).rows

    def text(name: str) -> str:
        area = names[name]
        cells = [cell for row in sheet(area.sheet)[area.top - 1 : area.top] for cell in row[area.left - 1 :]]
        if cells and isinstance(cells[0], CellError):
            raise LogitError(f"In {quoted(path.name)}, {area.corner} has no result. Type the text there.")
        return cell_text(cells[0]).strip() if cells else ""

    if (model := _model_text(names, text)) is not None and "Options" in names:
        typed = [model, text("Options")]
    elif is_ods or "Model" not in names or not (typed := _in_formula(path, names["Model"].corner)):
        raise LogitError(
            f"{quoted(path.name)} no longer has the cells that hold its model and options.",
            ForCommand(f" Add --sheet {DATA_SHEET} and --model, to use it as a plain data file."),
        )
    rows = _rows(path, table)
    if all(is_blank(cell) for row in rows.rows[1:] for cell in row):
        raise _no_rows(path)
    saved = SavedModel(rows, typed[0] or None, "".join(typed[1:]))
    with suppress(KeyError, LogitError):  # not every workbook has them, and no fit needs them
        saved = replace(saved, costs=(text("MissedCost"), text("FalseAlarmCost")))
    return saved


def _has_data_sheet(package: Package) -> bool:
    return f'<table:table table:name="{DATA_SHEET}"'.encode() in package.archive.read("content.xml")


def fitted_as_codes(fit: Fit, saved: Saved) -> Iterator[str]:
    """A list's columns with words for labels, where the fitted rows hold the code of every such label."""
    variables = {name_key(name): one for name, one in fit.variables.items()}
    for name, labels in saved.labels.items():
        if not (one := variables.get(name_key(name))) or (one.column.levels and not one.column.numbers):
            continue
        missing = fit.options.missing_codes(one.name)
        codes = [code for code, label in labels.items() if not looks_like_number(label)]
        codes = [code for code in codes if isinstance(code, str) or f"{code:g}" not in missing]
        held = one.column.numbers or one.column.values
        if codes and all(not isinstance(code, str) and code in held for code in codes):
            yield name
