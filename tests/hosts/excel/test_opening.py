"""Binding a workbook to this add-in, and the Function Wizard's help. In the VBA interpreter."""

import pytest
from pyopenvba.apps.excel import _arrays

from logit_xl.functions import FUNCTIONS
from logit_xl.workbooks.gallery import GALLERY
from logit_xl.workbooks.write import write_book

COLLEAGUES = r"C:\Users\someone\XLSTART\logit_xl.xlam"
LONG = "+0" * 130  # takes a formula past what FormulaArray accepts


@pytest.fixture
def generated(excel):
    """A workbook from logit_xl, whose call in A1 is not yet bound."""
    excel.enter("A1", "=_xludf.ODDS(0.75)")
    excel.properties["logit_xl edition"] = "excel"
    return excel


def is_bound(excel, address):
    return "_xludf" not in excel.range(address).vba_get("Formula").lower()


def store_array(excel, address, formula):
    """An array formula of any length, as a file can hold it."""
    block = excel.range(address)
    _arrays.put(block, "=0")
    block.sheet.cell(block.first.top, block.first.left).formula = formula


def test_a_colleagues_link_is_pointed_at_this_add_in(excel):
    others = [r"C:\data\prices.xlsx", r"C:\data\not_logit_xl.xlam"]
    excel.links = [*others, r"C:\Users\someone\XLSTART\LOGIT_XL.xlam"]
    excel.event("excelApp_WorkbookOpen", excel.book)
    assert excel.links == [*others, excel.addin.vba_get("FullName")]


def test_a_generated_workbook_is_bound_on_opening(excel):
    excel.put("A1", "'=_xludf.ODDS(0.2)")
    excel.enter("A2", "=_xludf.ODDS({0.5;0.75})")
    excel.book.saved = True
    excel.properties["logit_xl edition"] = "excel"
    excel.event("excelApp_WorkbookOpen", excel.book)
    assert excel.range("A2").vba_get("Formula2") == "=ODDS({0.5;0.75})"
    assert excel.get("A2") == [[1], [3]]
    assert excel.get("A1") == "=_xludf.ODDS(0.2)"
    assert excel.book.saved
    assert excel.app.application.enable_events


def test_any_other_workbook_is_left_alone(excel):
    excel.enter("A1", "=_xludf.ODDS(0.5)")
    excel.event("excelApp_WorkbookOpen", excel.book)
    assert excel.range("A1").vba_get("Formula2").upper() == "=_XLUDF.ODDS(0.5)"
    assert excel.full_calculations == 0


def test_the_wizard_gets_help_for_every_function_and_argument(excel):
    excel.event("Workbook_Open")
    assert not excel.commands
    for name, function in FUNCTIONS.items():
        category, summary, helps = excel.helps[f"'logit_xl.xlam'!{name}"]
        assert (category, summary) == ("logit_xl", " ".join(function.summary.split()))
        assert [text.removeprefix("Optional. ") for text in helps] == [
            each.help for each in function.arguments
        ]


@pytest.mark.parametrize("name", ["published", "survey", "selfcheck"])
def test_every_call_in_a_template_is_bound_on_opening(excel, tmp_path, name):
    write_book(GALLERY[name].describe(), tmp_path / "book.xlsx", "excel")
    book = excel.load(tmp_path / "book.xlsx")
    assert excel.unbound
    excel.event("excelApp_WorkbookOpen", book)
    assert not excel.unbound


@pytest.mark.parametrize(("address", "shown"), [("C1", 1), ("C1:C2", [[1], [3]])])
def test_an_array_formula_is_bound_and_keeps_its_size(generated, address, shown):
    store_array(generated, address, "=_xludf.ODDS({0.5;0.75;0.8})")
    generated.reopen()
    assert is_bound(generated, "C1")
    assert generated.range("C1").vba_get("CurrentArray").vba_get("Address", [False, False]) == address
    assert (generated.get(address), generated.get("C3")) == (shown, None)


def test_a_long_array_formula_still_works_through_its_arrays(generated):
    generated.put("B1", [[0.25], [0.5]])
    store_array(generated, "C1", "=SUM(_xludf.ODDS(B1:B2+0.25))" + LONG)
    generated.reopen()
    assert is_bound(generated, "C1")
    assert generated.get("C1") == 4


def test_a_formula_that_excel_refuses_is_left_whole_and_stops_nothing(generated):
    formula = "=_xludf.ODDS({0.5;0.75})" + LONG
    store_array(generated, "C1:C2", formula)
    generated.enter("C5", "=_xludf.ODDS(0.5)")
    generated.reopen()
    assert generated.range("C2").vba_get("FormulaArray") == formula
    assert is_bound(generated, "C5")
    assert generated.full_calculations == 1


def test_a_call_in_a_cell_formatted_as_text_stays_a_formula(generated):
    generated.range("A1").vba_set("NumberFormat", "@")
    generated.reopen()
    assert is_bound(generated, "A1")
    assert (generated.get("A1"), generated.range("A1").vba_get("NumberFormat")) == (3, "@")


def test_a_link_does_not_keep_recalculate_from_binding_the_rest(excel):
    excel.enter("A1", "=_xludf.ODDS(0.75)")
    excel.links = [COLLEAGUES]
    assert excel.press("recalculate") == []
    assert is_bound(excel, "A1")
    assert excel.links == [excel.addin.vba_get("FullName")]


def test_a_link_does_not_keep_a_generated_workbook_from_being_bound(generated):
    generated.links = [COLLEAGUES]
    generated.reopen()
    assert is_bound(generated, "A1")


@pytest.mark.parametrize("refused", ["OnTime", "LinkSources", "CustomDocumentProperties", "Formula2"])
def test_what_protected_view_refuses_is_done_once_on_activation(generated, refused):
    generated.refused = {refused}
    generated.event("excelApp_WorkbookOpen", generated.book)
    assert not is_bound(generated, "A1")
    generated.refused = set()
    for _ in range(2):
        generated.event("excelApp_WorkbookActivate", generated.book)
        assert is_bound(generated, "A1")
        assert generated.full_calculations == 1
    assert generated.app.application.enable_events


def test_a_workbook_that_was_closed_is_no_longer_waited_for(generated):
    generated.refused = {"LinkSources"}
    generated.event("excelApp_WorkbookOpen", generated.book)
    generated.book.vba_get("Close", [False])
    other = generated.app.add_workbook()
    generated.event("excelApp_WorkbookActivate", other)
    generated.app.run("CatchUpSoon")
    assert not generated.timers


def test_help_is_given_where_excel_wants_the_add_in_in_view(excel):
    excel.help_needs_addin_in_view = True
    excel.event("Workbook_Open")
    assert len(excel.helps) == len(FUNCTIONS)
    assert (excel.addin_hidden, excel.addin.saved, excel.app.workbook) == (True, True, excel.book)
    assert excel.app.application.enable_events


def test_help_that_is_refused_hides_the_add_in_again_and_is_tried_later(excel):
    excel.refused = {"MacroOptions"}
    excel.event("Workbook_Open")
    assert (excel.helps, excel.addin_hidden, excel.app.workbook) == ({}, True, excel.book)
    excel.refused = set()
    excel.event("excelApp_WorkbookActivate", excel.book)
    assert len(excel.helps) == len(FUNCTIONS)
