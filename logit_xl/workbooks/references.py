"""References to cells, and the pieces of text that formulas are built from."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from xlsxwriter.utility import quote_sheetname, xl_range_abs

from logit_xl.areas import Address, Area, parse_area, split_sheet
from logit_xl.equations.parts import FORMULA_LENGTH

MOST_ARGUMENTS, _DEEPEST = 255, 64  # Excel's limits on a call, and on calls inside calls
_LITERAL_LENGTH = 120  # Excel refuses a literal over 255 UTF-16 units
_CELL = r"\$?[A-Z]{1,3}\$?\d+"
_ADDRESS = re.compile(rf"\[[^\]]*\]|(?<![\w.$])((?:'(?:[^']|'')+'!|[\w.]+!)?{_CELL}(?::{_CELL})?)(?![\w(])")
_WORD = re.compile(r"'(?:[^']|'')+'|\[[^\]]*\]|(?<![\w.$!])[A-Za-z_][\w.]*+(?![(!\[])")
_LITERAL = re.compile(r'("(?:[^"]|"")*")')
_PUNCTUATION = re.compile(r"'(?:[^']|'')+'|\{[^}]*\}|\w?\(|[),]")


@dataclass(frozen=True)
class Ref:
    """A rectangle of cells, counted from 1. In an f-string it reads as its name, or else its address."""

    sheet: str
    row: int
    column: int
    rows: int = 1
    columns: int = 1
    name: str | None = None

    def __str__(self) -> str:
        return self.name or self.address

    @property
    def address(self) -> str:
        return f"{quote_sheetname(self.sheet)}!{xl_range_abs(*self.corners)}"

    @property
    def start(self) -> Address:
        return Address(self.sheet, self.row, self.column)

    @property
    def area(self) -> Area:
        return self.start.block(self.rows, self.columns)

    @property
    def corners(self) -> tuple[int, int, int, int]:
        """First row, first column, last row and last column, counted from 0 as XlsxWriter does."""
        return self.row - 1, self.column - 1, self.row + self.rows - 2, self.column + self.columns - 2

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
        return ((row, column) for row in range(self.rows) for column in range(self.columns))


def parse_ref(address: str, sheet: str = "") -> Ref | None:
    named, cells = split_sheet(address)
    area = parse_area(cells, named or sheet)
    return area and Ref(area.sheet, area.top, area.left, len(area.rows), len(area.columns))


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
    joined = "&".join('"' + piece.replace('"', '""') + '"' for piece in pieces)
    return joined if len(pieces) == 1 else f"({joined})"


def length_in_excel(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def fits_excel(formula: str) -> bool:
    """Whether a formula, as it is stored, keeps to Excel's limits on length, text, nesting and arguments."""
    texts = (text[1:-1].replace('""', '"') for text in _LITERAL.findall(formula))
    if length_in_excel(f"={formula}") > FORMULA_LENGTH or any(length_in_excel(text) > 255 for text in texts):
        return False
    arguments: list[int] = []  # so far, in each open bracket; 0 in one that is not a call's
    for mark in _PUNCTUATION.findall(code_of(formula)):
        if mark.endswith("("):
            arguments.append(int(mark != "("))
            if len(arguments) - arguments.count(0) > _DEEPEST:
                return False
        elif mark == ",":
            arguments[-1] += 1
        elif mark == ")" and arguments.pop() > MOST_ARGUMENTS:
            return False
    return True


def outside_text(formula: str, rewrite: Callable[[str], str]) -> str:
    """Rewrite a formula's code and leave its quoted text alone."""
    pieces = _LITERAL.split(formula)
    pieces[::2] = map(rewrite, pieces[::2])
    return "".join(pieces)


def code_of(formula: str) -> str:
    return _LITERAL.sub('""', formula)


def with_addresses(formula: str, sheet: str, rewrite: Callable[[Ref], str]) -> str:
    """Rewrite each address in a formula that stands on `sheet`."""

    def one(match: re.Match[str]) -> str:
        ref = parse_ref(match[1], sheet) if match[1] else None
        return rewrite(ref) if ref else match[0]

    return outside_text(formula, lambda code: _ADDRESS.sub(one, code))


def addresses_in(formula: str, sheet: str) -> list[Ref]:
    found: dict[Ref, str] = {}
    with_addresses(formula, sheet, lambda ref: found.setdefault(ref, ""))
    return list(found)


def without_names(formula: str, names: Mapping[str, str]) -> str:
    """Put each defined name's definition in its place."""
    return outside_text(formula, lambda code: _WORD.sub(lambda word: names.get(word[0], word[0]), code))


def seen_from(sheet: str, formula: str) -> str:
    """Drop a sheet's own name from its formula, as a person would type it."""
    own = re.compile(rf"(?<![\w.']){re.escape(quote_sheetname(sheet))}!")
    return outside_text(formula, lambda code: own.sub("", code))
