"""Each click changes the model's text as its words say, and the controls show the model that was fitted."""

import random

import pandas as pd
import pyreadstat
import pytest

from logit_xl import examples, limits
from tests.app.person import Person
from tests.app.surveys import SCALE, as_csv, as_xlsx, survey


@pytest.fixture
def person():
    return Person().open("survey.csv", as_csv(survey())).go("columns").click("Outcome: Voted")


def fitted(person):
    """The model and options of the formula under the boxes."""
    return person.reply["model"].removeprefix("LOGIT_MODEL(Data[#All], ").removesuffix(")")


def ticked(person):
    ticks = (one for one in person.blocks if one["type"] == "Tick" and one["text"] == "Predictor")
    return [one["label"].removeprefix("Predictor: ") for one in ticks if one["ticked"]]


def pressed(person, key):
    (row,) = (one for one in person.blocks if one.get("key") == key)
    return [chip["text"] for chip in row["blocks"] if chip["pressed"]]


def test_the_suggestions_are_taken_and_shown(person):
    assert person.typed == ("Voted", "")
    assert "Respondent ID" not in ticked(person) and "Age" in ticked(person)
    assert "missing(Voted)=Refused" in fitted(person) and pressed(person, "event") == ["Yes"]
    assert pressed(person.click("More: Voted"), "missing") == ["Refused"]


def test_ticks(person):
    assert person.click("Predictor: Age").typed[0] == "Voted ~ . - Age" and "Age" not in ticked(person)
    assert person.click("Predictor: Respondent ID").typed[0] == "Voted ~ . - Age + Respondent ID"
    assert ticked(person.click("Tick none")) == []
    assert person.click("Predictor: Region").typed[0] == "Voted ~ Region"
    assert {"Age", "Region"} < set(ticked(person.click("Tick all")))


def test_a_curve_takes_the_lines_place_in_its_interactions_too(person):
    person.click("Tick none").click("Predictor: Age").click("Predictor: Member").click("More: Age")
    assert person.enter("Add an interaction with", "Member").typed[0] == "Voted ~ Age + Member + Age:Member"
    curved = "Voted ~ Member + spline(Age, 4) + spline(Age, 4):Member"
    assert person.enter("Shape", "Curve").typed[0] == curved
    assert person.click("Take out the interaction with Member").typed[0] == "Voted ~ Member + spline(Age, 4)"
    assert person.click("Predictor: Age").typed[0] == "Voted ~ Member"


def test_a_curve_under_a_dot_has_no_line_beside_it(person):
    person.click("More: Age").enter("Shape", "Logarithm")
    assert person.typed[0] == "Voted ~ . - Age + log(Age)" == person.click("Tick all").typed[0]
    assert person.enter("Shape", "Straight line").typed[0] == "Voted ~ . + Age"


def test_a_role_moves_from_one_column_to_another(person):
    assert person.click("More: Expansion").enter("Role", "Weight").typed == ("Voted", "weights=Expansion")
    assert "Expansion" not in ticked(person)
    assert person.enter("Role", "Cluster").typed == ("Voted", "cluster=Expansion")
    assert person.click("Predictor: Expansion").typed == ("Voted ~ . + Expansion", "")


def test_a_weight_that_was_assumed_can_be_refused():
    data = survey().rename(columns={"Expansion": "Survey weight"})
    person = Person().open("a.csv", as_csv(data)).go("columns").click("Outcome: Voted")
    assert "weights=Survey weight" in fitted(person)
    assert person.click("More: Survey weight").control("Role")["value"] == "weights"
    assert "weights=" not in fitted(person.enter("Role", "Not used"))


@pytest.fixture
def designed():
    """Its weight, strata and PSUs are assumed, and so is that the numbers of Race are categories."""
    data = pd.read_csv(examples.path("nhanes")).sample(2000, random_state=1)
    data = data.assign(Race=data["Race"].factorize()[0] + 1, Spare=data["Weight"].to_numpy()[::-1])
    return Person().open("a.csv", as_csv(data)).go("columns").click("Outcome: High cholesterol")


def is_designed(person):
    return all(option in fitted(person) for option in ("weights=Weight", "strata=Stratum", "psu=PSU"))


def test_the_design_outlasts_ticking_none(designed):
    assert is_designed(designed) and is_designed(designed.click("Tick none").click("Predictor: Sex"))
    assert designed.click("Predictor: Race").click("More: Race").control("Shape")["value"] == "factor"


def test_codes_stay_categories_until_they_are_made_a_line(designed):
    def terms():
        grid = next(
            one for one in designed.go("tables").click("Coefficients").blocks if one["type"] == "Grid"
        )
        designed.go("columns")
        return sum("Race" in row[0]["text"] for row in grid["rows"])

    assert terms() == 3
    designed.click("Predictor: Race").click("Predictor: Race").click("More: Race")
    assert terms() == 3
    designed.enter("Add an interaction with", "Sex")
    assert terms() == 6
    designed.enter("Shape", "Straight line")
    assert terms() == 2


def test_a_column_that_loses_its_role_does_not_become_a_predictor(designed):
    designed.click("More: Spare").enter("Role", "Weight")
    assert "weights=Spare" in fitted(designed) and ticked(designed) == ["Sex", "Age group", "Race"]
    assert "cluster cannot be used together" in designed.click("More: Race").enter("Role", "Cluster").text


def test_words_for_one_event_do_not_pass_to_another(person):
    person.enter("In your reader’s words", "voted").type(title="Who votes?", missed_cost="9")
    assert person.click("Outcome: Voted").click("Yes", "event").typed == ("Voted", "label=voted")
    study = person.click("No", "event").choices["study"]
    assert "label" not in study["options"] and study["title"] == study["missed_cost"] == ""


def test_refusals_stay_missing_as_the_event_is_built_up():
    data = survey()[["Trust", "Age"]]
    data.loc[:29, "Trust"] = "Refused"
    person = Person().open("a.csv", as_csv(data)).go("columns").click("Outcome: Trust")
    for count, level in enumerate(SCALE[3:], 1):
        events = data["Trust"].isin(SCALE[3 : 3 + count]).sum()
        assert f"In {events} of 470 cases" in person.click(level, "event").text


def test_two_quick_clicks_on_a_value_undo_each_other(person):
    click = person.click("More: Children").control("7", "missing")["action"]
    assert pressed(person.ask(edits=[click, click]), "missing") == [] and len(person.reply["earlier"]) == 2


def test_a_value_becomes_missing_and_real_again(person):
    assert person.click("More: Children").click("7", "missing").typed[1] == "missing(Children)=7"
    assert pressed(person, "missing") == ["7"]
    assert pressed(person.click("7", "missing"), "missing") == []
    assert pressed(person.click("More: Voted").click("Refused", "missing"), "missing") == []
    assert person.typed[1] == "missing(Children)=none; missing(Voted)=none"


def test_clicks_that_outrun_the_answers_all_count(person):
    person.click("More: Children")
    edits = [person.control(value, "missing")["action"] for value in ("3", "7")]
    edits += [
        person.control(f"Predictor: {name}")["action"] | {"entered": False} for name in ("Age", "Trust")
    ]
    assert person.ask(edits=edits).typed == ("Voted ~ . - Age - Trust", "missing(Children)=3, 7")


def test_the_order_of_levels(person):
    person.type(options="reference(Region)=South").click("More: Region").click("Move West up")
    assert person.click("Move West up").typed[1] == "levels(Region)=West, North, South"


def test_a_scale_as_the_outcome(person):
    assert pressed(person.click("Outcome: Trust"), "family") == ["Every level, in order"]
    assert (
        person.click("Agree", "event").click("Strongly agree", "event").typed[1]
        == "event=Agree, Strongly agree"
    )
    share = survey().query("Voted != 'Refused'")["Trust"].isin(SCALE[3:]).mean()
    assert f"({share:.0%})" in person.text and pressed(person, "event") == SCALE[3:]
    assert person.click("Every level, in no order").typed[1] == "family=multinomial"
    assert person.click("Outcome: Member").typed == ("Member", "")


def test_an_amount_as_the_outcome(person):
    assert "slip" not in person.click("Outcome: Age").text
    assert "the average of “Age”" in person.click("Model its average").text
    assert person.enter("The event is a value of at least", "65").typed == ("Age >= 65", "")
    assert person.control("The event is a value of at least")["value"] == "65"


def test_a_question_is_answered_on_what_was_typed(person):
    person.go("questions").click('Use "Respondent ID" as a predictor')
    assert person.typed[0] == "Voted ~ . + Respondent ID" and "It identifies the rows." not in person.text


def test_a_model_that_cannot_be_read_says_why_and_can_start_anew(person):
    assert 'No column "Aeg". Did you mean "Age"?' in person.type(model="Voted ~ Aeg").text
    assert person.click("Start the model anew").click("Outcome: Member").typed[0] == "Member"


def test_options_that_clash_can_be_clicked_apart(person):
    person.type(options="cluster=Region; strata=Member")
    assert "cannot be used together" in person.text
    assert "What matters most" in person.click("More: Region").enter("Role", "Not used").text


def test_the_model_and_options_can_be_pasted_as_two_lines(person):
    assert person.type(model="Voted ~ Age\r\nweights=Expansion\n").typed == (
        "Voted ~ Age",
        "weights=Expansion",
    )


@pytest.mark.parametrize("header", ["=1+1", "a; b=c", "x [y]", "<b>%{x}</b>", 'say "no", ~ or - *', "log"])
def test_any_header_and_level_can_be_clicked(header):
    data = survey(200)[["Voted", "Age", "Region"]].replace("West", 'a, "b"; c=d')
    person = Person().open("a.csv", as_csv(data.rename(columns={"Region": header}))).go("columns")
    person.click("Outcome: Voted").click(f"More: {header}").enter("Add an interaction with", "Age")
    assert pressed(person.click('a, "b"; c=d', "missing"), "missing") == ['a, "b"; c=d']
    used = len(data.query("Voted != 'Refused' and Region in ('North', 'South')"))
    assert f"{used} rows used" in person.click("Move South up").text
    assert person.enter("Role", "Cluster").control("Role")["value"] == "cluster" and person.reply["model"]


def test_a_repeated_header_is_numbered():
    content = as_csv(survey()[["Voted", "Age", "Children"]]).replace(b"Children", b"Age")
    assert ticked(Person().open("a.csv", content).go("columns").click("Outcome: Voted")) == ["Age", "Age (2)"]


def test_the_sheet_is_asked_for_and_can_be_changed():
    person = Person().open("waves.xlsx", as_xlsx(May=survey(60), June=survey(80, 2)))
    assert "Which sheet holds the data?\n" in person.text
    assert "80 rows and 9 columns" in person.click("June").text
    assert "60 rows and 9 columns" in person.enter("Sheet", "May").text
    assert "20 rows and 3 columns" in person.enter("Range", "B3:D23").text


def test_an_spss_files_weight_and_codes(tmp_path):
    data = survey()[["Age", "Expansion"]].assign(
        voted=survey()["Voted"].map({"No": 0, "Yes": 1, "Refused": 9})
    )
    labels = {"voted": {0: "No", 1: "Yes", 9: "Refused"}}
    pyreadstat.write_sav(data, path := tmp_path / "a.sav", variable_value_labels=labels)
    person = Person().open("a.sav", path.read_bytes()).go("columns").click("Outcome: voted")
    assert pressed(person.click("More: voted"), "missing") == ["Refused"]
    assert pressed(person.go("data").click("Use the codes, not their labels").go("columns"), "event") == ["1"]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.xlsx", b"PK\3\4\0\0", "cannot be read"),
        ("a.pdf", b"%PDF", "not a data file"),
        ("a.csv", b"", "a.csv"),
    ],
)
def test_a_bad_file_changes_nothing(person, name, content, words):
    before = person.choices["study"]
    assert words in person.open(name, content).text and person.choices["study"] == before


def test_a_file_that_is_too_large_is_never_asked_for(person):
    source = {"id": "large", "name": "a.csv", "size": limits.UPLOAD_BYTES + 1}
    reply, _ = person.session.answer(
        person.choices | {"edits": [{"name": "file", "about": "data", "entered": source}]}, None, print
    )
    assert "Too many bytes in the file" in reply["notices"][0]["blocks"][0]["text"]


def test_a_new_file_keeps_the_model_if_it_has_the_columns(person):
    typed = person.click("Predictor: Age").typed
    assert person.open("june.csv", as_csv(survey(seed=2))).typed == typed
    assert person.open("other.csv", as_csv(survey().drop(columns="Age"))).typed == ("", "")
    assert 'Undo brings it back. No column "Age".' in person.text and len(person.reply["earlier"]) == 1


def test_python_may_forget_everything(person):
    text = person.text
    person.session = Person().session
    assert person.ask().text == text
    person.session, person.files = Person().session, {}
    assert 'no longer has "survey.csv"' in person.ask().text and person.typed == ("Voted", "")


def test_while_paused_clicks_count_and_nothing_is_fitted(person):
    untick = person.control("Predictor: Age")["action"] | {"entered": False}
    person.steps.clear()
    assert person.ask(edits=[untick], paused=True).typed[0] == "Voted ~ . - Age"
    assert [step["step"] for step in person.steps] == ["Reading the data"] and not person.reply["model"]


@pytest.mark.parametrize("seed", range(6))
def test_no_run_of_clicks_meets_a_fault(seed):
    nhanes = pd.read_csv(examples.path("nhanes")).sample(400, random_state=seed)
    data, outcome = [(survey(150), "Voted"), (survey(150), "Trust"), (nhanes, "High cholesterol")][seed % 3]
    person = Person().open("a.csv", as_csv(data)).go("columns").click(f"Outcome: {outcome}")
    choosing = random.Random(seed)
    for _ in range(60):
        assert person.wander(choosing).reply["blocks"] and "--" not in person.text
