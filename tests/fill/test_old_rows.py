"""Nothing of an old row passes to a new one, and whatever goes row by row follows the rows."""

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logit_xl.areas import Area
from logit_xl.fill.patterns import refilled
from logit_xl.formulas import CellFormula
from tests.cli.running import succeed
from tests.files.samples import expected, sample
from tests.fill.designed import MAIN, arguments, design, filled, linking, parts, patch, refused, stored
from tests.workbooks.repair import repair_causes

MORE, FEWER = sample(90), sample(20, seed=3)
BOTH = pytest.mark.parametrize("new", [MORE, FEWER], ids=["more rows", "fewer rows"])

pytestmark = pytest.mark.filterwarnings("ignore:.*extension is not supported")  # openpyxl, on sparklines


@pytest.fixture
def template(tmp_path):
    return tmp_path / "mine.xlsx"


def column(path, sheet, place, first_row):
    return [row[place] for row in stored(path, sheet)[first_row - 1 :] if row[place] != ""]


@BOTH
def test_comments_links_and_notes_stay_behind(template, new):
    def annotate(book, results, data):
        data.write_comment("C3", "in metres")
        data.write_comment("C9", "SECRET measured twice")
        data.write_url("D10", "mailto:SECRET@example.org", string="Old north")
        data.write_url("B1", "https://example.org/about", string="One row per person")
        data.write_column("F3", ["Remark", "SECRET left in May"])
        data.write("F12", "=C12*1.1")
        data.write("A7", "SECRET flag")
        data.write("J30", "SECRET call back")
        results.write("F1", "=COUNTA(Rows!F4:F43)")

    thread = '<threadedComment ref="C9" id="{1}"><text>SECRET reply</text></threadedComment>'
    patch(
        design(template, annotate),
        {
            "xl/threads.xml": lambda _: f'<ThreadedComments xmlns="{MAIN}">{thread}</ThreadedComments>',
            "xl/worksheets/_rels/sheet2.xml.rels": linking("threadedComment", "../threads.xml"),
        },
    )
    printed = succeed(*arguments(template, new, "out.xlsx")).stderr
    assert "Rows!F4, Rows!A7, Rows!C9, Rows!D10, Rows!F12 and Rows!J30" in printed
    assert 'still in "mine.xlsx"' in printed
    path = template.with_name("out.xlsx")
    out = parts(path)
    assert not any(b"SECRET" in content for content in out.values())
    assert out["xl/drawings/vmlDrawing1.vml"].count(b'ObjectType="Note"') == 1
    sheet = openpyxl.load_workbook(path)["Rows"]
    assert (sheet["C3"].comment.text, sheet["F3"].value) == ("in metres", "Remark")
    assert sheet["B1"].hyperlink.target == "https://example.org/about"
    assert stored(path, "Results")[0][5] == 0


@BOTH
def test_an_analysis_beside_the_rows_is_kept(template, new):
    def beside(book, results, data):
        data.write_column("H5", ["Try a height", None, "Height", "Share ill"])
        data.write_column("I7", [1.75, '=AVG_PROB(Results!B1,"Größe",I7)'])
        data.write_column("L4", [0, 1.7])
        data.write_column("M4", ["short", "tall"])
        data.write_column("O4", ["yes", "no"])
        data.write("Q9", 2)
        results.data_validation("F2", {"validate": "list", "source": "=Rows!$O$4:$O$5"})
        for row in range(4, 44):
            data.write(f"F{row}", f"=REPT(VLOOKUP(C{row},L:M,2,TRUE),$Q$9)")

    assert "Left behind" not in succeed(*arguments(design(template, beside), new, "out.xlsx")).stderr
    path = template.with_name("out.xlsx")
    assert column(path, "Rows", 7, 4) == ["Try a height", "Height", "Share ill"]
    assert column(path, "Rows", 8, 4) == [1.75, expected(new)]
    assert column(path, "Rows", 14, 4) == ["yes", "no"]
    assert column(path, "Rows", 5, 4) == [("tall" if size >= 1.7 else "short") * 2 for size in new["Größe"]]


@BOTH
@pytest.mark.parametrize("odd_row", [4, 23, 43])
def test_one_rows_exception_does_not_spread(template, new, odd_row):
    def exceptions(book, results, data):
        struck = book.add_format({"font_strikeout": True})
        for row in range(4, 44):
            data.write(f"F{row}", f"=C{row}*2")
            data.write(f"G{row}", f"=C{row}*3")
        data.set_row(odd_row - 1, 40, struck)
        data.write_row(f"B{odd_row}", [1, 1.8, "Old north", "=People[[#This Row],[Größe]]*100+5000"], struck)
        data.write_row(f"F{odd_row}", [f"=C{odd_row}*2+5000", 77, None], struck)

    printed = succeed(*arguments(design(template, exceptions), new, "out.xlsx")).stderr
    assert f"Rows!E{odd_row}, Rows!F{odd_row} and Rows!G{odd_row}" in printed
    path = template.with_name("out.xlsx")
    for place, factor in [(4, 100), (5, 2), (6, 3)]:
        assert column(path, "Rows", place, 4) == pytest.approx(list(new["Größe"] * factor))
    sheet = openpyxl.load_workbook(path)["Rows"]
    assert not any(cell.font.strike for row in sheet for cell in row)
    assert not any(row.font.strike or row.height for row in sheet.row_dimensions.values())
    assert sheet["C4"].number_format == "0.00"


@BOTH
@pytest.mark.parametrize("spare", [0, 10, 200])
def test_row_by_row_formulas_on_another_sheet_follow(template, new, spare):
    last = 41 + spare

    def elsewhere(book, results, data):
        sheet = book.add_worksheet("Per person")
        for row in range(2, last + 1):
            sheet.write(
                f"A{row}", f'=IF(Rows!C{row + 2}="","",Rows!C{row + 2})' if spare else f"=Rows!C{row + 2}"
            )
            sheet.write(f"B{row}", f"=IF(A{row}<1.7,1,0){'+5' * (row == 9)}")
        sheet.write("C7", "SECRET asked to be left out")
        results.write("F1", f"=SUM('Per person'!B2:B{last})")

    path = filled(design(template, elsewhere), new)
    assert column(path, "Per person", 0, 2) == list(new["Größe"])
    assert stored(path, "Results")[0][5] == (new["Größe"] < 1.7).sum()
    assert not any(b"SECRET" in content for content in parts(path).values())
    assert repair_causes(path) == []


@BOTH
def test_other_ways_to_have_a_result_for_each_row(template, new):
    def elsewhere(book, results, data):
        sheet = book.add_worksheet("Other")
        sheet.write_array_formula("E1:E40", "=Rows!C4:C43*2")
        sheet.write_array_formula("G2:G42", "=LOGIT_PREDICT(Results!B1)")
        for row in range(4, 44):
            sheet.write(f"A{row}", "=People[[#This Row],[Größe]]*2")
            sheet.write(f"C{row + 5}", "=INDEX(People[Größe],ROW()-8)*2")
            sheet.write(f"I{row + 1}", f"=Rows!C{row}-Rows!C{row - 1}" if row > 4 else 0)
        results.write_column("F1", ["=SUM(Other!E1:E40)", "=SUM(Other!G3:G42)"])

    path = filled(design(template, elsewhere), new)
    for place in (0, 2, 4):
        assert column(path, "Other", place, 1) == pytest.approx(list(new["Größe"] * 2))
    assert column(path, "Other", 8, 1) == pytest.approx(list(new["Größe"].diff().fillna(0)))
    assert column(path, "Results", 5, 1) == pytest.approx([new["Größe"].sum() * 2, new["ill"].sum()])


def test_a_range_that_ends_in_a_function_is_filled_down(template):
    def pairs(book, results, data):
        for row in range(4, 44):
            data.write(f"F{row}", f"=SUM(B{row}:INDEX(C:C,ROW(C{row})))")

    path = filled(design(template, pairs), MORE)
    assert column(path, "Rows", 5, 4) == pytest.approx(list(MORE.ill + MORE.Größe))


def test_a_preview_of_the_first_rows_keeps_its_length(template):
    def preview(book, results, data):
        results.write_column("F1", [f"=Rows!C{row}" for row in range(4, 29)])

    assert column(filled(design(template, preview), MORE), "Results", 5, 1) == list(MORE["Größe"][:25])


def test_row_by_row_formulas_that_cannot_be_extended_are_refused(template):
    def by_typed_number(book, results, data):
        for row in range(1, 41):
            results.write_row(f"E{row}", [row, f"=INDEX(People[Größe],E{row})"])

    assert "Results!F1:F40 has a formula for each old row" in refused(
        design(template, by_typed_number), FEWER
    )


def test_a_column_with_no_usual_formula_is_refused(template):
    def typed_in(book, results, data):
        data.write_column("F4", [f"=C{row}*{row}" for row in range(4, 44)])

    assert "Rows!F4:F43 differ from row to row" in refused(design(template, typed_in), MORE)


def down(sheet, letter, rows, text):
    for row in rows:
        sheet.write(f"{letter}{row}", text.format(row=row, above=row - 1, below=row + 1))


def gaps(book, results, data):
    data.write("F3", "Gap")
    down(data, "F", range(4, 43), "=C{below}-C{row}")
    down(data, "G", range(5, 44), "=C{row}-C{above}")
    down(book.add_worksheet("Other"), "A", range(4, 43), "=Rows!C{below}-Rows!C{row}")
    results.write("F1", "=(SUM(Rows!F4:F42)+SUM(Rows!G5:G43)+SUM(Other!A4:A42))/3")


def to_the_end(book, results, data):
    down(data, "F", range(4, 44), "=SUM(C{row}:C$43)/$C$43")
    results.write("F1", "=SUM(Rows!F4:F43)*Rows!C43")


def lists(book, results, data):
    down(data, "F", range(4, 44), "=VLOOKUP(B{row},G:H,2,FALSE)")
    data.write_row("G4", [0, 10])
    data.write_row("G5", [1, 20])
    data.write_column("K3", ["Rates", 100, 200])
    data.add_table("M3:M43", {"name": "Other", "data": [[1]] * 40, "columns": [{"header": "k"}]})
    results.write("F1", "=SUM(Rows!F4:F43)+SUM(OFFSET(Rows!K3,1,0,2))+SUM(Other[k])")


def as_long_by_chance(book, results, data):
    data.write_column("G4", [1 + step / 40 for step in range(40)])
    down(data, "H", range(4, 44), '=COUNTIF(People[Größe],">"&G{row})')
    results.write_array_formula("E1:E40", "=PERCENTILE(People[Größe],ROW(1:40)/40)")
    results.write("F1", "=COUNT(Rows!H4:H200)+COUNT(E1:E200)")


def flags(book, results, data):
    data.write("H9", "SECRET")
    data.write_comment("J9", "SECRET")
    data.print_area("A1:J60")
    data.conditional_format("B9:E9", {"type": "text", "criteria": "not containing", "value": "SECRET"})
    results.write("F1", '=COUNTIFS(Rows!H4:H43,"",Rows!B4:B43,1)+COUNTIFS(Rows!H:H,"?*",Rows!B:B,">=0")')


@BOTH
@pytest.mark.parametrize(
    ("layout", "meant"),
    [
        (gaps, lambda new: new["Größe"].iloc[-1] - new["Größe"].iloc[0]),
        (to_the_end, lambda new: new["Größe"][::-1].cumsum().sum()),
        (lists, lambda new: (10 + 10 * new["ill"]).sum() + 340),
        (as_long_by_chance, lambda new: 80),
        (flags, lambda new: new["ill"].sum()),
    ],
)
def test_a_layout_gives_what_its_author_meant(template, new, layout, meant):
    succeed(*arguments(design(template, layout), new, "out.xlsx"), "--table", "People")
    path = template.with_name("out.xlsx")
    assert stored(path, "Results")[0][5] == pytest.approx(meant(new))
    assert stored(path, "Rows")[2][1:5] == ["ill", "Größe", "site", "cm"]
    assert not any(b"SECRET" in content for content in parts(path).values())


def test_a_typed_column_that_formulas_read_is_refused(template):
    def weights(book, results, data):
        data.write_column("F4", [2] * 40)
        down(data, "G", range(4, 44), "=C{row}*F{row}")

    assert "Rows!F4:F43 has entries for the old rows" in refused(design(template, weights), MORE)


@given(st.integers(8, 30), st.integers(4, 40), st.integers(0, 2), st.integers(0, 1), st.data())
def test_a_window_keeps_its_edges_and_loses_an_exception(before, after, back, ahead, data):
    def window(count):
        rows = range(2, count + 2)
        return [CellFormula(f"SUM(A{max(2, row - back)}:A{min(rows[-1], row + ahead)})") for row in rows]

    old, odd = window(before), data.draw(st.integers(back, before - 1 - ahead))
    old[odd] = CellFormula(old[odd].text + "+5000")
    entries, exceptions = refilled(Area("S", 2, 2, before + 1, 2), old, after)
    assert entries == window(after)
    assert [cell.row for cell in exceptions] == [odd + 2]
