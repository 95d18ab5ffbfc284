"""A paper's Table 1 as a journal prints it: "123 (45.6)"."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from logit_xl.cells.raw import cell_text
from logit_xl.tables.description import Statistic
from logit_xl.tables.printed import Entry, bounded, decimals_for, fixed, printed_table
from logit_xl.tables.prose import YEARS
from logit_xl.tables.schema import ResultTable

_Figures = Mapping[Statistic, Sequence[Any]]  # each for everyone, and then for each group
_STEPS = 90  # which show about two figures of a spread
_SD_OF_YEARS = 50  # at most; a wider spread round 2,000 is of an amount, which takes commas


def _with(first: str, second: str) -> str:
    return f"{first} ({second})" if first and second else first


def _share(count: float, percent: float) -> str:
    """Only none reads as 0.0, and only all as 100.0."""
    is_inside = 0 < percent < 100 - 1e-9
    return _with(fixed(count, 0), bounded(percent, 1, 0.1, 99.9) if is_inside else fixed(percent, 1))


def _spread_entries(name: str, figures: _Figures) -> Iterator[Entry]:
    means, sds = figures[Statistic.MEAN], figures[Statistic.SD]
    medians, lowers, uppers = (figures[one] for one in (Statistic.MEDIAN, Statistic.LOWER, Statistic.UPPER))
    is_date = isinstance(means[0], str)
    is_year = not is_date and YEARS[0] < lowers[0] <= uppers[0] < YEARS[1] and sds[0] < _SD_OF_YEARS

    def shown(figure: str | float, decimals: int) -> str:
        return figure if isinstance(figure, str) else fixed(figure, decimals, commas=not is_year)

    fine = decimals_for(sds[0] / 3, _STEPS)
    cells = [_with(shown(mean, fine), fixed(sd, fine)) for mean, sd in zip(means, sds, strict=True)]
    yield (name, "Mean (SD in days)" if is_date else "Mean (SD)"), cells
    is_whole = is_date or not any(one % 1 > 0 for one in (*medians, *lowers, *uppers))
    coarse = 0 if is_whole else decimals_for(uppers[0] - lowers[0] or sds[0], _STEPS)
    marks = ([shown(one, coarse) for one in three] for three in zip(medians, lowers, uppers, strict=True))
    yield (name, "Median (quartiles)"), [_with(median, " to ".join(ends)) for median, *ends in marks]


def _entries(table: ResultTable) -> Iterator[Entry]:
    """A line for each level, two for a number, and one for each count that is not zero."""
    for (name, level), rows in groupby(zip(*table.columns, strict=True), lambda row: row[:2]):
        figures, label = {Statistic(row[2]): row[3:] for row in rows}, cell_text(level)
        if Statistic.COUNT in figures:
            yield (name, label), list(map(_share, figures[Statistic.COUNT], figures[Statistic.PERCENT]))
        if Statistic.MEAN in figures:
            yield from _spread_entries(name, figures)
        for statistic, start in ((Statistic.CASES, ""), (Statistic.MISSING, "Missing, ")):
            if any(counts := figures.get(statistic, ())):
                yield (name, start + label), [fixed(count, 0) for count in counts]


def printed_description(table: ResultTable) -> ResultTable:
    """The wording of a `description_table`."""
    groups = {field.key: field.header for field in table.schema.fields if field.format == "statistic"}
    has = set(map(Statistic, table.column("statistic")))
    legend = {
        Statistic.COUNT: "Figures are n (%) unless stated.",
        Statistic.SD: "SD is the standard deviation.",
    }
    footer = " ".join([*(text for statistic, text in legend.items() if statistic in has), *table.footer])
    return printed_table({"label": "Characteristic"} | groups, _entries(table), filter(None, [footer]))
