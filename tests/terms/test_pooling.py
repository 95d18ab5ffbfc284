"""The option `pool`. The expected numbers are statsmodels', on rows that were merged beforehand."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

import logit_xl as lx
from logit_xl.formulas.alone import evaluate_alone
from logit_xl.language.option_text import edited
from tests.fill.designed import filled
from tests.reference.tables import statistic
from tests.test_choices import question
from tests.workbooks.engine import Engine
from tests.workbooks.studies import at, people, report, stored, text_of, what_if
from tests.workbooks.test_disclosure import everything_in

MODEL, OPTIONS = "ill ~ age + shop", "pool(shop)=20"
WORDS, NUMBERS = ["Mall", "Web", "Aaa Canary", "Canary B", "Canary C"], [1, 2, 0, 3.5, 7]


def shops(levels=WORDS, sizes=(60, 60, 14, 9, 7)):
    return people(sum(sizes))[["ill", "age"]].assign(shop=np.repeat(levels, sizes))


def expected(data, rows):
    def merged(frame):
        return frame.assign(shop=frame.shop.where(frame.shop.isin(data.shop[[0, 60]]), "Other").astype(str))

    return smf.logit(MODEL, merged(data)).fit(disp=False, tol=1e-12).predict(merged(rows)).to_numpy()


@pytest.mark.parametrize(
    "levels", [WORDS, NUMBERS, pd.to_datetime([f"2020-0{n}-01" for n in (2, 3, 1, 4, 5)])]
)
def test_rare_levels_are_one_in_the_fit_and_wherever_they_are_named(levels):
    data = shops(levels)
    model, rare, few = lx.logit_model(data, MODEL, OPTIONS), levels[3], data[::7]
    assert lx.logit_predict(model) == approx(expected(data, data))
    assert lx.logit_predict(model, few) == approx(expected(data, few))
    average = expected(data, data.assign(shop=rare)).mean()
    assert lx.avg_prob(model, "shop", rare) == lx.avg_prob(model, "shop", "Other") == approx(average)
    groups = lx.prob_by(model, "shop")
    assert list(groups.iloc[2:, 0]) == ["Other", "Total"] and groups.iloc[2, 1] == 30
    assert lx.logit_classify(model, 0.3, data).equals(lx.logit_classify(model, 0.3))


@pytest.mark.parametrize("levels", [WORDS, NUMBERS])
def test_the_plain_formula_pools_too(levels):
    data = shops(levels)
    formula = lx.logit_formula(lx.logit_model(data, MODEL, OPTIONS)).replace("[@age]", "40")
    found = [
        evaluate_alone(
            f"IFERROR({formula[1:].replace('[@shop]', repr(one).replace(chr(39), chr(34)))},-1)", None
        )
        for one in (*levels, 99)
    ]
    assert np.ravel(found) == approx([*expected(data, pd.DataFrame({"age": 40, "shop": levels})), -1])


def test_conditions_see_each_cell_and_an_unseen_level_stays_unknown():
    data = shops(NUMBERS)
    model = lx.logit_model(data, MODEL, OPTIONS)
    assert lx.avg_prob(model, "age", "observed", where="shop > 3") == approx(
        expected(data, data[data.shop > 3]).mean()
    )
    with pytest.raises(lx.LogitError, match='no level "7"'):
        lx.avg_prob(lx.logit_model(data, MODEL, f"{OPTIONS}; subpop=shop <> 7"), "shop", 7)


def test_cases_are_counted_and_a_level_called_other_is_joined():
    data = pd.DataFrame({"shop": [*["Web", "other", "Mall", "Van"] * 2], "ill": np.repeat([0, 1], 4)})
    model = lx.logit_model(data.assign(n=[10, 30, 9, 5, 10, 10, 10, 1]), "ill", f"{OPTIONS}; counts=n")
    assert list(lx.logit_fit(model).iloc[:2, 0]) == ["Intercept", "shop = other"]
    assert lx.avg_prob(model, "shop", "Van") == approx(21 / 65)


def test_pooling_comes_before_the_limit_on_levels():
    data = shops(["Mall", *map("Stall {}".format, range(100))], [50, *[1] * 100])
    refused = question(data, MODEL)
    assert refused.column == "shop" and '"ill ~ age"' in str(refused) and OPTIONS in str(refused)
    for choice in refused.choices:
        assert statistic(lx.logit_model(data, *edited(choice, MODEL, None)), "Events") == data.ill.sum()


@pytest.mark.parametrize("value", ["0", "2.5", "many", "100%"])
def test_the_size_is_a_number_of_rows(value):
    with pytest.raises(lx.LogitError, match="number of rows"):
        lx.logit_model(shops(), MODEL, f"pool(shop)={value}")


def test_a_portable_workbook_takes_a_pooled_level_and_a_refill_pools_afresh(tmp_path):
    book, path = report(tmp_path, data := shops(), MODEL, OPTIONS)
    document, (result, ((_, inputs),)) = Engine().open(path), what_if(book, "PROB_AT")
    document.set(at(inputs), [[41], ["canary b"]])
    assert document.get(at(result)) == approx(expected(data, data[-1:].assign(age=41))[0])
    refilled = filled(path, shops(sizes=(60, 60, 25, 9, 7)))
    text = "\n".join(map(text_of, stored(refilled).values()))
    assert "shop = Mall" in text and "shop = Other" in text and "shop = Canary B" not in text


def test_a_report_without_rows_names_no_pooled_level(tmp_path):
    text = everything_in(report(tmp_path, shops(), MODEL, OPTIONS, with_data=False)[1])
    assert "shop = Other" in text and "Canary" not in text


def test_one_options_cell_serves_a_crude_and_an_adjusted_model():
    options = f"{OPTIONS}; reference(shop)=Web; levels(shop)=Web, Mall, Gone; missing(shop)=Canary C, Lost"
    crude, plain = lx.logit_model(shops(), "ill ~ age", options), lx.logit_model(shops(), "ill ~ age")
    assert lx.logit_fit(crude).equals(lx.logit_fit(plain))
    assert lx.logit_notes(crude).equals(lx.logit_notes(plain))
    for wrong, cause in (("reference(shops)=Web", "No column"), ("reference(ill)=0", "names the outcome")):
        with pytest.raises(lx.LogitError, match=cause):
            lx.logit_model(shops(), "ill ~ age", wrong)


def test_the_notes_name_the_pooled_levels():
    notes = lx.logit_notes(lx.logit_model(shops(), MODEL, OPTIONS)).to_numpy().ravel()
    assert any('fewer than 20 rows: "Aaa Canary", "Canary B" and "Canary C"' in note for note in notes)


def test_a_code_for_missing_may_be_in_a_column_that_only_another_model_reads():
    crude = lx.logit_model(shops(), "ill ~ age", "missing=Canary C")
    assert lx.logit_notes(crude).equals(lx.logit_notes(lx.logit_model(shops(), "ill ~ age")))


@pytest.mark.parametrize("levels", [WORDS, [*WORDS[:-1], "Other"], NUMBERS])
def test_where_takes_other_as_the_tables_do_and_a_rare_level_as_itself(levels):
    data = shops(levels)
    model, risks, place = lx.logit_model(data, MODEL, OPTIONS), expected(data, data), data.index
    for where, rows in {
        "shop = Other": place >= 120,
        "shop <> other": place < 120,
        f"shop = {levels[1]} or Other": place >= 60,
        f"shop = {levels[2]}": data.shop == levels[2],
        f"shop = Other and shop <> {levels[2]}": place >= 134,
    }.items():
        assert lx.avg_prob(model, "age", "observed", where=where) == approx(risks[rows].mean())
