"""Brings up to date a report whose first page picks its findings by the predictors that once led."""

from logit_xl.fill.draft import Draft
from logit_xl.fill.landmarks import old_findings
from logit_xl.formulas import CellFormula
from logit_xl.tables.schemas import Topic
from logit_xl.workbooks.references import Ref, seen_from


def rank_findings(draft: Draft) -> None:
    """Make each bullet show the finding of its own rank. LOGIT_EXPLAIN has them after its summary."""
    for rank, (cell, area) in enumerate(old_findings(draft), 1):
        texts, topics = Ref.to(area), Ref.to(area).part(0, -1, columns=1)
        row = (
            f'MATCH("{Topic.SUMMARY.value}",{topics},0)+{rank}'  # the earliest reports' range has the header
        )
        topic = f'INDEX({topics},{row})&""'
        is_past = ",".join(f'{topic}="{word}"' for word in ("", Topic.CAUTION.value, Topic.METHODS.value))
        text = f'IFERROR(IF(OR({is_past}),"","• "&INDEX({texts},{row})),"")'
        draft.formulas[cell] = CellFormula(seen_from(cell.sheet, text), draft.formulas[cell].size)
