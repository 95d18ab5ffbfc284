"""The cells that a formula names."""

from collections.abc import Mapping
from typing import NamedTuple

from pyopenvba.formula._calc.nodes import (
    THIS_ROW,
    AreaReference,
    Call,
    CellReference,
    NameReference,
    Node,
    StructuredReference,
    render,
)

from logit_xl.areas import Address, Area, parse_area, split_sheet
from logit_xl.fill.template import TemplateFile
from logit_xl.formulas.syntax import ADDRESSES, nodes_in

_TAKE_LISTS = {"HLOOKUP", "INDEX", "LOOKUP", "MATCH", "OFFSET", "VLOOKUP", "XLOOKUP", "XMATCH"}


class Mention(NamedTuple):
    area: Area
    moving_rows: tuple[int, ...]  # those of its first and last rows that move when the formula is filled down
    is_list: bool = False  # given to a function that searches it, or counts from it


def named_areas(template: TemplateFile) -> dict[str, Area]:
    """The cells of each table and defined name, by its name in lower case."""
    named = {table.name.casefold(): table.area for table in template.tables}
    for name, text in template.names().items():
        if (area := parse_area(text)) and area.sheet:
            named[split_sheet(name)[1].casefold()] = area
    return named


def mentions(text: str, cell: Address, named: Mapping[str, Area]) -> list[Mention]:
    """The areas that a formula in `cell` names. `named` is from `named_areas`."""
    found, lists = [], list[Node]()
    for node in nodes_in(text):
        if isinstance(node, Call) and node.function in _TAKE_LISTS:
            lists += node.args[:1] if node.function in ("INDEX", "OFFSET") else node.args[1:3]
        if isinstance(node, ADDRESSES):
            ends = [node.ref] if isinstance(node, CellReference) else []
            ends += [node.first, node.last] if isinstance(node, AreaReference) else []
            if area := parse_area(render(node), cell.sheet):
                moving_rows = tuple(end.row for end in ends if not end.absolute_row)
                found.append(Mention(area, moving_rows, node in lists))
        elif isinstance(node, NameReference | StructuredReference):
            name = node.name if isinstance(node, NameReference) else node.table or ""
            if area := named.get(name.casefold()):
                own_row = isinstance(node, StructuredReference) and THIS_ROW in node.items
                line = area._replace(top=cell.row, bottom=cell.row)
                found.append(Mention(line, (cell.row,)) if own_row else Mention(area, (), node in lists))
    return found
