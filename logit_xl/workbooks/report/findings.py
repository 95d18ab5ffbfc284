"""The findings and cautions in sentences."""

from logit_xl.tables.schemas import Topic
from logit_xl.workbooks.contents import Formula
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.report.study import Study
from logit_xl.workbooks.sections.tables import PlacedTable
from logit_xl.workbooks.sections.what_ifs import flag

_SENTENCES, _CAUTIONS = 6, 2
_TWO_LINES = 31.5  # points
_CAUTION, _METHODS = Topic.CAUTION.value, Topic.METHODS.value


def findings(study: Study, sheet: Sheet, explanation: PlacedTable, notes: PlacedTable) -> None:
    """Sentences picked from LOGIT_EXPLAIN and LOGIT_NOTES, which stand in full on another sheet."""
    where, width = f"on the sheet {explanation.ref.sheet}", len(sheet.widths)
    # A predictor may bear a topic's name, so the findings are known by their place: after the summary,
    # and before the cautions and the methods. The notes name no predictor, so they count the cautions.
    topics, summary = explanation.column("topic"), explanation.cell(Topic.SUMMARY, "text")
    cautions = f'COUNTIF({notes.column("topic")},"{_CAUTION}")'
    after = f'MIN({cautions},COUNTIF({topics},"{_CAUTION}"))+MIN(1,COUNTIF({topics},"{_METHODS}"))'
    last = study.look_up("Last finding", f'IFERROR(SUM(--({topics}<>""))-({after}),0)')
    is_finding = f"(ROW({topics})>ROW({summary}))*(ROW({topics})<ROW({topics.cell(0)})+{last})"

    def sentence(table: PlacedTable, topic: str, offset: int, mark: str, among: str = "1") -> Formula:
        name = study.look_ups.cells([[topic]], "flag")
        wanted = f'({table.column("topic")}&""={name})*{among}'
        found = f"IF(SUM({wanted})>{offset},MATCH(1,{wanted},0)+{offset},0)"  # so that ? and * are not wild
        place = study.look_up("Place", f"IFERROR({found},0)")
        return Formula(f'IF({place}>0,"{mark} "&INDEX({table.column("text")},{place}),"")')

    # When the model is refused, the table is one cell that says why.
    sheet.text(Formula(f'IF({summary}="",{explanation.header("topic")},{summary})'), columns=width)
    for effect in study.effects:
        if effect.is_estimable and effect in study.strongest[:_SENTENCES]:
            offset = [other for other in study.effects if other.variable is effect.variable].index(effect)
            finding = sentence(explanation, effect.variable.name, offset, "•", is_finding)
            sheet.heights[sheet.text(finding, "indented", width).row] = _TWO_LINES  # a refit may lengthen it
    if len(study.effects) > _SENTENCES:
        sheet.text(f"These are the clearest findings. The rest are {where}.", "note", width)
    shown = min(len(study.cautions), _CAUTIONS)
    for offset in range(shown):
        sheet.text(sentence(notes, _CAUTION, offset, "⚠"), "warning", width)
    more = f"⚠ There are {'more ' if shown else ''}cautions about this fit {where}."
    flag(sheet, Formula(f'IF({cautions}>{shown},"{more}","")'))
