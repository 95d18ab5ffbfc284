"""The coefficients as a journal prints them: a row for each level, the reference level among them."""

from collections.abc import Sequence
from itertools import groupby

from logit_xl.cells.values import Cell
from logit_xl.fitting.levels import Multinomial, Ordinal
from logit_xl.fitting.models import Model
from logit_xl.tables.coefficients import term_labels
from logit_xl.tables.methods import event_line
from logit_xl.tables.notes import reference_note
from logit_xl.tables.schemas import COEFFICIENTS
from logit_xl.tables.vocabulary import level_of
from logit_xl.terms.pieces import Regressor
from logit_xl.workbooks.contents import Formula
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.references import Ref, literal
from logit_xl.workbooks.report.study import Study, is_measured, step_of
from logit_xl.workbooks.sections.tables import PlacedTable
from logit_xl.workbooks.sections.what_ifs import flag

_CHANGED = "⚠ The model's terms have changed, so this table is empty. The full table is up to date."


def journal_rows(fit: Model) -> int:
    """The most rows that the table can take."""
    predictors, blocks = fit.specification.predictors.values(), _blocks(fit)
    each = len(fit.specification.regressors) + 2 * sum(bool(one.levels) for one in predictors)
    return len(blocks) * each + 1 + (len(blocks) > 1)


def _blocks(fit: Model) -> list[tuple[str, list[int]]]:
    """Each block's heading, and each regressor's row of LOGIT_FIT. Unordered levels have a block each."""
    if isinstance(fit.family, Multinomial) and (levels := fit.sample.levels):
        headings = (
            f"{levels.labels[k]}, against {levels.labels[levels.reference]}" for k in fit.family.others
        )
        return list(zip(headings, fit.places.tolist(), strict=True))
    return [("", (fit.places[0] - (not fit.intercepts)).tolist())]


def _same_terms(
    study: Study, coefficients: PlacedTable, effects: PlacedTable | None, notes: PlacedTable
) -> Ref:
    """A cell that is TRUE while the terms and reference levels are today's."""
    fit = study.model.fit

    def kept(texts: Sequence[str]) -> Ref:
        return study.look_ups.cells([[text] for text in texts], "flag")

    def lists(now: Ref, texts: Sequence[str], after: str = "") -> str:
        """A test that a column has these texts, and then a blank or one that starts with `after`."""
        then, following = kept(texts), now.cell(len(texts))
        ends = f"LEFT({following},{len(after)})={literal(after)}" if after else f'{following}=""'
        return f"SUM(--EXACT({now.part(rows=then.rows)},{then}))={then.rows},{ends}"

    terms, after = term_labels(fit)[not fit.intercepts :], ""
    if isinstance(fit.family, Ordinal):  # the table has no cut-points, so it outlasts a change of levels
        terms, after = terms[: -fit.intercepts], terms[-1].partition(" ")[0]
    tests = [lists(coefficients.column("term"), terms, after)]
    references = [reference_note(one)[1] for one in fit.variables.values() if one.levels]
    references += [event_line(fit)] * isinstance(fit.family, Multinomial)
    if references:
        tests.append(f"SUM(--EXACT({notes.column('text')},TRANSPOSE({kept(references)})))>={len(references)}")
    return study.look_up("Same terms", f"AND({','.join(tests)})")


def journal_table(
    study: Study, sheet: Sheet, coefficients: PlacedTable, effects: PlacedTable | None, notes: PlacedTable
) -> None:
    """The table for today's terms. Its rows show nothing once a refit brings others."""
    specification, same = study.model.fit.specification, _same_terms(study, coefficients, effects, notes)
    estimates, sizes = coefficients.column("estimate"), coefficients.column("effect")
    # A ratio is its estimate's exponential, which never equals the estimate. Any other effect does.
    ratios = f"SUM(IF(ISNUMBER({sizes}),--({sizes}<>{estimates}),0))"
    no_effect = study.look_up("No effect", f'IF(COUNT({sizes})=0,"",IF({ratios}>0,1,0))')

    def line(label: Cell, style: str, effect: str = "", interval: str = "", p: str = "") -> None:
        ref = sheet.take(1, 5)
        sheet.put(ref.cell(0), label, style)
        effect_cell, interval_cell, p_cell = (
            Formula(f'IF({same},{formula},"")') if formula else None for formula in (effect, interval, p)
        )
        sheet.put(ref.cell(0, 1), effect_cell, "number")
        sheet.merge(ref.part(0, 2, 1, 2), interval_cell, "value")
        sheet.put(ref.cell(0, 4), p_cell, "p")

    def estimate(label: Cell, style: str, place: int, step: float = 1) -> None:
        word, size, lower, upper, p = (
            coefficients.column(key).cell(place) for key in ("estimate", "effect", "lower", "upper", "p")
        )
        effect, low, high = (
            f"IF({no_effect}=1,{cell}^{step:G},{cell}*{step:G})" if step != 1 else str(cell)
            for cell in (size, lower, upper)
        )
        shown = f'IF(ISNUMBER({size}),{effect},IF(ISTEXT({word}),{word},""))'
        interval = f'IF(COUNT({lower},{upper})=2,FIXED({low},3)&" to "&FIXED({high},3),"")'
        line(label, style, shown, interval, f'IF(ISNUMBER({p}),{p},"")')

    def term_lines(members: list[tuple[int, Regressor]]) -> None:
        piece, *others = members[0][1].pieces
        variable = study.model.fit.variables[piece.variable]
        if others or piece.kind != "level":
            for place, regressor in members:
                step, per = step_of(variable) if _is_slope(regressor) and is_measured(variable) else (1, "")
                estimate(", ".join(filter(None, (regressor.label, per))), "text", place, step)
            return
        line(variable.name, "text")
        fitted = {regressor.pieces[0].level: place for place, regressor in members}
        for code in sorted(variable.levels or (), key=lambda code: code in fitted):
            if code in fitted:
                estimate(variable.shown(code), "indented", fitted[code])
            else:
                line(variable.shown(code), "indented", str(no_effect), '"reference"')

    head = sheet.take(1, 5)
    sheet.put(head.cell(0), "Predictor", "header over text")
    sheet.put(head.cell(0, 1), Formula(f'{coefficients.header("effect")}&""'), "header over value")
    sheet.merge(head.part(0, 2, 1, 2), _interval_header(study, coefficients), "header over value")
    sheet.put(head.cell(0, 4), "p", "header over value")
    for heading, places in _blocks(study.model.fit):
        if heading:
            line(heading, "label", '""')  # with a formula, by which a refill knows it for one of our labels
        for _, term in groupby(
            list(zip(places, specification.regressors, strict=True))[1:], lambda item: item[1].term
        ):
            term_lines(list(term))
    sheet.rules.append((head.part(1, 0, sheet.row - head.row - 1), "lines"))
    flag(sheet, Formula(f'IF({same},"","{_CHANGED}")'))


def _interval_header(study: Study, coefficients: PlacedTable) -> Formula:
    """A header such as "95% interval". After a refit at another level, it joins the full table's two."""
    level, lower, upper = level_of(study.model.fit), *map(coefficients.header, ("lower", "upper"))
    today = COEFFICIENTS.fields[COEFFICIENTS.place("lower")].header.format(level=level)
    other = f'IF({lower}&""="","",{lower}&" to "&{upper})'
    return Formula(f'IF(EXACT({lower},{literal(today)}),"{level}% interval",{other})')


def _is_slope(regressor: Regressor) -> bool:
    (piece, *others) = regressor.pieces
    return not others and piece.label == piece.variable
