"""The sheets Table 1 and Table 2. Each ends in one printed table, which may grow at any refit."""

from logit_xl.estimands.comparisons import Spacing
from logit_xl.tables.description import description_table
from logit_xl.tables.odds import listing_under, ratio_listing
from logit_xl.tables.printed_description import printed_description
from logit_xl.tables.printed_odds import printed_ratios
from logit_xl.tables.schema import ResultTable
from logit_xl.tables.sharing.notes import shared_rows_line
from logit_xl.workbooks.calls import call_text
from logit_xl.workbooks.contents import Formula
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.heights import width_for
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.report.shared import SharedStudy
from logit_xl.workbooks.report.study import Study

_SPARE_ROWS = 100
_LABELS = 46, 60  # the least and greatest width of the first column, in which the footer lines wrap too
_GROUP, _COUNTS, _RATIO, _P, _NOTE = 17, 12, 21, 9, 6  # the least widths
_WIDEST_FIGURES, _UPRIGHT = 34, 115  # a wider sheet is printed on its side
_CAUTIONS = "Read the cautions on the sheet Methods before you use this table."


def paper(study: Study, title: str | Formula) -> list[Sheet]:
    """Both sheets. A report without the rows has only Table 2, with its adjusted figures."""
    if not study.model.fit.variables:
        return []
    if isinstance(study, SharedStudy):
        return [_shared_table_2(study, title)]
    return [_table_1(study, title), _table_2(study, title)]


def _sheet(name: str, today: ResultTable, least: list[float]) -> Sheet:
    """A sheet with a column for each of these widths, which grow to suit today's table."""
    columns = zip(today.header, today.columns, strict=True)
    labels, *figures = ([*header.splitlines(), *cells] for header, cells in columns)
    figures += [[]] * (len(least) - len(figures))
    widths = [width_for(cells, one, _WIDEST_FIGURES) for cells, one in zip(figures, least, strict=True)]
    widths.insert(0, width_for(labels, *_LABELS))
    return Sheet(name, widths, landscape=sum(widths) > _UPRIGHT)


def _head(sheet: Sheet, caption: str | Formula, title: str | Formula) -> None:
    """The top of the sheet, of which a document has only the caption."""
    sheet.stretches.append((range(sheet.row, sheet.row + 1), True))
    sheet.title(caption, title)


def _table(sheet: Sheet, function: str, study: Study, rows: int) -> Ref:
    call, styles = call_text(function, study.cell, "", '"printed"'), ["value"] * len(sheet.widths[1:])
    with sheet.in_document():
        return sheet.table(call, 2 * rows + _SPARE_ROWS, ["text", *styles])


def _table_1(study: Study, title: str | Formula) -> Sheet:
    today = printed_description(description_table(study.model.fit, None))
    groups = study.levels.names.rows if study.levels else 2  # the most that a refit may bring
    sheet = _sheet("Table 1", today, [_GROUP] * (1 + groups))
    _head(sheet, "Table 1. Characteristics of the sample", title)
    _table(sheet, "LOGIT_DESCRIBE", study, len(today.column("label")))
    return sheet


def _table_2(study: Study, title: str | Formula) -> Sheet:
    fit = study.model.fit.fitted
    today = printed_ratios(ratio_listing(fit, Spacing()))
    rows = len(today.column("label"))
    if study.levels:  # a refit may give each level of the outcome its own rows
        rows = rows // (len(fit.places) if fit.options.family == "multinomial" else 1)
        rows *= study.levels.names.rows - 1
    sheet = _sheet("Table 2", today, [_COUNTS, _RATIO, _P, _RATIO, _P, _NOTE])
    caption = study.look_ups.take(1, 1)
    _head(sheet, Formula(str(caption)), title)
    sheet.text(Formula(f'IF(ISNUMBER(FIND("see cautions) #",{study.cell})),"{_CAUTIONS}","")'), "warning")
    header = _table(sheet, "LOGIT_ODDS", study, rows).cell(0, today.schema.place("adjusted"))
    kind = f'MID({header},LEN("Adjusted")+1,FIND(CHAR(10),{header})-LEN("Adjusted")-1)'  # as in " odds ratio"
    study.look_ups.put(caption, Formula(f'"Table 2"&IFERROR(". Crude and adjusted"&{kind}&"s","")'))
    return sheet


def _shared_table_2(study: SharedStudy, title: str | Formula) -> Sheet:
    """The adjusted figures alone, as constants. Counts and crude fits could give away a small group."""
    fit = study.shared.fit
    spacing = Spacing(usual_values=lambda one: list(map(one.column.value_of, study.values(one))))
    table = printed_ratios(listing_under(fit, spacing, shared_rows_line(fit, study.shared.own), False))
    sheet = _sheet("Table 2", table, [_RATIO, _P, _NOTE])
    _head(sheet, f"Table 2. {table.header[1].splitlines()[0]}s", title)
    sheet.text(_CAUTIONS if study.cautions else None, "warning")
    with sheet.in_document():
        study.constants(sheet, table, 0)
    return sheet
