"""What a fill has made go wrong in the workbook's cells."""

from collections.abc import Sequence

from logit_xl.areas import Address
from logit_xl.cells.values import NOT_AVAILABLE, Cell, CellError
from logit_xl.errors import LogitError, Part, listed
from logit_xl.fill import landmarks
from logit_xl.fill.draft import Draft
from logit_xl.fill.model_cells import name_beside, ways_on
from logit_xl.formulas.sheets import Sheets
from logit_xl.formulas.syntax import outer_call
from logit_xl.functions.models import remembered_fits
from logit_xl.functions.sheet import REFUSAL_MARK
from logit_xl.tables.notes import cautions
from logit_xl.tables.schemas import Topic


def _is_refusal(value: Cell) -> bool:
    return isinstance(value, CellError) or (isinstance(value, str) and value.startswith(REFUSAL_MARK))


def new_refusals(draft: Draft, calculation: Sheets, hints: Sequence[Part]) -> list[str]:
    """A caution for each new refusal or error. A refused model, or a table cut short, stops the fill."""
    template, book, results = draft.template, calculation.book, calculation.results
    main = template.area_named("Model")
    cells: dict[str, list[Address]] = {}
    models = []
    for cell, rows in results.cells.items():
        shown = rows[0][0]
        if landmarks.says_outgrown(shown):
            raise LogitError(
                f"The table above {cell} now needs more rows than it has. "
                "Make a new workbook with logit-xl report."
            )
        is_gap = shown == NOT_AVAILABLE and "NA()" in book.formulas[cell].text  # left for a chart
        if not _is_refusal(shown) or is_gap:
            continue
        refusal, is_ours = results.refusals.get(cell), cell.block() == main or name_beside(template, cell)
        if is_ours or not _is_refusal(template.sheets[cell.sheet].values.get(cell)):
            if refusal and (is_ours or outer_call(book.formulas[cell].text) in ("LOGIT_MODEL", "LOGIT_FIT")):
                models.append((not is_ours, cell, refusal))
            message = refusal.worded() if refusal else str(shown).removeprefix(REFUSAL_MARK)
            cells.setdefault(message, []).append(cell)
    if models:
        is_other, cell, refusal = min(models, key=lambda one: one[:2])
        parts = [refusal.worded()] if is_other else ways_on(template, draft.values, cell, refusal)
        header = book.tables[0].corner.row
        counting = f" (The header counts as row {header}.)" if refusal.place else ""
        raise LogitError(f"The model in {cell} cannot be fitted to the data. ", *parts, counting, *hints)
    repeats = {caution for fit in remembered_fits() for caution in cautions(fit)}  # the command prints those
    repeats.add(f"{Topic.CAUTION.value}.")  # and this is only their heading
    return [f"See {listed(places, most=3)}: {text}" for text, places in cells.items() if text not in repeats]
