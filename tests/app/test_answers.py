"""The screens' numbers, against statsmodels and their own formulas; and the files that are saved."""

import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from logit_xl import examples
from logit_xl.files import read_data
from logit_xl.formulas.alone import evaluate_alone
from logit_xl.held import HeldFile
from tests.app.person import Person
from tests.app.surveys import as_csv, survey

STAFF = pd.read_csv(examples.path("staff")).dropna()
STAFF.columns = ["id", "age", "department", "overtime", "income", "years", "left"]
PEER = smf.logit("I(1 * (left == 'Yes')) ~ age + department + overtime + income + years", STAFF).fit(disp=0)


@pytest.fixture
def person():
    return Person().click("Who leaves the company?").type(model="Left company?")


def results(person):
    return [one["figure"]["number"] for one in person.blocks if one["type"] == "Result"]


def cells_of(person, sheet):
    book = openpyxl.load_workbook(io.BytesIO(person.download), data_only=True)
    return [[cell.value for cell in row] for row in book[sheet].iter_rows()]


def text_of(person, sheet):
    return "\n".join(str(cell) for row in cells_of(person, sheet) for cell in row if cell)


def test_changes_in_a_group(person):
    person.go("what_if").enter("Among", "Department: Sales")
    person.enter("Overtime", "No").enter("Monthly income", "up 10%").enter("Age, by slider", "40")
    sales = STAFF[STAFF["department"] == "Sales"]
    now = PEER.predict(sales).mean()
    then = PEER.predict(sales.assign(overtime="No", income=1.1 * sales["income"], age=40)).mean()
    assert results(person) == pytest.approx([now, then, 100 * (then - now)], rel=1e-7)
    assert results(person.click("Put everything back")) == []


def test_a_level_that_is_called_observed():
    data = survey()[["Member", "Region"]].replace("West", "observed")
    person = Person().open("a.csv", as_csv(data)).type(model="Member").go("what_if").enter("Region", "North")
    assert results(person)[0] == pytest.approx((data["Member"] == "Yes").mean())


def test_levels_that_there_is_no_room_for_are_noted():
    data = survey()[["Member", "Region"]].assign(Town=[f"Town {k % 20}" for k in range(500)])
    person = Person().open("a.csv", as_csv(data)).type(model="Member ~ Region + Town").go("what_if")
    assert "Only the first 15 of the 20 levels of Town" in person.text


def test_the_curve_and_the_heat_map(person):
    person.go("what_if").enter("Predictor", "Age").enter("Across", "Department").enter("Down", "Age")
    (chart,) = (one for one in person.blocks if one["type"] == "Chart")
    curve, heat = chart["traces"][0], [one for one in person.blocks if one["type"] == "Grid"][-1]
    assert curve["y"] == pytest.approx([PEER.predict(STAFF.assign(age=x)).mean() for x in curve["x"]])
    for age, *cells in heat["rows"]:
        wanted = [STAFF.assign(age=age["number"], department=name) for name in heat["header"][1:]]
        assert [cell["number"] for cell in cells] == pytest.approx(
            [PEER.predict(one).mean() for one in wanted]
        )


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("Voted ~ Age*Member + Region", "weights=Expansion"),
        ("Trust ~ Age*Member + Region", ""),
        ("Age ~ Children*Member + Region", "family=gaussian"),
    ],
)
def test_each_copied_formula_gives_the_number_shown(model, options):
    content = as_csv(survey(200))
    person, rows = (
        Person().open("a.csv", content).type(model=model, options=options),
        read_data(HeldFile("a.csv", content)),
    )
    person.go("what_if").enter("Among", "Region: West").enter("Member", "No")
    person.enter("Children" if "gaussian" in options else "Age", "up 1")
    figures = person.figures
    for screen in ("summary", "subgroups", "decision", "tables"):
        figures += person.go(screen).figures[::5]
    for table in ("Table 2", "Probabilities", "Coefficients", "Fit"):
        figures += person.click(table).figures[::7]
    assert len(figures) > 60
    for figure, formula in figures[:3] + figures[3::3]:
        wanted = pytest.approx(figure["number"], rel=1e-9) if "number" in figure else figure["text"]
        assert evaluate_alone(formula, rows) == [[wanted]], formula


def test_subgroups_need_the_interaction_first(person):
    assert not person.go("subgroups").figures
    person.click("Add the interaction")
    peer = smf.logit(f"{PEER.model.formula} + overtime:department", STAFF).fit(disp=0)
    groups = next(one for one in person.blocks if one["type"] == "Grid")["rows"][:-1]
    for name, gap, *_ in groups:
        own = STAFF[STAFF["department"] == name["text"]]
        low, high = (peer.predict(own.assign(overtime=level)).mean() for level in ("No", "Yes"))
        assert gap["number"] == pytest.approx(100 * (high - low))
    assert len(groups) == 4


@pytest.mark.parametrize(
    ("model", "start"),
    [("Left company?", "At these costs, flag every"), ("Overtime ~ Age", "Do not flag")],
)
def test_the_advice_is_the_workbooks(person, model, start):
    person.type(model=model).go("decision").enter("Cost of a missed event", "7")
    advice = next(one["text"] for one in person.blocks if one.get("tone") == "headline")
    assert advice.startswith(start) and advice in text_of(person.ask(save="workbook"), "Decision")


def test_costs_that_make_the_model_idle(person):
    assert "flag everybody: choosing" in person.go("decision").enter("Cost of a missed event", "500").text
    assert "Type two costs above zero." in person.enter("Cost of a false alarm", "none").text


@pytest.mark.parametrize("edition", ["portable", "excel", "office", "calc"])
def test_a_saved_report_says_what_the_page_did_and_can_be_dropped_back(person, edition):
    page_one = person.type(title="Leavers").go("summary").text
    person.choices["settings"]["edition"] = edition
    sheet = text_of(person.ask(save="workbook"), "Summary")
    assert sheet.startswith("Leavers") and all(
        line.split(". ")[-1] in sheet for line in page_one.splitlines()[5:9]
    )
    again = Person().open(person.reply["download"], person.download)
    assert again.typed[0] == "Left company? ~ . - Employee ID"
    assert again.click("See the answer").text.count("The share") == page_one.count("The share") > 2


def test_a_report_without_rows_can_be_saved_twice(person):
    person.type(model="Left company? ~ spline(Age, 3) + Overtime").go("take_away")
    person.click("Leave out the rows, and all that describes fewer than 5 people")
    for _ in range(2):
        person.click("Save the workbook")
        assert "Data" not in openpyxl.load_workbook(io.BytesIO(person.download)).sheetnames
    assert "holds no rows" in Person().open(person.reply["download"], person.download).text


def test_the_word_document(person):
    person.go("take_away").click("Save as a Word document")
    words = zipfile.ZipFile(io.BytesIO(person.download)).read("word/document.xml").decode()
    assert person.reply["download"] == "staff-report.docx" and "In 155 of 593 cases" in words


def test_a_scored_list(person):
    listing = pd.read_csv(examples.path("staff")).dropna().head(40).drop(columns="Left company?")
    person.go("take_away").open("june.csv", as_csv(listing.rename(columns={"Age": "Yrs"})), "listing")
    person.enter("The list’s column for Age", "Yrs").click("Save it as csv")
    scored = pd.read_csv(io.BytesIO(person.download))
    assert scored["Probability"].to_numpy() == pytest.approx(PEER.predict(STAFF.head(40)).to_numpy())
    top = next(one for one in person.blocks if one["type"] == "Grid")["rows"][0]
    assert top[1]["text"] == str(scored["Employee ID"][np.argmax(scored["Probability"])])


def test_a_refill_offers_to_match_a_renamed_column(person):
    report = person.ask(save="workbook").download
    later = pd.read_csv(examples.path("staff")).head(400).rename(columns={"Monthly income": "Monthly pay"})
    person = Person().open("june.csv", as_csv(later)).go("take_away").open("may.xlsx", report, "workbook")
    assert "--" not in person.click('Refill "may.xlsx"').text and person.download is None
    person.click('Take it that "Monthly income" is now "Monthly pay"')
    used = later.dropna()
    assert f"In {(used['Left company?'] == 'Yes').sum()} of {len(used)} cases" in text_of(person, "Summary")


def test_a_report_that_is_dropped_back_keeps_its_costs(person):
    person.type(missed_cost="5000", false_alarm_cost="250").ask(save="workbook")
    again = Person().open(person.reply["download"], person.download).go("decision")
    assert again.control("Cost of a missed event")["value"] == "5000"
    assert again.control("Cost of a false alarm")["value"] == "250"


def test_an_ambiguous_cost_is_named_where_it_stops_a_save(person):
    assert 'Under Decision, the cost "5,000"' in person.type(missed_cost="5,000").ask(save="workbook").text
