"""Every function on each kind of model, in a real Calc cell."""

import pytest

from logit_xl.formulas.alone import evaluate_alone
from tests.functions.kinds import KINDS, NAMES, REFUSALS, ROWS, formula, model_formula


@pytest.mark.parametrize("kind", KINDS)
def test_each_function_gives_pythons_answer_or_its_reason(office, kind):
    book = office.open()
    book.set("A1", [["" if cell is None else cell for cell in row] for row in ROWS])
    book.enter("H1", "=" + model_formula(kind, f"A1:F{len(ROWS)}"))
    for place, name in enumerate(NAMES, 1):
        top = 3 * place
        book.enter(f"H{top}:H{top + 1}", "=" + formula(name, kind, "H1"))
        if reason := REFUSALS[kind].get(name):
            book.enter(f"J{top}", f"=LOGIT_WHY(H{top})")
            assert reason in str(book.rows(f"H{top}:J{top}")), name
        elif name != "LOGIT_MODEL":  # whose label depends on the range's address
            expected = evaluate_alone(formula(name, kind, model_formula(kind, "Data")), ROWS)[0][0]
            assert book.rows(f"H{top}:J{top}")[0][0] == pytest.approx(expected), name
    book.close()
