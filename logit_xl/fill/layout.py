"""Checks that a workbook of ours was laid out for its new model, and keeps its outcomes on their levels."""

from collections.abc import Iterator
from itertools import product

from pyopenvba.formula._calc.nodes import render

from logit_xl.areas import Address, parse_area
from logit_xl.cells.raw import cell_text
from logit_xl.choices import Flags, ForCommand
from logit_xl.errors import LogitError, Part, quoted
from logit_xl.estimands.defaults import usual_outcome
from logit_xl.fill.draft import Draft
from logit_xl.fill.model_cells import text_in
from logit_xl.fill.settings import cell_named
from logit_xl.fitting.models import Model
from logit_xl.formulas import Spreadsheet, calculate
from logit_xl.formulas.syntax import calls_of
from logit_xl.functions.models import NamedModel, model_of
from logit_xl.workbooks.calls import outcome_place
from logit_xl.workbooks.report.study import layout_of
from logit_xl.workbooks.write import LISTS_SHEET
from logit_xl.workbooks.written import FORMAT_PROPERTY, LAID_OUT_FOR, MOST_LEVELS

_WHAT_IFS = ("AVG_PROB", "PROB_AT", "PROB_GRID", "PROB_TABLE", "PROB_SUBGROUPS")


def main_model(draft: Draft, book: Spreadsheet) -> NamedModel | None:
    """The new model of a workbook of ours. None for any other, or for a refusal that the fill will report."""
    template = draft.template
    parts = template.package.related("", "custom-properties")
    is_marked = any(one.get("name") == FORMAT_PROPERTY for part in parts for one in template.tree(part))
    if not is_marked and LISTS_SHEET not in template.sheets:
        return None
    try:
        cell = cell_named(template, "Model")
        return model_of(calculate(book, only=[cell]).store.rows(cell.block())[0][0])
    except LogitError:
        return None


def require_layout(draft: Draft, fit: Model) -> None:
    """Refuse a model whose tables would not stand where the workbook's formulas look for them."""
    old, new = set(text_in(draft.template, LAID_OUT_FOR).split()), set(layout_of(fit))
    levels, room = fit.sample.levels, text_in(draft.template, MOST_LEVELS)
    if "family=ordinal" in old and levels:  # the way on, when proportional odds fail, needs no more room
        old, new = old - {"family=ordinal"}, new - {f"family={fit.options.family}"}
    if added := new - old:
        cause = f"This workbook is not laid out for a model with {quoted(min(added))}."
    elif lost := old - new - {"impute"}:
        cause = f"This workbook is laid out for a model with {quoted(min(lost))}."
    elif levels and room.isdigit() and len(levels.labels) > int(room):
        name, count = quoted(fit.sample.event), len(levels.labels)
        cause = f"This workbook has room for {room} levels of the outcome, and {name} has {count}."
    else:
        return
    flags: list[Part] = [ForCommand(" with "), Flags(pairs=pairs)] if (pairs := typed_flags(draft)) else []
    advice = ForCommand(" For a new one, run logit-xl report on the data")
    raise LogitError(cause, advice, *flags, ForCommand("."))


def typed_flags(draft: Draft) -> tuple[tuple[str, str], ...]:
    """The flags that give a report this workbook's model and options."""
    cells = (("--model", "ModelText"), ("--options", "Options"))
    return tuple(
        (flag, text) for flag, name in cells if (text := text_in(draft.template, name, draft.values))
    )


def renew_outcomes(draft: Draft, book: Spreadsheet, fit: Model) -> Iterator[str]:
    """Move on each drop-down whose outcome is gone, and yield a caution for it."""
    if not (levels := fit.sample.levels) or not draft.template.area_named(LAID_OUT_FOR):
        return
    for cell in sorted(set(_outcome_cells(book)) - draft.formulas.keys()):
        try:
            levels.named(held := cell_text(draft.values.get(cell)))
        except LogitError:
            draft.put(cell, usual := usual_outcome(fit).label)
            yield f"{cell} is now {quoted(usual)}, since the model cannot give {quoted(held)}."


def _outcome_cells(book: Spreadsheet) -> Iterator[Address]:
    for (cell, formula), function in product(book.formulas.items(), _WHAT_IFS):
        for call in calls_of(formula.text, [function]):
            areas = (parse_area(render(one), cell.sheet) for one in call.args[outcome_place(function) :])
            yield from (area.corner for area in areas if area and area.size == 1)
