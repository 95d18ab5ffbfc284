"""The coefficients as a journal prints them: a row for each level, the reference level among them."""

from itertools import groupby

from logit_xl.cells.values import Cell
from logit_xl.terms.pieces import Regressor
from logit_xl.workbooks.contents import Formula
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.report.study import Study, is_measured, step_of

_ESTIMATE, _P, _EFFECT, _LOWER, _UPPER = 1, 4, 5, 6, 7  # columns of LOGIT_FIT
_CHANGED = "⚠ The model's terms have changed, so this table is empty. The full table is up to date."


def journal_table(study: Study, sheet: Sheet, coefficients: Ref, effects: Ref) -> None:
    """Its rows are laid out for today's terms, and show nothing once a refit brings others."""
    specification = study.model.fit.specification
    terms = study.helpers.cells([[regressor.label] for regressor in specification.regressors], "flag")
    changes = study.helpers.cells([[effect.change] for effect in study.effects], "flag")
    tests = [
        f'SUM(--EXACT({now.part(rows=then.rows)},{then}))={then.rows},{now.cell(then.rows)}=""'
        for now, then in ((coefficients.down(0, first=1), terms), (effects.down(1, first=1), changes))
    ]
    same = study.helper("Same terms", f"AND({','.join(tests)})")
    ratio = study.helper("A ratio", f'ISNUMBER(FIND("ratio",{coefficients.cell(0, _EFFECT)}))')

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
        row = coefficients.part(place + 1, 0, 1)
        effect, lower, upper = (
            f"IF({ratio},{cell}^{step:G},{cell}*{step:G})" if step != 1 else str(cell)
            for cell in (row.cell(0, column) for column in (_EFFECT, _LOWER, _UPPER))
        )
        interval = f'FIXED({lower},3)&" to "&FIXED({upper},3)'
        ends, word = row.part(0, _LOWER, 1, 2), row.cell(0, _ESTIMATE)
        shown = f'IF(ISNUMBER({row.cell(0, _EFFECT)}),{effect},IF(ISTEXT({word}),{word},""))'
        p = row.cell(0, _P)
        line(label, style, shown, f'IF(COUNT({ends})=2,{interval},"")', f'IF(ISNUMBER({p}),{p},"")')

    head = sheet.take(1, 5)
    sheet.put(head.cell(0), "Predictor", "header over text")
    sheet.put(head.cell(0, 1), Formula(f'{coefficients.cell(0, _EFFECT)}&""'), "header over value")
    level = f'MID({coefficients.cell(0, _LOWER)},7,9)&" interval"'
    sheet.merge(head.part(0, 2, 1, 2), Formula(level), "header over value")
    sheet.put(head.cell(0, 4), "p", "header over value")
    for _, term in groupby(list(enumerate(specification.regressors))[1:], lambda item: item[1].term):
        members = list(term)
        piece, *others = members[0][1].pieces
        variable = study.model.fit.variables[piece.variable]
        if others or piece.kind != "level":
            for place, regressor in members:
                step, per = step_of(variable) if _is_slope(regressor) and is_measured(variable) else (1, "")
                estimate(", ".join(filter(None, (regressor.label, per))), "text", place, step)
            continue
        line(variable.name, "text")
        fitted = {regressor.pieces[0].level: place for place, regressor in members}
        for code in sorted(variable.levels or (), key=lambda code: code in fitted):
            if code in fitted:
                estimate(variable.shown(code), "indented", fitted[code])
            else:
                line(variable.shown(code), "indented", f"IF({ratio},1,0)", '"reference"')
    sheet.rules.append((head.part(1, 0, sheet.row - head.row - 1), "lines"))
    sheet.put(sheet.take(1, 1), Formula(f'IF({same},"","{_CHANGED}")'), "flag")


def _is_slope(regressor: Regressor) -> bool:
    (piece, *others) = regressor.pieces
    return not others and piece.label == piece.variable
