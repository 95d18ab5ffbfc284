"""Which rows below a header are data, and which are summaries, footnotes or the header again."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from logit_xl.arrays import Floats, Integers, Mask
from logit_xl.cells.layout import is_word
from logit_xl.cells.raw import RawColumn
from logit_xl.cells.statistics import Amounts
from logit_xl.cells.words import name_key, tidy
from logit_xl.errors import quoted

_ROWS_COMPARED = 200
_ROWS_BELOW = 12
_FEW_ROWS = 5  # among so few, a row may sum the others by chance
_ENOUGH_ROWS = 12  # among more, a case hardly matches two of their statistics by chance
_BY_CHANCE = 3  # times the largest number above it, within which a case may match their sum
_MOST_TRIED = 20  # rows among the data that look like subtotals and may not be
_FOOTNOTE = re.compile(r"(?i)(source|note|n\.?b\.?)s? ?:|[*†‡©]|.{26}")  # or too long for a level
_TOTAL = re.compile(
    r"(grand |overall |column )?(totals?|sums?|summe|gesamt(summe|ergebnis)?|ergebnis"
    r"|totale|totaal|somme|suma|total général|total general|合计|合計|итого) ?(:|\(.*\)|n ?=.*)?"
)
_ALSO_A_NAME = frozenset({"sum", "suma", "somme", "summe"})
_SUMMARY = re.compile(
    r"((grand |overall )?(average|mean)s?|avg|median|count|min|max|minimum|maximum|range|variance|n|all"
    r"|s\.?d\.?|(std?\.?|standard) ?dev(\.|iation)?):?"
)
_SUBTOTAL_WORDS = ("total", "sum", "average", "mean", "count", "ergebnis", "mittelwert")
_SUBTOTAL = re.compile(rf"\b(sub|zwischen|gesamt)?({'|'.join(_SUBTOTAL_WORDS)})(s|e|me)?\b", re.IGNORECASE)


def _mostly_numbers(column: RawColumn, rows: Integers) -> bool:
    cells = [cell for row in rows[:15] if (cell := column.cell(row)) is not None]
    return 2 * sum(map(is_word, cells)) < len(cells)


def _names_a_total(text: str) -> bool:
    return bool(_TOTAL.fullmatch(name_key(text)) or _SUMMARY.fullmatch(name_key(text)))


def _is_odd(column: RawColumn, row: int, above: Integers) -> bool:
    """Whether the cell is neither 0 nor 1 in a column of those, as a count or a mean of them is."""
    seen = {column.shown(other) for other in above[:_ROWS_COMPARED]} - {""}
    return seen == {"0", "1"} and column.shown(row) not in seen


def _shows_a_total(column: RawColumn, amounts: Floats, row: int, above: Integers) -> bool:
    """Whether the cell's number is odd, is its column's only fraction, or is near its sum or beyond it."""
    own, parts = amounts[row], amounts[above]
    is_sum = math.isclose(own, np.nansum(parts), rel_tol=0.01, abs_tol=1e-9) or own > np.nansum(np.abs(parts))
    is_mean = own % 1 > 0 and not (parts % 1 > 0).any()
    return (is_sum and own not in parts) or is_mean or _is_odd(column, row, above)


def _has_a_level(column: RawColumn, row: int, above: Integers) -> bool:
    """Whether the cell holds a word that some rows above it have, and others have not."""
    cell = column.cell(row)
    if cell is None or column.codes is None or column.codes[row] < 0 or not is_word(cell):
        return False
    if not any(map(str.isalnum, str(cell))):  # a dash stands in a total row as in any other
        return False
    alike = column.codes[above] == column.codes[row]
    return bool(alike.any() and not alike.all() and not _names_a_total(str(cell)))


def _is_vast(amounts: Floats, row: int, above: Integers, times: int = 2) -> bool:
    return bool(abs(amounts[row]) > times * np.nanmax(np.abs(amounts[above]), initial=0))


def _is_a_case(label: str, amounts: Amounts, row: int, above: Integers) -> bool:
    """Whether a row that is called Sum, Total or Max is like any other, so that this is only its name."""
    is_name, is_apart = name_key(label) in _ALSO_A_NAME, row > above[-1] + 1
    if is_apart and not is_name:
        return False
    numeric = amounts.numeric(row)
    if any(_shows_a_total(column, amounts.of(column), row, above) for column in numeric):
        return False
    vast = [_is_vast(amounts.of(column), row, above) for column in numeric]
    if any(_has_a_level(column, row, above) for column in amounts.columns):
        return not any(vast)
    # With only numbers to go by, a Total may hold rates or means, which look like the rest.
    return is_name and not is_apart and bool(vast) and not any(vast)


def _by_its_label(amounts: Amounts, row: int, above: Integers) -> str | None:
    """What the last row is, if its label shows that it is not data."""
    columns = amounts.columns
    cells = [(column, cell) for column in columns if (cell := column.cell(row)) is not None]
    for column, cell in cells:
        if not isinstance(cell, str) or column.codes is None or not is_word(cell):
            continue
        total, summary = _TOTAL.fullmatch(name_key(cell)), _SUMMARY.fullmatch(name_key(cell))
        lone = len(cells) == 1 and len(columns) > 1
        if not (total or summary or lone) or (column.codes[above] == column.codes[row]).any():
            continue
        among_numbers = _mostly_numbers(column, above)
        if not among_numbers and _is_a_case(cell, amounts, row, above):
            continue
        # A level can be called Average, but then its row's other numbers look like the rest.
        apart = row > above[-1] + 1 or (summary and any(_is_odd(other, row, above) for other in columns))
        if total or among_numbers or apart or (lone and _FOOTNOTE.match(cell)):
            return f"a total row ({quoted(cell)})" if total or summary else f"a footnote ({quoted(cell)})"
    return None


def _is_like_a_case(amounts: Amounts, row: int, others: Integers) -> bool:
    """Whether the row has a level, or in each column of two values one of those."""
    if any(_has_a_level(column, row, others) for column in amounts.columns):
        return True
    usual = []
    for column in amounts.numeric(row) if len(others) > 2 * _FEW_ROWS else ():
        if len(values := amounts.distinct(column, others)) == 2:
            usual.append(amounts.keys(column)[row] in values)
    return bool(usual) and all(usual)


def _words(amounts: Amounts, row: int) -> list[str]:
    return [str(cell) for column in amounts.columns if (cell := column.cell(row)) and is_word(cell)]


def _stands_out(column: RawColumn, row: int, others: Integers) -> bool:
    """Whether the cell names a total, is its column's only blank, or is a word among numbers."""
    if (cell := column.cell(row)) is None:
        return all(column.cell(other) is not None for other in others[:_ROWS_COMPARED])
    return is_word(cell) and (_names_a_total(str(cell)) or _mostly_numbers(column, others))


def _is_sure(amounts: Amounts, row: int, others: Integers) -> bool:
    """Whether its numbers show the row to be a summary of the others, whatever it is called."""
    if len(others) < 2 or _is_like_a_case(amounts, row, others[:_ROWS_COMPARED]):
        return False
    words = [word for word in _words(amounts, row) if any(map(str.isalnum, word))]
    numbers = [amounts.of(column) for column in amounts.numeric(row)]
    if any(np.isfinite(one[others]).sum() > _FEW_ROWS for one in numbers):
        if len(words) > 1 or not (evidence := amounts.evidence(row, others)):
            return False
        if evidence > 2 or any(_stands_out(column, row, others) for column in amounts.columns):
            return True
        # Nothing else sets this row apart, and small numbers often make one sum or mean by chance.
        is_large = any(_is_vast(one, row, others, _BY_CHANCE) for one in numbers)
        return evidence == 2 and (is_large or len(others) > _ENOUGH_ROWS)
    is_labelled = len(numbers) < len(amounts.columns) and all(map(_names_a_total, words))
    return is_labelled and (amounts.evidence(row, others) or 0) >= 2


def _last_summaries(amounts: Amounts, rows: Integers) -> list[int]:
    """The summaries that follow one another near the end. Each is of the rows above them all."""
    highest = min(max(len(rows) - _ROWS_BELOW, _FEW_ROWS + 1), len(rows) - 1)
    for start in range(len(rows) - 1, highest - 1, -1):
        above, run, is_sure = rows[:start], [], False
        sample = above[:_ROWS_COMPARED]
        for row in rows[start:].tolist():
            is_named = any(map(_names_a_total, _words(amounts, row)))
            if any(_has_a_level(column, row, sample) for column in amounts.columns):
                break
            if not (is_sure or is_named) and _is_like_a_case(amounts, row, sample):
                break
            if not amounts.could_summarise(row, above):
                break
            run.append(row)
            is_alone = is_named and len(above) > _FEW_ROWS and _has_new_words(amounts, row, above)
            is_sure = is_sure or is_alone or _is_sure(amounts, row, above)
        if is_sure:
            return run
    return []


def _has_new_words(amounts: Amounts, row: int, above: Integers) -> bool:
    """Whether no row above has any of its words, as one would if Average were a level."""
    worded = (column for column in amounts.columns if (cell := column.cell(row)) and is_word(cell))
    return not any(one.codes is not None and one.codes[row] in one.codes[above] for one in worded)


def _has_text(column: RawColumn, wanted: Sequence[bool]) -> Mask:
    """The cells whose text is wanted. `wanted` has an entry for each of the column's texts."""
    if column.codes is None:
        return np.zeros(len(column.numbers), dtype=bool)
    return np.array([*wanted, False])[column.codes]


def _labelled_subtotals(amounts: Amounts, column: RawColumn, rows: Integers) -> list[int]:
    """The rows with a label such as East Total, if most of them summarise the rows next to them."""
    everything = " ".join(column.texts).lower()
    if not any(word in everything for word in _SUBTOTAL_WORDS):  # far quicker than a search of each
        return []
    is_marked = _has_text(column, [bool(_SUBTOTAL.search(text)) for text in column.texts])[rows]
    marked, data = rows[is_marked], rows[~is_marked]
    if not 0 < len(marked) < len(data):
        return []
    ends = np.unique([0, *np.searchsorted(data, marked), len(data)])
    borne_out, weight = [], 0
    for row in marked[:_MOST_TRIED].tolist():
        at = int(np.searchsorted(ends, np.searchsorted(data, row)))
        misses = len(amounts.numeric(row)) // 2  # a rate may stand beside the sums
        for run in (data[ends[max(at - 1, 0)] : ends[at]], data[ends[at] : ends[at : at + 2][-1]], data):
            if len(run) > 1 and (evidence := amounts.evidence(row, run, misses)):
                borne_out.append(row)
                weight += evidence + (len(run) > _FEW_ROWS)
                break
    if weight < 2 or 2 * len(borne_out) < len(marked[:_MOST_TRIED]):
        return []

    def shape(row: int) -> tuple[bool, ...]:
        return tuple(one.cell(row) is None for one in amounts.columns)

    shapes = set(map(shape, borne_out))
    return [row for row in marked.tolist() if shape(row) in shapes]


def _unlabelled_subtotals(amounts: Amounts, rows: Integers) -> Iterator[int]:
    """The rows that each sum those since the one before. The last row would be one too, or their total."""
    last, numeric = rows[-1], amounts.numeric(rows[-1])
    if not numeric or _words(amounts, last) or _is_like_a_case(amounts, last, rows[:-1][:_ROWS_COMPARED]):
        return
    values = np.nan_to_num(max(map(amounts.of, numeric), key=lambda one: abs(one[last]))[rows])
    while len(rows) > _FEW_ROWS + 1:
        is_sum = np.isclose(2 * values, np.cumsum(values), rtol=1e-6) & (values != 0)
        places = (np.flatnonzero(is_sum[_FEW_ROWS + 1 :])[:_MOST_TRIED] + _FEW_ROWS + 1).tolist()
        at = next((at for at in places if _is_sure(amounts, rows[at], rows[:at])), None)
        if at is None:
            return
        yield int(rows[at])
        rows, values = rows[at + 1 :], values[at + 1 :]


def _repeated_headers(columns: Sequence[RawColumn], names: Sequence[str], rows: Integers) -> list[int]:
    """The rows that are the header again, as where two exports were pasted together."""
    pairs = sorted(zip(columns, names, strict=True), key=lambda pair: len(pair[0].texts))
    for column, name in pairs:
        if name and len(rows):
            rows = rows[_has_text(column, [tidy(text) == name for text in column.texts])[rows]]
    if not len(rows) or sum(map(bool, names)) < 2:
        return []
    # A box that is ticked holds its column's name, but then the column holds nothing else.
    is_header = any(sum(map(bool, one.texts)) > 1 or np.isfinite(one.numbers).any() for one in columns)
    return rows.tolist() if is_header else []


def data_rows(columns: Sequence[RawColumn], names: Sequence[str]) -> tuple[Integers, dict[int, str]]:
    """The rows that hold data, and what each other filled row is."""
    blank = columns[0].blank()
    for column in columns[1:]:
        if not blank.any():
            break
        blank &= column.blank()
    rows, amounts = np.flatnonzero(~blank), Amounts(columns)
    others: dict[int, str] = {}

    def leave_out(found: Iterable[int], what: str = "a total row") -> bool:
        nonlocal rows
        new = dict.fromkeys(found, what)
        others.update(new)
        rows = rows[~np.isin(rows, list(new))] if new else rows
        return bool(new)

    leave_out(_repeated_headers(columns, names, rows), "the header again")
    for column in columns:
        leave_out(_labelled_subtotals(amounts, column, rows))
    for _ in range(_ROWS_BELOW):
        if len(rows) <= 2:
            break
        if what := _by_its_label(amounts, rows[-1], rows[:-1]):
            leave_out([int(rows[-1])], what)
        elif not leave_out(_last_summaries(amounts, rows) or _unlabelled_subtotals(amounts, rows)):
            break
    if len(rows) > _FEW_ROWS + 1 and _is_sure(amounts, rows[0], rows[1:]):
        leave_out([int(rows[0])])
    return rows, dict(sorted(others.items()))
