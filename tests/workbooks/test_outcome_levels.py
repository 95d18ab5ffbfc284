"""Reports on an outcome with several levels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.miscmodels.ordinal_model import OrderedModel

import logit_xl
from logit_xl.workbooks.contents import WhatIf
from tests.cli.running import number, refusal, succeed
from tests.workbooks.engine import Engine
from tests.workbooks.gallery.reading import beside, troubles
from tests.workbooks.repair import repair_causes
from tests.workbooks.studies import SCALE, WAYS, answers, assert_recalculates, at, report, stored, text_of

DATA = answers().assign(age2=lambda frame: frame.age**2 / 100)
ORDINAL = "answer ~ age + region + smoker"
MODELS = {
    "ordinal": (ORDINAL, "family=ordinal", [SCALE[0], SCALE[2], "at least Disagree", "AT MOST agree"]),
    "probit": ("answer ~ age * region + age2", "family=ordinal; link=probit; weights=wt", SCALE[3:]),
    "numbers": ("n ~ age + region", "family=ordinal", ["1", 3, "at least 2"]),
    "multinomial": ("travel ~ age + region + smoker", "family=multinomial", WAYS),
    "one predictor": ("travel ~ age", "family=multinomial; reference(travel)==Bus or train", WAYS),
    "scale with no order": (ORDINAL, "family=multinomial", ["at least Agree"]),
}


def blocks(book):
    """The first what-if of each kind."""
    entries = [one for sheet in book.sheets for one in sheet.entries if isinstance(one.content, WhatIf)]
    return {one.content.function: (one.ref, one.content) for one in reversed(entries)}


def bars(book, path):
    """Each bar's stored shares, by its label and then by the name in the legend."""
    sheets = stored(path)
    (chart,) = (chart for _, chart in book.sheets[0].charts if chart.beside_rows)

    def cells(ref):
        return [sheets[ref.sheet][one.row - 1][one.column - 1] for one in ref.cells()]

    columns = {cells(one.name)[0]: cells(one.y) for one in chart.series if cells(one.name)[0]}
    return pd.DataFrame(columns, index=cells(chart.series[0].x))


def predicted(frame, **settings):
    """Each level's average probability of an unordered choice, from statsmodels."""
    names, codes = np.unique(frame.travel, return_inverse=True)
    fit = smf.mnlogit("code ~ age + region", frame.assign(code=codes)).fit(disp=0)
    return pytest.approx(dict(zip(names, fit.predict(frame.assign(**settings)).mean(), strict=True)))


def check_changed_outcomes(program, folder, data, model, options, outcomes):
    fit, (book, path) = logit_xl.logit_model(data, model, options), report(folder, data, model, options)
    assert_recalculates(program, path)
    sheet = program.open(path)

    def cells(ref):
        return [cell for row in sheet.rows(at(ref)) for cell in row if cell != ""]

    found = {name: block for name, block in blocks(book).items() if name != "range check"}
    for outcome in outcomes:
        for function, (ref, what_if) in found.items():
            sheet.set(at(what_if.outcome), outcome)
            given = [cells(one) for pair in what_if.settings for one in pair]
            expected = getattr(logit_xl, function.lower())(fit, *given, outcome=outcome)
            if function == "PROB_TABLE":
                expected, ref = expected.Mean, ref.down(3, first=1)
            assert cells(ref) == pytest.approx(list(np.ravel(expected)), abs=1e-9), (function, outcome)
    table, _ = found["PROB_TABLE"]
    assert not cells(table.part(1, 4, columns=6)), "the intervals were for another outcome"
    result, what_if = found["PROB_AT"]
    sheet.set(at(what_if.outcome), "No such level")
    assert sheet.get(at(result)) == "#N/A"
    sheet.close()


@pytest.mark.parametrize("name", MODELS)
def test_every_what_if_follows_its_outcome_in_libreoffice(name, office, tmp_path):
    check_changed_outcomes(office, tmp_path, DATA, *MODELS[name])


@pytest.mark.parametrize("name", ["ordinal", "multinomial"])
def test_they_do_by_excels_rules_too(name, tmp_path):
    model, options, outcomes = MODELS[name]
    check_changed_outcomes(Engine(), tmp_path, DATA[:70], model, options, outcomes[2:3])


@pytest.mark.parametrize("edition", ["portable", "excel", "calc"])
def test_the_bars_and_odds_ratios_of_an_ordinal_model_are_those_of_statsmodels(edition, tmp_path):
    book, path = report(tmp_path, DATA, "answer ~ age + smoker", edition=edition)
    sheets, columns = stored(path), DATA[["age", "smoker"]]
    oracle = OrderedModel(DATA.answer.map(SCALE.index), columns, distr="logit").fit(method="newton", disp=0)
    shown = bars(book, path)
    assert list(shown.columns) == SCALE
    assert list(shown.loc["As observed"]) == pytest.approx(list(DATA.answer.value_counts(True)[SCALE]))
    assert list(shown.loc["40"]) == pytest.approx(list(oracle.predict(columns.assign(age=40)).mean()), 1e-5)
    assert beside(sheets["Coefficients"], "smoker")[4] == pytest.approx(np.exp(oracle.params.smoker), 1e-5)
    assert "Proportional odds p" in text_of(sheets["Fit"])
    assert "Decision" not in sheets
    assert not troubles(sheets) and not repair_causes(path)


def test_a_multinomial_report_has_a_block_of_odds_ratios_for_each_level(tmp_path):
    book, path = report(tmp_path, DATA, "travel ~ age + region")
    sheets = stored(path)
    oracle = smf.mnlogit("code ~ age + region", DATA.assign(code=DATA.travel.map(WAYS.index))).fit(disp=0)
    table = [(row[0].strip(), row[4]) for row in sheets["Table 2"] if row[0]]
    ratios = [ratio.split()[0] for label, ratio in table if label == "West"]
    assert ratios == [f"{ratio:.2f}" for ratio in np.exp(oracle.params.loc["region[T.West]"])]
    headings = [label for label, _ in table if label.startswith("Outcome")]
    assert headings == [f"Outcome: {way} vs {WAYS[0]}" for way in WAYS[1:]]
    assert dict(bars(book, path).loc["40"]) == predicted(DATA, age=40)
    assert "change the model to “travel = " in text_of(sheets["Summary"])


def test_under_separation_the_what_ifs_are_stored(office, tmp_path):
    frame = DATA[(DATA.region != "North") | (DATA.travel != WAYS[1])]
    book, path = report(tmp_path, frame, "travel ~ age + region")
    assert "are stored, because some levels of the outcome never occur" in text_of(stored(path)["What if"])
    sheet, (grid, what_if) = office.open(path), blocks(book)["PROB_GRID"]
    sheet.set(at(what_if.outcome), next(one for one in WAYS if one != sheet.get(at(what_if.outcome))))
    assert {cell for row in sheet.rows(at(grid)) for cell in row} == {""}


def test_with_no_predictor_the_observed_shares_remain(tmp_path):
    book, path = report(tmp_path, DATA, "travel ~ 1")
    assert dict(bars(book, path).loc["As observed"]) == pytest.approx(dict(DATA.travel.value_counts(True)))


def test_the_order_that_a_file_declares_is_kept(tmp_path):
    frame = DATA.assign(travel=pd.Categorical(DATA.travel, WAYS[::-1]))
    assert list(bars(*report(tmp_path, frame, "travel ~ age")).columns) == WAYS[::-1]


def refilled(path, frame, *flags):
    frame.to_csv(data := path.with_suffix(".csv"), index=False)
    return "fill", path, "--data", data, *flags, "-o", path.with_name("new.xlsx"), "--force"


@pytest.mark.parametrize("edition", ["portable", "excel", "calc"])
def test_a_refill_follows_levels_that_come_and_go(edition, office, tmp_path):
    book, path = report(tmp_path, DATA, "travel ~ age + region", edition=edition)
    lost = DATA.travel.mode()[0]
    frame = DATA.assign(travel=DATA.travel.where(DATA.travel != lost, np.where(DATA.smoker, "Boat", "Walk")))
    assert "since the model cannot give" in succeed(*refilled(path, frame)).stderr
    sheets = stored(new := tmp_path / "new.xlsx")
    assert dict(bars(book, new).loc["West"]) == predicted(frame, region="West")
    assert sheets["Summary"][0][0] == "What predicts “travel”"
    assert sheets["Probabilities"][0][0] == "Probability of each level of “travel”"
    assert [title for title, rows in sheets.items() if lost in text_of(rows)] == []
    assert not troubles(sheets)
    if edition == "portable":
        assert_recalculates(office, new)


def test_a_refill_can_drop_a_point_of_the_scale_or_the_proportional_odds(tmp_path):
    book, path = report(tmp_path, DATA, ORDINAL)
    succeed(*refilled(path, DATA[DATA.answer != "Disagree"]))
    assert list(bars(book, tmp_path / "new.xlsx").columns) == SCALE[:1] + SCALE[2:]
    assert not troubles(stored(tmp_path / "new.xlsx"))
    succeed(*refilled(path, DATA, "--model", f"{ORDINAL} + income"))
    assert all("\nincome" in text_of(stored(tmp_path / "new.xlsx")[f"Table {k}"]) for k in (1, 2))
    succeed(*refilled(path, DATA, "--options", "family=multinomial"))
    summary, what_ifs = (text_of(stored(tmp_path / "new.xlsx")[title]) for title in ("Summary", "What if"))
    assert "Live: change" in what_ifs and "⚠" not in summary + what_ifs


def test_a_refill_never_guesses_where_a_new_point_belongs(tmp_path):
    frame = DATA.assign(size=np.take(["Seed", "Bud", "Leaf", "Tree"], DATA.n - 1))
    _, path = report(tmp_path, frame, "size ~ age", "family=ordinal; levels(size)=Seed, Bud, Leaf, Tree")
    assert "Shoot" in refusal(*refilled(path, frame.replace("Bud", "Shoot")))


def test_a_refill_that_needs_another_layout_is_refused_with_the_way_on(tmp_path):
    _, path = report(tmp_path, DATA, "travel ~ age")
    many = DATA.assign(travel=np.take(list("abcdef"), DATA.index % 6))
    assert "room for 5 levels" in refusal(*refilled(path, many))
    assert "logit-xl report" in refusal(*refilled(path, DATA, "--model", "ill ~ age", "--options", ""))
    _, path = report(tmp_path, DATA, "ill ~ age")
    message = refusal(*refilled(path, DATA, "--model", "answer ~ age", "--options", "family=ordinal"))
    assert "not laid out for" in message and "--model" in message


def test_the_commands_give_a_column_for_each_level(tmp_path):
    DATA[["travel", "age", "region"]].to_csv(data := tmp_path / "d.csv", index=False)
    flags, expected = (data, "--model", "travel", "-o"), predicted(DATA, region="West").expected
    lines = succeed("report", *flags, tmp_path / "r.xlsx").stdout.splitlines()
    assert ["region", "West", *(f"{expected[way]:.4f}" for way in WAYS)] in [one.split() for one in lines]
    assert "several levels" in refusal("report", *flags, tmp_path / "s.xlsx", "--no-data")

    succeed("predict", *flags, tmp_path / "p.csv")
    scored = pd.read_csv(tmp_path / "p.csv")
    assert {way: scored[f"Probability: {way}"].mean() for way in WAYS} == predicted(DATA)
    formula = f'AVG_PROB(LOGIT_MODEL(Data,"travel","family=multinomial"),"region","West",,,"{WAYS[1]}")'
    assert number(data, formula) == pytest.approx(expected[WAYS[1]])
