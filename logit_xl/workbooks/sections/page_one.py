"""Page one's sentences and its bar chart. Each line reads the summary's table, and so follows a refit."""

from collections.abc import Mapping
from dataclasses import dataclass

from logit_xl.tables.page_one import BARS, MOST_LINES, PAGE_ONE, Part
from logit_xl.workbooks.contents import Axis, Chart, Formula, Series
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.references import Ref, literal
from logit_xl.workbooks.sections.tables import PlacedTable, result_table
from logit_xl.workbooks.styles import FAINT

_ROWS = 3 + sum(MOST_LINES.values())  # of the table, with its header
TEXT_WIDTHS = (10.5,) * 7  # beside the leads; a key of levels needs the columns
_UNDER_HEADING, _TEXT_LINE, _BAR = 4.5, 15.0, 19.0  # points
_LIVE_LINES = {Part.MATTERS: 4, Part.SURE: 3}
_CAPTION = "Each predictor's part in what the model explains"
_GREY = ". Grey: not clear once the others are allowed for"
_NOTHING = "No predictor explains more than chance would"
_UNSEEN = 1e-9  # a bar of zero still has its label, and the other colour's has none


@dataclass(frozen=True)
class PageOne:
    table: PlacedTable
    look_ups: Sheet

    @property
    def title(self) -> Formula:
        return Formula(f'{self.table.cell(Part.TITLE, "text")}&""')

    def lines(self, part: Part, key: str, count: int) -> list[str]:
        """Formulas for one column of a part's first lines, which are blank beyond its last."""
        own = f'({self.table.column("part")}&""={literal(part.value)})'
        size = self.look_ups.labelled("Lines", Formula(f"IFERROR(SUMPRODUCT(--{own}),0)"))
        first = self.look_ups.labelled("First", Formula(f"IFERROR(MATCH(1,--{own},0),0)", array=True))
        return [f'IF({k}<{size},INDEX({self.table.column(key)},{first}+{k}),"")' for k in range(count)]

    def how_common(self, sheet: Sheet) -> None:
        """The headline. When the model is refused, the table is one cell that says why."""
        text = self.table.cell(Part.COMMON, "text")
        line = sheet.text(Formula(f'IF({text}="",{self.table.header("part")},{text})'), "headline")
        sheet.live_heights[line.row] = 3 * _TEXT_LINE

    def paragraphs(self, sheet: Sheet, part: Part, likely: int, meanings: Mapping[str, str] = {}) -> None:
        """A part under its heading. A predictor's finding opens with what its column means, if that is known.

        With an add-in no row can grow, so the `likely` first ones are roomy.
        """
        sheet.heading(part.value)
        sheet.heights[sheet.take(1).row] = _UNDER_HEADING
        leads, texts = (self.lines(part, key, MOST_LINES[part]) for key in ("lead", "text"))
        if meanings:
            known = self.look_ups.cells([[name, f"“{words}” "] for name, words in meanings.items()], "flag")
            found = f'IFERROR(INDEX({known.down(1)},MATCH(1,--EXACT({known.down(0)},{{}}),0)),"")'
            names = self.lines(part, "variable", len(texts))
            cells = self.look_ups.cells([[Formula(found.format(name), array=True)] for name in names], "flag")
            texts = [f"{cell}&{text}" for cell, text in zip(cells.cells(), texts, strict=True)]
        for place, (lead, text) in enumerate(zip(leads, texts, strict=True)):
            row = sheet.take(1)
            sheet.put(row.cell(0), Formula(lead), "lead")
            sheet.merge(row.part(0, 1), Formula(text), "paragraph")
            sheet.live_heights[row.row] = _TEXT_LINE * (_LIVE_LINES[part] if place < max(likely, 1) else 1)

    def shares(self, sheet: Sheet, predictors: int) -> None:
        """The bar chart of the greatest shares."""
        count, rows = min(predictors, BARS), []
        columns = (self.lines(Part.SHARES, key, count) for key in ("lead", "text", "share"))
        for lead, doubt, share in zip(*columns, strict=True):
            bars = (f'IF(AND({lead}<>"",{doubt}{sign}""),{share}+{_UNSEEN:G},0)' for sign in ("=", "<>"))
            rows.append(list(map(Formula, (lead, *bars))))
        labels, clear, unclear = map(self.look_ups.cells(rows, ["flag", "percent"]).down, range(3))
        caption = f'{literal(_CAPTION)}&IF(SUM({unclear})>0.005,"{_GREY}","")'
        sheet.text(Formula(f'IF(SUM({clear},{unclear})<0.005,"{_NOTHING}",{caption})'), "caption")
        series = [
            Series("Clear link", labels, clear, "ranked bars", in_legend=False),
            Series("Not clear", labels, unclear, "ranked bars", FAINT, in_legend=False),
        ]
        place = sheet.chart(Chart(None, series, y=Axis(low=0, high=1.08)), count + 1)
        sheet.heights |= dict.fromkeys(place.area.rows, _BAR)

    def greatest(self) -> Ref:
        """A cell that names the predictor with the greatest share."""
        return self.look_ups.labelled("Greatest", Formula(self.lines(Part.SHARES, "variable", 1)[0]))


def page_one_of(model: object, look_ups: Sheet) -> PageOne:
    table = result_table(look_ups, "LOGIT_EXPLAIN", model, '"summary"', rows=_ROWS, schema=PAGE_ONE)
    return PageOne(table, look_ups)
