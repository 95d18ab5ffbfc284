"""Tells what was typed beside the old rows, and is about them, from an analysis that shares their sheet."""

from collections import defaultdict
from collections.abc import Iterator

from logit_xl.areas import LAST_COLUMN, Address, Area
from logit_xl.errors import LogitError
from logit_xl.fill.annotations import commented_columns
from logit_xl.fill.draft import Draft
from logit_xl.fill.followers import Followers
from logit_xl.fill.mentions import Mention, mentions
from logit_xl.fill.pivots import pivot_tables
from logit_xl.formulas.syntax import calls, calls_of


def side_notes(draft: Draft, body: Area, followers: Followers) -> list[Area]:
    """The stretches of column beside the rows that hold notes on them, or only their formats.

    Those that touch the rows are notes, unless they belong to an analysis. On the table's sheet so are
    those further off, on a side that has no analysis.
    """
    arrays = [area._replace(top=area.bottom - len(body.rows) + 1) for area in followers.arrays]
    bands: dict[tuple[str, range], list[Area]] = defaultdict(list)
    for area in [body, *followers.columns, *arrays]:
        bands[area.sheet, area.rows].append(area)
    readers = _readers(draft, body, followers)
    reads_unseen = any(calls_of(formula.text, ["INDIRECT"]) for formula in draft.formulas.values())
    notes = []
    for (sheet, rows), per_row in bands.items():
        band, own = Area(sheet, rows[0], 1, rows[-1], LAST_COLUMN), {at for a in per_row for at in a.columns}
        filled: dict[int, set[int]] = defaultdict(set)
        for cell in (*draft.values, *draft.formulas):
            if cell.column not in own and cell.row in rows and cell.sheet == sheet:
                filled[cell.column].add(cell.row)
        inputs, parallel = _columns_read(readers, band, per_row, _touching(own, set(filled)))
        analysis = (inputs & filled.keys() | set(_results(draft, followers, per_row))) - own
        analysis |= _labels(filled, analysis)
        found = _touching(own, filled.keys() - analysis) | parallel & filled.keys()
        if band.overlap(body) == body:
            sides = {column > body.right for column in analysis}
            marked = draft.template.sheets[sheet].formatted_columns(rows)
            marked |= commented_columns(draft.template, band)
            found |= {at for at in marked if not reads_unseen and (at > body.right) not in sides}
        for column in sorted(found - analysis - own):
            notes.append(band._replace(left=column, right=column))
            if column in parallel and 2 * len(filled[column]) > len(rows):
                raise LogitError(
                    f"{notes[-1]} has entries for the old rows, and formulas read them. "
                    "Make them a column of the table and of the new data, or clear them."
                )
    return notes


def _touching(start: set[int], through: set[int]) -> set[int]:
    """Those of the columns `through` that are reached from `start` without crossing any other."""
    reached = set(start)
    for step in (1, -1):
        for column in sorted(through, reverse=step < 0):
            if column - step in reached:
                reached.add(column)
    return reached - start


def _labels(filled: dict[int, set[int]], analysis: set[int]) -> set[int]:
    """The columns most of whose entries have a cell of an analysis on their right."""
    found: set[int] = set()
    for column, rows in sorted(filled.items(), reverse=True):
        if column + 1 in analysis | found and 2 * len(rows & filled.get(column + 1, set())) >= len(rows):
            found.add(column)
    return found


def _readers(draft: Draft, body: Area, followers: Followers) -> set[tuple[bool, tuple[Mention, ...]]]:
    """What each formula, name, rule, chart and other table names, and whether it is filled down the rows."""
    template = draft.template
    middles = ((area, area.rows[len(area.rows) // 2]) for area in (body, *followers.columns))
    cells = [Address(area.sheet, row, column) for area, row in middles for column in area.columns]
    texts = [(True, cell, draft.formulas[cell].text) for cell in cells if cell in draft.formulas]
    names = [text for name, text in template.names().items() if "_xlnm." not in name]
    texts += [(False, Address("", 1, 1), text) for text in names]
    for name, sheet in template.sheets.items():
        rules = sheet.root.iter("{*}formula", "{*}formula1", "{*}formula2")
        texts += [(True, Address(name, 1, 1), "".join(map(str, rule.itertext()))) for rule in rules]
    texts += [(False, Address(name, 1, 1), one.text or "") for name, one in template.chart_references()]
    found = {(per_row, tuple(mentions(text, cell, followers.named))) for per_row, cell, text in texts}
    found |= {(False, (Mention(table.area, (), is_list=True),)) for table in template.tables}
    per_row = {cell for area in followers.columns for cell in area.addresses()}
    return found | {
        (False, tuple(named)) for cell, named in followers.mentions.items() if cell not in per_row
    }


def _columns_read(
    readers: set[tuple[bool, tuple[Mention, ...]]], band: Area, per_row: list[Area], touching: set[int]
) -> tuple[set[int], set[int]]:
    """The columns that are read as inputs or lists, and those that are read as a value for each row."""
    inputs, parallel = set[int](), set[int]()
    for is_filled_down, named in readers:
        paired = {one.area.rows for one in named if any(map(one.area.overlap, per_row))}
        for area, moving_rows, is_list in named:
            if is_list and area.sheet == band.sheet and area.rows not in paired:
                inputs.update(area.columns)
            elif shared := area.overlap(band):
                by_row = shared.rows == band.rows and (area.bottom == band.bottom or area.rows in paired)
                for column in area.columns:
                    is_parallel = by_row or (shared.rows == band.rows and column in touching)
                    (parallel if is_parallel or (is_filled_down and moving_rows) else inputs).add(column)
    return inputs, parallel


def _results(draft: Draft, followers: Followers, per_row: list[Area]) -> Iterator[int]:
    """The columns that have a pivot table, merged cells or a formula about several rows."""
    sheet, top, _, bottom, _ = per_row[0]
    blocks = [pivot.areas[0] for pivot in pivot_tables(draft.template)]
    blocks += draft.template.sheets[sheet].merged
    for cell, named in followers.mentions.items():
        if cell.sheet == sheet:
            is_own = [
                one.area.rows == cell.block().rows for one in named if any(map(one.area.overlap, per_row))
            ]
            is_remark = all(is_own) if is_own else not named and not calls(draft.formulas[cell].text)
            sums_column = cell.row > bottom and any(one.area.columns == cell.block().columns for one in named)
            if not is_remark and not sums_column:
                blocks.append(draft.formulas[cell].extent(cell))
    return (at for area in blocks if area.sheet == sheet and area.bottom >= top for at in area.columns)
