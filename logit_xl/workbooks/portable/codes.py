"""A number for each cell of a column, which Python and a native formula work out alike."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from logit_xl import limits
from logit_xl.arrays import Floats
from logit_xl.cells.values import Cell, CellError, serial_number
from logit_xl.workbooks.portable.workings import WORKINGS_SHEET, Workings
from logit_xl.workbooks.references import Ref, length_in_excel

READINGS = 2  # Calc counts a character beyond U+FFFF as one, and most versions of Excel as two
_BLANK, _ERROR = -0.377, -2.713
_OPEN, _CLOSE, _DIGITS = "⟦", "⟧", 4  # a listed text stands between the marks, after its number
_BREAKS = dict.fromkeys(b"\t\n\r\x01")  # programs store these differently: Calc may read a tab as the last
_LONGEST_LISTED = 250  # Excel's look-ups are not safe with more than 255 characters
_MOST_SEARCHED = 10**10  # rows × the list's characters
_MOST_SPELLED, _LEAST_WIDTH = 4_000_000, 16  # rows × characters; characters, however many the rows
_MOST_WIDTH = 1_000  # the work on one text grows with the square of this


@dataclass(frozen=True, eq=False)
class Codes:
    formula: str
    readings: list[Floats]  # each row's code, in each way of counting characters
    rounding: float  # the most by which a spreadsheet's codes can differ from these, summed over the rows


def column_codes(workings: Workings, ref: Ref, name: str, values: Sequence[Cell]) -> Codes:
    """The codes of the cells at `ref`, which now hold `values`."""
    numbers = np.array([cell if type(cell) is float else _number(cell) for cell in values], dtype=float)
    for_number, codes = _number_codes(ref, numbers)
    others = np.flatnonzero(~np.isfinite(numbers))
    cells = [values[at] for at in others.tolist()]
    texts = [cell for cell, _ in Counter(cells).most_common() if isinstance(cell, str) and cell]
    for_text, spelling = "NA()", ""
    known: list[dict[str, float]] = [{text: place for place, text in enumerate(texts, 1)}] * READINGS
    if listing := _listing(texts, len(values)):
        listed = workings.value(f"Texts in {name}", listing)
        # The number is read from the list, because its place there depends on how characters are counted.
        for_text = f'VALUE(MID({listed},FIND("{_OPEN}"&{ref}&"{_CLOSE}",{listed})-{_DIGITS},{_DIGITS}))'
    elif texts:
        width = min(
            max(map(length_in_excel, texts)), max(_MOST_SPELLED // len(values), _LEAST_WIDTH), _MOST_WIDTH
        )
        formula, known = _spelled_codes(workings, ref, name, texts, width)
        for_text, spelling = "0", f"+ISTEXT({ref})*{formula}"  # inside IF, Calc would redo it for each row
    readings = []
    for by_text in known:
        by_cell: dict[object, float] = {None: _BLANK, "": _BLANK, **dict(by_text.items())}
        codes[others] = [by_cell.get(cell, _ERROR) for cell in cells]
        readings.append(codes.copy())
    by_kind = f"IF(LEN({ref})=0,{_BLANK},IF(ISTEXT({ref}),{for_text},{for_number}))"
    rounding = 2e-11 * len(codes) + 1e-15 * float(np.abs(codes).sum())  # some programs save 15 digits
    return Codes(f"(IFERROR({by_kind},ISTEXT({ref}){_ERROR}){spelling})", readings, rounding)


def _number(cell: Cell) -> float:
    if cell is None or isinstance(cell, str | CellError):
        return math.nan
    return float(cell) if isinstance(cell, int | float) else serial_number(cell)


def _number_codes(ref: Ref, x: Floats) -> tuple[str, Floats]:
    """1000 ln|x| + sign x, which shows a change in the same digits of any number, however large or small."""
    formula = f"1000*LN(ABS({ref})+(SIGN({ref})=0))+SIGN({ref})"
    codes = 1000 * np.log(np.abs(x) + (x == 0)) + np.sign(x)
    found = np.abs(x[np.isfinite(x)])
    if 1e5 < found.max(initial=0) < 1e15 and not (found % 1).any():  # identifiers: every digit is exact
        scale = 2 ** max(math.ceil(math.log2(found.max())) - 26, 0)  # Excel's SIN fails from 2^27
        return f"{formula}+100*SIN({ref}/{scale})", codes + 100 * np.sin(x / scale)
    return formula, codes


def _listing(texts: Sequence[str], rows: int) -> str:
    """The texts with their numbers, or nothing where a search of such a list would be unsure or slow."""
    if len(texts) >= 10**_DIGITS or any(
        length_in_excel(text) > _LONGEST_LISTED
        or _OPEN in text
        or _CLOSE in text
        or text != text.translate(_BREAKS)
        for text in texts
    ):
        return ""
    listing = "".join(f"{place:0{_DIGITS}}{_OPEN}{text}{_CLOSE}" for place, text in enumerate(texts, 1))
    return listing * (length_in_excel(listing) <= min(limits.TEXT_LENGTH, _MOST_SEARCHED // rows))


def _spelled_codes(
    workings: Workings, ref: Ref, name: str, texts: Sequence[str], width: int
) -> tuple[str, list[dict[str, float]]]:
    """A text's length + Σ sin(k)/100 × (its kth character's place in the column's alphabet, less 1).

    Tabs and line breaks are left out.
    """
    bare = [text.translate(_BREAKS) for text in texts]
    common = Counter("".join(text[:width] for text in bare)).most_common(limits.TEXT_LENGTH // 2 - 1)
    alphabet = _OPEN + "".join(letter for letter, _ in common)  # place 1 is for no letter, or a new one
    letters, places = workings.value(f"Characters in {name}", alphabet), Ref(WORKINGS_SHEET, 1, 1, width)
    text = str(ref)
    for mark in _BREAKS:
        text = f'SUBSTITUTE({text},CHAR({mark}),"")'
    found = f"IFERROR(FIND(MID({text},TRANSPOSE(ROW({places})),1),{letters}),1)-1"
    formula = f"(IFERROR(LEN({text}),0)+MMULT({found},SIN(ROW({places}))/100))"
    spelled = [_spelled(bare, alphabet, width, encoding) for encoding in ("utf-32-le", "utf-16-le")]
    return formula, [dict(zip(texts, codes, strict=True)) for codes in spelled]


def _spelled(texts: Sequence[str], alphabet: str, width: int, encoding: str) -> list[float]:
    """The codes in a program that counts this encoding's units."""

    def units(text: str) -> list[int]:
        return (
            memoryview(text.encode(encoding, "surrogatepass")).cast("H" if "16" in encoding else "I").tolist()
        )

    first = {unit: place for place, unit in reversed(list(enumerate(units(alphabet))))}
    weights = [math.sin(place) / 100 for place in range(1, width + 1)]
    return [
        len(text) + sum(first.get(unit, 0) * weight for unit, weight in zip(text, weights, strict=False))
        for text in map(units, texts)
    ]
