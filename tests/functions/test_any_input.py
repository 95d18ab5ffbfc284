"""Any grid of cells and any text gives sound results or a LogitError, and never a Python warning.

Rubbish alone is refused at the door. So most examples are sound ones with a little rubbish in them, and each
test counts how many reach a fit and each function. All the rows are generated.
"""

import operator
import warnings
from collections import Counter
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import logit_xl as lx
from logit_xl.cells.values import ERROR_CODES, CellError
from tests.functions.properties import CHECKS, WHAT_IFS, assert_ordered
from tests.reference.frozen import people
from tests.reference.tables import statistic

DATA = people("ill", "age", "sex", "region", "smoker", "wt", "copies", "village", "stratum", "gappy").iloc[
    ::3
]
NUMBERS = [
    "0",
    "1",
    "2",
    "-1",
    "50",
    "0.5",
    "2,5",
    "1,234",
    "1e308",
    "1e-320",
    "99999999999999999999",
    "nan",
    "²",
]
CELLS = st.one_of(
    st.sampled_from([0, 1, None, "", "Yes", "no", "NA", ".", "Total", "a", "b", True, 10**400, *NUMBERS]),
    st.sampled_from([date(2020, 1, 1), datetime.min, datetime.max, time(12), timedelta(days=2)]),
    st.sampled_from(ERROR_CODES).map(CellError),
    st.floats(),
    st.text(max_size=4),
)
COLUMNS = [
    st.integers(0, 1),
    st.integers(-3, 3),
    st.floats(-1e3, 1e3).map(lambda number: round(number, 3)),
    st.sampled_from(["a", "b", "c", None]),
]
ANY_FLOAT = st.floats(allow_nan=False, allow_infinity=False)
SETTINGS = [
    "weights=wt", "counts=copies", "trials=copies", "average weights=wt", "strata=stratum", "psu=village",
    "cluster=village", "se=robust", "link=probit", "link=cloglog", "link=log", "link=identity",
    "family=poisson", "family=gaussian", "method=firth", "covariates=sampled", "covariates=fixed",
    "subpop=age > 60", "event=0", "lonely psu=average", "replicates=wt, age; replicate type=brr", "level=50",
]  # fmt: skip


def text_of(*words):
    pieces = st.sampled_from([*DATA.columns, *NUMBERS, *"()[]\"' ", *words]) | st.text(max_size=2)
    return st.builds(str.join, st.sampled_from(["", " "]), st.lists(pieces, max_size=8))


RUBBISH_GRIDS = st.lists(st.lists(CELLS, max_size=4), max_size=7)
MODEL_TEXT = text_of(*"~+-*:^.,=<>", "log(", "sqrt(", "factor(", "spline(", "+ age", "+ sex")
OPTION_TEXT = text_of(*";=,", "reference(", "missing(", "missing", "level", "fay", "fpc", "subpop", *SETTINGS)
VALUE_TEXT = text_of("up", "down", "at least", "at most", "%", "observed", "Male", "2020-02-30")
WHERE_TEXT = text_of("=", "<>", "!=", ">=", "<", " and ", " or ", "Male", "age >", "sex =")


# Our terms, each beside statsmodels' way to write it.
TERMS = {
    "age": "age", "[AGE]": "age", "sex": "sex", "region": "region", "smoker": "smoker", "wt": "wt",
    "age^2": "I(age**2)", "log(wt)": "np.log(wt)", "sqrt(age)": "np.sqrt(age)", "factor(copies)": "C(copies)",
    "age*sex": "age*sex", "sex*smoker": "sex*smoker", "age:region": "age:region",
    "(age + wt)*smoker": "(age + wt)*smoker",
}  # fmt: skip
TERM_LISTS = st.lists(st.sampled_from(list(TERMS)), min_size=1, max_size=3, unique=True)
# At most one of each list, so that they seldom clash.
CHOICES = [
    ["link=probit", "link=cloglog", "link=log", "link=identity", "family=poisson", "family=gaussian"],
    ["weights=wt", "counts=copies", "trials=copies", "average weights=wt"],
    ["se=robust", "cluster=village", "psu=village", "strata=stratum; psu=village"],
    ["covariates=sampled", "covariates=fixed", "event=0", "level=50", "level=99", "reference(sex)=Male"],
]
CHANGES = {
    "{}": lambda _, amount: amount,
    "up {}": operator.add,
    "down {}": operator.sub,
    "up {}%": lambda age, amount: age * (1 + amount / 100),
    "down {}%": lambda age, amount: age * (1 - amount / 100),
    "at least {}": np.maximum,
    "at most {}": np.minimum,
}
# Our conditions, each beside pandas' way to write it.
CONDITIONS = {
    None: "age > 0",
    "sex = Male": "sex == 'Male'",
    "age between 30 and 50": "30 <= age <= 50",
    "region = North or South": "region in ['North', 'South']",
    "smoker <> 1 and age >= 45 or region = West": "smoker != 1 and age >= 45 or region == 'West'",
}


def mostly(sound, odd):
    """`odd` in about one example of ten. Given the choice, Hypothesis would favour it for its variety."""
    return st.randoms(use_true_random=True).flatmap(lambda random: odd if random.random() < 1 / 10 else sound)


def fuzz(check, examples, *strategies):
    """The share of the examples in which each step was reached. `check` yields the names of its steps."""
    reached = Counter()

    @settings(max_examples=examples)
    @given(st.tuples(*strategies))
    def run(example):
        reached.update(["example", *set(check(*example))])

    run()
    return Counter({step: count / reached["example"] for step, count in reached.items()})


def assert_most_reach(steps, shares):
    assert {step: shares[step] for step in steps if shares[step] <= 0.5} == {}


@contextmanager
def result_or_refusal():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            yield
        except lx.LogitError as refusal:
            assert len(str(refusal).strip().splitlines()) == 1


def ask(data, model=None, options=None, checks=CHECKS):
    """The steps that gave an answer, which has then been checked."""
    steps = []
    with result_or_refusal():
        fitted = lx.logit_model(data, model, options)
        steps.append("fit")
        for name in checks:
            with result_or_refusal():
                CHECKS[name](fitted)
                steps.append(name)
    return steps


@st.composite
def sheets(draw):
    """An outcome and a few predictors of any kind and scale, then up to two things that spoil a sheet."""
    random, size = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.integers(25, 70))
    kinds = {
        "number": lambda x: x * 10.0 ** random.integers(-6, 9),
        "far from zero": lambda x: x + 1e6,
        "whole": lambda x: np.round(3 * x).astype(int),
        "flag": lambda x: x > 0,
        "text": lambda x: np.char.mod("%.2f", x),
        "category": lambda x: np.array(["low", "mid", "top"])[np.digitize(x, [-0.4, 0.4])],
        "date": lambda x: np.datetime64("2020-06-01") + (200 * x).astype(int),
    }
    chosen = draw(st.lists(st.sampled_from(list(kinds)), min_size=1, max_size=3))
    latent = random.normal(size=(len(chosen), size))
    codes = draw(st.sampled_from([(0, 1), ("No", "Yes"), (False, True)]))
    outcome = [codes[event] for event in (latent[0] / 2 + random.logistic(size=size) > 0).tolist()]
    columns = [outcome, *(kinds[kind](x).tolist() for kind, x in zip(chosen, latent, strict=True))]
    rows = [list("yabc")[: len(columns)], *map(list, zip(*columns, strict=True))]
    for spoil in draw(st.lists(st.sampled_from(["cell", "gap", "short", "blank", "title"]), max_size=2)):
        place = random.integers(len(rows))
        if spoil in ("blank", "title"):
            rows.insert(*((place, [None] * len(columns)) if spoil == "blank" else (0, ["Made-up rows"])))
        elif spoil == "short":
            rows[place] = rows[place][:-1] or [None]
        else:
            rows[place][random.integers(len(rows[place]))] = draw(CELLS) if spoil == "cell" else None
    return rows


@st.composite
def small_sheets(draw):
    """So few rows, and such odd numbers, that separation and redundancy are the rule."""
    size = draw(st.integers(6, 14))
    kinds = draw(st.lists(mostly(st.sampled_from(COLUMNS), st.just(ANY_FLOAT)), min_size=1, max_size=3))
    rows = [list("yabc")[: 1 + len(kinds)]]
    for y in [0, 1, *draw(st.lists(COLUMNS[0], min_size=size - 2, max_size=size - 2))]:
        rows.append([y, *(draw(kind) for kind in kinds)])
    # Twins with the other outcome, so that the separation is seldom complete.
    rows += [[1 - y, *rest] for y, *rest in rows[1 : 1 + draw(mostly(st.integers(1, 3), st.just(0)))]]
    for _ in range(draw(mostly(st.just(0), st.just(1)))):
        draw(st.sampled_from(rows))[draw(st.integers(0, len(kinds)))] = draw(CELLS)
    return rows


def test_any_grid():
    grids = mostly(sheets(), RUBBISH_GRIDS)
    assert_most_reach(["fit", *CHECKS], fuzz(ask, 80, grids, st.sampled_from(["y", "y ~ ."])))


def test_any_small_sheet():
    options = st.sampled_from(["", "link=log", "link=identity", "method=firth", "se=robust"])
    options = mostly(options, st.just("weights=a"))
    assert_most_reach(["fit"], fuzz(ask, 70, small_sheets(), st.just("y"), options))


def test_any_model_text():
    def check(terms, more):
        return ask(DATA, f"ill ~ {' + '.join(terms)} {more}", checks=["logit_fit", *WHAT_IFS])

    more = mostly(st.sampled_from(["", "+ spline(age, 3)", "+ gappy", "+ age^3"]), MODEL_TEXT)
    assert_most_reach(["fit", *WHAT_IFS], fuzz(check, 100, TERM_LISTS, more))


def test_any_sound_model_is_statsmodels_model():
    def check(terms):
        model = lx.logit_model(DATA, f"ill ~ smoker + {' + '.join(terms)}")
        theirs = smf.logit(f"ill ~ smoker + {' + '.join(map(TERMS.get, terms))}", DATA)
        if np.linalg.matrix_rank(theirs.exog) == theirs.exog.shape[1]:
            theirs = theirs.fit(disp=False, tol=1e-12)
            assert statistic(model, "AIC") == approx(theirs.aic, rel=1e-9)
            assert lx.avg_prob(model, "smoker", 1) == approx(theirs.predict(DATA.assign(smoker=1)).mean())
            yield "compared"

    assert_most_reach(["compared"], fuzz(check, 30, TERM_LISTS))


def test_any_option_text():
    def check(setting, equals, separator, more):
        text = setting.replace("=", equals) + separator + more
        return ask(DATA, "ill ~ age + sex", text, ["logit_fit", "prob_table"])

    more = mostly(st.sampled_from(["", "LEVEL=80", "missing=-9", "complete=gappy", *CHOICES[1]]), OPTION_TEXT)
    signs = st.sampled_from(["=", " = "]), st.sampled_from([";", " ; ", ";;"])
    shares = fuzz(check, 120, st.sampled_from(CHOICES[0] + CHOICES[2]), *signs, more)
    assert_most_reach(["fit", "prob_table"], shares)


def test_any_mix_of_options():
    def check(chosen):
        return ask(DATA, "ill ~ age + sex", "; ".join(filter(None, chosen)))

    sound = st.tuples(*(st.sampled_from(["", *choices]) for choices in CHOICES))
    mixes = mostly(sound, st.lists(st.sampled_from(SETTINGS), max_size=3, unique=True))
    assert_most_reach(["fit", *WHAT_IFS], fuzz(check, 50, mixes))


def test_any_scenario():
    model = lx.logit_model(DATA, "ill ~ age*sex + age^2 + smoker")

    def check(scenario, where):
        with result_or_refusal():
            shown = [lx.avg_prob(model, *scenario, show, where) for show in ("lower", "estimate", "upper")]
            assert_ordered(0, *shown, 1)
            yield "avg_prob"
        with result_or_refusal():
            table = lx.prob_diff(model, scenario[0], "observed", scenario[1], where).set_index("Measure")
            assert table.loc["Probability (to)", "Estimate"] == approx(
                lx.avg_prob(model, *scenario, None, where)
            )
            yield "prob_diff"

    sound = st.one_of(
        st.tuples(st.just("age"), st.builds(str.format, st.sampled_from(list(CHANGES)), st.integers(1, 90))),
        st.sampled_from([("sex", "Male"), ("SEX", " female"), ("smoker", 1), ("smoker", "0")]),
    )
    scenarios = mostly(sound, st.tuples(st.sampled_from(["age", "sex", "smoker"]), VALUE_TEXT | CELLS))
    shares = fuzz(check, 250, scenarios, mostly(st.sampled_from(list(CONDITIONS)), WHERE_TEXT))
    assert_most_reach(["avg_prob", "prob_diff"], shares)


@settings(max_examples=60)
@given(st.sampled_from(list(CHANGES)), st.integers(10, 80), st.sampled_from(list(CONDITIONS)))
def test_any_sound_scenario_is_the_mean_prediction_for_the_changed_rows(change, amount, where):
    model, rows = lx.logit_model(DATA, "ill ~ age*sex + age^2 + smoker"), DATA.query(CONDITIONS[where])
    changed = pd.DataFrame({**rows, "age": CHANGES[change](rows["age"], amount)})
    expected = lx.logit_predict(model, changed).mean()
    assert lx.avg_prob(model, "age", change.format(amount), None, where) == approx(expected, rel=1e-9)


@settings(max_examples=150)
@given(RUBBISH_GRIDS, MODEL_TEXT, OPTION_TEXT, VALUE_TEXT | CELLS, WHERE_TEXT)
def test_rubbish_is_refused_in_one_line_or_gives_a_sound_answer(grid, model, options, value, where):
    ask(grid)
    for arguments in [(model, None), (f"ill ~ age {model}", None), ("ill ~ age + sex", options)]:
        ask(DATA, *arguments, checks=["logit_fit"])
    fitted = lx.logit_model(DATA, "ill ~ age*sex + age^2 + smoker")
    for arguments in [("age", value), ("sex", value), ("smoker", value), ("age", 50, None, where)]:
        with result_or_refusal():
            assert_ordered(0, lx.avg_prob(fitted, *arguments), 1)
