"""A paper's two tables as a journal prints them.

The functions' figures stand among the look-ups, and formulas word them. None names a predictor or a level, so
the tables follow any refit. Each cell has its own: in an array, Calc's nested IFs slip a row after a text.
"""

from collections.abc import Mapping, Sequence

from logit_xl.estimands.comparisons import Spacing
from logit_xl.functions.sheet import table_cells
from logit_xl.tables.description import Statistic, description_schema, description_table
from logit_xl.tables.odds import RATIOS, REFERENCE, ratio_table, ratios_under
from logit_xl.tables.sharing.notes import shared_rows_line
from logit_xl.workbooks.contents import Formula
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.heights import width_for
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.report.shared import SharedStudy
from logit_xl.workbooks.report.study import Study
from logit_xl.workbooks.sections.tables import PlacedTable, result_table
from logit_xl.workbooks.sections.what_ifs import flag

_FOOTER_LINES = 5  # the most that either function has before its cautions
_SPARE_LINES = 15  # each costs time to write, and Table 1's stand empty above Table 2
_ROWS_FOR_AN_INTERACTION = 50  # among the look-ups, where too little room would stop a refill
_FIGURES_WIDTH = 22
_P_AND_NOTE_WIDTHS = [9, 11, 6]
_TWO_LINES = 28.5  # points
_CUT_SHORT = "⚠ This table has outgrown its room, so its last rows are missing. Make the workbook anew."
_CAUTIONS = "Read the cautions on the sheet Methods before you use these tables."
# The rows of LOGIT_DESCRIBE that begin a printed line.
_ALWAYS, _IF_ANY = (Statistic.COUNT, Statistic.MEAN, Statistic.MEDIAN), (Statistic.CASES, Statistic.MISSING)
_Column = tuple[str, str]  # its header's formula, and its style


def paper(study: Study, title: str | Formula) -> list[Sheet]:
    """The sheet Paper. A report without the rows has only the adjusted figures."""
    variables = study.model.fit.variables
    if not variables:
        return []
    levels = (one.column.label(level) for one in variables.values() for level in one.levels or ())
    groups = 1 + (study.levels.names.rows if study.levels else 2)
    figures = [_FIGURES_WIDTH] * groups + _P_AND_NOTE_WIDTHS[groups - 3 :]
    figures = [_FIGURES_WIDTH, *_P_AND_NOTE_WIDTHS[1:]] if isinstance(study, SharedStudy) else figures
    sheet = Sheet("Paper", [width_for(variables, 26, 45), width_for(levels, 21, 32), *figures], groups > 3)
    sheet.title("Tables for a paper", title)
    caution = sheet.take(1)
    if isinstance(study, SharedStudy):
        ratios = _shared_ratios(study)
        _table_2(study, sheet, ratios, "Table", ratios.ref.rows - 2)
    else:
        _table_1(study, sheet, groups)
        rows = _rows_for_ratios(study)
        room = rows + study.spare_scenarios + _ROWS_FOR_AN_INTERACTION
        ratios = result_table(study.look_ups, "LOGIT_ODDS", study.cell, rows=room, schema=RATIOS)
        _table_2(study, sheet, ratios, "Table 2", rows)
    has_cautions = f'RIGHT({ratios.header("variable")},9)="cautions)"'
    sheet.merge(caution, Formula(f'IF({has_cautions},"{_CAUTIONS}","")'), "warning")
    return [sheet]


def _rows_for_ratios(study: Study) -> int:
    """Today's rows and some to spare. A refit may give each level of the outcome its own."""
    fit = study.model.fit.fitted
    rows = len(ratio_table(fit, Spacing()).column("value"))
    if study.levels:
        blocks = len(fit.places) if fit.options.family == "multinomial" else 1
        rows = rows // blocks * (study.levels.names.rows - 1)
    return _with_spare(rows)


def _with_spare(lines: int) -> int:
    return lines + lines // 4 + _SPARE_LINES


def _shared_ratios(study: SharedStudy) -> PlacedTable:
    """The adjusted figures alone, as constants. Counts and crude fits could give away a small group."""
    fit = study.shared.fit
    spacing = Spacing(usual_values=lambda one: list(map(one.column.value_of, study.values(one))))
    table = ratios_under(fit, spacing, shared_rows_line(fit, study.shared.own), study.cautions, False)
    rows = [[None if cell == "" else cell for cell in row] for row in table_cells(table)]
    return PlacedTable(study.look_ups.cells(rows), table.schema)


def _legend(study: Study, table: PlacedTable, label: str, start: str = "") -> Formula:
    """The lines below a table, less its cautions, or its refusal. Only the table's rows have this `label`."""
    first = table.column("variable")
    end = study.look_up("Rows", f'SUM(--({table.column(label)}<>""))')
    lines = (f'IFERROR(INDEX({first},{end}+{k + 2})&"","")' for k in range(_FOOTER_LINES))
    shown = (study.look_up("Line", f'IF(LEFT({line},8)="Caution:","",{line})') for line in lines)
    joined = '&" "&'.join([f'"{start}"', *map(str, shown)])
    return Formula(f'IF({table.header(label)}="",{table.header("variable")}&"",TRIM({joined}))')


def _show(sheet: Sheet, rows: Sequence[Sequence[str]], columns: Mapping[str, _Column], is_cut: str) -> Ref:
    """Put rows of formulas on the sheet, under a warning for when there are too few."""
    flag(sheet, Formula(f'IF({is_cut},"{_CUT_SHORT}","")'))
    headers, styles = zip(*columns.values(), strict=True)
    return sheet.cells([list(map(Formula, row)) for row in rows], styles, list(map(Formula, headers)))


def _description_line(look_ups: Sheet, table: PlacedTable, place: str, groups: int) -> list[str]:
    """The formulas of the line of Table 1 that begins in this row of LOGIT_DESCRIBE."""
    row, kind, digits, second_digits = helpers = look_ups.take(1, 4).cells()

    def figure(key: str, below: int = 0) -> str:
        return f"INDEX({table.column(key)},{row}{f'{below:+}' * bool(below)})"

    mean, median = (f'{kind}="{one.value}"' for one in (Statistic.MEAN, Statistic.MEDIAN))
    quartiles = f"({figure('0', 2)}-{figure('0', 1)})"
    spread = f"IF({mean},{figure('0', 1)}/3,IF({quartiles}>0,{quartiles},{figure('0', -1)}))"
    formulas = (
        place,
        f'{figure("statistic")}&""',
        f"IF(OR({mean},{median}),IFERROR(INT(LOG10(1+90/{spread})),1),0)",  # about two figures of the spread
        f'IF({mean},{digits},IF(EXACT({kind},"{Statistic.COUNT.value}"),1,""))',
    )
    for cell, formula in zip(helpers, formulas, strict=True):
        look_ups.put(cell, Formula(formula))

    def worded(key: str) -> str:
        first, second, third = (figure(key, below) for below in range(3))
        shown = f"IF(ISTEXT({first}),{first},FIXED({first},{digits}))"  # a date is text
        numbers = f'FIXED({second},{digits})&" to "&FIXED({third},{digits})'
        ends = f'IF(ISTEXT({first}),{second}&" to "&{third},{numbers})'
        beside = f'IF(COUNT({second_digits},{second})=2," ("&FIXED({second},{second_digits})&")","")'
        return f'IF({first}="","",{shown}&IF({median}," ("&{ends}&")",{beside}))'

    above = f"INDEX({table.ref.down(0)},{row})"
    level = f'IF({kind}="{Statistic.MISSING.value}","Missing, ","")&{figure("level")}'
    return [
        f'IF({kind}="","",IF(EXACT({figure("variable")},{above}),"",{figure("variable")}))',
        f'IF({mean},"Mean (SD)",IF({median},"Median (quartiles)",{level}))',
        *(worded(str(group)) for group in range(groups)),
    ]


def _table_1(study: Study, sheet: Sheet, groups: int) -> None:
    look_ups, today = study.look_ups, description_table(study.model.fit, None)
    rows = list(zip(map(Statistic, today.column("statistic")), today.column("0"), strict=True))
    count = _with_spare(sum(kind in _ALWAYS or (kind in _IF_ANY and figure > 0) for kind, figure in rows))
    room, schema = len(rows) + 3 * study.spare_scenarios, description_schema([""] * (groups - 1))
    table = result_table(look_ups, "LOGIT_DESCRIBE", study.cell, rows=room, schema=schema)

    kinds = table.column("statistic")
    always, if_any = ("+".join(f'EXACT({kinds},"{one.value}")' for one in own) for own in (_ALWAYS, _IF_ANY))
    begins = f"({always}+({if_any})*({table.column('0')}<>0))*(ROW({kinds})-ROW({table.ref.cell(0)}))"
    starts = look_ups.put(look_ups.take(kinds.rows, 1), Formula(begins, array=True))
    others = study.look_up("Rows that begin no line", f"COUNTIF({starts},0)")
    # Once the lines run out, the rest read the last row, which is blank.
    places = (f"IFERROR(SMALL({starts},{others}+{k + 1}),{kinds.rows})" for k in range(count))
    lines = [_description_line(look_ups, table, place, groups) for place in places]

    sheet.heading("Table 1. Characteristics of the sample")
    legend = _legend(study, table, "statistic", "Figures are n (%) unless stated.")
    sheet.heights[sheet.text(legend, "note").row] = _TWO_LINES
    columns = {"variable": ('"Characteristic"', "text"), "level": ('" "', "text")}
    columns |= {str(k): (f'{table.header(str(k))}&""', "value") for k in range(groups)}
    body = _show(sheet, lines, columns, f"{kinds.rows}-{others}>{count}")
    # A spare column has neither a bar nor lines.
    sheet.rules[-1:] = [(body.part(columns=3), "lines"), (body.part(-1, rows=1), "spare inputs")]
    sheet.rules += [(body.down(column), "lines") for column in range(3, body.columns)]


def _ratio_columns(table: PlacedTable) -> dict[str, _Column]:
    """The printed columns, each under the key of LOGIT_ODDS that it shows."""
    kinds = ("crude", "adjusted") if table.schema is RATIOS else ("adjusted",)
    level = f'SUBSTITUTE({table.header("adjusted lower")},"Adjusted lower ","")'
    columns = {"variable": ('"Predictor"', "text"), "value": ('" "', "text")}
    if table.schema is RATIOS:
        columns["cases"] = f'IF(COUNT({table.column("events")})>0,"Events/N","N")', "value"
    columns |= {kind: (f'{table.header(kind)}&CHAR(10)&"("&{level}&" CI)"', "value") for kind in kinds}
    columns |= {f"{kind} p": (f'{table.header(f"{kind} p")}&""', "p") for kind in kinds}
    return columns | {"footnote": (f'IF(COUNTIF({table.column("footnote")},"a")>0,"Note"," ")', "remark")}


def _ratio_cell(look_ups: Sheet, table: PlacedTable, key: str, row: int, decimals: Ref) -> str:
    """The formula of one printed cell. `decimals` holds those of a difference, or text for ratios."""

    def cell(key: str, below: int = 0) -> Ref:
        return table.column(key).cell(row + below)

    own = cell(key)
    if key == "variable":
        is_same = f"AND(EXACT({own},{cell(key, -1)}),EXACT({cell('group')},{cell('group', -1)}))"
        group = f'IF({cell("group")}="",""," ("&{cell("group")}&")")'
        return f'IF({cell("value")}="","",IF({is_same},"",{own}&{group}))'
    if key == "cases":
        return f'IF({own}="","",IF({cell("events")}="","",FIXED({cell("events")},0)&"/")&FIXED({own},0))'
    if key not in ("crude", "adjusted"):
        return f'IF({own}="","",{own})' if key.endswith(" p") else f'{own}&""'
    lower, upper = cell(f"{key} lower"), cell(f"{key} upper")
    # A ratio has two decimals, and more where its interval is narrow or comes near zero.
    of_ratio = f"IFERROR(INT(LOG10(100+40/LN({upper}/{lower})+10/MAX({lower},0.005))),3)"
    digits = look_ups.cells(
        [[Formula(f'IF(ISNUMBER({own}),IF(ISTEXT({decimals}),{of_ratio},{decimals}),"")')]]
    )

    def worded(figure: Ref) -> str:
        """A figure, or the bound that a wild ratio lies beyond. One too large for a cell is blank."""
        plain = f"FIXED({figure},{digits})"
        bounded = f'IF(OR({figure}="",{figure}>9999),">9,999",IF({figure}<0.001,"<0.001",{plain}))'
        return f"IF(ISTEXT({decimals}),{bounded},{plain})"

    limits = f'IF(ISNUMBER({lower})," ("&{worded(lower)}&" to "&{worded(upper)}&")","")'
    shown = f'IF({cell("note")}="{REFERENCE}",{own}&" ({REFERENCE})",{worded(own)}&{limits})'
    return f'IF(ISNUMBER({own}),{shown},{own}&"")'


def _table_2(study: Study, sheet: Sheet, table: PlacedTable, number: str, rows: int) -> None:
    columns, header = _ratio_columns(table), table.header("adjusted")
    lower, upper = table.column("adjusted lower"), table.column("adjusted upper")
    narrowest = f"MIN(IF(ISNUMBER({upper}),{upper}-{lower}))"
    of_differences = study.look_up("Decimals", f"IFERROR(INT(LOG10(1+100/{narrowest})),3)")
    decimals = study.look_up("Of differences", f'IF(RIGHT({header},5)="ratio","none",{of_differences})')
    lines = [
        [_ratio_cell(study.look_ups, table, key, row, decimals) for key in columns] for row in range(rows)
    ]

    kinds = "Crude and adjusted" if table.schema is RATIOS else "Adjusted"
    effects = f'IF({header}="","",SUBSTITUTE({header},"Adjusted","")&"s")'
    sheet.heading(Formula(f'"{number}. {kinds}"&{effects}'))
    sheet.heights[sheet.text(_legend(study, table, "value"), "note").row] = 1.5 * _TWO_LINES
    _show(sheet, lines, columns, f'{table.column("value").cell(rows)}<>""')
