"""The sheet on which the portable edition keeps what its native formulas read."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from logit_xl.cells.values import Cell, CellError
from logit_xl.workbooks.references import MOST_ARGUMENTS, Ref, fits_excel, literal, merged, seen_from
from logit_xl.workbooks.written import Written, constants, written_at

WORKINGS_SHEET = "Workings"
TOO_LONG = "the model has too many terms for a spreadsheet formula"
_FIRST_ROW, _FIRST_FREE_COLUMN = 3, 5
_LONGEST_QUOTED = 1_000


class NotLiveError(Exception):
    """No native formula gives these results, so they are stored. The message follows "because"."""


def as_stored(cell: Written) -> Written:
    """The cell with its formula as the file will hold it. One that Excel would refuse cannot be live."""
    if cell.formula is None:
        return cell
    text = seen_from(cell.place.sheet, cell.formula.text)
    if not fits_excel(text):
        raise NotLiveError(TOO_LONG)
    return replace(cell, formula=replace(cell.formula, text=text))


@dataclass
class Workings:
    """The sheet's cells. Labelled values run down the left, and whole columns stand to their right."""

    cells: list[Written] = field(default_factory=list)
    row: int = _FIRST_ROW
    free_column: int = _FIRST_FREE_COLUMN
    _checks: dict[Ref, Ref] = field(default_factory=dict)

    def __post_init__(self) -> None:
        heading = (
            "The live formulas read this sheet. logit_xl writes it afresh at each refit; do not edit it."
        )
        self.cells.append(written_at(Ref(WORKINGS_SHEET, 1, 1), heading))

    def value(self, label: str, value: Cell, formula: str | None = None, array: bool = False) -> Ref:
        ref = Ref(WORKINGS_SHEET, self.row, 2)
        self.cells += [written_at(ref.cell(0, -1), label), as_stored(written_at(ref, value, formula, array))]
        self.row += 1
        return ref

    def constant(self, value: Cell) -> str:
        """A value as a formula holds it. A long text stands in a cell here."""
        if isinstance(value, CellError):
            return "NA()"
        return str(self.value("Text", value)) if len(str(value)) > _LONGEST_QUOTED else literal(value)

    def column(self, header: str, values: Sequence[Cell]) -> Ref:
        top = Ref(WORKINGS_SHEET, _FIRST_ROW - 1, self.free_column)
        self.cells += constants(top, [[header], *([value] for value in values)])
        self.free_column += 1
        return top.part(1, 0, len(values), 1)

    def unchanged(self, ref: Ref, value: Cell) -> Ref:
        """A cell that is TRUE while the one at `ref` still holds `value`."""
        if ref not in self._checks:
            then = Ref(WORKINGS_SHEET, self.row, 3)
            self.cells.append(written_at(then, None if value == "" else value))
            same = (
                f"ISERROR({ref})" if isinstance(value, CellError) else f"IFERROR(EXACT({ref},{then}),FALSE)"
            )
            self._checks[ref] = self.value(f"{ref.area} is unchanged", True, same)
        return self._checks[ref]

    def all_of(self, label: str, tests: Sequence[Ref]) -> Ref:
        """A cell that is TRUE while all these cells are."""
        runs = merged(tests)
        if len(runs) > MOST_ARGUMENTS:
            parts = (runs[at : at + MOST_ARGUMENTS] for at in range(0, len(runs), MOST_ARGUMENTS))
            return self.all_of(label, [self.all_of(label, part) for part in parts])
        return self.value(label, True, f"AND({','.join(map(str, runs))})")
