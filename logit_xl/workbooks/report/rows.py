"""A user's data as the rows of a sheet's table, with the model and options that give the same fit."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from logit_xl.cells.numbers import looks_like_number
from logit_xl.cells.plain import given_rows
from logit_xl.cells.saved import NOTHING_SAVED
from logit_xl.cells.values import Cell, ColumnLook
from logit_xl.errors import LogitError
from logit_xl.fitting.models import Fit
from logit_xl.functions.arguments import option_pairs
from logit_xl.functions.models import NamedModel, model_of, table_of
from logit_xl.language.model import Atom, ModelFormula
from logit_xl.language.options import read_options, saved_weight_option
from logit_xl.language.scanner import as_typed
from logit_xl.tables.file_notes import file_notes
from logit_xl.tables.notes import columns_read
from logit_xl.terms.amounts import amounts_in
from logit_xl.terms.choosing import choose_formula
from logit_xl.workbooks.data_sheet import distinct_headers


@dataclass(frozen=True)
class Source:
    rows: list[list[Cell]]
    model: str | None
    options: str
    fitted: NamedModel
    notes: tuple[str, ...]  # what was trimmed from around the user's rows
    file_notes: tuple[str, ...]  # what their file recorded, such as a weight or a filter
    looks: dict[str, ColumnLook]  # of the columns there, by header


@np.errstate(all="ignore")
def source_of(data: Any, model: str | None, options: Any) -> Source:
    """Cells cannot hold all that a file does, so the rest is spelled out in the model and options."""
    table, pairs = table_of(data, "data"), option_pairs(options)
    chosen, headers, notes = read_options(pairs, table), distinct_headers(table.names), table.notes
    amounts = amounts_in(choose_formula(model, table, chosen)[0], chosen)
    rows: list[list[Cell]] = [[*headers], *given_rows(table, amounts, missing=chosen.missing_codes)[1:]]
    if table.unnamed or table.saved != NOTHING_SAVED or any(one.declared_levels for one in table.columns):
        fit = model_of(data, model, options).fit.fitted
        pairs += [*saved_weight_option(pairs, table), *_references_kept(fit)]
        formula, read = _with_factors(fit), set(columns_read(fit))
        # As plain columns with a header, these would become predictors.
        passed_over = {*table.unnamed, *filter(table.has, table.saved.bookkeeping)} - read
        if passed_over or formula != fit.formula:
            model = str(formula)
        # A few jottings beside the data would become a column that every refill must have.
        if unused := sorted(name for name in table.unnamed - read if table.raw(name).blank().mean() > 0.5):
            notes += tuple(f"{name} is left out: it has no header and is mostly empty." for name in unused)
            kept = [place for place, name in enumerate(table.names) if name not in unused]
            rows = [[row[place] for place in kept] for row in rows]
    text = "; ".join(f"{name.strip()}={value.strip()}" for name, value in pairs)
    try:
        fitted = model_of(rows, model, text)
    except LogitError:
        model_of(data, model, options)  # the same refusal, with the row numbers of the user's own file
        raise
    recorded = tuple(file_notes(table.saved, fitted.fit))
    return Source(
        rows, model, text, fitted, notes, recorded, dict(zip(headers, table.given.looks, strict=True))
    )


def _with_factors(fit: Fit) -> ModelFormula:
    """The model, with `factor` round each declared category whose levels would pass for numbers."""
    variables = fit.variables
    names = {
        name
        for name, one in variables.items()
        if one.levels and all(map(looks_like_number, one.column.levels or ()))
    }

    def marked(atom: Atom) -> Atom:
        is_declared = atom.column in names and fit.sample.table.raw(atom.column).declared_levels
        return replace(atom, function="factor") if is_declared else atom

    formula = fit.formula
    return replace(formula, terms=tuple(tuple(map(marked, term)) for term in formula.terms))


def _references_kept(fit: Fit) -> list[tuple[str, str]]:
    """Options that keep each labelled column's reference level, since cells cannot declare an order."""
    chosen = dict(fit.options.references)
    return [
        (f"reference({as_typed(name)})", variable.column.label(variable.reference))
        for name, variable in fit.variables.items()
        if variable.levels and name not in chosen and fit.sample.table.raw(name).declared_levels
    ]
