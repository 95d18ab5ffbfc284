"""One predictor's effect in each group: a verdict, a table with its forest plot, and a curve for each group.

They read a PROB_SUBGROUPS among the look-ups, at the usual values, so they follow a refit's levels and scale.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from logit_xl.cells.values import Cell
from logit_xl.tables.subgroups import OVERALL, SUBGROUPS
from logit_xl.tables.vocabulary import Vocabulary
from logit_xl.workbooks.calls import call_text
from logit_xl.workbooks.contents import Axis, Chart, Content, Formula, Input, Series
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.heights import height_of, pixel_width
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.sections.forest import ROW_HEIGHT, forest_plot
from logit_xl.workbooks.sections.tables import PlacedTable, result_table
from logit_xl.workbooks.sections.what_ifs import caption
from logit_xl.workbooks.styles import HEADER_OVER, KEY, PALETTE, look_of

WIDTHS = (9, 12.5, 12.5, 12, 8, 8, 34, 8, 8, 8)  # after the groups' own column
CLEAR = 0.05  # shared among a predictor's comparisons
_SPARE_COMPARISONS, _SPARE_IN_TABLE = 3, 20
_MOST_TESTS, _FOOTER_LINES = 3, 4
_VERDICT_HEIGHT, _NOTES_HEIGHT = 31.5, 42.0  # points, with room for a refit to lengthen them
_MOST_CURVES, _CURVE_POINTS, _CURVE_ROWS = 7, 21, 16
_VARIES = "The difference clearly varies from group to group"
_ALIKE = "There is no clear sign that the difference varies from group to group"
_WHOLE = " Yet the model's interaction as a whole is"
_MAY_BE_START = "so that may be only because the groups start from different levels."
_NOT_ALIKE = "so do not take the groups to be alike."
_STALE = "⚠ These results no longer match the model. Refit, or make the workbook anew."


@dataclass(frozen=True)
class Subgroups:
    """The look-ups for one predictor and one column of groups."""

    look_ups: Sheet
    model: Ref
    var: Ref  # this and the next hold names
    by: Ref
    outcome: Ref | None
    table: PlacedTable
    comparisons: Ref  # 0 when the function refuses
    groups: Ref
    size: Ref  # the rows of one comparison

    def look_up(self, label: str, formula: str) -> Ref:
        return _look_up(self.look_ups, label, formula)

    def cell(self, key: str, row: object) -> str:
        """A formula for a cell of the table. Its first row below the header is 1."""
        return f"INDEX({self.table.column(key)},{row})"


def _look_up(look_ups: Sheet, label: str, formula: str) -> Ref:
    return look_ups.labelled(label, Formula(formula, array=True))


def work_out(
    look_ups: Sheet, model: Ref, names: Sequence[str], outcome: Ref | None, comparisons: int, groups: int
) -> Subgroups:
    """The table for these two names, with room for a refit to bring more comparisons and groups."""
    var, by = look_ups.cells([names], "flag").cells()
    rows = (comparisons + _SPARE_COMPARISONS) * (groups + _SPARE_IN_TABLE)
    table = result_table(
        look_ups, "PROB_SUBGROUPS", model, var, '""', '""', by, rows=rows, schema=SUBGROUPS, outcome=outcome
    )
    # Each group has a condition, and each comparison one more N than it has groups.
    conditions, filled = (f'SUM(--({table.column(key)}&""<>""))' for key in ("where", "to"))
    is_whole = f'{table.header("cases")}&""="N"'
    count = _look_up(look_ups, "Comparisons", f"IF({is_whole},COUNT({table.column('cases')})-{conditions},0)")
    each = (
        _look_up(look_ups, label, f"IF({count}>0,{total}/{count},0)")
        for label, total in (("Groups", conditions), ("Rows in each", filled))
    )
    return Subgroups(look_ups, model, var, by, outcome, table, count, *each)


def _clearest(found: Subgroups) -> Ref:
    """How many rows lie above the comparison whose differences vary most clearly."""
    p = found.table.column("p")
    tests = f"IF((MOD(ROW({p})-ROW({p.cell(0)}),{found.size})={found.groups}+1)*ISNUMBER({p}),{p},2)"
    return found.look_up("Clearest", f"IFERROR(MAX(0,MATCH(MIN({tests}),{tests},0)-{found.groups}-2),0)")


def _chosen(sheet: Sheet, found: Subgroups, comparisons: int) -> Ref:
    """How many rows lie above the comparison to show. Among several, a drop-down chooses."""
    clearest = _clearest(found)
    if comparisons == 1:
        return clearest
    places = range(comparisons + _SPARE_COMPARISONS)
    levels = (f'IF({k}<{found.comparisons},{found.cell("to", f"{k}*{found.size}+1")}&"","")' for k in places)
    choices = found.look_ups.cells([[Formula(level)] for level in levels])
    usual = Formula(f'{found.cell("to", f"{clearest}+1")}&""')
    picked = sheet.labelled("Level to compare", Input(usual, choices), "text", columns=3)
    place = f'MATCH(1,EXACT({choices},{picked}&"")*({choices}<>""),0)'
    return found.look_up("Chosen", f"IFERROR(({place}-1)*{found.size},{clearest})")


def _p_text(p: str) -> str:
    return f'IF({p}<0.001,"p < 0.001","p = "&FIXED({p},3))'


def _verdict(found: Subgroups, above: Ref) -> str:
    """A formula for what the test of the differences says, and the model's own if it disagrees."""
    first, count, header = f"{above}+{found.groups}+2", found.comparisons, found.table.header("group")
    p, own = found.cell("p", first), found.cell("p", f"{above}+{found.size}")
    is_clear = f"({p}*{count}<{CLEAR})"
    said = f'IF({is_clear},"{_VARIES}","{_ALIKE}")&" ("&{_p_text(p)}&")."'
    shared = f'" With "&{count}&" levels to compare, only a p below "&FIXED({CLEAR}/{count},3)&" is clear."'
    doubt = f'"{_WHOLE}"&IF({is_clear}," not","")&" clear ("&{_p_text(own)}&"), "'
    doubt += f'&IF({is_clear},"{_MAY_BE_START}","{_NOT_ALIKE}")'
    disagrees = f"IF(ISNUMBER({own}),({own}<{CLEAR})<>{is_clear},FALSE)"
    tested = f'{said}&IF({count}>1,{shared},"")&IF({disagrees},{doubt},"")'
    untested = f'"⚠ There is "&{found.cell("note", first)}&"."'
    refused = f'IF(LEFT({header},1)="⚠",{header}&"","{_STALE}")'
    return f"IF({count}=0,{refused},IF(ISNUMBER({p}),{tested},{untested}))"


def _footnotes(found: Subgroups, rows: Sequence[Ref]) -> tuple[list[str], Ref]:
    """Formulas for each row's mark, and a cell that spells the marks out. Equal notes share a number."""
    texts = [[Formula(f'IF({row}>0,{found.cell("note", row)}&"","")')] for row in rows]
    notes = found.look_ups.cells(texts, "flag")
    marks, count, spelled = [], "0", '""'
    numbers = found.look_ups.take(len(rows), 3)
    for row, note in enumerate(notes.cells()):
        first, so_far, text = numbers.part(row, 0, 1).cells()
        is_new = f'AND({note}<>"",{first}={row + 1})'
        found.look_ups.put(first, Formula(f"MATCH(1,--EXACT({notes},{note}),0)", array=True))
        found.look_ups.put(so_far, Formula(f"{count}+IF({is_new},1,0)"))
        ending = f'IF(RIGHT({note},1)="."," ",". ")'
        added = f'IF({is_new},"["&{so_far}&"] "&UPPER(LEFT({note},1))&MID({note},2,LEN({note}))&{ending},"")'
        found.look_ups.put(text, Formula(f"{spelled}&{added}"), "flag")
        marks.append(f'IF({note}="",""," ["&INDEX({numbers.down(1)},{first})&"]")')
        count, spelled = str(so_far), str(text)
    return marks, text


def _small_print(found: Subgroups, above: Ref) -> Ref:
    """A cell with each test's particulars, and the lines below the table."""
    count, parts = found.comparisons, []
    for row in range(2, 2 + _MOST_TESTS):
        name, p, note = (found.cell(key, f"{above}+{found.groups}+{row}") for key in ("group", "p", "note"))
        is_tested = f"AND({found.groups}+{row}<={found.size},ISNUMBER({p}))"
        parts.append(f'IF({is_tested},{name}&": "&{_p_text(p)}&" ("&{note}&").","")')
    lines = (found.cell("group", f"{count}*{found.size}+{2 + k}") for k in range(_FOOTER_LINES))
    parts += [f'IFERROR({line}&"","")' for line in lines]
    joined = '&" "&'.join(parts)
    return found.look_ups.cells([[Formula(f'IF({count}=0,"",TRIM({joined}))')]], "flag")


def _figures(sheet: Sheet, found: Subgroups, rows: Sequence[Ref], above: Ref, words: Vocabulary) -> Ref:
    """The table but for its labels, which go in the empty first column. Returns its rows."""

    def at(key: str) -> Formula:
        value = found.cell(key, f"{above}+1")
        return Formula(f'"{words.average}"&IF({found.comparisons}=0,"",CHAR(10)&"at "&{value})')

    def limit(key: str) -> Formula:
        return Formula(f'IF({found.comparisons}=0,"",SUBSTITUTE({found.table.header(key)}&""," ",CHAR(10)))')

    factor, is_points = words.difference_factor, words.difference_style == "points"
    columns: list[tuple[Content, str, str, int]] = [
        ("N", "cases", "integer", 1),
        (at("from"), "before", words.style, 1),
        (at("to"), "after", words.style, 1),
        ("Difference" + "\nin points" * is_points, "estimate", words.difference_style, factor),
        *((limit(key), key, words.difference_style, factor) for key in ("lower", "upper")),
    ]
    if is_points:
        columns += [(None, "", "text", 1), ("Ratio", "ratio", "0.00", 1)]
        columns += [(limit(key), f"ratio_{key}", "0.00", 1) for key in ("lower", "upper")]
    body = sheet.take(1 + len(rows)).part(1)
    sheet.put(body.cell(-1), Formula(str(found.by)), HEADER_OVER + "text")
    for column, (header, key, style, times) in enumerate(columns, 1):
        if key:
            sheet.put(body.cell(-1, column), header, HEADER_OVER + style)
            for cell, row in zip(body.down(column).cells(), rows, strict=True):
                figure = found.cell(key, row)
                sheet.put(
                    cell,
                    Formula(f'IF({row}=0,"",IF(ISNUMBER({figure}),{figure}*{times},{figure}&""))'),
                    style,
                )
    sheet.rules.append((body.part(columns=1 + len(columns)), "lines"))
    return body


def subgroup_forest(
    sheet: Sheet, found: Subgroups, comparisons: int, labels: Sequence[Cell], room: int, words: Vocabulary
) -> None:
    """A heading, the verdict, and rows for everyone and up to `room` groups. `labels` are today's."""
    heading = sheet.take(1)
    above, groups = _chosen(sheet, found, comparisons), found.groups
    start, end = (found.cell(key, f"{above}+1") for key in ("from", "to"))
    compared = f'IF({found.comparisons}=0,"",": "&{end}&" against "&{start})'
    sheet.merge(heading, Formula(f'"“"&{found.var}&"”"&{compared}&", by “"&{found.by}&"”"'), "heading")
    outgrown = f'" ⚠ Only {room} of the "&{groups}&" groups fit here. Make the workbook anew."'
    verdict = Formula(f'{_verdict(found, above)}&IF({groups}>{room},{outgrown},"")')
    sheet.heights[sheet.text(verdict).row] = _VERDICT_HEIGHT
    places = [f"IF({groups}>0,{above}+{groups}+1,0)"]
    places += [f"IF({k}<={groups},{above}+{k},0)" for k in range(1, room + 1)]
    rows = found.look_ups.cells([[Formula(place)] for place in places]).cells()
    marks, footnotes = _footnotes(found, rows)
    body = _figures(sheet, found, rows, above, words)
    for place, (row, mark) in enumerate(zip(rows, marks, strict=True)):
        label = Formula(f'IF({row}=0,"",{found.cell("group", row)}&{mark})')
        sheet.put(body.cell(place), label, "text" if place else "label")
    width = pixel_width(sheet, body.cell(0))
    tallest = max(height_of(f"{label} [1]", look_of("label"), width) for label in (OVERALL, *labels))
    heights = [max(tallest, ROW_HEIGHT)] * body.rows  # a refit may put any label in any row
    forest_plot(sheet, found.look_ups, body.part(0, 4, columns=3), heights, columns=1, totals=1)
    sheet.heights[sheet.text(Formula(f"{footnotes}&{_small_print(found, above)}"), "note").row] = (
        _NOTES_HEIGHT
    )


def group_curves(sheet: Sheet, found: Subgroups, ends: Sequence[Ref], room: int, words: Vocabulary) -> None:
    """A line for each group, between these two values. Of very many groups, an even spread is drawn."""
    (low, high), look_ups, lines = ends, found.look_ups, min(room, _MOST_CURVES)
    steps = (f"{low}+({high}-{low})*{step}/{_CURVE_POINTS - 1}" for step in range(_CURVE_POINTS))
    values = look_ups.cells([[Formula(step)] for step in steps])
    some = f'IF({found.groups}>{lines}," ({lines} of the "&{found.groups}&" groups)","")'
    caption(sheet, f'"If everyone had this value of “"&{found.var}&"”, by “"&{found.by}&"”"&{some}')
    place = sheet.take(_CURVE_ROWS)
    chart, keys = place.part(columns=place.columns - 3), place.part(1, place.columns - 3)
    series = []
    for k in range(lines):
        spread = f"1+ROUND({k}*({found.groups}-1)/{lines - 1},0)"
        row = found.look_up("Curve", f"IF({found.groups}>{lines},{spread},IF({k}<{found.groups},{k + 1},0))")
        where = look_ups.labelled("Where", Formula(f'IF({row}=0,"",{found.cell("where", row)}&"")'), "flag")
        call = call_text("AVG_PROB", found.model, found.var, values, "", where, outcome=found.outcome)
        x, y = (values.part(0, 2 * k + column, columns=1) for column in (1, 2))
        look_ups.put(y, Formula(f'IF({where}="","",IFERROR({call},""))'))
        # A chart draws text as zero, so a line with no figures shrinks to a point.
        look_ups.put(x, Formula(f"{low}+({values}-{low})*(COUNT({y})>0)"))
        last = y.cell(y.rows - 1)  # in the key, so that colour is not the only cue
        end = f'FIXED(100*{last},0)&"%"' if words.style == "percent" else f"FIXED({last},2)"
        name = f'{found.cell("group", row)}&IF(COUNT({y})=0," (no curve)"," (ends at "&{end}&")")'
        key = sheet.merge(keys.part(2 * k, 0, 2), Formula(f'IF({row}=0,"",{name})'), KEY + PALETTE[k])
        series.append(Series(key, x, y, "line", k, in_legend=False))
    sheet.rules.append((keys.part(rows=2 * lines), "spare inputs"))
    up = Axis(words.measure, "0%", low=0) if words.style == "percent" else Axis(words.measure)
    sheet.charts.append((chart, Chart(None, series, Axis(found.var), up)))
