"""The study behind a report without the rows. Its tables are constants, and its book is never given a row."""

from dataclasses import dataclass, replace
from functools import cached_property

from logit_xl.cells.values import Cell
from logit_xl.functions.models import NamedModel, remembered
from logit_xl.functions.sheet import table_cells
from logit_xl.tables.page_one import page_one_table
from logit_xl.tables.schema import ResultTable
from logit_xl.tables.sharing.model import SharedModel
from logit_xl.tables.sharing.notes import shared_cautions
from logit_xl.tables.sharing.tables import SHARED_TABLES, shared_account
from logit_xl.tables.sharing.values import shared_values, usual_range
from logit_xl.terms.specification import Variable
from logit_xl.workbooks.contents import Formula
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.references import Ref, literal
from logit_xl.workbooks.report.study import Study
from logit_xl.workbooks.sections.page_one import PageOne
from logit_xl.workbooks.sections.tables import PlacedTable, styles_of
from logit_xl.workbooks.sections.what_ifs import flag

_UNUSUAL = "⚠ A value lies near or beyond the edge of the data."


def as_model(shared: SharedModel, own: NamedModel) -> NamedModel:
    """The shared fit, under a label by which a cell can name it."""
    if shared.fit is own.fit:
        return own
    return remembered(own.fit.sample.table, [own.label, "shared"], lambda _: shared.fit)


@dataclass(frozen=True)
class SharedStudy(Study):
    shared: SharedModel

    @cached_property
    def _values(self) -> dict[str, list[str | float]]:
        return {one.name: shared_values(one, self.shared.people) for one in self.model.fit.variables.values()}

    @property
    def cautions(self) -> list[str]:
        return shared_cautions(self.shared.fit)

    def values(self, variable: Variable) -> list[str | float]:
        return self._values[variable.name]

    def table(
        self, sheet: Sheet, function: str, spare: int, rows: int | None = None, outcome: Ref | None = None
    ) -> PlacedTable:
        return self.constants(sheet, SHARED_TABLES[function](self.shared), spare)

    @cached_property
    def page_one(self) -> PageOne:
        return PageOne(
            self.constants(self.look_ups, page_one_table(shared_account(self.shared)), 0), self.look_ups
        )

    def constants(self, sheet: Sheet, table: ResultTable, spare: int) -> PlacedTable:
        """A table's values. Nothing is refitted, so only the look-ups keep spare rows."""
        header, *body = table_cells(replace(table, footer=()))
        lines: list[list[Cell]] = [[None if cell == "" else cell for cell in row] for row in body]
        top = sheet.cells(lines or [[None]], styles_of(table.schema, self.words.style), header).part(-1, 0, 1)
        sheet.skip(spare if sheet is self.look_ups else 2)
        whole = top.part(rows=sheet.row - top.row)
        for line in table.footer:
            sheet.text(line, "note")
        return PlacedTable(whole, table.schema)

    def range_warning(self, sheet: Sheet, inputs: dict[Variable, Ref]) -> None:
        """A warning that comes a little before the range's ends, since those are two people's own values."""
        tests = [
            f"IFERROR(OR({cell}+0<{literal(low)},{cell}+0>{literal(high)}),FALSE)"
            for variable, cell in inputs.items()
            if not variable.is_category
            for low, high in [usual_range(variable, self.shared.people)]
        ]
        if tests:
            flags = self.look_ups.cells([[Formula(test)] for test in tests])
            flag(sheet, Formula(f'IF(OR({flags}),"{_UNUSUAL}","")'))
