"""Values that may be codes for missing, and the refusal where one would plainly pass for an answer."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from logit_xl.arrays import has_two_values
from logit_xl.cells.columns import Column
from logit_xl.cells.far_values import Strength
from logit_xl.cells.labels import coded_non_answers, non_answers
from logit_xl.cells.strays import AS_MISSING
from logit_xl.cells.table import Table
from logit_xl.cells.words import number_text
from logit_xl.choices import Choice, typed_option
from logit_xl.errors import Question, counted, listed, quoted
from logit_xl.language.conditions import Condition, named_values
from logit_xl.language.model import ModelFormula, factors_in
from logit_xl.language.option_reading import no_codes
from logit_xl.language.options import Options
from logit_xl.terms.headers import CATEGORY_HEADER, spaced
from logit_xl.terms.outcome import is_measured

_PLAIN_CODE = re.compile(r"-9+[5-9]?|-?99+[5-9]")
_MOST_GROUPS = 15


@dataclass(frozen=True)
class Doubt:
    """The values of one column that may mean missing."""

    column: Column  # the rows used
    codes: dict[float, str]  # each value, as the option `missing` takes it
    strong: bool

    @property
    def labels(self) -> list[str]:
        return [self.column.label(value) for value in self.codes]

    @property
    def is_plain(self) -> bool:
        """Whether a report may take the values for codes: even in one row, -99 and 999 are nothing else."""
        return self.strong or all(_PLAIN_CODE.fullmatch(code) for code in self.codes.values())

    @property
    def option(self) -> str:
        return typed_option("missing", *dict.fromkeys(self.codes.values()), column=self.column.name)


def _exactly(column: Column, value: float) -> str:
    if column.is_date and not value % 1:
        return column.label(value)
    return text if float(text := number_text(value)) == value else repr(value)


def doubt_in(column: Column, meant: Collection[float] = ()) -> Doubt | None:
    """The numbers far from the rest, or the levels that are no answer, other than those in `meant`."""
    if column.far:
        codes = {value: _exactly(column, value) for value in column.far.values if value not in meant}
        return Doubt(column, codes, column.far.evidence is Strength.STRONG) if codes else None
    if column.all_real or not column.levels:
        return None
    coded = coded_non_answers(column.levels)
    places = {level: float(column.levels.index(level)) for level in non_answers(column.levels)}
    found = {level: at for level, at in places.items() if at not in meant and (column.values == at).any()}
    codes = {at: number_text(coded[level]) if level in coded else level for level, at in found.items()}
    return Doubt(column, codes, not coded.keys().isdisjoint(found)) if codes else None


def doubt_in_condition(condition: Condition, column: Column) -> Doubt | None:
    """The doubt in a column that a condition reads. A value that it names is meant as it stands."""
    doubt = doubt_in(column)
    return doubt and doubt_in(column, named_values(condition, column))


def may_be_group_codes(column: Column) -> bool:
    """Whether an amount's header and values suggest that its numbers stand for groups."""
    if not CATEGORY_HEADER.search(spaced(column.name)) or has_two_values(column.values):
        return False
    return bool(1 < np.ptp(column.values) < _MOST_GROUPS and not (column.values % 1).any())


def amounts_in(formula: ModelFormula, table: Table, column: Callable[[str], Column]) -> list[str]:
    """The predictors that are not categories."""
    factors = factors_in(formula.terms)
    return [
        name
        for name in formula.predictors
        if name not in factors and not table.raw(name).declared_levels and column(name).levels is None
    ]


def _doubts(
    used: Callable[[str], Column], formula: ModelFormula, options: Options, table: Table
) -> Iterator[Doubt | None]:
    """The doubts in the outcome, each predictor that is an amount, and the subpopulation's thresholds."""
    if isinstance(formula.outcome, Condition):
        yield from (doubt_in_condition(formula.outcome, used(name)) for name in formula.outcome.columns)
    elif is_measured(options) or options.has_levels:
        yield doubt_in(used(formula.outcome))
    yield from (doubt_in(used(name)) for name in amounts_in(formula, table, used))
    for part in options.subpop.comparisons if options.subpop else ():
        if options.subpop and part.is_ordered:
            yield doubt_in_condition(options.subpop, used(part.column))


def _finding(doubt: Doubt) -> str:
    column = doubt.column
    rows = counted(np.isin(column.values, list(doubt.codes)).sum(), "row")
    if column.far:
        low, high = (column.label(end if column.is_date else float(f"{end:.6g}")) for end in column.far.rest)
        what = f"{listed(doubt.labels)} in {rows}, far from its other values ({low} to {high})"
    else:
        what = f"{listed(map(quoted, doubt.labels))} in {rows}, which would count as answers"
    return f"Column {quoted(column.name)} holds {what}."


def codes_question(table: Table, doubts: Sequence[Doubt]) -> Question:
    names = [doubt.column.name for doubt in doubts]
    as_real = (typed_option("missing", no_codes(table, name), column=name) for name in names)
    return Question(
        " ".join(map(_finding, doubts)),
        Choice(
            options="; ".join(doubt.option for doubt in doubts),
            meaning=AS_MISSING,
            columns=tuple(names),
            suggested=True,
        ),
        Choice(options="; ".join(as_real), meaning="take them as real"),
    )


def refuse_codes(
    table: Table, used: Callable[[str], Column], formula: ModelFormula, options: Options
) -> None:
    """Refuse, naming every column in which a code plainly stands for missing, and both ways on."""
    doubts = {
        doubt.column.name: doubt for doubt in _doubts(used, formula, options, table) if doubt and doubt.strong
    }
    if doubts:
        raise codes_question(table, list(doubts.values()))
