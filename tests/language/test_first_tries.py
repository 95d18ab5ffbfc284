"""What people type first either works, or gets a message that leads to what does."""

import pytest

import logit_xl as lx
from tests.cells.sheets import assert_refused
from tests.reference.frozen import people
from tests.reference.tables import statistic


@pytest.mark.parametrize(
    ("condition", "query"),
    [
        ("age between 30 and 50", "30 <= age <= 50"),
        ("age Between 30 and 50 and sex = Male", "30 <= age <= 50 and sex == 'Male'"),
        ("sex = Male or age between 30 and 50", "30 <= age <= 50 or sex == 'Male'"),
        ("age >= 30 and < 50", "30 <= age < 50"),
        ("age < 30 or > 50", "age < 30 or age > 50"),
    ],
)
def test_a_span_of_values(condition, query):
    assert statistic(lx.logit_model(people(), f"{condition} ~ noise"), "Events") == len(people().query(query))


def test_levels_that_start_with_a_sign_are_still_levels():
    data = people().replace({"region": {"East": "<5", "West": ">10"}})
    model = lx.logit_model(data, "region = <5 or >10 ~ age")
    assert statistic(model, "Events") == data["region"].isin(["<5", ">10"]).sum()


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (("wage", 15), 'Did you mean "Hourly wage"'),
        (("Hourly wage", ">=15"), "at least"),
        (("Hourly wage", 15, "age < 30"), "argument where"),
        (("Hourly wage", 15, None, "age between 30"), "two ends"),
    ],
)
def test_a_slip_is_told_what_to_type(arguments, named):
    data = people("ill", "age", "income").rename(columns={"income": "Hourly wage"})
    assert_refused(named, by=lambda: lx.avg_prob(data, *arguments))


def test_an_outcome_that_counts_events_is_told_of_trials():
    assert_refused("trials=", by=lambda: lx.logit_model(people(), "hits ~ age"))
