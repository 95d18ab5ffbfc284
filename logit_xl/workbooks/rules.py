"""Conditional formats. Unlike a cell's own look, they follow a table that grows or shrinks at a refit."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from xlsxwriter.worksheet import Worksheet

from logit_xl.areas import column_letters
from logit_xl.functions.models import MODEL_MARK
from logit_xl.tables.printed import INDENT
from logit_xl.tables.schemas import PROBABILITIES
from logit_xl.workbooks.contents import Edition, Entry, WhatIf
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.number_formats import P_ROWS, bands_of
from logit_xl.workbooks.pages import Formats
from logit_xl.workbooks.references import Ref, merged
from logit_xl.workbooks.styles import GREY, HEADER_OVER, HEAT_HIGH, HEAT_LOW, INPUT, RULE, Look, look_of

Condition = tuple[Ref, str, Look]
_SPARE: Look = {"bg_color": "#FFFFFF", "border": 1, "border_color": "#FFFFFF"}
_LINE: Look = {"bottom": 1, "bottom_color": RULE}
_UNSEEN: Look = {"num_format": ";;;"}


def add_rules(
    page: Worksheet, sheet: Sheet, entries: Sequence[Entry], formats: Formats, edition: Edition
) -> None:
    if sheet.hidden:
        return
    conditions = list(_of_numbers(sheet, entries))
    conditions += [condition for entry in entries for condition in _of_entry(entry, edition)]
    for ref, rule in sheet.rules:
        if rule == "heat map":
            scale = {"type": "2_color_scale", "min_color": HEAT_LOW, "max_color": HEAT_HIGH}
            page.conditional_format(*ref.corners, scale)
        elif rule == "spare inputs":
            conditions.append((ref, f'{ref.start.a1}=""', _SPARE))
        elif _is_whole_table(ref, entries):
            conditions += _under_header(ref, least=1)
        else:
            conditions.append((ref, f"{_filled(ref)}>0", _LINE))
    for _, chart in sheet.charts:  # #N/A is how a cell leaves a gap in a chart
        drawn = [series.y for series in chart.series if series.y.sheet == sheet.name]
        conditions += [(ref, f"ISNA({ref.start.a1})", {"font_color": RULE}) for ref in drawn]
    for ref, test, look in conditions:
        page.conditional_format(*ref.corners, {"type": "formula", "criteria": test, "format": formats(look)})


def _filled(ref: Ref) -> str:
    """How many cells in the first row of `ref` show something."""
    first, last = ref.start.a1, ref.cell(0, ref.columns - 1).start.a1
    return f"({ref.columns}-COUNTBLANK(${first}:${last}))"


def _is_whole_table(rows: Ref, entries: Sequence[Entry]) -> bool:
    """Whether a header stands over these rows, and no more figures go on under them."""
    has_header = any(one.ref.start == rows.cell(-1).start and HEADER_OVER in one.style(0) for one in entries)
    below = (one.ref for one in entries if one.ref.row == rows.area.bottom + 1)
    return has_header and all(ref.column <= rows.column for ref in below)


def _body(entry: Entry) -> Ref:
    return entry.ref.part(1) if entry.shape == "table" and entry.ref.rows > 1 else entry.ref


def _of_numbers(sheet: Sheet, entries: Sequence[Entry]) -> Iterator[Condition]:
    """The rules of `number_format`, for each run of cells in one style."""
    columns = defaultdict(list)
    for entry in entries:
        if entry.shape == "array" and len(entry.styles) == 1:  # Calc would let a heat map overrule its parts
            columns[entry.style(0)].append(entry.ref.part())
            continue
        for column in range(entry.ref.columns if entry.shape != "merged" else 1):
            columns[entry.style(column)].append(_body(entry).down(column))
    lined = [ref for ref, rule in sheet.rules if rule == "lines"]
    lined += [entry.ref for entry in entries if entry.shape == "table"]
    for style, refs in columns.items():
        for cells in merged(refs):
            cell = cells.start.a1
            tests = [(band.test(cell), band.number_format) for band in bands_of(style)]
            if style == "statistic":
                is_p = ",".join(f'EXACT($A{cells.row},"{label}")' for label in P_ROWS)
                tests[:0] = [
                    (f"AND(OR({is_p}),{cell}>=0,{cell}<=1,ISNUMBER({cell}))", look_of("p")["num_format"]),
                    (f"IF(ISNUMBER({cell}),{cell}=INT({cell}))", look_of("integer")["num_format"]),
                ]
            line = _LINE if any(cells.area.overlap(ref.area) for ref in lined) else {}  # Calc takes one rule
            yield from ((cells, test, {"num_format": code, **line}) for test, code in tests)


def _of_entry(entry: Entry, edition: Edition) -> Iterator[Condition]:
    body, content = _body(entry), entry.content
    if edition == "portable" and isinstance(content, WhatIf) and content.function == "PROB_TABLE":
        values, means = (body.down(PROBABILITIES.place(key)) for key in ("value", "mean"))
        yield values, f"AND(_xlfn.ISFORMULA({means.start.a1}),NOT(_xlfn.ISFORMULA({values.start.a1})))", INPUT
    if entry.style(0) == "model":
        yield from _of_model(body.cell(0))
    if entry.shape == "table" and entry.ref.rows > 1:
        yield from _under_header(body, least=2)
        is_no_heading = f'LEFT({body.cell(1).start.a1},{len(INDENT)})<>"{INDENT}"'
        yield body.down(0), f"AND({_filled(body)}=1,{is_no_heading})", {"font_color": GREY}


def _of_model(cell: Ref) -> Iterator[Condition]:
    """A model's label ends in a code that only formulas need, so the cell shows a word. A refusal shows."""
    is_fitted = f'LEFT({cell.start.a1},{len(MODEL_MARK)})="{MODEL_MARK}"'
    has_cautions = f'ISNUMBER(FIND("see cautions) #",{cell.start.a1}))'
    yield cell, f"AND({is_fitted},{has_cautions})", {"num_format": ';;;"Fitted, with cautions"'}
    yield cell, is_fitted, {"num_format": ';;;"Fitted"'}


def _under_header(body: Ref, least: int) -> Iterator[Condition]:
    """Lines under rows that fill `least` cells. An empty column has no header, and at the right no bar."""
    header = body.part(-1, rows=1)
    first, last = column_letters(body.column), column_letters(body.area.right)
    own, onward = (f"{first}${body.row}:{end}${body.area.bottom}" for end in (first, f"${last}"))
    is_empty, is_past_end = (f"COUNTBLANK({cells})=ROWS({cells})*COLUMNS({cells})" for cells in (own, onward))
    is_answered = f"{_filled(header)}>1"  # a refusal stands alone in the header
    yield header, f"AND({is_answered},{is_past_end})", _UNSEEN | {"bg_color": "#FFFFFF"}
    yield header, f"AND({is_answered},{is_empty})", _UNSEEN
    yield body, f"AND({_filled(body)}>={least},NOT({is_past_end}))", _LINE
