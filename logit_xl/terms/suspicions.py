"""Columns that look as if they were not meant as they were read."""

import re
from collections.abc import Iterator, Sequence

from logit_xl.errors import listed, quoted
from logit_xl.language.conditions import Condition
from logit_xl.language.options import Options
from logit_xl.language.scanner import as_typed
from logit_xl.terms.codes import Doubt, doubt_in, doubt_in_condition
from logit_xl.terms.sample import Sample
from logit_xl.terms.specification import Variable

_CATEGORY_HEADER = re.compile(
    r"\b(race|ethnic\w*|region|religion|marital|occupation|department|dept|industry|state|country|site|type)\b"
)
_MOST_CODES = 15


def _hint(doubt: Doubt) -> str:
    return f"If that means missing, add the option {doubt.option}."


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
        if idle := [code for code in codes if columns and all(code in one.unmatched for one in columns)]:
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
    if not _CATEGORY_HEADER.search(name.casefold().replace("_", " ")):
        return
    low, high = variable.span
    if 1 < high - low < _MOST_CODES and not variable.two_valued and not (variable.column.values % 1).any():
        yield (
            f"Column {quoted(name)} is used as an amount. "
            f"If its numbers are codes for groups, write factor({as_typed(name)}) in the model."
        )
