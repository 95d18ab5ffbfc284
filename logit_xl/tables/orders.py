"""The notes that say in what order each column's levels were taken."""

from collections.abc import Iterator, Sequence

from logit_xl.cells.columns import Column
from logit_xl.errors import listed, quoted
from logit_xl.fitting.models import Model
from logit_xl.language.model import scores_in

_MOST_NAMED = 13


def _order(column: Column, is_scored: bool) -> str:
    assert column.scale and column.levels
    points, held = column.scale.points, column.scale.held(column.levels)
    names = [quoted(level) + f" = {points.index(level) + 1}" * is_scored for level in held]
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 2 : -1] = ["…"]
    how = "is scored" if is_scored else "runs"
    note = f"Column {quoted(column.name)} {how} from low to high: {', '.join(names)}."
    if held != [level for level in column.levels if level in held] and not is_scored:
        note += " Comparisons and changes follow this order, and not that of the tables."
    off = column.off_scale()
    return f"{note} Off the scale: {listed(map(quoted, off))}." if off else note


def order_notes(fit: Model, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """A note for each of these columns that is ordered. A mere list gets one where it serves as a scale."""
    scores, outcome = scores_in(fit.specification.terms), fit.sample.condition
    conditions = filter(None, (outcome, fit.options.subpop))
    used = scores | {part.column for one in conditions for part in one.comparisons if part.is_ordered}
    for name in names:
        column = fit.sample.column(name)
        is_pooled = name in fit.variables and fit.variables[name].column.pooled
        if column.scale and (name in used or (column.is_ordered and not is_pooled)):
            yield "Order", _order(column, name in scores)
