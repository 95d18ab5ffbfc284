"""Group tables, sentences and the saved formula, against pandas, R and a spreadsheet engine."""

import re

import formualizer
import numpy as np
import pandas as pd
import pytest

import logit_xl as lx
from tests.reference.frozen import from_r, people
from tests.reference.tables import as_printed, close, labelled, numbers

ESTIMATORS = from_r("estimators")


@pytest.mark.parametrize("options", ["", "weights=wt", "average weights=wt"])
def test_bands_start_at_their_breaks(options):
    data = people("ill", "age", "wt")
    model = lx.logit_model(data, "ill ~ age", options)
    data = data.assign(fitted=lx.logit_predict(model), wt=data["wt"] if options else 1)
    bands = data.groupby(pd.cut(data["age"], [0, 30, 45, 60, 200], right=False), observed=True)
    expected = [
        [len(rows), rows["ill"].sum(), *np.average(rows[["ill", "age", "fitted"]], 0, rows["wt"])]
        for rows in [*(rows for _, rows in bands), data]
    ]
    table = lx.prob_by(model, "age", [30, 45, 60])
    assert numbers(table[["n", "Present", "Proportion", "Mean age", "Mean fitted"]]) == close(expected)


def test_a_saturated_model_fits_each_cell_of_a_two_way_table():
    data = people("ill", "sex", "region")
    table = lx.prob_by(lx.logit_model(data, "ill ~ sex*region"), ["sex", "region"])[:-1]
    expected = data.groupby(["sex", "region"])["ill"].mean()
    assert list(zip(table["sex"], table["region"], strict=True)) == list(expected.index)
    ours = numbers(table[["Proportion", "Mean fitted"]]).T
    assert ours == close([expected, expected])


@pytest.mark.parametrize("name", ["plain", "event", "level 90", "strata, PSUs"])
def test_the_sentences_hold_rs_percentage_points(name):
    case = ESTIMATORS[name]
    text = labelled(lx.logit_explain(lx.logit_model(people(), case["model"], case["options"]))).loc[
        "sex", "Text"
    ]
    gap, _, *ends, _ = 100 * numbers(case["contrasts"][0]["difference"])
    near, far = sorted(np.abs(ends))
    shown = re.search(
        rf"gap of (?:about )?([\d.]+) points \({case['level']}% interval (\S+) to (\S+)\)", text
    )
    assert [abs(gap), near, far] == as_printed(*shown.groups())


@pytest.mark.parametrize(
    "name",
    [
        "square, log and interaction",
        "spline by sex",
        "probit",
        "cloglog",
        "log-binomial",
        "numbers as a factor",
    ],
)
def test_the_saved_formula_gives_each_rows_probability(name):
    case, data = ESTIMATORS[name], people()
    model = lx.logit_model(data, case["model"], case["options"])
    book = formualizer.Workbook()
    book.add_sheet("Rows")
    columns = ["age", "sex", "region", "income", "tries"]
    for row, cells in enumerate(data[columns][:20].astype(object).to_numpy().tolist(), 1):
        formula = lx.logit_formula(model)
        for column, (header, cell) in enumerate(zip(columns, cells, strict=True), 1):
            book.set_value("Rows", row, column, cell)
            formula = formula.replace(f"[@{header}]", f"{'ABCDE'[column - 1]}{row}")
        book.set_formula("Rows", row, 6, formula)
    calculated = [book.evaluate_cell("Rows", row, 6) for row in range(1, 21)]
    assert calculated == close(lx.logit_predict(model)[:20])
