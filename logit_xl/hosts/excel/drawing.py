"""A sheet's layout as the steps that SheetDrawing.bas takes: an address, an action and a setting."""

from collections.abc import Iterator
from typing import Any, TypeAlias

from logit_xl.areas import column_letters
from logit_xl.workbooks.selection import Layout, Placed
from logit_xl.workbooks.styles import HEAT_HIGH, HEAT_LOW

Step: TypeAlias = tuple[str, str, str | float]

# Excel's XlHAlign and XlVAlign numbers, by XlsxWriter's words.
_ALIGNMENTS = {
    "left": -4131,
    "center": -4108,
    "right": -4152,
    "top": -4160,
    "vcenter": -4108,
    "bottom": -4107,
}


def steps(layout: Layout, sheet_name: str) -> list[Step]:
    # The name comes first, as formulas may use it. Constants come before the formulas that read them.
    listed: list[Step] = [("A1", "sheet name", sheet_name)]
    listed += [(f"{column_letters(at)}1", "width", width) for at, width in enumerate(layout.widths, 1)]
    for placed in sorted(layout.cells, key=lambda placed: placed.formula is not None):
        listed += _cell_steps(placed)
    for ref in layout.heat_maps:
        block = ref.area.a1
        listed += [(block, "heat low", _colour(HEAT_LOW)), (block, "heat high", _colour(HEAT_HIGH))]
    return listed


def _cell_steps(placed: Placed) -> Iterator[Step]:
    block, corner = placed.ref.area.a1, placed.ref.start.a1
    if placed.merged:
        yield block, "merge", ""
    if placed.formula is not None:
        yield corner, "formula", placed.formula
    elif isinstance(placed.value, int | float):
        yield corner, "number", placed.value
    elif placed.value:
        yield corner, "text", str(placed.value)
    if placed.choices:
        yield block, "choices", placed.choices
    for key, setting in placed.look.items():
        if setting:
            yield block, key, _setting(key, setting)


def _setting(key: str, setting: Any) -> str | float:
    if key.endswith("color"):
        return _colour(setting)
    return _ALIGNMENTS[setting] if key.endswith("align") else setting


def _colour(rgb: str) -> int:
    """A colour as Excel's number, which keeps red in the lowest byte."""
    return int.from_bytes(bytes.fromhex(rgb.removeprefix("#")), "little")
