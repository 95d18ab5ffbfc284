"""One formula, worked out by pyOpenVBA's engine with our functions added. Where it is in doubt, it stops."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from pyopenvba.formula._calc import registry
from pyopenvba.formula._calc.cells import UnsupportedFormulaError
from pyopenvba.formula._calc.evaluator import Context
from pyopenvba.formula._calc.nodes import (
    Binary,
    Call,
    Invoke,
    Missing,
    NameReference,
    Node,
    Number,
    StructuredReference,
    Text,
    Unary,
    render,
    walk,
)
from pyopenvba.formula._calc.values import Array, Reference, Scalar, Value

from logit_xl.areas import Address, Area, shifted
from logit_xl.cells.values import Cell, Range
from logit_xl.errors import LogitError, quoted, suggestion
from logit_xl.formulas.checked import CHECKED
from logit_xl.formulas.sheets import Sheets, area_of, for_engine, from_engine, require_room
from logit_xl.formulas.spreadsheet import FormulaError
from logit_xl.formulas.syntax import ADDRESSES, in_other_workbook, parse, plain_name
from logit_xl.functions import FUNCTIONS, sheet

_RANGE_KINDS = {registry.R, registry.A, registry.REF}
_NAMED = NameReference | StructuredReference
_FIXED = Scalar | Reference | Number | Text | Missing  # arguments that mean the same in every cell
_DAY_OR_MONTH_FIRST = re.compile(r"[<>= ]*\d\d?([/-])\d\d?(\1\d{2,4}\b.*)?")  # 10-19 may be a date too
_READ_UNSEEN = {"CELL", "INDIRECT", "INFO", "OFFSET", "SUBTOTAL", "AGGREGATE"}


class Evaluation(Context):
    def __init__(self, sheets: Sheets, cell: Address, array: bool = True) -> None:
        super().__init__(sheets, *cell, array=array)
        self.sheets = sheets
        self._range_takers = 0  # among the calls now open
        self._name_values: dict[NameReference, Value] = {}
        self.in_our_call = False  # stays set if the work stops inside an argument of ours
        self.refusal: LogitError | None = None

    def result(self, text: str) -> list[list[Cell]]:
        """A formula's values. A reference to several areas gives their cells in one column."""
        try:
            value = self.formula(parse(text))
            if not self.array:
                return [[from_engine(super().first(value))]]
            if isinstance(value, Reference):
                grids = [self.sheets.rows(area_of(area)) for area in value.areas]
                rows = grids[0] if value.area else [[cell] for grid in grids for row in grid for cell in row]
                return [[from_engine(for_engine(cell)) for cell in row] for row in rows]
            return [list(map(from_engine, row)) for row in self.array_of(value).rows]
        except UnsupportedFormulaError as error:
            raise FormulaError(f"has {error}, which cannot be calculated here.") from error
        except (RecursionError, MemoryError):
            raise FormulaError("is too long to calculate.") from None
        except LogitError:
            raise
        except (ArithmeticError, LookupError, ValueError) as error:
            raise FormulaError("has numbers too extreme to calculate here.") from error

    def areas_named(self, node: Node, inside: tuple[str, ...] = ()) -> Iterator[Area]:
        """Every area that a formula may read, whether or not it can be calculated."""
        for part in walk(node):
            if in_other_workbook(part):
                continue  # which is as it was
            if isinstance(part, NameReference | Call) and (defined := self._definition(part)):
                if part.name not in inside:
                    yield from self.areas_named(defined, (*inside, part.name))
            elif isinstance(part, (*ADDRESSES, StructuredReference)):
                found = self.evaluate(part)
                yield from map(area_of, found.areas if isinstance(found, Reference) else ())
            elif (isinstance(part, Call) and part.function in _READ_UNSEEN) or (
                isinstance(part, Binary) and part.op == ":"
            ):
                raise FormulaError("reads cells that it does not name.")

    def evaluate(self, node: Node) -> Value:
        match node:
            case NameReference() | StructuredReference() if self._data(node) is not None:
                advice = "Give the data whole, as an argument of a logit_xl function."
                raise FormulaError(f"has {quoted(render(node))}. {advice}")
            case Call():
                return self._called(node)
            case NameReference(name) if not any(name.upper() in scope.values for scope in self.scopes):
                return self._named(node)
            case StructuredReference(name, _, first, last) if first is not None:
                table = (
                    self.book.table(name) if name else self.book.table_at(self.sheet, self.row, self.column)
                )
                for column in (first, last or first):
                    if table and column.casefold() not in map(str.casefold, table.columns):
                        near = suggestion(column, table.columns)
                        raise FormulaError(f"names no column of {table.name}: {quoted(column)}. {near}")
            case Unary("@", operand):
                return self._one_value(operand)
            case Number(math.inf, text):
                raise FormulaError(f"has the number {text[:30]}, which is too large.")
            case Invoke():
                raise FormulaError("calls a LAMBDA, which cannot be calculated here.")
        return super().evaluate(node)

    def _definition(self, node: NameReference | Call) -> Node | None:
        prefix = node.prefix if isinstance(node, NameReference) else None
        return (
            self.book.defined_name(node.name, (prefix and prefix.sheet) or self.sheet)
            or self.book.defined_name(node.name, None)
            or (StructuredReference(node.name) if self.book.table(node.name) else None)
        )

    def _named(self, node: NameReference) -> Value:
        name = quoted(node.name)
        if in_other_workbook(node):
            raise UnsupportedFormulaError("a name in another workbook")
        if not (definition := self._definition(node)):
            raise FormulaError(f"has {name}, which is not a cell or name here. Text goes in double quotes.")
        for part in walk(definition):  # such a name moves with the cell that uses it
            if isinstance(part, ADDRESSES) and shifted(render(part), 1, 1) != render(part):
                raise FormulaError(f"uses the name {name}, which has a reference without $ signs.")
        if node.name.upper() in self._names:
            raise FormulaError(f"uses the name {name}, whose definition goes round in a circle.")
        if node not in self._name_values:  # names inside names would multiply the work
            is_table = isinstance(definition, StructuredReference)
            own = replace(node, prefix=node.prefix if node.prefix and node.prefix.sheet else None)
            self._name_values[node] = super().evaluate(definition if is_table else own)
        return self._name_values[node]

    def _called(self, call: Call) -> Value:
        name = plain_name(call.name)
        if name in FUNCTIONS:
            return self._ours(name, call.args)
        if name == "SINGLE" and len(call.args) == 1:
            return self._one_value(call.args[0])
        if name == "ANCHORARRAY":
            return super().evaluate(call)
        if not (function := CHECKED.get(name)):
            near = suggestion(name, FUNCTIONS)
            hint = f" {near}" if near.startswith("Did") and name not in registry.FUNCTIONS else ""
            raise FormulaError(f"uses {quoted(name)}, which cannot be calculated here.{hint}")
        if not function.minimum <= len(call.args) <= function.maximum:
            raise FormulaError(f"gives {name} the wrong number of arguments.")
        takes_ranges = not _RANGE_KINDS.isdisjoint(function.kinds)
        if takes_ranges:
            function = replace(function, implementation=partial(_remembered, function))
        self._range_takers += takes_ranges
        value = registry.call(function, self, call.args)
        self._range_takers -= takes_ranges
        if name in ("INDIRECT", "OFFSET") and isinstance(value, Array):  # Excel makes an array of ranges
            raise FormulaError(f"gives {name} several values where only one can be calculated here.")
        return value

    def _one_value(self, node: Node) -> Scalar:
        value = self.evaluate(node)
        return super().implicit(value) if isinstance(value, Reference) else super().first(value)

    def implicit(self, reference: Reference) -> Scalar:
        """The one cell that a range stands for, unless Excel might take the whole range as an array."""
        if (self._range_takers or self.array) and not (reference.area and reference.area.is_cell):
            raise FormulaError("has a range where one value may be meant. Enter it as an array formula.")
        return super().implicit(reference)

    def first(self, value: Value) -> Scalar:
        """A lone value. Several are refused: the engine's IFS and SWITCH would go by the first test."""
        if isinstance(value, Array) and value.height * value.width > 1:
            raise FormulaError("has several values where only one can be calculated here.")
        return super().first(value)

    def coerce_number(self, value: Scalar) -> Any:
        _require_plain(value)
        return super().coerce_number(value)

    def grid(self, reference: Reference) -> Scalar | Array:
        self._make_room(sum(area_of(area).size for area in reference.areas))
        return super().grid(reference)

    def broadcast(
        self, operation: Callable[[Scalar, Scalar], Scalar], left: Scalar | Array, right: Scalar | Array
    ) -> Array:
        arrays = [side for side in (left, right) if isinstance(side, Array)]
        self._make_room(max(one.height for one in arrays) * max(one.width for one in arrays))
        return super().broadcast(operation, left, right)

    def _make_room(self, cells: int) -> None:
        require_room(cells)
        self.sheets.spend(cells)

    def _ours(self, name: str, nodes: tuple[Node, ...]) -> Value:
        outer, self.in_our_call = self.in_our_call, True
        self._range_takers += 1
        arguments = list(map(self._reason if name == "LOGIT_WHY" else self._argument, nodes))
        self._range_takers -= 1
        self.in_our_call = outer
        answer = sheet.call(name, arguments)
        self.refusal = self.refusal or answer.refusal
        rows = [list(map(for_engine, row)) for row in answer.cells]
        return rows[0][0] if len(rows) == len(rows[0]) == 1 else Array(rows)

    def _data(self, node: Node) -> object | None:
        name = render(node).casefold().removesuffix("[#all]") if isinstance(node, _NAMED) else ""
        return self.sheets.book.data.get(name)

    def _argument(self, node: Node) -> object:
        """An argument as a host passes it: a skipped one is not 0, and a range knows its row numbers."""
        if isinstance(node, Missing):
            return None
        if (data := self._data(node)) is not None:
            return data
        value = self.evaluate(node)
        if isinstance(value, Reference) and value.area:
            rows = self.sheets.rows(area_of(value.area))
            return rows[0][0] if value.area.is_cell else Range(rows, value.area.top)
        rows = [list(map(from_engine, row)) for row in self.array_of(value).rows]
        return rows if len(rows) * len(rows[0]) > 1 else rows[0][0]

    def _reason(self, node: Node) -> str | None:
        """Why the cell or the call that LOGIT_WHY is given was refused."""
        value = self.evaluate(node)
        refusal = self.refusal
        if isinstance(value, Reference):
            area = area_of(value.areas[0])
            self.sheets.require_known(area)
            refusal = self.sheets.results.refusals.get(area.corner)
        return refusal.worded() if refusal else None


def _require_plain(value: object) -> None:
    if isinstance(value, str) and _DAY_OR_MONTH_FIRST.fullmatch(value):
        raise FormulaError(f"takes {quoted(value)} as a date, which countries read differently.")


def _remembered(function: registry.Function, evaluation: Evaluation, *arguments: object) -> Value:
    """A function's value, worked out once, since a column often asks the same of a range in every row."""
    answers = evaluation.sheets.answers
    if function.name.endswith(("IF", "IFS")):
        for criterion in arguments:
            _require_plain(criterion)
    has_range = any(isinstance(one, Reference) and not one.areas[0].is_cell for one in arguments)
    if not has_range or not all(isinstance(one, _FIXED) for one in arguments):
        return function.implementation(evaluation, *arguments)
    key = (function.name, evaluation.array, arguments, *map(type, arguments))  # TRUE is not 1 here
    if key not in answers:
        answers[key] = function.implementation(evaluation, *arguments)
    return answers[key]
