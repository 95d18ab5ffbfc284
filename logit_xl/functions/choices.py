"""Functions that test terms and choose among models."""

from typing import Any

from logit_xl.cells.numbers import looks_like_number
from logit_xl.cells.raw import cell_text
from logit_xl.functions import arguments, helps
from logit_xl.functions.declaration import worksheet_function
from logit_xl.functions.models import fit_of
from logit_xl.tables.comparison import comparison_table
from logit_xl.tables.links import links_table
from logit_xl.tables.schema import ResultTable
from logit_xl.tables.selection import steps_table, subsets_table
from logit_xl.tables.statistics import tests_table


@worksheet_function(
    "table",
    'LOGIT_COMPARE(LOGIT_MODEL(Data, "Left company? ~ Age"), LOGIT_MODEL(Data, "Left company? ~ Age +'
    ' Overtime"))',
    sheets_only=False,
    **{f"model{k}": "A cell that holds LOGIT_MODEL or LOGIT_COEFS." for k in range(1, 11)},
)
def logit_compare(
    model1: Any, model2: Any, model3: Any = None, model4: Any = None, model5: Any = None,
    model6: Any = None, model7: Any = None, model8: Any = None, model9: Any = None, model10: Any = None,
) -> ResultTable:  # fmt: skip
    """Up to ten models side by side, with their odds ratios, and tests where they are nested.

    The test is by likelihood ratio. Under weights or clusters, or when the rows differ, it is a Wald test of
    the added terms. The option `complete` keeps several models to the same rows.
    """
    models = (model1, model2, model3, model4, model5, model6, model7, model8, model9, model10)
    given = {k: model for k, model in enumerate(models, 1) if not arguments.is_skipped(model)} or {1: model1}
    return comparison_table({number: fit_of(model) for number, model in given.items()})


@worksheet_function(
    "table",
    'LOGIT_TEST(Data, "Department")',
    data=helps.DATA,
    terms='Terms to test together, such as "race + age". Each term in turn if left out.',
)
def logit_test(data: Any, terms: Any = None) -> ResultTable:
    """Wald and likelihood-ratio tests that terms have no effect. A category's levels are tested together."""
    return tests_table(fit_of(data).fitted, [cell_text(cell) for cell in arguments.filled(terms, "terms")])


@worksheet_function(
    "table", "LOGIT_SUBSETS(Data, 5)", data=helps.DATA, best="How many subsets to show. 20 if left out."
)
def logit_subsets(data: Any, best: Any = None) -> ResultTable:
    """The subsets of the model's terms with the lowest AIC, each with Mallows' Cp and its BIC.

    AIC and BIC come from exact refits on the full model's rows. An interaction or square keeps the terms
    that it is built on.
    """
    return subsets_table(fit_of(data).fitted, int(arguments.number(best, "best", 20, 1, 1000, whole=True)))


@worksheet_function(
    "table",
    'LOGIT_STEP(Data, "backward", "bic")',
    data=helps.DATA,
    direction='"stepwise" (the default), "forward" or "backward".',
    criterion='"aic" (the default), "bic", or a p-value such as 0.05 for a term to enter and to stay.',
)
def logit_step(data: Any, direction: Any = None, criterion: Any = None) -> ResultTable:
    """Adds or drops the model's terms one at a time. The last row is the model chosen.

    Every fit uses the full model's rows. Stepwise starts with no terms, and may drop one that it added.
    """
    way = arguments.choice(direction, "direction", ("stepwise", "forward", "backward"), {"both": "stepwise"})
    if looks_like_number(arguments.text(criterion, "criterion") or ""):
        return steps_table(fit_of(data).fitted, way, arguments.number(criterion, "criterion", 0.05, 0, 1))
    rule = arguments.choice(criterion, "criterion", ("aic", "bic", "p"), {"sc": "bic"})
    return steps_table(fit_of(data).fitted, way, 0.05 if rule == "p" else rule.upper())


@worksheet_function("table", "LOGIT_LINKS(Data)", data=helps.DATA)
def logit_links(data: Any) -> ResultTable:
    """The same model under seven links and families, with observed against fitted risk in ten groups."""
    return links_table(fit_of(data).fitted)
