"""Any description's marked rows become Word's own paragraphs, tables and charts."""

import pytest

from logit_xl.documents.write import document_bytes
from logit_xl.workbooks.contents import Axis, Chart, Formula, Input, Series
from logit_xl.workbooks.description import Book
from logit_xl.workbooks.sections.what_ifs import caption, live_note
from tests.documents.reading import cached, charts, opened, paragraphs, parts, rows

BLANK = Formula('""')


@pytest.fixture
def book():
    return Book("A study")


@pytest.fixture
def sheet(book):
    return book.sheet("One", [30, *[12] * 5])


def test_only_marked_rows_with_something_to_say_are_written(book, sheet):
    other = book.sheet("Two", [30])
    with sheet.in_document():
        sheet.title("First", "A subtitle")
        live_note(sheet)
        sheet.labelled("Pick one", Input("a", ["a", "b"]))
        sheet.heading("Over nothing")
        sheet.text(BLANK)
        sheet.heading("Findings")
        sheet.text("• A point", "indented")
        sheet.text("⚠ Take care", "warning")
        with sheet.in_document(False):
            sheet.text("See the next sheet")
    sheet.text("Not marked")
    with other.in_document():
        other.title("Second")
        other.heading("Within it")
        other.text(Formula('"Worked "&"out"'))
        other.text("⚠ Take care", "warning")
    assert paragraphs(opened(book)) == [
        ("Title", "First"), ("Note", "A subtitle"), ("Heading 1", "Findings"), ("List Bullet", "A point"),
        ("Warning", "⚠ Take care"), ("Heading 1", "Second"), ("Heading 2", "Within it"),
        ("Body Text", "Worked out"),
    ]  # fmt: skip


def test_a_lead_opens_its_paragraph_in_bold_and_its_number_is_a_lists(book, sheet):
    with sheet.in_document():
        for lead in ("1. Overtime.", "2. Age.", "No clear link:", BLANK, "1. Anew."):
            row = sheet.take(1)
            sheet.put(row.cell(0), lead, "lead")
            sheet.merge(row.part(0, 1), lead if lead is BLANK else "The rest.")
    document = opened(book)
    first, second, plain, anew = document.paragraphs
    assert (first.runs[0].style.name, first.runs[0].text) == ("Strong", "Overtime. ")
    assert paragraphs(document)[1:3] == [
        ("List Number", "Age. The rest."),
        ("Body Text", "No clear link: The rest."),
    ]
    lists = [one._p.pPr.numPr.numId.val for one in (first, second, anew)]
    assert lists[0] == lists[1] != lists[2]
    assert plain._p.pPr.numPr is None


def test_a_table_is_shown_as_on_its_sheet_without_spare_rows_and_empty_columns(book, sheet):
    source = book.sheet("Source", [10]).cells(
        [
            ["Term", "Estimate", "Note", "Share", "Points", "p"],
            ["age", 0.0000163, "", 0.1234, -0.04, 0.00002],
            ["Region", "", "", "", "", ""],
            ["West", -1234.5, "", 0.0004, 2.26, 0.25],
            ["", "", "", "", "", ""],
            ["Two rows used.", "", "", "", "", ""],
        ]
    )
    with sheet.in_document():
        sheet.table(str(source), 20, ["text", "number", "remark", "percent", "points", "p"])
    document = opened(book)
    [table] = document.tables
    assert rows(table) == [
        ["Term", "Estimate", "Share", "Points", "p"],
        ["age", "0.0000163", "12.3%", "0.0", "<0.001"],
        ["Region"],
        ["West", "-1,234.5", "0.04%", "+2.3", "0.250"],
    ]
    assert [bool(row._tr.xpath("w:trPr/w:tblHeader")) for row in table.rows] == [True, False, False, False]
    assert [cell._tc.xpath(".//w:jc/@w:val") for cell in table.rows[1].cells] == [[], *[["right"]] * 4]
    assert paragraphs(document) == [("Note", "Two rows used.")]


def test_a_refusal_stands_in_for_its_table(book, sheet):
    with sheet.in_document():
        sheet.table('"⚠ No answer."', 5, ["text", "number"])
    document = opened(book)
    assert (paragraphs(document), document.tables) == ([("Warning", "⚠ No answer.")], [])


def test_a_table_too_wide_for_the_page_comes_in_parts_that_each_have_its_labels(book, sheet):
    figures = [f"{1000 + k:,} (12.5 to 99.5)" for k in range(14)]
    with sheet.in_document():
        body = [["Sex", "Female", *figures], [None, "Male", *figures]]
        sheet.cells(body, ["text", "text", "value"], ["Who", " ", *"ABCDEFGHIJKLMN"])
    document = opened(book)
    page = document.sections[0]
    assert len(document.tables) > 1
    assert [text for table in document.tables for text in rows(table)[2][2:]] == figures
    for table in document.tables:
        assert [row[:2] for row in rows(table)] == [["Who", ""], ["Sex", "Female"], ["", "Male"]]
        spare = page.page_width - page.left_margin - page.right_margin - sum(c.width for c in table.columns)
        assert spare > -6350  # half a point, for rounding
        assert table.cell(1, 2).paragraphs[0].runs[0].font.size.pt >= 8


def test_a_chart_holds_its_points_and_takes_the_line_over_it_as_its_caption(book, sheet):
    cells = book.sheet("Source", [10]).cells([["=a", 0.5, "secret"], ["b", 0.25], [BLANK, 0]])
    with sheet.in_document():
        caption(sheet, '"By "&"group"')
        sheet.chart(Chart(None, [Series("Share", cells.down(0), cells.down(1), "bars")]))
        sheet.chart(Chart("Nothing to draw", [Series("None", cells.down(1), cells.down(2))]))
    [chart] = charts(book)
    [series] = chart.iter("{*}ser")
    assert (cached(series, "cat"), cached(series, "val")) == (["=a", "b"], ["0.5", "0.25"])
    [line] = [one for one in opened(book).paragraphs if one.style.name == "Caption"]
    assert "".join(t.text for t in line._p.iter("{*}t")) == "Figure 1. By group"
    found = parts(document_bytes(book))
    assert not any(b"secret" in part for part in found.values())
    assert not any(b"<f>" in part for part in found.values())


def test_a_chart_says_what_a_reader_would_otherwise_assume(book, sheet):
    cells = book.sheet("Source", [10]).cells([[1, 2], [3, 5]])
    with sheet.in_document():
        sheet.chart(Chart(None, [Series("Line", cells.down(0), cells.down(1))], Axis("Across")))
    [chart] = charts(book)

    def tags(name):
        return [child.tag.partition("}")[2] for child in next(chart.iter(f"{{*}}{name}"))]

    # The order is that of the standard's schema.
    assert tags("scatterChart") == ["scatterStyle", "varyColors", "ser", "axId", "axId"]
    assert tags("ser") == ["idx", "order", "tx", "spPr", "marker", "xVal", "yVal", "smooth"]
    assert tags("valAx")[:8] == [
        "axId", "scaling", "delete", "axPos", "title", "numFmt", "majorTickMark", "minorTickMark",
    ]  # fmt: skip
    assert tags("chartSpace") == ["lang", "roundedCorners", "chart", "spPr", "externalData"]


@pytest.mark.parametrize("count", [3, 60])
def test_each_point_and_interval_stands_in_the_middle_of_its_own_row(book, sheet, count):
    """The second row is spare, and the last is taller here than on the sheet. Sixty rows need two pages."""
    labels = [f"Row {k}" for k in range(count - 1)] + ["A label that runs on " * 9]
    figures = [[k, -15 * k - 7.5, 0.25, 0.5] for k in range(count)]
    points = book.sheet("Source", [10]).cells(figures)
    x, y, left, right = map(points.down, range(4))
    with sheet.in_document():
        lines = [[BLANK] if k == 1 else [label, k] for k, label in enumerate(labels)]
        body = sheet.cells(lines, ["text", "integer"], ["Label", "Effect"])
        series = [Series("Effect", x, y, "points", whiskers=(left, right))]
        plot = Chart(None, series, y=Axis(low=-15 * count, high=0), beside_rows=True)
        sheet.charts.append((body.part(0, 2, count + 2, 4), plot))
    tables, seen = opened(book).tables, []
    assert len(tables) == 1 + (count > 3)
    for table, chart in zip(tables, charts(book), strict=True):
        whiskers, dots = chart.iter("{*}ser")
        heights, effects = [row.height.pt for row in table.rows[1:-1]], [row[1] for row in rows(table)[1:-1]]
        middles = [-sum(heights[:k]) - height / 2 for k, height in enumerate(heights)]
        assert cached(dots, "xVal") == effects
        assert list(map(float, cached(dots, "yVal"))) == pytest.approx(middles, abs=0.1)
        ends = list(map(float, cached(whiskers, "xVal")))
        assert (ends[::3], ends[1::3]) == tuple([int(e) + reach for e in effects] for reach in (-0.25, 0.5))
        seen += effects
    assert seen == [str(k) for k in range(count) if k != 1]
    assert heights[-1] > 2 * heights[0]


def test_text_stays_text():
    odd, shown = '<b>&amp; "]]>\x01\x0b\ufffe', '<b>&amp; "]]>␁␋\ufffd'
    book = Book(odd)
    sheet = book.sheet("One", [30, 12])
    with sheet.in_document():
        sheet.title(odd)
        cells = sheet.cells([[odd, 1]], header=[odd, "N"])
        series = [Series(odd, cells.down(0), cells.down(1), "bars")]
        sheet.chart(Chart(odd, series, Axis(odd)))
    document = opened(book)
    assert paragraphs(document)[0] == ("Title", shown) == ("Title", document.core_properties.title)
    assert rows(document.tables[0]) == [[shown, "N"], [shown, "1"]]
    assert cached(next(charts(book)[0].iter("{*}ser")), "cat") == [shown]
