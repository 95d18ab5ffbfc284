"""References and constants for the formulas that we write, and what is done to those formulas' text."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product

from pyopenvba.formula._calc.lexer import Token

from logit_xl.areas import Address, Area, parse_area, sheet_prefix
from logit_xl.choices import formula_string
from logit_xl.equations.parts import FORMULA_LENGTH
from logit_xl.formulas.syntax import ADDRESSES, rewritten, texts_in, tokens

MOST_ARGUMENTS, _DEEPEST, _LONGEST_TEXT = 255, 64, 255  # Excel's limits on a call, on nesting, on a literal
_LITERAL_LENGTH = 120  # characters, each of which may count as two


@dataclass(frozen=True)
class Ref:
    """An area as a formula names it: in an f-string it reads as its name, or else its absolute address."""

    sheet: str
    row: int
    column: int
    rows: int = 1
    columns: int = 1
    name: str | None = None

    @staticmethod
    def to(area: Area) -> "Ref":
        return Ref(*area.corner, *area.shape)

    def __str__(self) -> str:
        return self.name or self.address

    @property
    def address(self) -> str:
        return self.area.absolute

    @property
    def start(self) -> Address:
        return Address(self.sheet, self.row, self.column)

    @property
    def area(self) -> Area:
        return self.start.block(self.rows, self.columns)

    @property
    def corners(self) -> tuple[int, ...]:
        """First row, first column, last row and last column, counted from 0 as XlsxWriter does."""
        return tuple(edge - 1 for edge in self.area[1:])

    def cell(self, row: int, column: int = 0) -> "Ref":
        """One cell, by its offset from the corner. In a table, row 0 is the header."""
        return self.part(row, column, 1, 1)

    def part(
        self, row: int = 0, column: int = 0, rows: int | None = None, columns: int | None = None
    ) -> "Ref":
        """The rectangle that starts at an offset and, unless a size is given, runs to the edges."""
        rows, columns = rows or self.rows - row, columns or self.columns - column
        return Ref(self.sheet, self.row + row, self.column + column, rows, columns)

    def down(self, column: int, first: int = 0, rows: int | None = None) -> "Ref":
        """One column. `first=1` leaves out a table's header."""
        return self.part(first, column, rows, 1)

    def offsets(self) -> Iterator[tuple[int, int]]:
        return product(range(self.rows), range(self.columns))

    def cells(self) -> list["Ref"]:
        return [Ref(*cell) for cell in self.area.addresses()]


def merged(refs: Iterable[Ref]) -> list[Ref]:
    """The same cells in fewer references, by joining each to one that stands right above it."""
    runs: list[Ref] = []
    for ref in sorted(set(refs), key=lambda ref: (ref.sheet, ref.column, ref.row)):
        if runs and runs[-1].part(runs[-1].rows, 0, ref.rows) == ref:
            runs[-1] = runs[-1].part(rows=runs[-1].rows + ref.rows)
        else:
            runs.append(ref)
    return runs


def literal(value: object) -> str:
    """A number or any text, users' text included, as a constant inside a formula."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return f"{value:.17G}" if float(f"{value:.15G}") != value else f"{value:.15G}"
    text = str(value)
    pieces = [text[at : at + _LITERAL_LENGTH] for at in range(0, len(text) or 1, _LITERAL_LENGTH)]
    joined = "&".join(map(formula_string, pieces))
    return joined if len(pieces) == 1 else f"({joined})"


def length_in_excel(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def fits_excel(formula: str) -> bool:
    """Whether a formula, as it is stored, keeps to Excel's limits on length, text, nesting and arguments."""
    if length_in_excel(formula) <= _LONGEST_TEXT and formula.count("(") <= _DEEPEST:
        return True  # it is too short to break any limit, and so is spared the reading
    longest = max(map(length_in_excel, texts_in(formula)), default=0)
    if length_in_excel(f"={formula}") > FORMULA_LENGTH or longest > _LONGEST_TEXT:
        return False
    arguments = [0]  # so far, in each open bracket; 0 in one that is not a call's
    for piece in (token.text for token in tokens(formula)):
        if piece[-1] in "({":
            arguments.append(int(len(piece) > 1))
            if len(arguments) - arguments.count(0) > _DEEPEST:
                return False
        elif piece == "," and arguments[-1]:
            arguments[-1] += 1
        elif piece in ")}" and arguments.pop() > MOST_ARGUMENTS:
            return False
    return True


def _ref_of(token: Token, sheet: str) -> Ref | None:
    area = parse_area(token.text, sheet) if isinstance(token.node, ADDRESSES) else None
    return area and Ref.to(area)


def with_addresses(formula: str, sheet: str, rewrite: Callable[[Ref], str]) -> str:
    """A formula that stands on `sheet`, with each address rewritten."""
    return rewritten(formula, lambda token: rewrite(ref) if (ref := _ref_of(token, sheet)) else token.text)


def addresses_in(formula: str, sheet: str) -> list[Ref]:
    return list(dict.fromkeys(ref for token in tokens(formula) if (ref := _ref_of(token, sheet))))


def without_names(formula: str, names: Mapping[str, str]) -> str:
    """A formula with each defined name's definition in its place."""
    return rewritten(formula, lambda token: names.get(token.text, token.text))


def seen_from(sheet: str, formula: str) -> str:
    """A formula without the name of its own sheet, as a person would type it."""
    own = sheet_prefix(sheet)
    return rewritten(formula, lambda token: token.text.removeprefix(own)) if own in formula else formula
