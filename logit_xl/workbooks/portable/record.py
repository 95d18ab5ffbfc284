"""The portable edition's record of which cells came from which logit_xl formula.

Each block is one line of JSON on a hidden sheet. Every reference in it is a defined name, so the record
stays true when someone inserts rows or renames a sheet.
"""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from logit_xl.areas import parse_area
from logit_xl.cells.values import Grid
from logit_xl.errors import LogitError
from logit_xl.formulas.syntax import tokens
from logit_xl.workbooks.calculation import held_by, names_of, result_cells
from logit_xl.workbooks.calls import calls_logit_xl, live_text
from logit_xl.workbooks.contents import Entry, Formula, Notice, WhatIf
from logit_xl.workbooks.description import Book
from logit_xl.workbooks.references import Ref, with_addresses, without_names
from logit_xl.workbooks.written import FORMAT_PROPERTY, FORMAT_VERSION, Written, constants

RECORD_SHEET = "logit_xl"
_NAME = "logit_xl_cells_"


@dataclass(frozen=True)
class ResultBlock:
    """Cells that hold a logit_xl formula in the other editions. Its references are all addresses."""

    ref: Ref
    content: Formula | WhatIf | Notice
    charted: bool = False

    @property
    def formula(self) -> str:
        return live_text(self.content)


def blocks_of(book: Book, entries: Sequence[Entry]) -> list[ResultBlock]:
    names = names_of(entries)
    drawn = [one.y.area for sheet in book.sheets for _, chart in sheet.charts for one in chart.series]
    blocks = []
    for entry in entries:
        content, ref = held_by(entry), result_cells(entry).part()
        if isinstance(content, WhatIf):
            settings = tuple((name.part(), values.part()) for name, values in content.settings)
            outcome = content.outcome and content.outcome.part()
            content = WhatIf(content.function, content.model.part(), settings, content.gaps, outcome)
        elif isinstance(content, Formula) and calls_logit_xl(content):
            content = Formula(with_addresses(without_names(content.text, names), ref.sheet, str))
        elif not isinstance(content, Notice):
            continue
        blocks.append(ResultBlock(ref, content, entry.shape != "table" and any(map(ref.area.overlap, drawn))))
    return blocks


def record_of(blocks: Iterable[ResultBlock]) -> tuple[list[Written], dict[str, str]]:
    """The hidden sheet's cells, and the defined names that they use."""
    names: dict[str, str] = {}

    def name(ref: Ref) -> str:
        return names.setdefault(ref.address, f"{_NAME}{len(names) + 1}")

    lines = [[json.dumps(_line(block, name))] for block in blocks]
    cells = constants(Ref(RECORD_SHEET, 1, 1), [[FORMAT_PROPERTY, FORMAT_VERSION], *lines])
    return list(cells), {name: address for address, name in names.items()}


def _line(block: ResultBlock, name: Callable[[Ref], str]) -> dict[str, object]:
    line: dict[str, object] = {"cells": name(block.ref), "charted": block.charted}
    match block.content:
        case Formula(text):
            return line | {"formula": with_addresses(text, block.ref.sheet, name)}
        case WhatIf(function, model, settings, gaps, outcome):
            line |= {"outcome": name(outcome)} if outcome else {}
            pairs = [list(map(name, pair)) for pair in settings]
            return line | {"function": function, "model": name(model), "settings": pairs, "gaps": gaps}
        case Notice(about):
            return line | {"notice": about}


def recorded_blocks(rows: Grid, names: Mapping[str, str]) -> list[ResultBlock]:
    """The blocks where they now stand. One whose cells were deleted is left out."""
    ours = {name: text.removeprefix("=") for name, text in names.items() if name.startswith(_NAME)}
    standing = {name: Ref.to(area) for name, text in ours.items() if (area := parse_area(text))}
    try:
        if float(str(rows[0][1])) > FORMAT_VERSION:
            raise LogitError("A newer logit_xl made this workbook. Update logit_xl to refit it.")
        lines = [json.loads(str(row[0])) for row in rows[1:] if row and row[0]]
        return [_block(line, standing) for line in lines if line["cells"] in standing]
    except LogitError:
        raise
    except (ValueError, LookupError, TypeError) as error:
        raise LogitError(
            f'The hidden sheet "{RECORD_SHEET}" has been changed. Make the workbook anew.'
        ) from error


def _block(line: dict[str, Any], refs: Mapping[str, Ref]) -> ResultBlock:
    ref = refs[line["cells"]]
    if "notice" in line:
        return ResultBlock(ref, Notice(line["notice"]), line["charted"])
    if "formula" in line:
        text = without_names(line["formula"], {name: str(at) for name, at in refs.items()})
        if not any(token.text.startswith(_NAME) for token in tokens(text)):
            return ResultBlock(ref, Formula(text), line["charted"])
    elif refs.keys() >= {
        line["model"],
        line.get("outcome", line["cells"]),
        *(name for pair in line["settings"] for name in pair),
    }:
        settings = tuple((refs[name], refs[values]) for name, values in line["settings"])
        outcome = refs[line["outcome"]] if "outcome" in line else None
        what_if = WhatIf(line["function"], refs[line["model"]], settings, line["gaps"], outcome)
        return ResultBlock(ref, what_if, line["charted"])
    raise LogitError(f"The results in {ref.area} need cells that have been deleted. Make the workbook anew.")
