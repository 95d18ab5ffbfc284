"""Calculates every formula after the cells that it reads, and lays its result on the sheet."""

from collections.abc import Collection
from itertools import chain

from logit_xl.areas import LAST_COLUMN, LAST_ROW, Address, Area
from logit_xl.cells.values import NOT_AVAILABLE, Cell, Grid
from logit_xl.formulas.evaluation import Evaluation
from logit_xl.formulas.sheets import NotYetError, Sheets
from logit_xl.formulas.spreadsheet import FormulaError, Spreadsheet, same_cell
from logit_xl.formulas.syntax import calls_of, parse
from logit_xl.functions import FUNCTIONS

_MOST_PASSES = 20
# What a refill's formulas may read, besides those that ours need: about ten seconds' work on a small table.
_CELLS_ALLOWED, _READINGS_OF_TABLES = 5_000_000, 3


def calculate(book: Spreadsheet, only: Collection[Address] | None = None) -> Sheets:
    """The sheets with every formula's result, or with `only` those of some cells and of all that they read.

    A FormulaError names the first cell that cannot have one.
    """
    stored = book.refill.stored if book.refill else {}
    extents = {
        cell: cell.block() if formula.spills and cell not in stored else formula.extent(cell)
        for cell, formula in book.formulas.items()
    }
    # A spill's size is known only afterwards. If it lands on cells already read, go again, knowing it.
    for _ in range(_MOST_PASSES):
        attempt = _Pass(book, extents)
        attempt.run(book.formulas.keys() if only is None else book.formulas.keys() & only)
        if not attempt.late_spill:
            if attempt.failure:
                raise attempt.failure
            return attempt.sheets
    raise FormulaError("spills over cells that it depends on.", attempt.late_spill)


def _fitted(grid: list[list[Cell]], height: int, width: int) -> list[list[Cell]]:
    """A result as a fixed array shows it: a single row or column repeats, and #N/A fills the rest."""
    rows = [(row * width if len(row) == 1 else row + [NOT_AVAILABLE] * width)[:width] for row in grid]
    spare: list[Cell] = rows[0] if len(rows) == 1 else [NOT_AVAILABLE] * width
    return rows[:height] + [list(spare) for _ in range(height - len(rows))]


def _same_grid(old: Grid | None, new: Grid) -> bool:
    if not old or (len(old), len(old[0])) != (len(new), len(new[0])):
        return False
    return all(map(same_cell, chain(*old), chain(*new)))


class _Pass:
    def __init__(self, book: Spreadsheet, extents: dict[Address, Area]) -> None:
        self.sheets = Sheets(book, extents)
        self.failure: FormulaError | None = None
        self.late_spill: Address | None = None
        self._formulas, self._results, self._extents = book.formulas, self.sheets.results, extents

    def run(self, cells: Collection[Address]) -> None:
        spills_first = sorted(cells, key=lambda cell: (not self._formulas[cell].spills, cell))
        self._settle([cell for cell in spills_first if calls_of(self._formulas[cell].text, FUNCTIONS)])
        if self.sheets.book.refill:
            in_tables = sum(table.area.size for table in self.sheets.book.tables)
            self.sheets.cells_allowed = _CELLS_ALLOWED + _READINGS_OF_TABLES * in_tables
        self._settle(spills_first)

    def _settle(self, cells: list[Address]) -> None:
        stack, started = cells[::-1], set()
        while stack:
            cell = stack[-1]
            if cell in self._results.cells or cell in self._results.absent:
                started.discard(stack.pop())
                continue
            started.add(cell)
            formula = self._formulas[cell]
            evaluation = Evaluation(self.sheets, cell, formula.spills or formula.size is not None)
            try:
                self._calculate(cell, evaluation)
            except NotYetError as waiting:
                if started.isdisjoint(waiting.cells):
                    stack += reversed(waiting.cells)
                else:
                    self._give_up(cell, FormulaError("depends on its own result."), evaluation.in_our_call)

    def _calculate(self, cell: Address, evaluation: Evaluation) -> None:
        text, stored = self._formulas[cell].text, self.sheets.refill.stored.get(cell)
        try:
            rows = evaluation.result(text)
        except FormulaError as error:
            if not stored or self._reads_a_change(text, evaluation):
                self._give_up(cell, error, evaluation.in_our_call)
                return
            rows = list(map(list, stored))
        if evaluation.refusal:
            self._results.refusals[cell] = evaluation.refusal
        self._lay(cell, [[0.0 if value is None else value for value in row] for row in rows])

    def _reads_a_change(self, text: str, evaluation: Evaluation) -> bool:
        try:
            for area in evaluation.areas_named(parse(text)):
                self.sheets.require_known(area)
                if self.sheets.changed.meeting(area):
                    return True
        except FormulaError:
            return True
        return False

    def _give_up(self, cell: Address, error: FormulaError, needed: bool) -> None:
        cause = error if error.cell else FormulaError(error.reason, cell)
        if not self.sheets.book.refill:
            self._fail(cause)
        elif needed:
            self._fail(cause if cause.cell == cell else cause.needed_by(cell))
        self.sheets.pending.remove(cell)
        self._results.absent[cell] = cause
        area = self._room(cell) if self._formulas[cell].spills else self._extents[cell]
        self._note_spill(cell, area)
        self.sheets.unknown.add(area)

    def _fail(self, error: FormulaError) -> None:
        self.failure = self.failure or error

    def _lay(self, cell: Address, grid: list[list[Cell]]) -> None:
        self.sheets.pending.remove(cell)
        formula, area = self._formulas[cell], cell.block_of(grid)
        if not formula.spills:
            room = formula.extent(cell)
            if room.span(area) != room:
                self._results.unfitted[cell] = room.span(area)
            grid = _fitted(grid, *room.shape)
        elif area.size > 1 and (covered := self._first_taken(area, cell)):
            reason = f"needs {area.a1} for its result, and would cover {covered.a1}. Make room there."
            self._fail(FormulaError(reason, cell))
            grid = [[NOT_AVAILABLE]]
        else:
            self._note_spill(cell, area)
        self._results.cells[cell] = grid
        self.sheets.store.put(cell, grid)
        if not _same_grid(self.sheets.refill.stored.get(cell), grid):
            self.sheets.changed.add(self._extents[cell])

    def _first_taken(self, area: Area, own: Address) -> Address | None:
        others = {*self.sheets.pending.meeting(area), *self.sheets.unknown.meeting(area)} - {own}
        formulas = ((cell, self._formulas[cell]) for cell in others if cell in self._formulas)
        held = (cell.block() if formula.spills else formula.extent(cell) for cell, formula in formulas)
        taken = [shared.corner for shared in map(area.overlap, held) if shared]
        return min(filter(None, [self.sheets.store.first_filled(area), *taken]), default=None)

    def _room(self, cell: Address) -> Area:
        """All that a spill of unknown size might cover."""
        whole = Area(*cell, LAST_ROW, LAST_COLUMN)
        below = self._first_taken(whole._replace(right=cell.column), cell)
        beside = self._first_taken(whole._replace(bottom=cell.row), cell)
        return Area(*cell, below.row - 1 if below else LAST_ROW, beside.column - 1 if beside else LAST_COLUMN)

    def _note_spill(self, cell: Address, area: Area) -> None:
        if area.overlap(self._extents[cell]) != area:
            self._extents[cell] = self._extents[cell].span(area)
            if any(area.overlap(read) for read in self.sheets.areas_read):
                self.late_spill = cell
