"""The native functions whose results we store: those that the tests compare with another program."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, cast

import pyopenvba.formula._calc.functions  # noqa: F401 (importing them registers them)
from pyopenvba.formula._calc import registry
from pyopenvba.formula._calc.evaluator import Context
from pyopenvba.formula._calc.values import NA, Empty, Reference, Scalar, Value, compare

from logit_xl.errors import quoted
from logit_xl.formulas.sheets import Sheets, area_of, require_room
from logit_xl.formulas.spreadsheet import FormulaError

_NAMES = """ABS AND ATAN AVERAGE AVERAGEIF AVERAGEIFS CEILING CHAR CHISQ.DIST.RT CHOOSE CHOOSECOLS CHOOSEROWS
    CODE COLUMN COLUMNS CONCAT CONCATENATE CORREL COS COUNT COUNTA COUNTBLANK COUNTIF COUNTIFS DATE DATEDIF
    DAY DROP EDATE EOMONTH EXACT EXP FALSE FILTER FIND FIXED FLOOR HLOOKUP HSTACK HYPERLINK IF IFERROR IFNA
    IFS INDEX INDIRECT INT INTERCEPT ISBLANK ISERR ISERROR ISEVEN ISLOGICAL ISNA ISNONTEXT ISNUMBER ISODD
    ISTEXT LARGE LEFT LEN LET LN LOG LOG10 LOOKUP LOWER MATCH MAX MAXIFS MEDIAN MID MIN MINIFS MOD MODE MONTH
    MROUND N NA NORM.DIST NORM.INV NORM.S.DIST NORM.S.INV NORMSDIST NORMSINV NOT NOW OFFSET OR PERCENTILE
    PERCENTILE.INC PI POWER PRODUCT PROPER QUARTILE QUARTILE.INC RANK RANK.EQ REPLACE REPT RIGHT ROUND
    ROUNDDOWN ROUNDUP ROW ROWS SEARCH SEQUENCE SIGN SIN SLOPE SMALL SORT SQRT STDEV STDEV.P STDEV.S STDEVP
    SUBSTITUTE SUBTOTAL SUM SUMIF SUMIFS SUMPRODUCT SUMSQ SWITCH T T.DIST.2T T.INV.2T TAKE TANH TEXT TEXTJOIN
    TODAY TRANSPOSE TRIM TRUE TRUNC UNICHAR UNICODE UNIQUE UPPER VALUE VAR VAR.P VAR.S VLOOKUP VSTACK WEEKDAY
    XLOOKUP XMATCH YEAR"""
CHECKED = {name: registry.FUNCTIONS[name] for name in _NAMES.split()}


def _order_assumed(name: str, context: Context, modes: tuple[Scalar, ...]) -> float:
    """Positive if a lookup takes its keys to ascend, negative if to descend, and 0 if it tries them all."""
    match name, modes:
        case ("XLOOKUP", (_, _, _, mode)) | ("XMATCH", (_, mode)):
            return int(context.number(mode) / 2)
        case ("HLOOKUP" | "VLOOKUP", (_, mode)):
            return context.logical(mode)
        case ("MATCH", (mode,)):
            return context.number(mode)
    return not name.startswith("X")


def _filled_part(context: Context, cells: Value) -> Value:
    """A whole column as far as it is used. The engine would make a million cells of it."""
    if not isinstance(cells, Reference) or not (area := cells.area):
        return cells
    used = cast(Sheets, context.book).store.used_part(area_of(area))
    last = max(used.bottom, area.top + area.width) + 1  # still taller than it is wide
    return Reference.of(replace(area, bottom=min(area.bottom, last)))


def _search(
    name: str, run: Callable[..., Value], context: Context, wanted: Scalar, among: Value, *rest: Any
) -> Value:
    """A lookup's result, unless it rests on the path that a binary search takes through unsorted keys."""
    among = among if name == "HLOOKUP" else _filled_part(context, among)
    order = _order_assumed(name, context, rest)
    if isinstance(wanted, Empty):
        if name.startswith("X"):
            raise FormulaError(f"asks {name} to find a blank.")
        wanted = 0.0 if order else NA  # the engine would match it exactly with a 0
    if order:
        rows = context.array_of(among).rows
        across = name == "HLOOKUP" or (name != "VLOOKUP" and len(rows[0]) > len(rows))
        keys = rows[0] if across else [row[0] for row in rows]
        if name == "LOOKUP" and rest and isinstance(results := rest[0], Reference) and results.area:
            if results.area.height * results.area.width < len(keys):  # Excel reads on past its end
                raise FormulaError("gives LOOKUP fewer results than keys.")
            if results.area.width == 1:
                bottom = results.area.top + len(keys) - 1
                rest = (Reference.of(replace(results.area, bottom=bottom)),)
        if isinstance(wanted, float | str | bool):
            past = [compare(key, wanted) * order > 0 for key in keys if type(key) is type(wanted)]
            if past != sorted(past):
                raise FormulaError(f"asks {name} for the nearest value in a list that is not sorted.")
    return run(context, wanted, among, *rest)


def _sequence(context: Context, *arguments: Scalar) -> Value:
    """SEQUENCE, if there is room for it. An argument that is left out is 1."""
    numbers = [1.0 if isinstance(one, Empty) else context.number(one) for one in arguments]
    require_room(math.prod(numbers[:2]))
    return registry.FUNCTIONS["SEQUENCE"].implementation(context, *numbers)


def _text(context: Context, value: Scalar, pattern: Scalar) -> Value:
    if not (code := context.text(pattern)) or "[$" in code:  # which names a language
        raise FormulaError(f"gives TEXT the format {quoted(code)}, which cannot be applied here.")
    return registry.FUNCTIONS["TEXT"].implementation(context, value, pattern)


CHECKED["SEQUENCE"] = replace(CHECKED["SEQUENCE"], implementation=_sequence)
CHECKED["TEXT"] = replace(CHECKED["TEXT"], implementation=_text)
for _name in ("HLOOKUP", "LOOKUP", "MATCH", "VLOOKUP", "XLOOKUP", "XMATCH"):
    _run = partial(_search, _name, CHECKED[_name].implementation)
    CHECKED[_name] = replace(CHECKED[_name], implementation=_run)
# LOOKUP works through arrays in an ordinary formula too, as in LOOKUP(2,1/(test),range).
CHECKED["LOOKUP"] = replace(CHECKED["LOOKUP"], kinds=(registry.V, registry.A, registry.A))
