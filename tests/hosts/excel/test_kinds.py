"""Every function on each kind of model, through the add-in's VBA in an interpreter."""

import numpy as np
import pytest

from logit_xl.formulas.alone import evaluate_alone
from tests.functions.kinds import KINDS, NAMES, REFUSALS, ROWS, formula, model_formula


@pytest.mark.parametrize("kind", KINDS)
def test_each_function_gives_pythons_answer_or_its_reason(excel, kind):
    excel.put("A1", ROWS)
    excel.enter("H1", "=" + model_formula(kind, f"A1:F{len(ROWS)}"))
    for place, name in enumerate(NAMES, 1):
        found = excel.enter(cell := f"H{200 * place}", "=" + formula(name, kind, "H1"))
        if reason := REFUSALS[kind].get(name):
            assert reason in f"{found} {excel.enter(f'G{200 * place}', f'=LOGIT_WHY({cell})')}", name
        elif name != "LOGIT_MODEL":  # whose label depends on the range's address
            expected = evaluate_alone(formula(name, kind, model_formula(kind, "Data")), ROWS)[0][0]
            assert np.array(found, dtype=object).flat[0] == pytest.approx(expected), name
