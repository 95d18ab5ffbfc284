"""The portable edition's record of the formulas behind its stored cells."""

import openpyxl
import pytest

from logit_xl import LogitError
from logit_xl.workbooks.portable.record import RECORD_SHEET, recorded_blocks
from logit_xl.workbooks.references import Ref
from tests.workbooks.studies import people, report, stored, what_if


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return report(tmp_path_factory.mktemp("report"), people(), "ill ~ age + region")


def record(path):
    names = {name: defined.value for name, defined in openpyxl.load_workbook(path).defined_names.items()}
    return stored(path)[RECORD_SHEET], names


def test_it_follows_cells_that_have_moved(written):
    book, path = written
    rows, names = record(path)
    grid, ((down, side), (across, top)) = what_if(book, "PROB_GRID")
    moved = {name: text.replace("'What if'!", "'Our page'!") for name, text in names.items()}
    grid, *read = (Ref.to(ref.area._replace(sheet="Our page")) for ref in (grid, down, side, across, top))
    (block,) = (block for block in recorded_blocks(rows, moved) if block.ref == grid)
    assert "PROB_GRID(" in block.formula and all(ref.address in block.formula for ref in read)


def test_a_deleted_sheet_is_passed_over_unless_others_need_it(written):
    rows, names = record(written[1])

    def without(sheet):
        return {name: "#REF!" if text.startswith(f"{sheet}!") else text for name, text in names.items()}

    kept = [block for block in recorded_blocks(rows, names) if block.ref.sheet != "Fit"]
    assert recorded_blocks(rows, without("Fit")) == kept != recorded_blocks(rows, names)
    with pytest.raises(LogitError, match="have been deleted"):
        recorded_blocks(rows, without("Methods"))


def test_a_newer_format_and_a_damaged_record_are_refused(written):
    (header, *lines), names = record(written[1])
    with pytest.raises(LogitError, match="newer logit_xl"):
        recorded_blocks([[header[0], header[1] + 1], *lines], names)
    with pytest.raises(LogitError, match="has been changed"):
        recorded_blocks([header, ["{oops"], *lines], names)
