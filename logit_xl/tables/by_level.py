"""A table for every level of an outcome, made from the table for one."""

from collections.abc import Callable
from itertools import chain

from logit_xl.errors import NotEstimableError
from logit_xl.fitting.models import Kind
from logit_xl.tables.schema import Line, ResultTable
from logit_xl.tables.schemas import with_outcome


def by_level(fit: Kind, table_of: Callable[[Kind], ResultTable], in_blocks: bool = False) -> ResultTable:
    """The table for the levels asked for, or else each level's rows, named in a column Outcome.

    Each row is followed by its fellows for the other levels, unless the levels are `in_blocks`.
    """
    if fit.sample.levels is None or fit.asked:
        return table_of(fit)
    tables, refusals = {}, {}
    for asked in fit.sample.levels.each:
        try:
            tables[asked.label] = table_of(fit.asking(asked))
        except NotEstimableError as refusal:
            refusals[asked.label] = refusal
    if not tables:
        raise next(iter(refusals.values()))
    first = next(iter(tables.values()))
    keys = [field.key for field in first.schema.fields]
    blocks = [
        [{"outcome": label, **dict(zip(keys, row, strict=True))} for row in zip(*table.columns, strict=True)]
        for label, table in tables.items()
    ]
    common = [line for line in first.footer if all(line in table.footer for table in tables.values())]
    footer = [Line(line, any(line in table.cautions for table in tables.values())) for line in common]
    footer += (Line(f"{label}: {refusal}", is_caution=True) for label, refusal in refusals.items())
    for label, table in tables.items():
        footer += (
            Line(f"{label}: {line}", line in table.cautions) for line in table.footer if line not in common
        )
    rows = chain.from_iterable(blocks if in_blocks else zip(*blocks, strict=True))
    return with_outcome(first.schema).of_rows(rows, footer)
