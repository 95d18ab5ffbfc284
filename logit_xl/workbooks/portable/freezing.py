"""Turns each block of a calculated workbook into native formulas, or else into stored values."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, product

import numpy as np

from logit_xl.areas import Area
from logit_xl.cells.values import NOT_AVAILABLE, Cell, CellError, Grid
from logit_xl.derived.search import helpers_of
from logit_xl.estimands.defaults import with_a_mean
from logit_xl.formulas.syntax import outer_call
from logit_xl.functions import sheet
from logit_xl.functions.models import MODEL_MARK, fit_of
from logit_xl.tables.probabilities import OUTSIDE
from logit_xl.tables.schemas import SCHEMAS
from logit_xl.workbooks.calls import OUTSIDE_WARNING
from logit_xl.workbooks.contents import Notice, WhatIf
from logit_xl.workbooks.portable.fingerprint import data_checks
from logit_xl.workbooks.portable.native import NativeModel, Pair
from logit_xl.workbooks.portable.record import ResultBlock
from logit_xl.workbooks.portable.workings import NotLiveError, Workings, as_stored
from logit_xl.workbooks.references import Ref, addresses_in, merged
from logit_xl.workbooks.written import Reader, Written, written_at

REFIT = "⚠ The data or the model no longer match these results. Refit with logit-xl fill."
_TOGETHER = "several predictors change together"
_VARIABLE, _VALUE, _MEAN, _NOTE = map(SCHEMAS["PROB_TABLE"].place, ("variable", "value", "mean", "note"))


@np.errstate(all="ignore")
def freeze(blocks: Sequence[ResultBlock], read: Reader, table: Area, rows: Grid | None) -> list[Written]:
    """Every cell of every block, and the whole Workings sheet. With no `rows`, none is written."""
    models = [block for block in blocks if outer_call(block.formula) == "LOGIT_MODEL"]
    freezer = _Freezer(Workings(), read, table, rows is not None, {block.ref for block in models})
    checks = [check for block in models for check in freezer.checks(block)]
    if rows:
        checks += data_checks(freezer.workings, Ref.to(table), rows)
    matches = freezer.workings.all_of("The data and the model match the fit", checks) if checks else None
    cells = [
        cell for block in blocks if not isinstance(block.content, Notice) for cell in freezer.cells(block)
    ]
    for block in blocks:
        if block.content == Notice("refit"):
            cells.append(written_at(block.ref, None, f'IF({matches},"","{REFIT}")' if matches else None))
        elif block.content == Notice("live cells"):
            cells.append(written_at(block.ref, _live_cells(freezer.calculator_is_live, freezer.reasons)))
    return cells + freezer.workings.cells


def _live_cells(calculator: bool, reasons: list[str]) -> str:
    if not reasons:
        return (
            "Live: change a yellow cell, and the probabilities and their charts follow. "
            "Stored: the fit and all intervals; an interval disappears when its input changes."
        )
    start = "The calculator is live. " * calculator + "Some what-ifs"
    because = " and ".join(dict.fromkeys(reasons))
    return f"{start} are stored, because {because}. A stored result disappears when its input changes."


@dataclass
class _Freezer:
    workings: Workings
    read: Reader
    table: Area
    with_rows: bool
    model_cells: set[Ref]
    calculator_is_live: bool = False
    reasons: list[str] = field(default_factory=list)
    _natives: dict[Ref, NativeModel] = field(default_factory=dict)

    def checks(self, block: ResultBlock) -> list[Ref]:
        """A check on each cell that the block's result rests on. The refit notice answers for the rest."""
        refs = addresses_in(block.formula, block.ref.sheet)
        watched = [ref for ref in refs if ref not in self.model_cells and not ref.area.overlap(self.table)]
        return [self._unchanged(cell) for ref in watched for cell in ref.cells()]

    def _value(self, cell: Ref) -> Cell:
        return self.read(cell)[0][0]

    def _unchanged(self, cell: Ref) -> Ref:
        return self.workings.unchanged(cell, self._value(cell))

    @contextmanager
    def _noting_reasons(self, worth_saying: bool = True) -> Iterator[None]:
        try:
            yield
        except NotLiveError as reason:
            self.reasons += [str(reason)] * worth_saying

    def cells(self, block: ResultBlock) -> list[Written]:
        if isinstance(block.content, WhatIf):
            with self._noting_reasons(block.content.function != "range check"):
                cells = list(map(as_stored, self._live(block, block.content)))
                self.calculator_is_live |= block.content.function == "PROB_AT"
                return cells
        checks = [] if block.ref in self.model_cells else self.checks(block)
        guard = self.workings.all_of(f"{block.ref.area} is up to date", checks) if checks else None
        otherwise = "NA()" if block.charted else '""'  # a chart draws text as zero
        return list(self._stored(block.ref, guard, otherwise))

    def _stored(self, ref: Ref, guard: Ref | None, otherwise: str = '""') -> Iterator[Written]:
        """The cells with their values as they are now. With a `guard`, each shows only while that is TRUE."""
        for cell, value in zip(ref.cells(), chain(*self.read(ref)), strict=True):
            if value in (None, ""):
                yield written_at(cell, None)
            elif guard:
                shown = NOT_AVAILABLE if isinstance(value, CellError) else value
                yield written_at(cell, shown, f"IF({guard},{self.workings.constant(shown)},{otherwise})")
            else:
                yield written_at(cell, value)

    def _native(self, ref: Ref) -> NativeModel:
        label = str(self._value(ref))
        if ref not in self.model_cells or not label.startswith(MODEL_MARK):
            raise NotLiveError("the model was not fitted here")
        if ref not in self._natives:
            self._natives[ref] = NativeModel(
                with_a_mean(fit_of(label)), self.workings, self.read, self.with_rows
            )
        return self._natives[ref]

    def _live(self, block: ResultBlock, what_if: WhatIf) -> list[Written]:
        native, ref, outcome = self._native(what_if.model), block.ref, what_if.outcome
        lists = [_pairs(*setting) for setting in what_if.settings]
        if what_if.function == "range check":
            tests = ",".join(native.outside(pair) for pairs in lists for pair in pairs)
            warning = self._result(ref, f'IF(OR({tests}),"{OUTSIDE_WARNING}","")', self._value(ref))
            return [written_at(ref, self._value(ref), f'IF({_any_typed(what_if.settings)},{warning},"")')]
        if what_if.function == "PROB_TABLE":
            if any(names.columns > 1 for names, _ in what_if.settings):
                raise NotLiveError(_TOGETHER)
            return self._table(native, ref, lists, outcome)
        scenarios = [list(pairs) for pairs in product(*lists)]
        if len(lists) == 1 and len({name for name, _ in lists[0]}) > 1:
            scenarios = lists  # several names make one scenario
            if what_if.function != "PROB_AT":
                raise NotLiveError(_TOGETHER)
        cells = []
        for cell, pairs in zip(ref.cells(), scenarios, strict=True):
            is_profile = what_if.function == "PROB_AT"
            formula = native.profile(pairs, outcome) if is_profile else native.average(pairs, lists, outcome)
            cells.append(self._mean(native, cell, formula, pairs, lists, outcome, what_if.gaps))
        return cells

    def _result(self, cell: Ref, formula: str, value: Cell) -> Ref:
        """The cell on the Workings sheet that holds a long formula, since references are shortest there."""
        return self.workings.value(
            f"Result for {cell.area}", "" if isinstance(value, CellError) else value, formula, array=True
        )

    def _mean(
        self,
        native: NativeModel,
        cell: Ref,
        formula: str,
        pairs: Sequence[Pair],
        lists: Sequence[Sequence[Pair]],
        outcome: Ref | None,
        gaps: bool = False,
    ) -> Written:
        value = self._value(cell)
        if isinstance(value, CellError) and len(lists) == 2 and not native.siblings.columns:
            value = self._alone(native, pairs, outcome)
        result = self._result(cell, formula, value)
        read = [pair for one in lists for pair in one] if native.siblings.columns else pairs
        shown = f"IF(AND({_any_typed(read, outcome)},{native.is_answer(result)}),{result},NA())"
        if gaps:
            blanks = ",".join(f'{typed}=""' for _, typed in pairs)
            shown = f'IF(OR({blanks}),"",{shown})'
        return written_at(cell, value, shown)

    def _alone(self, native: NativeModel, pairs: Sequence[Pair], outcome: Ref | None) -> Cell:
        """One cell of a grid. PROB_GRID refuses them all for one's sake, but native formulas do not."""
        typed = [self._value(ref) for pair in pairs for ref in pair]
        if any(one in (None, "") for one in typed):
            return ""
        label = next(self._value(ref) for ref, one in self._natives.items() if one is native)
        answer = sheet.call("PROB_GRID", [label, *typed, None, None, outcome and self._value(outcome)])
        return NOT_AVAILABLE if answer.message else answer.cells[0][0]

    def _table(
        self, native: NativeModel, table: Ref, lists: Sequence[Sequence[Pair]], outcome: Ref | None
    ) -> list[Written]:
        """The cells of PROB_TABLE, whose rows are each compared with the others that name their predictor."""
        rows = [row for row in range(1, table.rows) if self._value(table.cell(row, _MEAN)) not in (None, "")]
        pairs = {
            r: lists[0][r - 1] if lists else (table.cell(r, _VARIABLE), table.cell(r, _VALUE)) for r in rows
        }
        live = [pair for pair in pairs.values() if native.siblings.columns and native.inputs.takes(*pair)]
        cells = []
        for row in range(table.rows):
            part = table.part(row, 0, 1)
            if row in pairs:
                cells += self._row(native, part, pairs[row], live, bool(lists), outcome)
            else:
                cells += self._stored(part, None)
        return cells

    def _row(
        self,
        native: NativeModel,
        row: Ref,
        pair: Pair,
        live: Sequence[Pair],
        is_linked: bool,
        outcome: Ref | None,
    ) -> list[Written]:
        """One row of PROB_TABLE. The mean follows its value; the rest stands while that is unchanged."""
        cells, shown = row.cells(), self.read(row)[0]
        is_flag = shown[_VARIABLE] in helpers_of(native.fit).by_flag  # then its other rows say how it is read
        alike = [other for other in live if is_flag and self.read(other[0]) == self.read(pair[0])]
        watched = [self._unchanged(ref) for one in (pair, *alike, [outcome]) for ref in one if ref]
        guard = self.workings.all_of(f"{row.area} is up to date", watched)
        written = list(self._stored(row, guard))
        for column, source in zip((_VARIABLE, _VALUE), pair, strict=True):
            written[column] = written_at(cells[column], shown[column], str(source) if is_linked else None)
        with self._noting_reasons():
            if not isinstance(shown[_MEAN], str):
                formula = native.average([pair], [live], outcome)
                written[_MEAN] = self._mean(native, cells[_MEAN], formula, [pair], [live], outcome)
                outside = f'IF({native.outside(pair)},"{OUTSIDE}","")'
                changed = f'TRIM({follows}&" "&{outside})' if (follows := native.note(pair)) else outside
                note = f"IF({guard},{self.workings.constant(shown[_NOTE] or '')},{changed})"
                written[_NOTE] = written_at(cells[_NOTE], shown[_NOTE], note)
        return written


def _pairs(names: Ref, values: Ref) -> list[Pair]:
    """Each value's cell, with the cell that names its predictor."""
    cells, named = values.cells(), names.cells()
    if len(named) not in (1, len(cells)):
        raise NotLiveError(_TOGETHER)
    return list(zip(named * (len(cells) // len(named)), cells, strict=True))


def _any_typed(pairs: Sequence[Pair], outcome: Ref | None = None) -> str:
    """A test that names these inputs, for a cell that shows an array formula's result.

    Calc passes no change on through an array that it has yet to calculate, so a first answer would be stale.
    """
    cells = merged(ref for ref in (*chain(*pairs), outcome) if ref)
    return f"COUNTA({','.join(map(str, cells))})>0"
