"""Finds the formulas, on any sheet, that give one result for each row of the table."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce

from logit_xl.areas import LAST_COLUMN, Address, Area
from logit_xl.errors import LogitError
from logit_xl.fill.draft import Draft
from logit_xl.fill.mentions import Mention, mentions, named_areas
from logit_xl.fill.patterns import moved
from logit_xl.formulas.syntax import calls
from logit_xl.functions import FUNCTIONS
from logit_xl.workbooks.portable.record import RECORD_SHEET
from logit_xl.workbooks.portable.workings import WORKINGS_SHEET

_NO_COINCIDENCE = 10  # rows. A shorter block may be as long as the table by chance
_BY_PLACE = {"INDEX", "INDIRECT", "OFFSET"}


@dataclass
class Followers:
    mentions: dict[Address, list[Mention]]  # of every formula outside the table
    named: dict[str, Area]
    # The filled-down columns' cells for the rows, and how many spare rows each fills below them.
    columns: dict[Area, int] = field(default_factory=dict)
    arrays: list[Area] = field(default_factory=list)  # such as LOGIT_PREDICT, which has a header


def followers_of(draft: Draft, body: Area, growth: int) -> Followers:
    """The columns and arrays that go with the rows `body`. Whatever follows a follower is one too."""
    template = draft.template
    named = named_areas(template)
    rewritten = WORKINGS_SHEET if RECORD_SHEET in template.sheets else None
    found = Followers(
        {
            cell: mentions(formula.text, cell, named)
            for cell, formula in draft.formulas.items()
            if cell.sheet != rewritten and not body.holds(cell)
        },
        named,
    )
    runs = _runs(draft, list(found.mentions))
    arrays = [draft.formulas[cell].extent(cell) for cell in found.mentions]
    arrays = [area for area in arrays if len(area.rows) > 1 and len(area.rows) - len(body.rows) in (0, 1)]
    leaders = [body]
    for leader in leaders:  # which grows as it is read
        for area in arrays:
            if area not in found.arrays and _array_follows(draft, found, area, leader):
                found.arrays.append(area)
                leaders.append(area._replace(top=area.bottom - len(body.rows) + 1))
        for run in list(runs):
            if column := _part_that_follows(draft, found, run, leader):
                runs.remove(run)
                leaders.append(column)
                found.columns[column] = _spare_rows(draft, column)
    for block in _not_extendable(draft, found, runs, body) if growth else ():
        raise LogitError(
            f"{block} has a formula for each old row, and cannot be extended. Make them a column of the "
            f"table, or a column in which each reads its own row, as in ={body.corner}."
        )
    return found


def _runs(draft: Draft, cells: list[Address]) -> list[Area]:
    """Each stretch of a column from one formula to another, with no blank between."""
    rows = defaultdict(list)
    for cell in sorted(cells):
        if draft.formulas[cell].size in (None, (1, 1)):
            rows[cell.sheet, cell.column].append(cell.row)
    runs: list[Area] = []
    for (sheet, column), numbers in rows.items():
        runs.append(Address(sheet, numbers[0], column).block())
        for row in numbers[1:]:
            gap = range(runs[-1].bottom + 1, row)
            if len(gap) < 2 or all((sheet, between, column) in draft.values for between in gap):
                runs[-1] = runs[-1]._replace(bottom=row)
            else:
                runs.append(Address(sheet, row, column).block())
    return runs


def _reads_all(found: Followers, cell: Address, leader: Area) -> bool:
    shared = (one.area.overlap(leader) for one in found.mentions.get(cell, ()))
    return any(area and area.rows == leader.rows for area in shared)


def _array_follows(draft: Draft, found: Followers, area: Area, leader: Area) -> bool:
    if (area.sheet, area.bottom) == (leader.sheet, leader.bottom):
        return True
    if ours := calls(draft.formulas[area.corner].text) & FUNCTIONS.keys():
        return "LOGIT_PREDICT" in ours
    ranges = [one.area for one in found.mentions[area.corner] if len(one.area.rows) > 1 and not one.is_list]
    has_own_rows = any(one.size == len(area.rows) * LAST_COLUMN for one in ranges)  # as in ROW(1:20)
    return len(leader.rows) >= _NO_COINCIDENCE and _reads_all(found, area.corner, leader) and not has_own_rows


def _part_that_follows(draft: Draft, found: Followers, run: Area, leader: Area) -> Area | None:
    """The cells of the run's column that stand for the leader's rows, one each."""
    count = len(leader.rows)
    if 2 * len(run.rows) <= count:
        return None
    shifts = Counter(
        shift
        for cell in run.addresses()
        for shift in {
            cell.row - row
            for one in found.mentions.get(cell, ())
            if one.area.overlap(leader)
            for row in one.moving_rows
            if row in leader.rows
        }
    )
    linked = [shift for shift, times in shifts.items() if 2 * times > count]
    if not linked:
        return run if len(run.rows) == count > 1 and _counts_rows(draft, found, run, leader) else None
    # A formula that compares two rows is linked at two shifts. The right one leaves out the header.
    columns = [run._replace(top=leader.top + shift, bottom=leader.bottom + shift) for shift in linked]
    return min(
        (column for column in columns if column.on_sheet and run.bottom >= column.bottom - 1),
        key=lambda column: (
            (column.sheet, column.top) != (leader.sheet, leader.top),
            isinstance(draft.values.get(column.corner), str),
            abs(column.bottom - run.bottom),
        ),
        default=None,
    )


def _counts_rows(draft: Draft, found: Followers, run: Area, leader: Area) -> bool:
    """Whether formulas that name no row of the leader go with its rows, as INDEX(Data[age],ROW()-1) does."""
    last = _last(run)
    used = calls(draft.formulas[last].text)
    typed = (one.area.corner in draft.values for one in found.mentions[last] if one.moving_rows)
    if any(typed) or not _is_one_formula(draft, run):
        return False
    is_beside = (run.sheet, run.top) == (leader.sheet, leader.top) and not _reads_all(found, last, leader)
    return is_beside or bool(used & _BY_PLACE and used & {"ROW", "ROWS"} and len(run.rows) >= _NO_COINCIDENCE)


def _last(column: Area) -> Address:
    return Address(column.sheet, column.bottom, column.left)


def _goes_on(draft: Draft, cell: Address) -> bool:
    """Whether the cell below has this one's formula."""
    below, formula = cell._replace(row=cell.row + 1), draft.formulas.get(cell)
    return below in draft.formulas and moved(formula, cell, [below]) == [draft.formulas[below]]


def _is_one_formula(draft: Draft, run: Area) -> bool:
    return 2 * sum(_goes_on(draft, cell) for cell in run.addresses()) >= len(run.rows)


def _spare_rows(draft: Draft, column: Area) -> int:
    last = _last(column)
    while _goes_on(draft, last):
        last = last._replace(row=last.row + 1)
    return last.row - column.bottom


def _not_extendable(draft: Draft, found: Followers, runs: list[Area], body: Area) -> Iterator[Area]:
    """Columns that find their rows by other numbers, as in INDEX(Data[age],A2), and lines that run across."""
    if len(body.rows) < _NO_COINCIDENCE:
        return
    for run in runs:
        if len(run.rows) == len(body.rows) and _is_one_formula(draft, run):
            used = calls(draft.formulas[_last(run)].text)
            by_number = used & _BY_PLACE and not used & {"MATCH", "XMATCH"}
            if _reads_all(found, _last(run), body) and (by_number or used <= {"IF"}):
                yield run
    lines: dict[tuple[str, int], dict[int, Area]] = defaultdict(dict)
    for cell, named in found.mentions.items():
        for one in named:
            if one.area.size == 1 and one.area.overlap(body):
                lines[cell.sheet, cell.row][one.area.top] = cell.block()
    for line in lines.values():
        if len(line) == len(set(line.values())) == len(body.rows):
            yield reduce(Area.span, line.values())
