"""Every function either answers for each kind of model, or is refused with the reason."""

import pytest

from logit_xl import LogitError
from logit_xl.formulas.alone import evaluate_alone
from tests.functions.kinds import KINDS, NAMES, REFUSALS, ROWS, formula, model_formula


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", NAMES)
def test_a_function_answers_or_says_why_not(name, kind):
    typed = formula(name, kind, model_formula(kind, "Data"))
    if reason := REFUSALS[kind].get(name):
        with pytest.raises(LogitError, match=reason):
            evaluate_alone(typed, ROWS)
    else:
        cells = [cell for row in evaluate_alone(typed, ROWS) for cell in row]
        is_text = name in ("LOGIT_MODEL", "LOGIT_NOTES", "LOGIT_EXPLAIN", "LOGIT_FORMULA")
        assert any(isinstance(cell, str if is_text else float) and cell for cell in cells)
        assert not {"not estimable", "nan"} & {word for cell in cells for word in (cell, *str(cell).split())}


@pytest.mark.parametrize(
    ("kind", "typed", "reason"),
    [
        ("ordinal", 'AVG_PROB({},"age",40)', "give the last argument, outcome"),
        ("multinomial", "LOGIT_PREDICT({})", "give the last argument, outcome"),
        ("GEE", 'AVG_PROB({},"age",40,,,"Agree")', "is for family=ordinal"),
        ("GEE", 'LOGIT_COEFS("Intercept",1,,"family=ordinal")', "cannot use family=ordinal"),
        ("GEE", 'LOGIT_COEFS("Intercept",1,,"impute=5")', "cannot use the option"),
    ],
)
def test_an_outcome_is_named_just_where_there_are_several(kind, typed, reason):
    with pytest.raises(LogitError, match=reason):
        evaluate_alone(typed.format(model_formula(kind, "Data")), ROWS)
