"""A user's data as the rows of a sheet's table, with the model and options that give the same fit."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from logit_xl import limits
from logit_xl.cells.columns import Column
from logit_xl.cells.plain import given_rows
from logit_xl.cells.saved import NOTHING_SAVED
from logit_xl.cells.table import Table
from logit_xl.cells.values import Cell, ColumnLook
from logit_xl.choices import typed_option
from logit_xl.errors import LogitError, quoted
from logit_xl.functions.arguments import option_pairs
from logit_xl.functions.models import NamedModel, model_of, table_of
from logit_xl.language.model import ModelFormula, factors_in, read_outcome, read_terms, scores_in
from logit_xl.language.option_reading import read_options, saved_weight_option
from logit_xl.language.option_text import options_text, split_options
from logit_xl.language.options import Options
from logit_xl.language.scanner import Scanner, without_labels
from logit_xl.questions.settling import Settled, settle
from logit_xl.tables.file_notes import file_notes
from logit_xl.tables.notes import columns_read
from logit_xl.terms.choosing import choose_formula
from logit_xl.terms.sample import draw_sample
from logit_xl.terms.specification import learn
from logit_xl.workbooks.data_sheet import distinct_headers
from logit_xl.workbooks.references import length_in_excel

_LONGEST_LABEL = 1_000


@dataclass(frozen=True)
class ReportInputs:
    rows: list[list[Cell]]
    settled: Settled  # the model and options for those rows
    fitted: NamedModel
    notes: tuple[str, ...]  # what was trimmed from around the user's rows
    file_notes: tuple[str, ...]  # what their file recorded, such as a weight or a filter
    looks: dict[str, ColumnLook]  # of the columns there, by header
    labels: dict[str, str]  # of the columns that the model reads, by header


class SpelledOut(NamedTuple):
    """A settled model and options that also say what the table's file did, since cells cannot hold that."""

    settled: Settled
    notes: list[str]  # on what there is no room to say


def _chosen(table: Table, settled: Settled) -> tuple[ModelFormula, Options]:
    options = read_options(split_options(settled.options), table)
    return choose_formula(settled.model, table, options)[0], options


@np.errstate(all="ignore")
def spelled_out(table: Table, model: str | None, options: str, strict: bool = False) -> SpelledOut:
    settled = settle(table, *_in_names(table, model, options), strict)
    model, pairs, lost = settled.model, split_options(settled.options), list[str]()
    formula, chosen = _chosen(table, settled)
    if table.unnamed or table.saved != NOTHING_SAVED or any(one.declared_levels for one in table.columns):
        # Some refusals rest on the file's labels, so they must be raised before those are gone.
        sample = draw_sample(table, formula, chosen)
        if not chosen.impute:  # nothing can be learned until the blanks are filled
            learn(formula, sample, chosen)
        declared = [sample.column(name) for name in formula.predictors if table.raw(name).declared_levels]
        pairs += saved_weight_option(pairs, table)
        to_order = [one for one in declared if one.levels and one.name not in dict(chosen.levels)]
        # A list of the levels that rows hold would close any gap in a score.
        to_order = [one for one in to_order if one.name not in scores_in(formula.terms)]
        if (levels := sample.levels) and levels.column.name not in dict(chosen.levels):
            pairs += _outcome_order(table, levels.column, chosen.family == "ordinal")
        orders, lost = _level_orders(to_order, limits.TEXT_LENGTH - length_in_excel(options_text(pairs)))
        pairs += orders
        marked = formula.with_factors([one.name for one in declared if not one.levels])
        # As plain columns with a header, these would become predictors.
        passed_over = {*table.unnamed, *filter(table.has, table.saved.bookkeeping)} - _read(formula, chosen)
        if passed_over or marked != formula:
            model = str(marked)
    return SpelledOut(replace(settled, model=model, options=options_text(pairs)), lost)


def _read(formula: ModelFormula, options: Options) -> set[str]:
    return {*formula.outcome_columns, *formula.predictors, *options.columns_read}


@np.errstate(all="ignore")
def report_inputs(data: Any, model: str | None, options: Any, strict: bool = False) -> ReportInputs:
    """The rows, model and options for a workbook, and the one fit, which is of those very cells."""
    table = table_of(data, "data", model)
    settled, lost = spelled_out(table, model, options_text(option_pairs(options)), strict)
    (formula, chosen), headers, notes = _chosen(table, settled), distinct_headers(table.names), table.notes
    categories = factors_in(formula.terms) | scores_in(formula.terms) | chosen.categories
    amounts = {*formula.outcome_columns, *formula.predictors, *chosen.amounts} - categories
    rows: list[list[Cell]] = [[*headers], *given_rows(table, amounts, missing=chosen.missing_codes)[1:]]
    # A few jottings beside the data would become a column that every refill must have.
    spare = table.unnamed - _read(formula, chosen)
    if unused := sorted(name for name in spare if table.raw(name).blank().mean() > 0.5):
        notes += tuple(f"{name} is left out: it has no header and is mostly empty." for name in unused)
        kept = [place for place, name in enumerate(table.names) if name not in unused]
        rows = [[row[place] for place in kept] for row in rows]
    try:
        fitted = model_of(rows, settled.model, settled.options)
    except LogitError:
        model_of(data, settled.model, settled.options)  # the same refusal, by the user's own row numbers
        raise
    recorded = (*file_notes(table.saved, fitted.fit), *lost)
    labels = {
        name: table.labels[name][:_LONGEST_LABEL] for name in columns_read(fitted.fit) if name in table.labels
    }
    looks = dict(zip(headers, table.given.looks, strict=True))
    return ReportInputs(rows, settled, fitted, notes, recorded, looks, labels)


def _in_names(table: Table, model: str | None, options: str) -> tuple[str | None, str]:
    """The model and options with names in place of labels, which the sheet's one header row lacks."""

    def read(text: str) -> Options:
        return read_options(split_options(text), table)

    def outcome_and_terms(text: str) -> object:
        scanner = Scanner(text, table.names, "model")
        return read_outcome(scanner), scanner.rest and read_terms(scanner, table.names)

    return (
        model and without_labels(model, table.names, outcome_and_terms),
        without_labels(options, table.names, read),
    )


def _outcome_order(table: Table, column: Column, is_ordinal: bool) -> list[tuple[str, str]]:
    """The option that keeps an outcome's levels in the model's order, if that rests on its file."""
    if not (column.levels and table.raw(column.name).declared_levels):
        return []
    order = column.scale.held(column.levels) if is_ordinal and column.scale else column.levels
    return split_options(typed_option("levels", *order, column=column.name))


def _level_orders(columns: list[Column], room: int) -> tuple[list[tuple[str, str]], list[str]]:
    """Options that keep these columns' orders within `room` characters, and a note on any that is lost."""

    def option(column: Column, most: int | None = None) -> str:
        return typed_option("levels", *(column.levels or ())[:most], column=column.name)

    options, notes = {column.name: option(column) for column in columns}, []
    for column in sorted(columns, key=lambda one: -len(options[one.name])):
        if length_in_excel("; ".join(["", *options.values()])) > room:
            options[column.name] = option(column, most=1)  # the reference, so that no estimate changes
            notes.append(
                f"A cell cannot list all the levels of {quoted(column.name)}, so their order is lost."
            )
    return split_options("; ".join(options.values())), notes
