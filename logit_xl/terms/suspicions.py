"""Columns that look as if they were not meant as they were read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from logit_xl.cells.columns import Column
from logit_xl.cells.missing import match_codes
from logit_xl.cells.scales import Basis
from logit_xl.cells.table import Table
from logit_xl.cells.words import name_key
from logit_xl.errors import counted, listed, quoted
from logit_xl.language.conditions import Condition, evaluate, named_values
from logit_xl.language.options import Options
from logit_xl.language.scanner import as_typed
from logit_xl.terms.codes import Doubt, doubt_in, doubt_in_condition, may_be_group_codes
from logit_xl.terms.sample import Sample
from logit_xl.terms.specification import Variable


def _hint(doubt: Doubt) -> str:
    return f"If that means missing, add the option {doubt.option}."


def _is_in_any_text(table: Table, code: str) -> bool:
    """Whether some column holds the code as text, as one that only another model reads may."""
    uses = Counter(map(name_key, table.names))  # a repeated header cannot be read
    names = (name for name in table.names if uses[name_key(name)] == 1)
    return any(match_codes(table, name, [code])[0].texts for name in names)


def unmatched_codes(sample: Sample, options: Options, names: Sequence[str]) -> Iterator[str]:
    """Cautions on the listed levels and missing codes that no cell holds, in the columns `names`."""
    for name in (name for name, _ in options.levels if name in names):
        # A level may be absent, or be new. Both at once may be a slip, which could change the reference.
        if (odd := sample.column(name).mismatch) and odd.absent and odd.unlisted:
            yield (
                f"The option levels({name}) lists {listed(map(quoted, odd.absent))}, which no cell holds. It "
                f"does not list {listed(map(quoted, odd.unlisted))}, now placed last. Check the spelling."
            )
    for column, codes in options.missing:
        columns = [sample.column(name) for name in names if column in (None, name)]
        idle = [code for code in codes if columns and all(code in one.unmatched for one in columns)]
        if idle := [code for code in idle if column or not _is_in_any_text(sample.table, code)]:
            where = f"column {quoted(column)}" if column else "any column that the model reads"
            yield (
                f"The option missing names {listed(map(quoted, idle))}, which no cell holds in {where}. "
                "Check the spelling, unless these data simply have none."
            )


def outcome_suspicions(condition: Condition, sample: Sample) -> Iterator[str]:
    """A condition sorts every value into event or not, and so hides a code for missing."""
    for name in condition.columns:
        if doubt := doubt_in_condition(condition, sample.used(name)):
            yield (
                f"The outcome {condition} counts {listed(map(quoted, doubt.labels))} in {quoted(name)} as a "
                f"real answer. {_hint(doubt)}"
            )


def _beyond(condition: Condition, column: Column) -> Iterator[str]:
    """A caution on an outcome such as `= Agree`, for which Strongly agree is no event."""
    ranks = column.ranked(np.array(sorted(named_values(condition, column))))
    held = np.unique(column.ranked(column.values))
    held = held[~np.isnan(held)]
    if not column.scale or np.isnan(ranks).any() or ranks.min() <= held.min() or ranks.max() >= held.max():
        return
    points, is_high = column.scale.points, ranks.mean() >= (held.min() + held.max()) / 2
    rest = [points[int(rank)] for rank in held[held > ranks.max() if is_high else held < ranks.min()]]
    wider = f">= {points[int(ranks.min())]}" if is_high else f"<= {points[int(ranks.max())]}"
    yield (
        f"The outcome {condition} counts {listed(map(quoted, rest))} as no. To count "
        f"{'them' if rest[1:] else 'it'} as yes, write {as_typed(column.name)} {wider}."
    )


def scale_suspicions(condition: Condition, sample: Sample) -> Iterator[str]:
    """Cautions on an outcome that reads ordered levels: those beyond its own, and those off the scale."""
    for name in condition.columns:
        own, column = [part for part in condition.comparisons if part.column == name], sample.column(name)
        if not column.scale:
            continue
        if any(part.is_ordered for part in own):
            lost = np.isnan(evaluate(condition, sample.column)) & ~np.isnan(column.values)
            if off := replace(column, values=column.values[lost]).off_scale():
                rows = counted(np.isnan(column.ranked(column.values[lost])).sum(), "row")
                yield (
                    f"The outcome {condition} leaves out {listed(map(quoted, off))} in {quoted(name)} "
                    f"({rows}), as neither high nor low. To count such rows as no, name the levels that "
                    "count as yes."
                )
        elif column.scale.basis in (Basis.WORDS, Basis.BANDS) and {part.operator for part in own} == {"="}:
            yield from _beyond(condition, sample.used(name))


def suspicions(variable: Variable) -> Iterator[str]:
    """What may be amiss with a predictor: codes for missing among its values, or groups used as an amount."""
    name = variable.name
    if variable.levels is not None:
        if variable.column.levels and len(variable.levels) > 2 and (doubt := doubt_in(variable.column)):
            as_levels = "as levels" if len(doubt.labels) > 1 else "as a level"
            yield f"Column {quoted(name)} has {listed(map(quoted, doubt.labels))} {as_levels}. {_hint(doubt)}"
        return
    if doubt := doubt_in(variable.column):
        yield f"Column {quoted(name)} holds {listed(doubt.labels)}, far from its other values. {_hint(doubt)}"
    if may_be_group_codes(variable.column):
        yield (
            f"Column {quoted(name)} is used as an amount. "
            f"If its numbers are codes for groups, write factor({as_typed(name)}) in the model."
        )
